package jdbc

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"io"
	"time"

	"sluice/internal/connector"
	"sluice/internal/data/vec"
)

const (
	// maxTiedBytes bounds a batch that goes on to the last of the rows that are equal in the scan's order.
	maxTiedBytes = 32 << 20
	// sizeInterval is after how many rows the size of a batch is measured again.
	sizeInterval = 16
)

type reader struct {
	*table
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
	// last has the position of the row that was taken last, if moved says that one was since the share was settled.
	last  [][]byte
	moved bool
	// polled counts the shares that have been read since the last pause, which lasts until due.
	polled int
	due    time.Time
	// failed counts the attempts of the present outage.
	failed int
}

func (r *reader) Read(ctx context.Context, b *vec.Batch, limit int) error {
	if len(r.shares) == 0 {
		return cmp.Or(r.finish(), io.EOF)
	}
	if wait := time.Until(r.due); wait > 0 {
		connector.Pause(ctx, wait)
		return nil
	}
	if r.rows == nil {
		if err := r.beginShare(ctx); err != nil {
			return r.waitOut(err)
		}
	}

	ended, err := r.take(b, limit)
	r.settle()
	if ended && err == nil {
		r.endShare()
	}
	if err != nil && !r.source.order.unique {
		return err // The rows that were given cannot be told from the rest.
	}
	return r.waitOut(err)
}

// waitOut has a patient run ask for the rest of the share again, after a pause, if err is an outage.
func (r *reader) waitOut(err error) error {
	if r.failed > 0 || err != nil {
		r.env.ReportOutage(r, err)
	}
	if !r.env.Patient || connector.AsOutage(err) == nil {
		r.failed = 0
		return err
	}
	r.dropRows()
	r.dropIdleSessions()
	r.failed++
	r.due = time.Now().Add(connector.Backoff(r.failed))
	return nil
}

func (r *reader) beginShare(ctx context.Context) error {
	query, err := r.source.query(r.table, r.selectList(), r.shares[0])
	if err != nil {
		return err
	}
	ctx, r.stop = context.WithCancel(ctx)
	r.rows, err = r.pool.QueryContext(ctx, query)
	return r.explain(err)
}

// finish has the last reader to end judge the share of dirty records, since not every sink does.
func (r *reader) finish() error {
	if int(r.source.ended.Add(1)) != r.count {
		return nil
	}
	return r.env.Ledger.CheckShare(r.Options)
}

// take appends rows. Where rows may be equal in the order, it stops only between two that are not.
func (r *reader) take(b *vec.Batch, limit int) (ended bool, err error) {
	order := r.source.order
	position := r.fields[len(r.fields)-len(r.last):]
	for taken, full := 0, false; ; taken++ {
		measures := taken%sizeInterval == 1
		full = full || taken >= limit || connector.Full(b, limit)
		if full && (order.unique || order.columns == nil) {
			return false, nil
		}
		if !r.ahead {
			if !r.rows.Next() {
				return true, r.explain(r.rows.Err())
			}
			if err := r.rows.Scan(r.targets...); err != nil {
				return false, err
			}
		}

		r.ahead = true
		if full && !sameText(position[0], r.last[0]) {
			return false, nil
		}
		if full && measures && b.Size() >= maxTiedBytes {
			r.settle()
			r.shares[0].Stuck = "it stopped among very many rows with one value of " + order.columns[0].quoted
			return false, nil
		}
		r.ahead = false
		r.remember(position)
		if err := r.appendOrReject(b); err != nil {
			return false, err
		}
	}
}

// sameText tells NULL from the empty text.
func sameText(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func (r *reader) remember(position []sql.RawBytes) {
	r.moved = true
	for i, field := range position {
		switch {
		case field == nil:
			r.last[i] = nil
		case r.last[i] == nil:
			r.last[i] = bytes.Clone(field)
		default:
			r.last[i] = append(r.last[i][:0], field...)
		}
	}
}

func (r *reader) appendOrReject(b *vec.Batch) error {
	err := r.appendRow(b)
	if err == nil {
		return nil
	}
	r.env.Ledger.Note(func(t *connector.Transfer) { t.ReadErrors++ })
	dirty := connector.DirtyRecord{Side: connector.ReaderSide, Kind: connector.ConversionDirt, Error: err.Error(), Row: r.tuple()}
	return r.env.Ledger.Reject(r.Options, dirty)
}

// settle moves the current share on to the last row that was taken.
func (r *reader) settle() {
	if !r.moved {
		return
	}
	r.moved = false
	order := r.source.order
	part := r.shares[0]
	part.Order = order.names()
	part.After = nil
	part.Stuck = ""
	for i, c := range order.columns {
		part.After = append(part.After, c.literal(r.last[i]))
	}

	switch {
	case order.columns == nil:
		part.Stuck = "it has neither a primary key nor a column to be split or ordered by, " +
			"so the rows that were read cannot be told from the rest"
	case !order.unique && order.columns[0].Loose && r.source.poll == 0:
		part.Stuck = "it is ordered only by the text in " + order.columns[0].quoted + ", in which different values may be equal"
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
	r.polled++
	if r.polled == len(r.shares) {
		r.polled = 0
		r.due = time.Now().Add(r.source.poll)
	}
}

func (r *reader) Position() ([]byte, error) {
	return json.Marshal(division{Shares: r.shares, Start: r.source.Start, End: r.source.End})
}

// dropRows drops the connection first, since closing the rows would read the rest of them.
func (r *reader) dropRows() {
	r.stop()
	if r.rows != nil {
		_ = r.rows.Close() // It reports the dropped connection.
	}
	r.rows = nil
}

func (r *reader) Close() error {
	r.dropRows()
	r.close()
	return nil
}
