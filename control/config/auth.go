package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"time"

	"sluice/control/access"
	"sluice/internal/base/hosts"
)

// Auth says how callers prove who they are.
type Auth struct {
	Required      bool          `koanf:"required"`
	AdminPassword string        `koanf:"admin_password"`
	Session       time.Duration `koanf:"session"`
	Attempts      int           `koanf:"attempts"`
	Lockout       time.Duration `koanf:"lockout"`
	Proxies       []string      `koanf:"proxies"`
	OIDC          OIDC          `koanf:"oidc"`
}

// OIDC names an identity provider.
type OIDC struct {
	Issuer       string             `koanf:"issuer"`
	ClientID     string             `koanf:"client_id"`
	ClientSecret string             `koanf:"client_secret"`
	Console      string             `koanf:"console"`
	Scopes       []string           `koanf:"scopes"`
	NameClaim    string             `koanf:"name_claim"`
	GroupsClaim  string             `koanf:"groups_claim"`
	Groups       []access.GroupRule `koanf:"groups"`
}

// TLS names files in the PEM format.
type TLS struct {
	Cert string `koanf:"cert"`
	Key  string `koanf:"key"`
	CA   string `koanf:"ca"`
}

var defaultAuth = Auth{
	Session:  12 * time.Hour,
	Attempts: 5,
	Lockout:  5 * time.Minute,
	OIDC:     OIDC{NameClaim: "email", GroupsClaim: "groups"},
}

// OnLoopback reports whether only this machine can reach the server.
func (c *Config) OnLoopback() bool {
	host, _, _ := net.SplitHostPort(c.Listen)
	return hosts.IsLoopback(host)
}

// NeedsLogin reports whether callers must prove who they are. Off loopback nothing turns that off.
func (c *Config) NeedsLogin() bool {
	return c.Auth.Required || c.Auth.OIDC.Issuer != "" || !c.OnLoopback()
}

func (c *Config) checkAuth() error {
	if (c.TLS.Cert == "") != (c.TLS.Key == "") {
		return errors.New("tls.cert and tls.key go together")
	}
	for _, proxy := range c.Auth.Proxies {
		if _, err := netip.ParsePrefix(proxy); err != nil && net.ParseIP(proxy) == nil {
			return fmt.Errorf("auth.proxies: %q is not an IP address, or a range such as 10.0.0.0/8", proxy)
		}
	}
	return c.Auth.OIDC.check()
}

func (o OIDC) check() error {
	if o.Issuer == "" {
		return nil
	}
	if !isSecure(o.Issuer) {
		return errors.New("auth.oidc.issuer: want an address that starts with https://")
	}
	if o.Console != "" && !IsHTTP(o.Console) {
		return errors.New("auth.oidc.console: want an address such as https://sluice.example")
	}
	if o.ClientID == "" {
		return errors.New("auth.oidc.issuer needs auth.oidc.client_id")
	}
	return nil
}

// isSecure reports whether traffic to an address is encrypted, or stays on this machine.
func isSecure(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	return u.Scheme == "https" || u.Scheme == "http" && hosts.IsLoopback(u.Hostname())
}
