package jdbc

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
)

const (
	maxBatchBytes = 4 << 20
	// maxTiedBytes bounds a batch that goes on to the last of the rows that are equal in the scan's order.
	maxTiedBytes = 32 << 20
)

type source struct {
	scan *plan.Scan
	env  connector.Env
	// poll is zero for a scan that ends.
	poll time.Duration

	// The first reader to open divides the table, unless the scan resumes.
	once    sync.Once
	err     error
	resumed bool
	order   ordering
	// ended counts the readers that have read all their shares.
	ended atomic.Int64
	// mu guards the locations, which readers that poll move on.
	mu sync.Mutex
	division
}

// NewSource prepares the scan of a table.
func NewSource(scan *plan.Scan, env connector.Env) (connector.Source, error) {
	s := &source{scan: scan, env: env}
	if scan.Table.Part == nil {
		s.poll = spec.JDBCPoll.Get(scan.Table.Options)
	}
	return s, nil
}

// relation is what a scan reads. MySQL merges the subqueries into the query around them.
func relation(t *plan.Table) string {
	from := tableOf(t)
	if query := spec.JDBCQuery.Get(t.Options); query != "" {
		from = "(" + query + "\n) AS " + tableOf(t)
	}
	if where := spec.JDBCWhere.Get(t.Options); where != "" {
		from = "(SELECT * FROM " + from + " WHERE " + where + "\n) AS " + tableOf(t)
	}
	return from
}

// narrowed is the rows of a relation that meet some conditions. It has no subquery of its own, whose * would
// need the right to read every column.
func narrowed(t *plan.Table, conditions ...string) string {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(condition string) bool { return condition == "TRUE" })
	if len(conditions) == 0 {
		return relation(t)
	}
	return relation(t) + " WHERE " + strings.Join(conditions, " AND ")
}

func (s *source) Resume(positions [][]byte) error {
	for _, position := range positions {
		var left division
		if err := json.Unmarshal(position, &left); err != nil {
			return fmt.Errorf("the position in table %s cannot be read: %w", tableOf(s.scan.Table), err)
		}
		for _, part := range left.Shares {
			if part.Stuck != "" {
				return fmt.Errorf("the scan of table %s cannot resume: %s; start the job anew, or give the table a primary key", tableOf(s.scan.Table), part.Stuck)
			}
		}
		s.resumed, s.Shares, s.Start, s.End = true, append(s.Shares, left.Shares...), left.Start, left.End
	}
	slices.SortFunc(s.Shares, func(a, b *share) int { return a.Number - b.Number })
	return nil
}

func (s *source) prepare(ctx context.Context, d *database, readers int) error {
	t := s.scan.Table
	table, err := d.describe(ctx, t)
	if err == nil {
		s.order, err = orderOf(t.Options, table)
	}
	if t.Part != nil {
		readers = 1
	}
	if err == nil && !s.resumed {
		s.division, err = s.divide(ctx, d, table, readers)
	}
	if err != nil {
		return fmt.Errorf("table %s: %w", tableOf(t), err)
	}
	if t.Part != nil {
		s.order = (ordering{})
		s.Shares = s.Shares[:1]
		if spec.JDBCSplitColumn.Get(t.Options) != "" {
			s.Shares[0].Where = nil
		}
		return nil
	}
	var expected int64
	for _, part := range s.Shares {
		if part.After != nil && !slices.Equal(part.Order, s.order.names()) {
			return fmt.Errorf("the scan of table %s cannot resume: it was read in the order of %s, which is no longer its order", tableOf(t), strings.Join(part.Order, ", "))
		}
		if s.poll == 0 && len(s.Shares) <= readers && spec.JDBCQuery.Get(t.Options) == "" {
			query, _ := s.query(part) // Only a Part can fail.
			expected += d.estimate(ctx, query)
		}
	}
	s.env.Ledger.Note(func(t *connector.Transfer) {
		t.ExpectedRows += expected
		if s.Start+s.End != "" {
			t.StartLocation, t.EndLocation = s.Start, s.End
		}
	})
	return nil
}

