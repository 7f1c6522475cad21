package jdbc

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/syntax/ast"
)

// maxWaitingBytes bounds the rows that wait for a flush, whatever the options say.
const maxWaitingBytes = 8 << 20

type sink struct {
	*plan.Table
	env connector.Env
	// begun is not set in a run that resumes.
	begun bool
}

// NewSink prepares writing to a table: by its primary key if it has one, and else by appending.
func NewSink(op *plan.Sink, env connector.Env) (connector.Sink, error) {
	return &sink{Table: op.Table, env: env}, nil
}

func (s *sink) Begin(ctx context.Context) error {
	s.begun = true
	return s.execute(ctx, spec.JDBCBeforeWrite, "before")
}

func (s *sink) End(ctx context.Context) error {
	if err := s.env.Ledger.CheckShare(s.Options); err != nil {
		return err
	}
	return s.execute(ctx, spec.JDBCAfterWrite, "after")
}

// execute runs an option's statements in order, in one session.
func (s *sink) execute(ctx context.Context, option spec.Typed[string], when string) error {
	statements := option.All(s.Options)
	if len(statements) == 0 {
		return nil
	}
	d, err := connect(ctx, s.env, s.Options, false)
	if err != nil {
		return err
	}
	defer func() { _ = d.Close() }()
	session, err := d.Conn(ctx)
	if err != nil {
		return d.explain(err)
	}
	defer func() { _ = session.Close() }()
	for _, number := range slices.SortedFunc(maps.Keys(statements), func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }) {
		if _, err := session.ExecContext(ctx, statements[number]); err != nil {
			return fmt.Errorf("statement %s of those %s the write: %w", number, when, d.explain(err))
		}
	}
	return nil
}

func (s *sink) mode() string {
	if mode, set := spec.JDBCWriteMode.Lookup(s.Options); set {
		return mode
	} else if len(s.PrimaryKey) > 0 {
		return spec.WriteUpdate
	}
	return spec.WriteInsert
}

func (s *sink) insertion() statement {
	var names, updates []string
	for _, c := range s.Columns {
		name := ast.Backtick(c.Name)
		names = append(names, name)
		if s.mode() == spec.WriteMerge {
			updates = append(updates, name+" = IFNULL(VALUES("+name+"), "+name+")")
		} else {
			updates = append(updates, name+" = VALUES("+name+")")
		}
	}
	into := " INTO " + tableOf(s.Table) + " (" + strings.Join(names, ", ") + ") VALUES "
	switch {
	case s.mode() == spec.WriteReplace:
		return statement{"REPLACE" + into, ",", ""}
	case s.mode() != spec.WriteInsert:
		return statement{"INSERT" + into, ",", " ON DUPLICATE KEY UPDATE " + strings.Join(updates, ", ")}
	case !s.begun: // The rows since the checkpoint may be there already.
		return statement{"INSERT" + into, ",", " ON DUPLICATE KEY UPDATE " + names[0] + " = " + names[0]}
	}
	return statement{"INSERT" + into, ",", ""}
}

// writer fills one load of changes while MySQL takes another.
type writer struct {
	*loader
	filling, sent *load
	// outcome is that of sending, and nil while nothing is under way.
	outcome chan error
	cancel  context.CancelFunc
	// at says where the change of each key is.
	at       map[string]int
	key      []byte
	since    time.Time
	most     int64
	interval time.Duration
	merges   bool
}

func (s *sink) Open(ctx context.Context, _ connector.Task) (connector.Writer, error) {
	d, err := open(ctx, s.env, s.Table, plan.Range(0, len(s.Columns)), false)
	if err != nil {
		return nil, err
	}
	if !s.begun && s.mode() == spec.WriteInsert {
		s.env.Warn(fmt.Sprintf("the job resumes, so rows may reach table %s again: those whose unique key is stored are passed over, and without such a key they are doubled", tableOf(s.Table)))
	}
	return &writer{
		loader:  &loader{database: d, sink: s, insert: s.insertion(), remove: statement{"DELETE FROM " + tableOf(s.Table) + " WHERE ", " OR ", ""}},
		filling: &load{}, sent: &load{}, at: map[string]int{}, cancel: func() {},
		most: spec.JDBCFlushRows.Get(s.Options), interval: spec.JDBCFlushInterval.Get(s.Options), merges: s.mode() == spec.WriteMerge,
	}, nil
}

func (w *writer) Write(ctx context.Context, b *vec.Batch) error {
	keys := b.Pick(nil, w.sink.PrimaryKey)
	for i := range b.Kinds {
		if len(keys) > 0 {
			w.key = vec.EncodeRow(w.key[:0], keys, i)
		}
		at, known := w.at[string(w.key)]
		// A row with NULL merges with the one before it, and so cannot stand in for that.
		if len(w.filling.text) >= maxWaitingBytes || known && w.merges && slices.ContainsFunc(b.Cols, func(v *vec.Vector) bool { return v.IsNull(i) }) {
			if err := w.send(ctx); err != nil {
				return err
			}
			known = false
		}
		if len(w.filling.changes) == 0 {
			w.since = time.Now()
		}
		c, err := w.filling.render(w.sink.Table, b, i)
		switch {
		case err != nil:
			dirty := connector.DirtyRecord{Side: connector.WriterSide, Kind: connector.ConversionDirt, Error: err.Error(), Row: string(w.filling.text[c.start:c.end])}
			if err := w.sink.env.Ledger.Reject(w.sink.Options, dirty); err != nil {
				return err
			}
		case known:
			w.filling.changes[at] = c
		default:
			if len(keys) > 0 {
				w.at[string(w.key)] = len(w.filling.changes)
			}
			w.filling.changes = append(w.filling.changes, c)
		}
	}
	if w.most > 0 && int64(len(w.filling.changes)) >= w.most {
		return w.send(ctx)
	}
	return nil
}

func (w *writer) Flush(ctx context.Context, final bool) error {
	if len(w.filling.changes) > 0 && (final || w.interval > 0 && time.Since(w.since) >= w.interval) {
		if err := w.send(ctx); err != nil {
			return err
		}
	}
	if final || len(w.outcome) > 0 {
		return w.await()
	}
	return nil
}

// send hands the waiting changes to MySQL, once it has taken those before them.
func (w *writer) send(ctx context.Context) error {
	if err := w.await(); err != nil {
		return err
	}
	w.sent, w.filling = w.filling, w.sent
	w.filling.text = w.filling.text[:0]
	w.filling.changes = w.filling.changes[:0]
	clear(w.at)
	ctx, w.cancel = context.WithCancel(ctx)
	w.outcome = make(chan error, 1)
	go func(l *load, outcome chan<- error) { outcome <- w.store(ctx, l) }(w.sent, w.outcome)
	return nil
}

func (w *writer) await() (err error) {
	if w.outcome != nil {
		err = <-w.outcome
		w.outcome = nil
		w.cancel()
	}
	return err
}

func (w *writer) Close() error {
	w.cancel()
	_ = w.await() // A run that ends well has waited already.
	return w.database.Close()
}
