package sqlgateway

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"

	"sluice/catalog"
	"sluice/internal/base/fault"
	"sluice/internal/connector/spec"
	"sluice/planner"
)

// clientSessions are the sessions of the Flink SQL Gateway's protocol, which the shell uses too.
type clientSessions struct {
	mu     sync.Mutex
	open   map[Handle]*clientSession
	closed bool
	// unstored is the catalog of a gateway without a store. It is replaced, never modified.
	unstored catalog.Snapshot
}

// clientSession is one user's series of statements.
type clientSession struct {
	workspace, user string
	// initial is the configuration that RESET goes back to, and variables fill in ${name}.
	initial, variables map[string]string
	ctx                context.Context
	end                context.CancelCauseFunc
	idle               *time.Timer
	running            sync.WaitGroup

	mu         sync.Mutex
	state      sessionState
	operations []*operation
}

// sessionState is what statements change. Its parts are replaced, never modified.
type sessionState struct {
	Scope  *planner.Scope
	Config map[string]string
	Jars   []string
	// Set holds the INSERTs of a statement set that has begun; it is nil outside one.
	Set []string
}

func (c *clientSessions) catalog() catalog.Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.unstored
}

func (c *clientSessions) changeCatalog(changes []catalog.Change) {
	c.mu.Lock()
	defer c.mu.Unlock()
	changed := catalog.Snapshot{}
	maps.Copy(changed, c.unstored)
	for _, change := range changes {
		changed[change.ID] = change.New
		if change.New == nil {
			delete(changed, change.ID)
		}
	}
	c.unstored = changed
}

var errSessionClosed = fault.Gone.New("the session has been closed")

// close ends a session's queries, and waits for that. Its jobs go on.
func (c *clientSessions) close(handle Handle) {
	c.mu.Lock()
	s := c.open[handle]
	delete(c.open, handle)
	c.mu.Unlock()
	if s != nil {
		s.idle.Stop()
		s.mu.Lock()
		s.end(errSessionClosed)
		s.mu.Unlock()
		s.running.Wait()
	}
}

func (c *clientSessions) closeAll() {
	c.mu.Lock()
	c.closed = true
	handles := slices.Collect(maps.Keys(c.open))
	c.mu.Unlock()
	var wg sync.WaitGroup
	for _, handle := range handles {
		wg.Go(func() { c.close(handle) })
	}
	wg.Wait()
}

// Protocol is the part of a path that every route of the protocol has.
type Protocol struct {
	Version string `json:"-" path:"version" enum:"1,2,3,4"`
}

// Handle names a session or an operation.
type Handle string

// UnmarshalText takes a UUID.
func (h *Handle) UnmarshalText(text []byte) error {
	id, err := uuid.ParseBytes(text)
	if err != nil {
		return fmt.Errorf("%q is not a UUID", text)
	}
	*h = Handle(id.String())
	return nil
}

// SessionRef names a client's session.
type SessionRef struct {
	Protocol
	Session Handle `json:"-" path:"session"`
}

// SessionRequest opens a session.
type SessionRequest struct {
	Protocol
	SessionName *string           `json:"sessionName,omitempty"`
	Properties  map[string]string `json:"properties,omitempty" doc:"Flink configuration; sluice.cluster names the cluster that runs queries and jobs."`
	Variables   map[string]string `json:"variables,omitempty" doc:"The value of each ${name}. Flink's gateway has none."`
}

// SessionHandle identifies a session.
type SessionHandle struct {
	SessionHandle Handle `json:"sessionHandle"`
}

// SessionConfig is a session's configuration, with its secrets masked.
type SessionConfig struct {
	Properties map[string]string `json:"properties"`
}

// OperationStatus is the state of an operation, or of a session that was closed.
type OperationStatus struct {
	Status string `json:"status" enum:"RUNNING,FINISHED,CANCELED,CLOSED,ERROR"`
}

// serverBytes is how many of a handle's last bytes are those of its server's id.
const serverBytes = 4

func (w *Workspace) newSessionHandle() Handle {
	handle := uuid.New()
	if w.jobs != nil {
		id, _ := hex.DecodeString(w.jobs.ID)
		copy(handle[len(handle)-serverBytes:], id[len(id)-serverBytes:])
	}
	return Handle(handle.String())
}

// ClientSessionHome gives the address of the other server that has a session, or "" if none has.
func (w *Workspace) ClientSessionHome(ctx context.Context, handle string) (string, error) {
	id, err := uuid.Parse(handle)
	digits := hex.EncodeToString(id[len(id)-serverBytes:])
	if err != nil || strings.HasSuffix(w.jobs.ID, digits) {
		return "", nil //nolint:nilerr // This server says that there is no such session.
	}
	address, err := w.store.ServerAddressBySuffix(ctx, digits)
	if fault.KindOf(err) == fault.NotFound {
		return "", nil
	}
	return address, err
}

