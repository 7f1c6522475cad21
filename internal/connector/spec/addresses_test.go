package spec_test

import (
	"net/url"
	"strings"
	"testing"

	_ "sluice/internal/connector/all"
	"sluice/internal/connector/spec"
	"sluice/internal/mask"
)

func TestAddresses(t *testing.T) {
	const unclear = "?"
	for options, want := range map[string]string{
		"url=jdbc:mysql://u:${secret:x}@a/d?serverTimezone=UTC&password=p@q":  "a:3306",
		"url=jdbc:mysql:loadbalance://a:1,b:2/d":                              "a:1 b:2",
		"url=jdbc:postgresql://[::1]/d":                                       "[::1]:5432",
		"url=jdbc:sqlserver://a;databaseName=d":                               "a:1433",
		"url=jdbc:oracle:thin:@a:1521:sid":                                    "a:1521",
		"url=jdbc:oracle:thin:@//a:1521/service":                              "a:1521",
		"properties.bootstrap.servers=a:1, SSL://b:2,SSL://c:3":               "a:1 b:2 c:3",
		"hosts=http://a:9200;https://b":                                       "a:9200 b:443",
		"connector=mysql-cdc|hostname=a|debezium.database.hostname=b|port=7":  "a:7 b:3306",
		"path=s3://bucket/x|other=file:///tmp|password=a://b|fields.url.x=//": "bucket",
		`properties.sasl.jaas.config=M required userProvider="ldap://a:1";`:   "a:1",
		"url=jdbc:mysql://(host=a,port=1)/d":                                  unclear,
		"url=jdbc:mysql://b,u@a/d":                                            unclear,
		"url=jdbc:mysql://a;x@b/d":                                            unclear,
		"url=jdbc:mysql:///d":                                                 unclear,
		"url=jdbc:mysql://a/d?socksProxy%48ost=b":                             unclear,
		"url=jdbc:postgresql://a/d?PGHOST=b":                                  unclear,
		"url=jdbc:sqlserver://a;serverName=b":                                 unclear,
		"url=jdbc:oracle:thin:@(DESCRIPTION=(HOST=a))":                        unclear,
		"jdbc.properties.socketFactory=x.Y":                                   unclear,
	} {
		parsed := spec.Options{}
		for pair := range strings.SplitSeq(options, "|") {
			key, value, _ := strings.Cut(pair, "=")
			parsed[key] = value
		}
		addresses, key := spec.Addresses(parsed)
		got := strings.Join(addresses, " ")
		if key != "" {
			got = unclear
		}
		if got != want {
			t.Errorf("%s leads to %q, want %q", options, got, want)
		}
	}
}

// Wherever a reference is accepted in a URL, its secret changes neither the host, the path nor the user.
func FuzzReferences(f *testing.F) {
	f.Add("jdbc:mysql://u:${secret:x}@h/d", "a@b/c")
	f.Add("jdbc:mysql://h/d?user=u&password=${secret:x}", "a&user=b #")
	f.Fuzz(func(t *testing.T, address, secret string) {
		spec.Addresses(spec.Options{"url": address})
		read := func(secret string) (string, bool) {
			resolved, err := mask.Resolve("url", address, map[string]string{"x": secret})
			u, malformed := url.Parse(strings.TrimPrefix(resolved, "jdbc:"))
			if err != nil || malformed != nil {
				return "", false
			}
			return u.Host + " " + u.Path + " " + u.User.Username() + " " + u.Query().Get("user"), true
		}
		if want, accepted := read("plain"); accepted {
			if got, _ := read(secret); got != want {
				t.Fatalf("%q with %q reads as %q, and not %q", address, secret, got, want)
			}
		}
	})
}
