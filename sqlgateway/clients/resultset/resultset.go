// Package resultset holds a statement's rows until its client fetches them, and spells them as the
// Flink SQL Gateway's protocol does.
package resultset

import (
	"context"
	"sync"
	"time"

	"sluice/internal/base/fault"
	"sluice/internal/sql/types"
)

// Header is what every page says of its result.
type Header struct {
	Columns []types.Field
	// Query marks a changelog, and Plain the "OK" of a statement that has no rows to show.
	Query, Plain bool
	JobID        string
}

// Set is one statement's result. Its producer calls Open, Add and End, and its client Fetch.
type Set struct {
	limit int

	mu       sync.Mutex
	header   *Header
	waiting  []Row
	size     int
	warnings []string
	ended    bool
	failure  error
	// next is the token of the page to come, and last the page before it, which may be asked for again.
	next int64
	last Chunk
	// changed is closed, and replaced, when any of the above does.
	changed chan struct{}
}

// Chunk is the rows of one page. Without a header, the result is not ready.
type Chunk struct {
	*Header
	Rows     []Row
	Warnings []string
	End      bool
}

// maxWarnings bounds those that wait for a client.
const maxWarnings = 100

// New makes a set whose producer waits while about so many bytes are unfetched.
func New(limit int) *Set { return &Set{limit: limit, changed: make(chan struct{})} }

func (s *Set) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
	s.notify()
}

func (s *Set) notify() {
	close(s.changed)
	s.changed = make(chan struct{})
}

// await waits, with the lock released meanwhile, until a condition holds or ctx ends.
func (s *Set) await(ctx context.Context, condition func() bool) error {
	for !condition() {
		changed := s.changed
		s.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		s.mu.Lock()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// Open makes the result ready, with the rows that are known already.
func (s *Set) Open(header Header, rows ...Row) {
	s.change(func() {
		if s.failure == nil {
			s.header, s.waiting = &header, append(s.waiting, rows...)
		}
	})
}

// Warn adds a remark to the next page.
func (s *Set) Warn(message string) {
	s.change(func() {
		if len(s.warnings) < maxWarnings {
			s.warnings = append(s.warnings, message)
		}
	})
}

// Add appends rows, and waits while the client is behind.
func (s *Set) Add(ctx context.Context, rows []Row) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.notify()
	for _, row := range rows {
		if s.size >= s.limit {
			s.notify()
			if err := s.await(ctx, func() bool { return s.size < s.limit }); err != nil {
				return err
			}
		}
		if s.ended {
			return s.failure
		}
		s.waiting, s.size = append(s.waiting, row), s.size+row.size()
	}
	return nil
}

// End says that no rows follow, unless that has been said. A failure reaches the client after the rows before it.
func (s *Set) End(failure error) {
	s.change(func() {
		if !s.ended {
			s.ended, s.failure = true, failure
		}
	})
}

// Discard drops the rows, and has every fetch fail.
func (s *Set) Discard(why error) {
	s.change(func() {
		s.ended = true
		s.failure = why
		s.waiting = nil
		s.size = 0
		s.last = Chunk{}
	})
}

// State says whether rows can be fetched, and why the statement has failed, if it has.
func (s *Set) State() (ready bool, failure error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.header != nil, s.failure
}

// Fetch gives the page of a token. It waits a moment for rows, since some clients ask without pausing.
func (s *Set) Fetch(ctx context.Context, token int64, patience time.Duration) (Chunk, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s.mu.Lock()
	defer s.mu.Unlock()
	_ = s.await(ctx, func() bool { return token != s.next || s.ended || s.header != nil && len(s.waiting) > 0 }) // The page is empty then.
	switch {
	case token == s.next-1 && s.last.Header != nil:
		return s.last, nil
	case s.failure != nil && (s.header == nil || len(s.waiting) == 0):
		return Chunk{}, s.failure
	case token != s.next:
		return Chunk{}, fault.Invalid.New("the next page has the token %d, not %d", s.next, token)
	case s.header == nil:
		return Chunk{}, nil
	}
	// The first page is a payload even if it is empty, as clients expect.
	chunk := Chunk{Header: s.header, Rows: s.waiting, Warnings: s.warnings, End: s.ended && len(s.waiting) == 0 && token > 0}
	s.waiting = nil
	s.size = 0
	s.warnings = nil
	if !chunk.End {
		s.next = s.next + 1
		s.last = chunk
	}
	s.notify()
	return chunk, nil
}
