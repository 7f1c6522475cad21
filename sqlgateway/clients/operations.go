package clients

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"sluice/internal/base/fault"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/clients/resultset"
	"sluice/sqlgateway/internal/check"
)

// fetchPatience is how long a fetch waits for rows.
const fetchPatience = 200 * time.Millisecond

// stopTimeout is how long a request waits for an operation that it has cancelled.
const stopTimeout = 5 * time.Second

// operation is one statement of a client's session.
type operation struct {
	handle Handle
	result *resultset.Set
	cancel context.CancelCauseFunc
	// yielded is closed when later operations may start, and done when nothing of it runs.
	yielded, done chan struct{}
}

var errCancelled = fault.Conflict.New("the operation was cancelled")

// StatementRequest is one statement for a session.
type StatementRequest struct {
	SessionRef
	Statement        string            `json:"statement"`
	ExecutionConfig  map[string]string `json:"executionConfig,omitempty" doc:"Flink configuration for this statement alone."`
	ExecutionTimeout *int64            `json:"executionTimeout,omitempty" doc:"As in Flink, it must not be positive."`
}

// OperationHandle identifies an operation.
type OperationHandle struct {
	OperationHandle Handle `json:"operationHandle"`
}

// OperationRef names an operation.
type OperationRef struct {
	SessionRef
	Operation Handle `json:"-" path:"operation"`
}

// ExecuteStatement queues a statement. What is wrong with its SQL shows in the operation.
func (c *Service) ExecuteStatement(_ context.Context, caller api.Caller, request StatementRequest) (*OperationHandle, error) {
	o, err := c.startOperation(caller, request, false)
	if err != nil {
		return nil, err
	}
	return &OperationHandle{o.handle}, nil
}

// ConfigureSession runs a statement that gives no rows, and waits for it.
func (c *Service) ConfigureSession(ctx context.Context, caller api.Caller, request StatementRequest) (*struct{}, error) {
	o, err := c.startOperation(caller, request, true)
	if err != nil {
		return nil, err
	}
	select {
	case <-o.done:
		_, err = o.result.State()
	case <-ctx.Done():
		err = ctx.Err()
	}
	_, _ = c.CloseOperation(ctx, caller, OperationRef{request.SessionRef, o.handle}) // The session may have gone meanwhile.
	return &struct{}{}, err
}

func (c *Service) checkRequest(request StatementRequest) error {
	err := cmp.Or(c.Planner.CheckSize(request.Statement), check.Config(request.ExecutionConfig),
		c.checkSessionSize(request.ExecutionConfig))
	if timeout := request.ExecutionTimeout; err == nil && timeout != nil && *timeout > 0 {
		return fault.Invalid.New("executionTimeout is not supported; cancel the operation instead")
	}
	return err
}

// makeRoom forgets the oldest operation that has ended, if there are as many as the limit. Some clients never close one.
func (s *session) makeRoom(limit int) error {
	if len(s.operations) < limit {
		return nil
	}
	oldest := slices.IndexFunc(s.operations, func(o *operation) bool { return isClosed(o.done) })
	if oldest < 0 {
		return fault.Busy.New("%d operations of the session have not ended, which is the limit (the setting sessions.operations)", limit)
	}
	s.operations = slices.Delete(s.operations, oldest, oldest+1)
	return nil
}

func (c *Service) startOperation(caller api.Caller, request StatementRequest, configures bool) (*operation, error) {
	s, err := c.find(caller, request.SessionRef)
	if err != nil {
		return nil, err
	}
	if err := c.checkRequest(request); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := context.Cause(s.ctx); err != nil {
		return nil, err
	}
	if err := s.makeRoom(c.Config.Operations); err != nil {
		return nil, err
	}

	ctx, cancel := context.WithCancelCause(s.ctx)
	o := &operation{
		handle:  Handle(uuid.NewString()),
		result:  resultset.New(int(c.Config.Buffer)),
		cancel:  cancel,
		yielded: make(chan struct{}),
		done:    make(chan struct{}),
	}
	st := &statement{
		Service:          c,
		StatementRequest: request,
		caller:           caller,
		session:          s,
		result:           o.result,
		configures:       configures,
		yield:            sync.OnceFunc(func() { close(o.yielded) }),
	}
	earlier := api.Map(s.operations, func(other *operation) chan struct{} { return other.yielded })
	s.operations = append(s.operations, o)
	s.running.Go(func() { o.run(ctx, st, earlier) })
	return o, nil
}

