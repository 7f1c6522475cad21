package connector

import (
	"context"
	"net"

	"sluice/internal/connector/spec"
	"sluice/internal/mask"
)

// Access is what it takes to connect to the outside system of a table.
type Access struct {
	// Options have the values of their named secrets. They are for logging in, and for nothing else.
	Options spec.Options
	// Dial opens every connection, and refuses the hosts that the table may not reach.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Limited says that there are such hosts.
	Limited bool
	// Secrets are those values, which the outside system's errors may quote.
	Secrets []string
}

// Access gives the way to where a table's options lead.
func (e Env) Access(ctx context.Context, options spec.Options) (Access, error) {
	if e.Admit == nil {
		return Access{Options: options, Dial: new(net.Dialer).DialContext}, nil
	}
	return e.Admit(ctx, options)
}

// Hide masks the secrets in an error's text.
func (a Access) Hide(err error) error {
	if err == nil || len(a.Secrets) == 0 {
		return err
	}
	return hidden{err, mask.Scrub(err.Error(), a.Secrets)}
}

type hidden struct {
	cause error
	text  string
}

func (h hidden) Error() string { return h.text }
func (h hidden) Unwrap() error { return h.cause }