func (w *Workspace) checkSessionSize(state any) error {
	encoded, _ := json.Marshal(state) // It is plain data.
	if limit := w.config.Limits.Script; len(encoded) > int(limit) {
		return fault.TooLarge.New("the session's settings and temporary objects would be larger than %s (the setting limits.script)", limit)
	}
	return nil
}

// OpenSession starts a session for the caller.
func (w *Workspace) OpenSession(_ context.Context, request SessionRequest) (*SessionHandle, error) {
	if err := checkConfig(request.Properties); err != nil {
		return nil, err
	} else if err := w.checkSessionSize(request); err != nil {
		return nil, err
	}
	c := &w.clients
	count := 0
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.open {
		if s.workspace == w.name {
			count++
		}
	}
	if c.closed {
		return nil, fault.Unavailable.New("the server is shutting down")
	} else if limit := w.config.Sessions.Open; count >= limit {
		return nil, fault.Busy.New("%d sessions are open, which is the limit (the setting sessions.open)", limit)
	} else if c.open == nil {
		c.open = map[Handle]*clientSession{}
	}
	handle := w.newSessionHandle()
	s := &clientSession{
		workspace: w.name, user: w.User(), initial: request.Properties, variables: request.Variables,
		state: sessionState{Scope: &planner.Scope{}, Config: request.Properties},
	}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	s.idle = time.AfterFunc(w.config.Sessions.Idle, func() { c.close(handle) })
	c.open[handle] = s
	return &SessionHandle{handle}, nil
}

// clientSession finds one of the caller's sessions, and notes that it is in use.
func (w *Workspace) clientSession(ref SessionRef) (*clientSession, error) {
	w.clients.mu.Lock()
	defer w.clients.mu.Unlock()
	s := w.clients.open[ref.Session]
	if s == nil || s.workspace != w.name || s.user != w.User() {
		return nil, fault.NotFound.New("there is no session %q; one is closed after %v without a request", ref.Session, w.config.Sessions.Idle)
	}
	s.idle.Reset(w.config.Sessions.Idle)
	return s, nil
}

func (s *clientSession) current() sessionState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// SessionConfig reads a session's configuration.
func (w *Workspace) SessionConfig(_ context.Context, ref SessionRef) (*SessionConfig, error) {
	s, err := w.clientSession(ref)
	if err != nil {
		return nil, err
	}
	return &SessionConfig{merged(spec.Mask(s.current().Config), nil)}, nil
}

// Heartbeat keeps a session open.
func (w *Workspace) Heartbeat(_ context.Context, ref SessionRef) (*struct{}, error) {
	_, err := w.clientSession(ref)
	return &struct{}{}, err
}

// CloseSession ends a session and its queries. Its jobs go on.
func (w *Workspace) CloseSession(_ context.Context, ref SessionRef) (*OperationStatus, error) {
	if _, err := w.clientSession(ref); err != nil {
		return nil, err
	}
	w.clients.close(ref.Session)
	return &OperationStatus{"CLOSED"}, nil
}

// StatementCursor is a place in a statement that is being typed.
type StatementCursor struct {
	SessionRef
	Statement string `json:"statement"`
	Position  int    `json:"position" doc:"The number of UTF-16 units before the cursor."`
}

// Candidates are the words that may replace the one at a cursor.
type Candidates struct {
	Candidates []string `json:"candidates"`
}

// CompleteStatement lists what may be typed, with the session's temporary objects.
func (w *Workspace) CompleteStatement(ctx context.Context, at StatementCursor) (*Candidates, error) {
	s, err := w.clientSession(at.SessionRef)
	if err != nil {
		return nil, err
	}
	state := s.current()
	units := utf16.Encode([]rune(at.Statement))
	if at.Position < 0 {
		return nil, fault.Invalid.New("position counts from 0")
	}
	p, err := w.prepare(ctx, Script{SQL: at.Statement, Variables: s.variables, Config: state.Config}, purpose{mode: planner.Validate, scope: state.Scope})
	if err != nil {
		return nil, err
	}
	found, err := planner.Complete(p.request, len(string(utf16.Decode(units[:min(at.Position, len(units))]))))
	if err != nil {
		return nil, err
	}
	words := []string{}
	for _, item := range found.Items {
		if !slices.Contains(words, item.Text) {
			words = append(words, item.Text)
		}
	}
	return &Candidates{words}, nil
}
