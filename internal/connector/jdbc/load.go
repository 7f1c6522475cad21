package jdbc

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/go-sql-driver/mysql"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
)

// A statement stays well within MySQL's default limit of a packet.
const (
	maxStatementRows  = 2000
	maxStatementBytes = 1 << 20
)

// statementRows weighs the round trip to MySQL against its caches: it goes over a statement's values several times,
// and is a tenth faster while they are few.
func statementRows(columns int, roundTrip time.Duration) int {
	const cachedValues, timePerValue, workPerTrip = 8000, time.Microsecond, 20
	values := max(cachedValues, int(workPerTrip*roundTrip/timePerValue))
	return min(1+values/columns, maxStatementRows)
}

// statement is one for many rows: a head, the rows with a separator between them, and a tail.
type statement struct{ head, separator, tail string }

// load is the changes of one transaction, as SQL.
type load struct {
	text    []byte
	changes []change
}

// change is a row to write as a tuple, or a key to remove as a condition, in a load's text.
type change struct {
	start, end int
	removes    bool
}

// render adds a row's text, which it does even if a value cannot be stored.
func (l *load) render(t *plan.Table, b *vec.Batch, i int) (c change, err error) {
	c = change{start: len(l.text), removes: !b.Kinds[i].Adds()}
	text := append(l.text, '(')
	if c.removes {
		for _, k := range t.PrimaryKey {
			err = cmp.Or(err, checkValue(b.Cols[k], &t.Columns[k], i))
			text = append(appendLiteral(append(text, ast.Backtick(t.Columns[k].Name)+" = "...), b.Cols[k], &t.Columns[k].Type, i), " AND "...)
		}
		text = text[:len(text)-len(" AND ")]
	} else {
		for k := range t.Columns {
			if err == nil {
				err = checkValue(b.Cols[k], &t.Columns[k], i)
			}
			text = append(appendLiteral(text, b.Cols[k], &t.Columns[k].Type, i), ',')
		}
		text = text[:len(text)-1]
	}
	l.text = append(text, ')')
	c.end = len(l.text)
	return c, err
}

// loader writes loads, one at a time.
type loader struct {
	*database
	sink           *sink
	insert, remove statement
	sql            []byte
	// roundTrip is a moving average of the time that beginning a transaction takes.
	roundTrip time.Duration
	// rejected counts the refusals of the current load that the ledger has, and refused those of this attempt.
	rejected, refused int
}

// store writes in one transaction, so that a repeat of it does not append twice.
func (w *loader) store(ctx context.Context, l *load) error {
	var removed, written []change
	for _, c := range l.changes {
		if c.removes {
			removed = append(removed, c)
		} else {
			written = append(written, c)
		}
	}
	w.rejected = 0
	return w.retry(ctx, spec.JDBCWriteRetries.Get(w.sink.Options), func() error {
		asked := time.Now()
		tx, err := w.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		w.roundTrip += (time.Since(asked) - w.roundTrip) / 4
		defer func() { _ = tx.Rollback() }()
		w.refused = 0
		err = w.run(ctx, tx, w.remove, l.text, removed)
		if err == nil {
			err = w.run(ctx, tx, w.insert, l.text, written)
		}
		if err != nil {
			return err
		}
		return tx.Commit()
	})
}

func (w *loader) run(ctx context.Context, tx *sql.Tx, s statement, text []byte, changes []change) error {
	most := statementRows(len(w.sink.Columns), w.roundTrip)
	for len(changes) > 0 {
		count := 0
		for size := 0; count < min(len(changes), most) && size < maxStatementBytes; count++ {
			size += changes[count].end - changes[count].start
		}
		if err := w.sift(ctx, tx, s, text, changes[:count]); err != nil {
			return err
		}
		changes = changes[count:]
	}
	return nil
}

// sift runs one statement. If MySQL refuses a row, which undoes only that statement, it halves the rows until it has found which.
func (w *loader) sift(ctx context.Context, tx *sql.Tx, s statement, text []byte, changes []change) error {
	w.sql = append(w.sql[:0], s.head...)
	for _, c := range changes {
		w.sql = append(append(w.sql, text[c.start:c.end]...), s.separator...)
	}
	w.sql = append(w.sql[:len(w.sql)-len(s.separator)], s.tail...)
	_, err := tx.ExecContext(ctx, string(w.sql))
	switch kind := dirtOf(err); {
	case kind == "":
		return err
	case len(changes) > 1:
		if err := w.sift(ctx, tx, s, text, changes[:len(changes)/2]); err != nil {
			return err
		}
		return w.sift(ctx, tx, s, text, changes[len(changes)/2:])
	case w.refused < w.rejected: // An attempt before this one has met it.
		w.refused++
		return nil
	default:
		w.refused, w.rejected = w.refused+1, w.rejected+1
		return w.sink.env.Ledger.Reject(w.sink.Options, connector.DirtyRecord{
			Side: connector.WriterSide, Kind: kind, Error: w.explain(err).Error(), Row: string(text[changes[0].start:changes[0].end]),
		})
	}
}

// MySQL's numbers for what is wrong with a row.
const (
	nullRefused    = 1048
	duplicateEntry = 1062
	truncated      = 1265
	invalidString  = 1300
	wrongValue     = 1366
	signalled      = 1644
	checkViolated  = 3819
)

// dirtOf says what an error finds wrong with a row, or nothing if it is not the row's fault.
func dirtOf(err error) connector.DirtKind {
	const dataException, constraintViolation = "22", "23"
	refusal, refused := errors.AsType[*mysql.MySQLError](err)
	switch {
	case !refused:
	case refusal.Number == nullRefused:
		return connector.NullDirt
	case refusal.Number == duplicateEntry:
		return connector.DuplicateDirt
	case string(refusal.SQLState[:2]) == dataException, slices.Contains([]uint16{truncated, invalidString, wrongValue}, refusal.Number):
		return connector.ConversionDirt
	case string(refusal.SQLState[:2]) == constraintViolation, refusal.Number == signalled, refusal.Number == checkViolated:
		return connector.OtherDirt
	}
	return ""
}
