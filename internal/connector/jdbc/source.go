package jdbc

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sluice/internal/connector"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
)

type source struct {
	scan *plan.Scan
	env  connector.Env
	// poll is zero for a scan that ends.
	poll time.Duration

	// The first reader to open divides the table, unless the scan resumes.
	prepared sync.Once
	err      error
	resumed  bool
	order    ordering
	// ended counts the readers that have read all their shares.
	ended atomic.Int64
	// mu guards the locations, which readers that poll move on.
	mu sync.Mutex
	division
}

func newSource(scan *plan.Scan, env connector.Env) (connector.Source, error) {
	s := &source{scan: scan, env: env}
	if scan.Table.Part == nil {
		s.poll = jdbcspec.Poll.Get(scan.Table.Options)
	}
	return s, nil
}

func (s *source) Resume(positions [][]byte) error {
	name := jdbcspec.Table.Get(s.scan.Table.Options)
	for _, position := range positions {
		var left division
		if err := json.Unmarshal(position, &left); err != nil {
			return fmt.Errorf("the position in table %q cannot be read: %w", name, err)
		}
		for _, part := range left.Shares {
			if part.Stuck != "" {
				const cure = "start the job anew, or give the table a primary key"
				return fmt.Errorf("the scan of table %q cannot resume: %s; %s", name, part.Stuck, cure)
			}
		}
		s.resumed = true
		s.Shares = append(s.Shares, left.Shares...)
		s.Start = left.Start
		s.End = left.End
	}
	slices.SortFunc(s.Shares, func(a, b *share) int { return a.Number - b.Number })
	return nil
}

func (s *source) Open(ctx context.Context, task connector.Task) (connector.Reader, error) {
	t, err := openTable(ctx, s.env, s.scan.Table, ReadOnly)
	if err != nil {
		return nil, err
	}
	r, err := s.newReader(ctx, t, task)
	if err != nil {
		t.close()
		return nil, err
	}
	return r, nil
}

func (s *source) newReader(ctx context.Context, t *table, task connector.Task) (*reader, error) {
	s.prepared.Do(func() { s.err = s.prepare(ctx, t, task.Count) })
	if s.err != nil {
		return nil, s.err
	}
	rows, err := newFetcher(t, s.scan.Fields, len(s.order.columns))
	if err != nil {
		return nil, err
	}
	if err := t.tryQuery(ctx, rows.selectList()); err != nil {
		return nil, err
	}

	r := &reader{table: t, fetcher: rows, source: s, count: task.Count, stop: func() {}, last: make([][]byte, len(s.order.columns))}
	for i := task.Index; i < len(s.Shares); i += task.Count {
		r.shares = append(r.shares, s.Shares[i])
	}
	return r, nil
}

func (s *source) prepare(ctx context.Context, t *table, readers int) (err error) {
	s.order, err = t.ordering()
	if err == nil && !s.resumed {
		s.division, err = s.divide(ctx, t, readers)
	}
	if err != nil {
		return t.named(err)
	}
	if t.Part != nil {
		s.order = ordering{}
		return nil
	}

	var expected int64
	for _, part := range s.Shares {
		if part.After != nil && !s.order.hasNames(part.Order) {
			order := strings.Join(part.Order, ", ")
			return fmt.Errorf("the scan of table %s cannot resume: it was read in the order of %s, which is no longer its order", t.name,
				order)
		}
		if s.poll == 0 && len(s.Shares) <= readers && jdbcspec.Query.Get(t.Options) == "" {
			expected += t.Estimate(ctx, t.Database, "SELECT 1 FROM "+t.narrowed(s.conditions(part)...))
		}
	}
	s.env.Ledger.Note(func(figures *connector.Transfer) {
		figures.ExpectedRows += expected
		if s.Start+s.End != "" {
			figures.StartLocation = s.Start
			figures.EndLocation = s.End
		}
	})
	return nil
}

// conditions select what is left of a share.
func (s *source) conditions(part *share) []string {
	conditions := slices.Clone(part.Where)
	if part.After != nil {
		conditions = append(conditions, s.order.after(part.After))
	}
	return conditions
}

// query reads what is left of a share. The positions of the order follow the list.
func (s *source) query(t *table, list string, part *share) (string, error) {
	if t.Part != nil {
		return t.selectPart(list, s.conditions(part), *t.Part)
	}
	for _, c := range s.order.columns {
		list += ", " + c.Position
	}
	query := "SELECT " + list + " FROM " + t.narrowed(s.conditions(part)...)
	if s.order.columns != nil {
		query += " ORDER BY " + strings.Join(s.order.each(func(c orderColumn) string { return c.By }), ", ")
	}
	if s.scan.Limit != nil && !spec.LimitsErrors(t.Options) {
		query += fmt.Sprintf(" LIMIT %d", *s.scan.Limit)
	}
	return query, nil
}

// reach notes how far a share that is polled has come.
func (s *source) reach(part *share, location string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	part.Reached = location
	var all []string
	for _, other := range s.Shares {
		all = append(all, other.Reached)
	}
	s.env.Ledger.Note(func(t *connector.Transfer) { t.EndLocation = strings.Join(all, ",") })
}
