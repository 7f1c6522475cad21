package server

import (
	"net/url"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"sluice/control/config"
	"sluice/internal/base/fault"
)

// contentPolicy lets the console load nothing from elsewhere, and nobody frame it.
const contentPolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
	"font-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// guard keeps web pages of other sites away. Origin gives away their requests,
// and Host gives away a name that was rebound to this machine's address. With a login
// such a name is harmless, since the browser has no cookie for it.
func (s *Server) guard(c *gin.Context) {
	c.Header("Content-Security-Policy", contentPolicy)
	c.Header("X-Content-Type-Options", "nosniff")
	c.Header("Referrer-Policy", "same-origin")
	c.Header("Cache-Control", "no-store")
	host := c.Request.Host
	origin := c.GetHeader("Origin")
	switch {
	case !s.config.NeedsLogin() && !s.answersTo(host):
		s.fail(c, fault.Forbidden.New("this server does not answer to the name %q (see the setting hosts)", host))
	case origin != "" && !s.isOwnOrigin(origin, host):
		s.fail(c, fault.Forbidden.New("pages from %q may not use this server", origin))
	}
}

func (s *Server) answersTo(host string) bool {
	name := hostname(host)
	_, advertised, _ := strings.Cut(s.config.Advertise, "://")
	return config.IsLoopback(name) || host == advertised || s.isListed(name) || s.isListed(host)
}

// isOwnOrigin also accepts a listed name, since a proxy may have replaced the Host header.
func (s *Server) isOwnOrigin(origin, host string) bool {
	u, err := url.Parse(origin)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" {
		return false
	}
	return strings.EqualFold(u.Host, host) || s.isListed(u.Host)
}

func (s *Server) isListed(host string) bool {
	return slices.ContainsFunc(s.config.Hosts, func(listed string) bool { return strings.EqualFold(listed, host) })
}

func hostname(host string) string { return (&url.URL{Host: host}).Hostname() }