// run executes a statement once the earlier ones have yielded.
func (o *operation) run(ctx context.Context, st *statement, earlier []chan struct{}) {
	defer close(o.done)
	defer st.yield()
	defer o.cancel(nil)
	defer func() {
		if cause := recover(); cause != nil {
			o.result.End(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
		}
	}()

	err := awaitAll(ctx, earlier)
	if err == nil {
		err = st.run(ctx)
	}
	if err != nil {
		err = cmp.Or(context.Cause(ctx), err)
	}
	o.result.End(err)
}

func awaitAll(ctx context.Context, signals []chan struct{}) error {
	for _, signal := range signals {
		select {
		case <-signal:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func isClosed(signal chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

func (c *Service) operation(caller api.Caller, ref OperationRef) (*session, *operation, error) {
	s, err := c.find(caller, ref.SessionRef)
	if err != nil {
		return nil, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.operations, func(o *operation) bool { return o.handle == ref.Operation }); i >= 0 {
		return s, s.operations[i], nil
	}
	return nil, nil, fault.NotFound.New("the session has no operation %q", ref.Operation)
}

// OperationStatus says FINISHED once rows can be fetched. One that waits for its turn is RUNNING, since
// dbt takes any other status for the end.
func (c *Service) OperationStatus(_ context.Context, caller api.Caller, ref OperationRef) (*OperationStatus, error) {
	_, o, err := c.operation(caller, ref)
	if err != nil {
		return nil, err
	}
	return &OperationStatus{o.status()}, nil
}

func (o *operation) status() string {
	switch ready, failure := o.result.State(); {
	case errors.Is(failure, errCancelled):
		return "CANCELED"
	case ready: // A query that fails later says so on its last page.
		return "FINISHED"
	case failure != nil:
		return "ERROR"
	}
	return "RUNNING"
}

// stop ends an operation, and gives it a moment to do so.
func (o *operation) stop(ctx context.Context) {
	o.cancel(errCancelled)
	o.result.Discard(errCancelled)
	select {
	case <-o.done:
	case <-time.After(stopTimeout):
	case <-ctx.Done():
	}
}

// CancelOperation ends a query, or the job that a statement waits for, and drops its rows.
func (c *Service) CancelOperation(ctx context.Context, caller api.Caller, ref OperationRef) (*OperationStatus, error) {
	_, o, err := c.operation(caller, ref)
	if err != nil {
		return nil, err
	}
	o.stop(ctx)
	return &OperationStatus{"CANCELED"}, nil
}

// CloseOperation cancels an operation, and forgets it.
func (c *Service) CloseOperation(ctx context.Context, caller api.Caller, ref OperationRef) (*OperationStatus, error) {
	s, o, err := c.operation(caller, ref)
	if err != nil {
		return nil, err
	}
	o.stop(ctx)
	if isClosed(o.done) { // Otherwise it still counts towards the limit.
		s.mu.Lock()
		defer s.mu.Unlock()
		s.operations = slices.DeleteFunc(s.operations, func(other *operation) bool { return other == o })
	}
	return &OperationStatus{"CLOSED"}, nil
}

// Fetch asks for a page of an operation's result.
type Fetch struct {
	OperationRef
	Token     int64            `json:"-" path:"token" doc:"From 0. The token before the next gives its page again."`
	RowFormat resultset.Format `json:"-" query:"rowFormat"`
}

// FetchResults gives a page.
func (c *Service) FetchResults(ctx context.Context, caller api.Caller, q Fetch) (*resultset.Page, error) {
	_, o, err := c.operation(caller, q.OperationRef)
	if err != nil {
		return nil, err
	}
	chunk, err := o.result.Fetch(ctx, q.Token, fetchPatience)
	if err != nil {
		return nil, err
	}
	format := q.RowFormat
	if format == "" || q.Version == "1" {
		format = resultset.JSON
	}
	page, err := chunk.Page(format)
	if err != nil || chunk.End {
		return page, err
	}
	if chunk.Header != nil {
		q.Token++
	}
	page.NextResultURI = fmt.Sprintf("/v%s/sessions/%s/operations/%s/result/%d", q.Version, q.Session, q.Operation, q.Token)
	if q.Version != "1" {
		page.NextResultURI += "?rowFormat=" + string(format)
	}
	return page, nil
}
