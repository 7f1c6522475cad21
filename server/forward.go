package server

import (
	"context"
	"net/http"
	"net/http/httputil"
	"net/url"

	"sluice/internal/base/fault"
)

// forwardedHeader keeps two servers that advertise one address from passing a request round for ever.
const forwardedHeader = "Sluice-Forwarded"

// atHome has a route answered by the server that homeOf names for one of its parameters.
func (r route) atHome(parameter string, homeOf func(context.Context, string) (string, error)) route {
	here := r.handle
	r.handle = func(c *call) error {
		address, err := homeOf(c.Request.Context(), c.Param(parameter))
		if err != nil {
			return err
		}
		home, err := url.Parse(address)
		if address == "" || err != nil || c.GetHeader(forwardedHeader) != "" {
			return here(c)
		}
		clear(c.Writer.Header()) // The other server sends the same ones.
		c.Status(r.Status)
		proxy := httputil.ReverseProxy{
			Transport: c.server.peers,
			Rewrite: func(p *httputil.ProxyRequest) {
				p.SetURL(home)
				if c.GetHeader("Origin") != "" { // The guard has seen to it. The other server checks the credentials again.
					p.Out.Header.Set("Origin", home.Scheme+"://"+home.Host)
				}
				p.Out.Header.Set("X-Forwarded-For", c.ClientIP())
				p.Out.Header.Set(forwardedHeader, "true")
			},
			ErrorHandler: func(http.ResponseWriter, *http.Request, error) {
				err = fault.Unavailable.New("the server that has this session does not answer at %s (the settings advertise and tls.ca)",
					home.Host)
			},
		}
		proxy.ServeHTTP(c.Writer, c.Request)
		return err
	}
	return r
}
