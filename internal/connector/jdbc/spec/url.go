package jdbcspec

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
)

// Address is where a table's options lead.
type Address struct {
	// Host has its port.
	Host, Database string
	User, Password string
	// Parameters are those of the URL.
	Parameters spec.Options
}

// ParseAddress reads the URL and the login in a table's options. Its error quotes neither.
func (d *Dialect) ParseAddress(options spec.Options) (Address, error) {
	location, _, _ := strings.Cut(strings.TrimPrefix(URL.Get(options), "jdbc:"), "?")
	u, err := url.Parse(location)
	if err != nil || u.Scheme != d.Name || u.Hostname() == "" || strings.Contains(u.Host, ",") {
		return Address{}, fmt.Errorf("the 'url' must look like %s", d.ExampleURL())
	}
	parameters := ParametersOf(options)
	passwordInHost, _ := u.User.Password()
	return Address{
		Host:       net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), d.Port)),
		Database:   strings.TrimPrefix(u.Path, "/"),
		User:       cmp.Or(User.Get(options), parameters["user"], u.User.Username()),
		Password:   cmp.Or(Password.Get(options), parameters["password"], passwordInHost),
		Parameters: parameters,
	}, nil
}

// ExampleURL shows the form of a URL.
func (d *Dialect) ExampleURL() string { return "jdbc:" + d.Name + "://host:" + d.Port + "/database" }

// ParametersOf gives those of a table's URL. As in the Java drivers, the last of a name counts.
func ParametersOf(options spec.Options) spec.Options {
	_, query, _ := strings.Cut(URL.Get(options), "?")
	parameters := spec.Options{}
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		if decoded, err := url.QueryUnescape(value); err == nil {
			value = decoded
		}
		if name != "" {
			parameters[strings.TrimSpace(name)] = value
		}
	}
	return parameters
}

// Parameters say what the embedded engine does with each parameter of a URL. Any other draws a warning.
type Parameters struct {
	Obeyed []spec.Option
	// Harmless ones tune the Java driver, and change no row. Rules may still find fault with a value.
	Harmless []string
}

func (p Parameters) check(c *spec.Check) {
	known := slices.Concat([]string{"user", "password"}, p.Harmless)
	given := ParametersOf(c.Options)
	for _, o := range p.Obeyed {
		known = append(known, o.Key)
		if err := o.Validate(given); err != nil {
			c.Fail(diag.InvalidOptionValue, spec.AtValue, URL.Key, "the URL's parameter %s must be %v", o.Key, err)
		}
	}
	if c.ForFlink {
		return
	}

	for _, name := range slices.Sorted(maps.Keys(given)) {
		if slices.Contains(known, name) || continuesPassword(c.Options, name) {
			continue
		}
		problem := c.Warn(diag.IgnoredOption, spec.AtValue, URL.Key, "the embedded engine ignores the URL's parameter %s", name)
		if near, ok := suggest.Closest(name, known); ok {
			problem.WithHint("did you mean %s?", near)
		}
	}
}

// continuesPassword reports whether a name is more likely the rest of a password that holds an ampersand.
func continuesPassword(options spec.Options, name string) bool {
	_, rest, hasPassword := strings.Cut(URL.Get(options), "password=")
	return hasPassword && strings.Contains(rest, "&"+name) && !strings.Contains(rest, "&"+name+"=")
}
