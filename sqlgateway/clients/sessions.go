// Package clients speaks the protocol of Flink's SQL Gateway: sessions, and the statements that run in them.
// Flink's SQL client, JDBC, dbt and Sluice's own shell use it.
package clients

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"

	"sluice/control/config"
	"sluice/internal/base/fault"
	"sluice/internal/mask"
	"sluice/planner"
	"sluice/planner/editor"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/debugging"
	"sluice/sqlgateway/internal/check"
	"sluice/sqlgateway/internal/planning"
)

// Service keeps the sessions of one process.
type Service struct {
	Planner *planning.Planner
	Queries *debugging.Service
	Jobs    Jobs
	Host    Host
	Config  config.Sessions

	mu     sync.Mutex
	open   map[Handle]*session
	closed bool
}

// session is one user's series of statements.
type session struct {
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

var errSessionClosed = fault.Gone.New("the session has been closed")

// close ends a session's queries, and waits for that. Its jobs go on.
func (c *Service) close(handle Handle) {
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

// Close ends every session, and refuses new ones.
func (c *Service) Close() {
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

// SessionHome gives the address of the other server that has a session, or "" if none has.
func (c *Service) SessionHome(ctx context.Context, handle string) (string, error) {
	return c.Host.SessionHome(ctx, handle)
}

func (c *Service) checkSessionSize(state any) error {
	encoded, _ := json.Marshal(state) // It is plain data.
	if limit := c.Planner.Limits.Script; len(encoded) > int(limit) {
		return fault.TooLarge.New("the session's settings and temporary objects would be larger than %s (the setting limits.script)", limit)
	}
	return nil
}

// OpenSession starts a session for the caller.
func (c *Service) OpenSession(_ context.Context, caller api.Caller, request SessionRequest) (*SessionHandle, error) {
	if err := cmp.Or(check.Config(request.Properties), c.checkSessionSize(request)); err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, fault.Unavailable.New("the server is shutting down")
	}
	if limit := c.Config.Open; c.countIn(caller.Workspace) >= limit {
		return nil, fault.Busy.New("%d sessions are open, which is the limit (the setting sessions.open)", limit)
	}

	handle := c.Host.NewHandle()
	s := &session{
		workspace: caller.Workspace,
		user:      caller.User,
		initial:   request.Properties,
		variables: request.Variables,
		state:     sessionState{Scope: &planner.Scope{}, Config: request.Properties},
		idle:      time.AfterFunc(c.Config.Idle, func() { c.close(handle) }),
	}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	if c.open == nil {
		c.open = map[Handle]*session{}
	}
	c.open[handle] = s
	return &SessionHandle{handle}, nil
}

func (c *Service) countIn(workspace string) (count int) {
	for _, s := range c.open {
		if s.workspace == workspace {
			count++
		}
	}
	return count
}

// Variables gives those of one of the caller's sessions, or nil.
func (c *Service) Variables(caller api.Caller, ref SessionRef) map[string]string {
	s, err := c.find(caller, ref)
	if err != nil {
		return nil
	}
	return s.variables
}

// find gives one of the caller's sessions, and notes that it is in use.
func (c *Service) find(caller api.Caller, ref SessionRef) (*session, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := c.open[ref.Session]
	if s == nil || s.workspace != caller.Workspace || s.user != caller.User {
		return nil, fault.NotFound.New("there is no session %q; one is closed after %v without a request", ref.Session, c.Config.Idle)
	}
	s.idle.Reset(c.Config.Idle)
	return s, nil
}

func (s *session) current() sessionState {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

// SessionConfig reads a session's configuration.
func (c *Service) SessionConfig(_ context.Context, caller api.Caller, ref SessionRef) (*SessionConfig, error) {
	s, err := c.find(caller, ref)
	if err != nil {
		return nil, err
	}
	return &SessionConfig{api.Overlay(mask.Options(s.current().Config), nil)}, nil
}

// Heartbeat keeps a session open.
func (c *Service) Heartbeat(_ context.Context, caller api.Caller, ref SessionRef) (*struct{}, error) {
	_, err := c.find(caller, ref)
	return &struct{}{}, err
}

// CloseSession ends a session and its queries. Its jobs go on.
func (c *Service) CloseSession(_ context.Context, caller api.Caller, ref SessionRef) (*OperationStatus, error) {
	if _, err := c.find(caller, ref); err != nil {
		return nil, err
	}
	c.close(ref.Session)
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
func (c *Service) CompleteStatement(ctx context.Context, caller api.Caller, at StatementCursor) (*Candidates, error) {
	s, err := c.find(caller, at.SessionRef)
	if err != nil {
		return nil, err
	}
	state := s.current()
	units := utf16.Encode([]rune(at.Statement))
	if at.Position < 0 {
		return nil, fault.Invalid.New("position counts from 0")
	}
	script := api.Script{SQL: at.Statement, Variables: s.variables, Config: state.Config}
	p, err := c.Planner.Prepare(ctx, caller, script, planning.Purpose{Mode: planner.Validate, Scope: state.Scope})
	if err != nil {
		return nil, err
	}
	typed := string(utf16.Decode(units[:min(at.Position, len(units))]))
	found, err := editor.Complete(p.Request, len(typed))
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
