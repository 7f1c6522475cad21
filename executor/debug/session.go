package debug

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"sluice/internal/base/fault"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// Limits bound a session. Zero Rows and Time are no bound.
type Limits struct {
	Rows int
	Time time.Duration
	// Replay is the bytes of events that wait for a client, and again those that are kept once sent.
	Replay int
	// Wait is how long the first client has to come, and Grace how long a later one has.
	Wait, Grace time.Duration
}

// Session is one debug run with its events.
type Session struct {
	limits Limits
	ctx    context.Context
	stop   context.CancelCauseFunc
	// closed is closed when the run has returned, and forget is called when no client can want more.
	closed chan struct{}
	forget func()

	mu sync.Mutex
	// events are numbered from first on; those before next have been sent.
	events        [][]byte
	first, next   int64
	waiting, kept int
	rows          int
	ended, paused bool
	// changed is closed, and replaced, when any of the above does.
	changed chan struct{}
	// client counts the clients so far; only the last one is served.
	client   int
	absence  *time.Timer
	deadline *time.Timer
}

// Start begins a session, whose run gives its last event, or nil to say that it finished.
func Start(limits Limits, forget func(), run func(ctx context.Context, s *Session) *Event) *Session {
	s := &Session{limits: limits, closed: make(chan struct{}), forget: forget, first: 1, next: 1, changed: make(chan struct{})}
	s.ctx, s.stop = context.WithCancelCause(context.Background())
	s.absence = time.AfterFunc(limits.Wait, s.abandon)
	context.AfterFunc(s.ctx, func() { // Rows that wait have their own context, if they come from Flink.
		s.mu.Lock()
		defer s.mu.Unlock()
		s.notify()
	})
	s.deadline = time.AfterFunc(cmp.Or(limits.Time, math.MaxInt64), func() { s.stop(TimeLimit) })
	go func() {
		defer close(s.closed)
		last := run(s.ctx, s)
		s.deadline.Stop()
		s.stop(Finished)
		if last == nil {
			reason, _ := errors.AsType[Reason](context.Cause(s.ctx))
			last = &Event{Type: "done", Reason: reason}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		s.ended = true
		s.push(encode(*last))
	}()
	return s
}

// Stop ends the run, and waits for it. Events that were not sent yet still are.
func (s *Session) Stop(why Reason) {
	s.stop(why)
	<-s.closed
}

// Pause holds rows back, or lets them go on. The limit of time runs meanwhile.
func (s *Session) Pause(paused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paused != paused && !s.ended {
		s.paused = paused
		s.push(encode(Event{Type: map[bool]string{true: "paused", false: "resumed"}[paused]}))
	}
}

func (s *Session) abandon() {
	s.Stop(ClientLeft)
	s.forget()
}

// encode leaves the object open for its number.
func encode(e Event) []byte {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(e) // An event is plain data.
	return bytes.TrimSuffix(b.Bytes(), []byte("}\n"))
}

func (s *Session) push(event []byte) {
	event = fmt.Appendf(event, `,"seq":%d}`, s.first+int64(len(s.events)))
	s.events, s.waiting = append(s.events, event), s.waiting+len(event)
	s.notify()
}

func (s *Session) notify() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// await releases the lock until something changes or ctx ends.
func (s *Session) await(ctx context.Context) error {
	changed := s.changed
	s.mu.Unlock()
	defer s.mu.Lock()
	select {
	case <-changed:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Emit adds an event without waiting. Metrics, which the next replace, are left out for a slow client.
func (s *Session) Emit(e Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended && (e.Type != "metrics" || s.waiting < s.limits.Replay) {
		s.push(encode(e))
	}
}

// Rows adds the rows of a batch, and waits while the client is behind. An error means that the session is over.
func (s *Session) Rows(ctx context.Context, output string, b *vec.Batch, columns []types.Field, zone *time.Location) error {
	return s.addRows(ctx, b.Len(), func(from, to int) ([]byte, int) { return rowsEvent(output, b, columns, zone, from, to) })
}

// TextRows is Rows for those that another engine has spelt.
func (s *Session) TextRows(ctx context.Context, output string, rows []Row) error {
	return s.addRows(ctx, len(rows), func(from, to int) ([]byte, int) {
		return encode(Event{Type: "rows", Output: output, Rows: rows[from:to]}), to
	})
}

func (s *Session) addRows(ctx context.Context, count int, event func(from, to int) (encoded []byte, end int)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for from := 0; from < count; {
		allowed := count - from
		if s.limits.Rows > 0 { // Other outputs use it up too, while this one waits.
			allowed = min(allowed, s.limits.Rows-s.rows)
		}
		switch {
		case allowed == 0:
			s.stop(RowLimit)
			return RowLimit
		case s.ctx.Err() != nil:
			return context.Cause(s.ctx)
		case s.paused || s.waiting >= s.limits.Replay:
			if err := s.await(ctx); err != nil {
				return err
			}
		default:
			encoded, end := event(from, from+allowed)
			s.rows = s.rows + end - from
			from = end
			s.push(encoded)
		}
	}
	return nil
}

// ErrReplaced tells a client that another has taken its place.
var ErrReplaced = errors.New("another client has connected to this session")

// CanResume says why the events after a number cannot be had, if they cannot.
func (s *Session) CanResume(after int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.checkResume(after)
}

func (s *Session) checkResume(after int64) error {
	if after < 0 || after >= s.first+int64(len(s.events)) {
		return fault.Invalid.New("the session has no event %d", after)
	}
	if after+1 < s.first {
		return fault.Gone.New("the events before %d are no longer kept; debug the script again", s.first)
	}
	return nil
}

// Follow gives send each event after a number, up to the last one.
func (s *Session) Follow(ctx context.Context, after int64, send func(event []byte) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.checkResume(after); err != nil {
		return err
	}
	s.client++
	client := s.client
	s.absence.Stop()
	s.notify()
	defer func() {
		if s.client == client {
			s.absence.Reset(s.limits.Grace)
		}
	}()
	for at := after + 1; s.client == client; {
		if at == s.first+int64(len(s.events)) {
			if s.ended {
				return nil
			}
			if err := s.await(ctx); err != nil {
				return err
			}
			continue
		}
		event := s.events[at-s.first]
		s.mu.Unlock()
		err := send(event)
		s.mu.Lock()
		if err != nil {
			return err
		}
		at++
		if s.client == client {
			s.markSent(at)
		}
	}
	return ErrReplaced
}

// markSent makes room for the run, and drops the oldest events beyond the replay.
func (s *Session) markSent(next int64) {
	for ; s.next < next; s.next++ {
		size := len(s.events[s.next-s.first])
		s.waiting, s.kept = s.waiting-size, s.kept+size
	}
	for ; s.kept > s.limits.Replay && s.first < next; s.first++ {
		s.kept -= len(s.events[0])
		s.events[0], s.events = nil, s.events[1:]
	}
	s.notify()
}

// Active reports whether the run has yet to end, or has events that wait for a client.
func (s *Session) Active() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.ended || s.waiting > 0
}

// Close ends the session for good.
func (s *Session) Close() {
	s.absence.Stop()
	s.abandon()
}

// Over reports whether the run takes no more rows.
func (s *Session) Over() bool { return s.ctx.Err() != nil }