// query reads what is left of a share. The columns of the order follow the scan's own.
func (s *source) query(part *share) (string, error) {
	t := s.scan.Table
	conditions := slices.Clone(part.Where)
	if part.After != nil {
		conditions = append(conditions, s.order.after(part.After))
	}
	list := selectList(t, s.scan.Fields)
	from := narrowed(t, conditions...)
	if t.Part != nil {
		if from != relation(t) {
			from = "(SELECT * FROM " + from + ") AS " + tableOf(t)
		}
		return restrict(list, from, t, *t.Part)
	}
	for _, c := range s.order.columns {
		list += ", " + c.value()
	}
	query := "SELECT " + list + " FROM " + from
	if s.order.columns != nil {
		query += " ORDER BY " + strings.Join(s.order.names(), ", ")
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

type reader struct {
	*database
	*fetcher
	source *source
	// count is how many readers the source has.
	count int
	// shares are those that are left, of which rows reads the first.
	shares []*share
	rows   *sql.Rows
	stop   context.CancelFunc
	// ahead says that the fetcher holds a row that has not been given.
	ahead bool
	// last has the order's columns in the row that was taken last, if moved says that one was since After was set.
	last  [][]byte
	moved bool
	// polled counts the shares that have been read since the last pause, which lasts until due.
	polled int
	due    time.Time
}

func (s *source) Open(ctx context.Context, task connector.Task) (connector.Reader, error) {
	d, err := open(ctx, s.env, s.scan.Table, s.scan.Fields, true)
	if err != nil {
		return nil, err
	}
	s.once.Do(func() { s.err = s.prepare(ctx, d, task.Count) })
	if s.err != nil {
		return nil, errors.Join(s.err, d.Close())
	}
	r := &reader{database: d, fetcher: newFetcher(s.scan, len(s.order.columns)), source: s, count: task.Count, stop: func() {}, last: make([][]byte, len(s.order.columns))}
	for i := task.Index; i < len(s.Shares); i += task.Count {
		r.shares = append(r.shares, s.Shares[i])
	}
	return r, nil
}

func (r *reader) Read(ctx context.Context, b *vec.Batch, limit int) error {
	if len(r.shares) == 0 {
		return cmp.Or(r.finish(), io.EOF)
	} else if wait := time.Until(r.due); wait > 0 {
		connector.Pause(ctx, wait)
		return nil
	} else if r.rows == nil {
		query, err := r.source.query(r.shares[0])
		if err != nil {
			return err
		}
		ctx, r.stop = context.WithCancel(ctx)
		r.rows, err = r.QueryContext(ctx, query)
		if err != nil {
			return r.explain(err)
		}
	}
	ended, err := r.take(b, limit)
	r.settle()
	if ended && err == nil {
		r.endShare()
	}
	return err
}

// finish has the last reader to end judge the share of dirty records, since not every sink does.
func (r *reader) finish() error {
	if int(r.source.ended.Add(1)) != r.count {
		return nil
	}
	return r.source.env.Ledger.CheckShare(r.source.scan.Table.Options)
}

// take appends rows. Where rows may be equal in the order, it stops only between two that are not.
func (r *reader) take(b *vec.Batch, limit int) (ended bool, err error) {
	order := r.source.order
	key := r.fields[len(r.fields)-len(r.last):]
	for taken, full := 0, false; ; taken++ {
		full = full || taken >= limit || taken%16 == 1 && b.Size() >= maxBatchBytes
		if full && (order.unique || order.columns == nil) {
			return false, nil
		}
		if !r.ahead {
			if !r.rows.Next() {
				return true, r.explain(r.rows.Err())
			} else if err := r.rows.Scan(r.targets...); err != nil {
				return false, err
			}
		}
		r.ahead = full
		if full {
			if tied := (key[0] == nil) == (r.last[0] == nil) && bytes.Equal(key[0], r.last[0]); !tied {
				return false, nil
			} else if taken%16 == 1 && b.Size() >= maxTiedBytes {
				r.settle()
				r.shares[0].Stuck = "it stopped among very many rows with one value of " + order.names()[0]
				return false, nil
			}
		}
		r.ahead, r.moved = false, true
		for i, field := range key {
			r.last[i] = append(r.last[i][:0], field...)
			if field == nil {
				r.last[i] = nil
			} else if r.last[i] == nil {
				r.last[i] = []byte{}
			}
		}
		if err := r.appendRow(b); err != nil {
			dirty := connector.DirtyRecord{Side: connector.ReaderSide, Kind: connector.ConversionDirt, Error: err.Error(), Row: r.tuple()}
			r.source.env.Ledger.Note(func(t *connector.Transfer) { t.ReadErrors++ })
			if err := r.source.env.Ledger.Reject(r.source.scan.Table.Options, dirty); err != nil {
				return false, err
			}
		}
	}
}

// settle moves the current share on to the last row that was taken.
func (r *reader) settle() {
	if !r.moved {
		return
	}
	part := r.shares[0]
	order := r.source.order
	r.moved = false
	part.Order = order.names()
	part.After = nil
	part.Stuck = ""
	for i, c := range order.columns {
		part.After = append(part.After, c.literal(r.last[i]))
	}
	switch {
	case order.columns == nil:
		part.Stuck = "it has neither a primary key nor a column to be split or ordered by, so the rows that were read cannot be told from the rest"
	case !order.unique && order.columns[0].collated() && r.source.poll == 0:
		part.Stuck = "it is ordered only by the text in " + order.names()[0] + ", in which different values may be equal"
	case r.source.poll > 0 && r.last[0] != nil:
		r.source.reach(part, string(r.last[0]))
	}
}

func (r *reader) endShare() {
	r.stop()
	ended := r.shares[0]
	r.rows = nil
	r.shares = r.shares[1:]
	if r.source.poll == 0 {
		return
	}
	r.shares = append(r.shares, ended)
	r.polled = r.polled + 1
	if r.polled == len(r.shares) {
		r.polled, r.due = 0, time.Now().Add(r.source.poll)
	}
}

func (r *reader) Position() ([]byte, error) {
	return json.Marshal(division{r.shares, r.source.Start, r.source.End})
}

// Close drops the connection first, since closing the rows would read the rest of them.
func (r *reader) Close() error {
	r.stop()
	if r.rows != nil {
		_ = r.rows.Close() // It reports the dropped connection.
	}
	return r.database.Close()
}
