package debugging

import (
	"context"
	"strings"

	"sluice/control/store"
	"sluice/internal/base/fault"
)

// Host is what sessions need of the process that they run in: a Server, or Standalone.
type Host interface {
	// NewSessionID gives an id by which SessionHome finds this process.
	NewSessionID() string
	// SessionHome gives the address of the other server that has a session, or "" if none has.
	SessionHome(ctx context.Context, id string) (string, error)
	Quotas(ctx context.Context, workspace string) (store.Quotas, error)
	Sample(ctx context.Context, workspace, id string) (*store.TableSample, error)
}

// Server is the Host of a process with a store, which other servers may share.
type Server struct {
	// ID names this server in the store.
	ID    string
	Store *store.Store
}

// NewSessionID implements Host.
func (s Server) NewSessionID() string { return store.NewID() + "-" + s.ID }

// SessionHome implements Host.
func (s Server) SessionHome(ctx context.Context, id string) (string, error) {
	_, serverID, _ := strings.Cut(id, "-")
	if serverID == "" || serverID == s.ID {
		return "", nil
	}
	address, err := s.Store.ServerAddress(ctx, serverID)
	if fault.KindOf(err) == fault.NotFound {
		return "", fault.NotFound.New("there is no debug session %q: the server that had it has gone", id)
	}
	return address, err
}

// Quotas implements Host.
func (s Server) Quotas(ctx context.Context, workspace string) (store.Quotas, error) {
	own, err := s.Store.OwnQuotas(ctx, workspace)
	return own.Over(s.Store.DefaultQuotas), err
}

// Sample implements Host.
func (s Server) Sample(ctx context.Context, workspace, id string) (*store.TableSample, error) {
	return s.Store.Sample(ctx, workspace, id)
}

// Standalone is the Host of a user's own process, which has no peers, no quotas and no samples.
type Standalone struct{}

// NewSessionID implements Host.
func (Standalone) NewSessionID() string { return store.NewID() }

// SessionHome implements Host.
func (Standalone) SessionHome(context.Context, string) (string, error) { return "", nil }

// Quotas implements Host.
func (Standalone) Quotas(context.Context, string) (store.Quotas, error) { return store.Quotas{}, nil }

// Sample implements Host.
func (Standalone) Sample(context.Context, string, string) (*store.TableSample, error) {
	return nil, fault.Invalid.New("only a server has samples")
}
