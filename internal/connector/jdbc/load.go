package jdbc

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"time"

	"sluice/internal/connector"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
)

// A statement has no more than this, unless it is of one row.
const (
	maxStatementRows  = 2000
	maxStatementBytes = 1 << 20
)

// statementRows weighs the round trip to the database against its caches: MySQL goes over a statement's values
// several times, and is a tenth faster while they are few.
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

// loader renders loads on one goroutine, and stores them one at a time on another.
type loader struct {
	*table
	encoder
	columns        []*binding
	loading        Loading
	insert, remove statement
	// keptZero is set once a zero has been written where Flink would have the database choose a number.
	keptZero bool

	sql []byte
	// roundTrip is a moving average of the time that beginning a transaction takes.
	roundTrip time.Duration
	// rejected counts the refusals of the current load that the ledger has, and refused those of this attempt.
	rejected, refused int
}

func newLoader(t *table, mode string) (*loader, error) {
	l := &loader{table: t}
	insertion := Insertion{Table: t.name, Stored: t.stored, Mode: mode}
	for _, declared := range t.Columns {
		b, err := t.bind(declared, Writing)
		if err != nil {
			return nil, err
		}
		l.columns = append(l.columns, b)
		insertion.Columns = append(insertion.Columns, b.stored)
		insertion.Families = append(insertion.Families, b.family)
	}
	for _, k := range t.PrimaryKey {
		insertion.Key = append(insertion.Key, l.columns[k].stored)
	}

	var err error
	l.loading, err = t.Insert(insertion)
	l.insert = statement{head: l.loading.Head, separator: ",", tail: l.loading.Tail}
	l.remove = statement{head: "DELETE FROM " + t.name + " WHERE ", separator: " OR "}
	return l, t.named(err)
}

// render adds a row's text to a load, which it does even if the row cannot be stored.
func (l *loader) render(into *load, b *vec.Batch, i int) (c change, err error) {
	c = change{start: len(into.text), removes: !b.Kinds[i].Adds()}
	text := append(into.text, '(')
	if c.removes {
		text = l.appendKey(text, b, i)
	} else {
		text, err = l.appendValues(text, b, i)
	}
	into.text = append(text, ')')
	c.end = len(into.text)

	if size := c.end - c.start; size > l.room(l.insert) {
		err = fmt.Errorf("the row takes %d bytes as SQL, and the database at most %d; raise its %s", size,
			l.loading.MaxBytes, l.loading.Limit)
	}
	return c, err
}

// room is how many bytes of rows the database takes in a statement.
func (l *loader) room(s statement) int { return l.loading.MaxBytes - len(s.head) - len(s.tail) }

func (l *loader) appendKey(text []byte, b *vec.Batch, i int) []byte {
	for n, k := range l.PrimaryKey {
		if n > 0 {
			text = append(text, " AND "...)
		}
		text = l.appendEqual(text, l.columns[k], l.Quote(l.columns[k].stored.Name), b.Cols[k], i)
	}
	return text
}

func (l *loader) appendValues(text []byte, b *vec.Batch, i int) (_ []byte, first error) {
	for k, c := range l.columns {
		if k > 0 {
			text = append(text, ',')
		}
		start := len(text)
		var err error
		text, err = l.appendLiteral(text, c, b.Cols[k], i)
		if err != nil {
			first = cmp.Or(first, err)
		}
		if c.stored.NumbersZero && !l.keptZero && string(text[start:]) == "0" {
			l.keptZero = true
			l.env.Warn(fmt.Sprintf("table %s: a 0 in column %q stays 0, where Flink would have it numbered; write NULL for the next number",
				l.name, c.stored.Name))
		}
	}
	return text, first
}

func (l *loader) reject(kind connector.DirtKind, why error, row []byte) error {
	return l.env.Ledger.Reject(l.Options, connector.DirtyRecord{
		Side:  connector.WriterSide,
		Kind:  kind,
		Error: why.Error(),
		Row:   string(row),
	})
}

