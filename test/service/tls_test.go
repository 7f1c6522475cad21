package service

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	sluiceserver "sluice/server"
)

// writeCertificate writes a self-signed certificate for loopback, and its key.
func writeCertificate(t *testing.T, folder string) (cert, key string) {
	private := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	write := func(name, kind string, content []byte) string {
		return writeFile(t, filepath.Join(folder, name), string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})))
	}
	return write("cert.pem", "CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private))),
		write("key.pem", "PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(private)))
}

func TestCommandsManageAServerOverTLS(t *testing.T) {
	folder := t.TempDir()
	cert, key := writeCertificate(t, folder)
	settings := []string{"data: " + t.TempDir(), withLogin + "}", "tls: {cert: " + cert + ", key: " + key + "}"}
	s := serve(t, settings...)
	other := serve(t, settings...)
	run := func(status int, stdin, command string, more ...string) string {
		t.Helper()
		return strings.TrimSpace(sluice(t, status, stdin, append(strings.Fields(command+" --server "+s.url+" --ca "+cert), more...)...))
	}
	contains(t, sluice(t, 1, "", "user", "list", "--server", s.url), "certificate")
	contains(t, run(1, "", "user list"), "SLUICE_TOKEN")
	contains(t, run(1, "a wrong password\n", "token add cli --admin --login admin"), "401")
	admin := "--token=" + run(0, adminPassword+"\r\n", "token add cli --admin --login admin")

	run(0, "", "workspace add red", admin)
	run(0, adminPassword+"\nthe password of ann", "user add ann --login admin")
	run(0, "", "member set ann developer --workspace red", admin)
	contains(t, run(0, "", "member list --workspace red", admin), "ann", "developer")
	ann := run(0, "the password of ann\n", "token add laptop --login ann --workspace red")
	run(0, "CREATE VIEW v AS SELECT 41 + 1 AS n", "execute - --token "+ann)
	contains(t, run(0, "SELECT * FROM v", "debug - --token "+ann), "42")
	run(1, "SELECT * FROM v", "validate -", admin)
	run(0, "SELECT * FROM v", "validate - --workspace red", admin)
	contains(t, run(0, "", "audit list --workspace red --user ann", admin), "execute", "debug")

	send := func(method, address, body string) (http.Response, string) {
		request := must(http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body)))
		request.Header.Set("Authorization", "Bearer "+ann)
		request.Close = true
		response, err := must(sluiceserver.Trusting(cert)).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = response.Body.Close() }()
		return *response, string(must(io.ReadAll(response.Body)))
	}
	_, session := send("POST", s.url+"/api/v1/debug", `{"sql": "SELECT 1"}`)
	forwarded, _ := send("DELETE", other.url+"/api/v1/debug/"+answer{text: session}.get("id").(string), "")
	equal(t, forwarded.StatusCode, 204)
	login, _ := send("POST", s.url+"/api/v1/login", `{"user": "ann", "password": "the password of ann"}`)
	contains(t, login.Header.Get("Set-Cookie"), "Secure")

	writeCertificate(t, folder)
	if err := os.Chtimes(cert, time.Time{}, time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	run(0, "", "user set ann --disabled", admin)
	contains(t, run(1, "", "job list --token "+ann), "401")
	contains(t, sluice(t, 2, "", "serve", "--listen", "127.0.0.1:0", "--config",
		writeFile(t, filepath.Join(folder, "bad.yaml"), "tls: {cert: "+key+", key: "+key+"}")), "tls.cert")
}
