package clients

import (
	"context"
	"encoding/hex"
	"strings"

	"github.com/google/uuid"

	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/jobs"
)

// Host is the process that sessions run in: a Server, or Standalone.
type Host interface {
	// NewHandle gives a handle by which SessionHome finds this process.
	NewHandle() Handle
	// SessionHome gives the address of the other server that has a session, or "" if none has.
	SessionHome(ctx context.Context, handle string) (string, error)
}

// Jobs runs a session's INSERTs. A server's is a *jobs.Service, and that of a user's own process is Standalone.
type Jobs interface {
	Submit(context.Context, api.Caller, jobs.Submission) (*jobs.Job, error)
	Get(context.Context, api.Caller, jobs.Query) (*jobs.Job, error)
	List(context.Context, api.Caller, jobs.JobFilter) (api.Page[*jobs.Job], error)
	Cancel(context.Context, api.Caller, jobs.Cancellation) (*jobs.Job, error)
	StopWithSavepoint(context.Context, api.Caller, jobs.Stop) (job *jobs.Job, path string, err error)
}

// Server is the Host of a process with a store, which other servers may share.
type Server struct {
	// ID names this server in the store.
	ID    string
	Store *store.Store
}

// serverBytes is how many of a handle's last bytes are those of its server's id.
const serverBytes = 4

// NewHandle implements Host.
func (s Server) NewHandle() Handle {
	handle := uuid.New()
	id, _ := hex.DecodeString(s.ID)
	copy(handle[len(handle)-serverBytes:], id[len(id)-serverBytes:])
	return Handle(handle.String())
}

// SessionHome implements Host.
func (s Server) SessionHome(ctx context.Context, handle string) (string, error) {
	id, malformed := uuid.Parse(handle)
	digits := hex.EncodeToString(id[len(id)-serverBytes:])
	if malformed != nil || strings.HasSuffix(s.ID, digits) {
		return "", nil //nolint:nilerr // This server says that there is no such session.
	}
	address, err := s.Store.ServerAddressBySuffix(ctx, digits)
	if fault.KindOf(err) == fault.NotFound {
		return "", nil
	}
	return address, err
}

// Standalone is the Host and the Jobs of a user's own process. It runs a job to its end, and keeps none.
type Standalone struct{ Attached jobs.Attached }

var errNoJobs = fault.Invalid.New("only a server keeps jobs")

// NewHandle implements Host.
func (Standalone) NewHandle() Handle { return Handle(uuid.NewString()) }

// SessionHome implements Host.
func (Standalone) SessionHome(context.Context, string) (string, error) { return "", nil }

// Submit implements Jobs.
func (s Standalone) Submit(ctx context.Context, caller api.Caller, q jobs.Submission) (*jobs.Job, error) {
	return s.Attached.Run(ctx, caller, jobs.AttachedRun{Submission: q})
}

// Get implements Jobs.
func (Standalone) Get(context.Context, api.Caller, jobs.Query) (*jobs.Job, error) {
	return nil, errNoJobs
}

// List implements Jobs.
func (Standalone) List(context.Context, api.Caller, jobs.JobFilter) (api.Page[*jobs.Job], error) {
	return api.Page[*jobs.Job]{}, errNoJobs
}

// Cancel implements Jobs.
func (Standalone) Cancel(context.Context, api.Caller, jobs.Cancellation) (*jobs.Job, error) {
	return nil, errNoJobs
}

// StopWithSavepoint implements Jobs.
func (Standalone) StopWithSavepoint(context.Context, api.Caller, jobs.Stop) (*jobs.Job, string, error) {
	return nil, "", errNoJobs
}
