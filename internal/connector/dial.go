package connector

import (
	"context"
	"net"
	"time"
)

// DialTimeout is how long a host has to accept a connection.
const DialTimeout = 10 * time.Second

// Dial opens a connection, or refuses to. It sees every address, also those
// that a broker names, so it is the place for a list of allowed hosts.
type Dial func(ctx context.Context, network, address string) (net.Conn, error)

// Connect dials address within DialTimeout.
func (d Dial) Connect(ctx context.Context, network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, DialTimeout)
	defer cancel()
	if d == nil {
		d = new(net.Dialer).DialContext
	}
	return d(ctx, network, address)
}