// store writes in one transaction, so that a repeat of it does not append twice.
func (l *loader) store(ctx context.Context, changes *load) error {
	var removed, written []change
	for _, c := range changes.changes {
		if c.removes {
			removed = append(removed, c)
		} else {
			written = append(written, c)
		}
	}

	l.rejected = 0
	return l.retry(ctx, jdbcspec.WriteRetries, func() error {
		l.refused = 0
		return l.transact(ctx, func(tx *sql.Tx) error {
			if err := l.run(ctx, tx, l.remove, changes.text, removed); err != nil {
				return err
			}
			return l.unlessPartlyStored(l.run(ctx, tx, l.insert, changes.text, written))
		})
	})
}

// unlessPartlyStored keeps an outage from being retried where that would append some rows twice.
func (l *loader) unlessPartlyStored(err error) error {
	if err == nil || !l.stored.NoRollback || len(l.PrimaryKey) > 0 || l.judge(err).Outage == "" {
		return err
	}
	const message = "%s; table %s cannot roll back and has no PRIMARY KEY, so the rows are not sent again, and some may be stored"
	return fmt.Errorf(message, l.explain(err).Error(), l.name)
}

func (l *loader) transact(ctx context.Context, work func(*sql.Tx) error) error {
	asked := time.Now()
	tx, err := l.pool.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	l.roundTrip += (time.Since(asked) - l.roundTrip) / 4

	if l.loading.Begin != "" {
		if _, err := tx.ExecContext(ctx, l.loading.Begin); err != nil {
			return err
		}
	}
	if err := work(tx); err != nil {
		return err
	}
	err = tx.Commit()
	if err != nil && l.judge(err).Message == "" && len(l.PrimaryKey) == 0 && ctx.Err() == nil {
		l.env.Warn("table " + l.name + ": the connection was lost during a commit, so those rows may be written twice; " +
			"a PRIMARY KEY prevents that")
	}
	return err
}

// run writes changes in as few statements as the limits allow.
func (l *loader) run(ctx context.Context, tx *sql.Tx, s statement, text []byte, changes []change) error {
	mostRows := statementRows(len(l.columns), l.roundTrip)
	if l.stored.NoRollback && spec.LimitsErrors(l.Options) { // Only so is it known which rows are stored.
		mostRows = 1
	}
	mostBytes := min(maxStatementBytes, l.room(s))

	for len(changes) > 0 {
		count, size := 0, 0
		for count < min(len(changes), mostRows) {
			size += changes[count].end - changes[count].start + len(s.separator)
			if count > 0 && size > mostBytes {
				break
			}
			count++
		}
		if err := l.sift(ctx, tx, s, text, changes[:count]); err != nil {
			return err
		}
		changes = changes[count:]
	}
	return nil
}

// sift runs one statement. If the database refuses a row, it halves the rows until it has found which.
func (l *loader) sift(ctx context.Context, tx *sql.Tx, s statement, text []byte, changes []change) error {
	l.sql = append(l.sql[:0], s.head...)
	for _, c := range changes {
		l.sql = append(append(l.sql, text[c.start:c.end]...), s.separator...)
	}
	l.sql = append(l.sql[:len(l.sql)-len(s.separator)], s.tail...)
	err := l.attempt(ctx, tx, string(l.sql))
	if err == nil {
		return nil
	}

	dirt := l.judge(err).Dirt
	switch half := len(changes) / 2; {
	case dirt == "", half > 0 && l.stored.NoRollback:
		return err
	case half > 0:
		if err := l.sift(ctx, tx, s, text, changes[:half]); err != nil {
			return err
		}
		return l.sift(ctx, tx, s, text, changes[half:])
	}
	l.refused++
	if l.refused <= l.rejected { // An attempt before this one has met it.
		return nil
	}
	l.rejected++
	return l.reject(dirt, l.explain(err), text[changes[0].start:changes[0].end])
}

// attempt runs a statement so that the transaction can go on if a row is refused.
func (l *loader) attempt(ctx context.Context, tx *sql.Tx, statement string) error {
	if !l.loading.NeedsSavepoint {
		_, err := tx.ExecContext(ctx, statement)
		return err
	}
	_, err := tx.ExecContext(ctx, "SAVEPOINT attempt; "+statement+"; RELEASE SAVEPOINT attempt")
	if err != nil && l.judge(err).Dirt != "" {
		if _, err := tx.ExecContext(ctx, "ROLLBACK TO SAVEPOINT attempt; RELEASE SAVEPOINT attempt"); err != nil {
			return err
		}
	}
	return err
}
