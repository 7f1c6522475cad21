package jdbc

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice/internal/connector"
	jdbcspec "sluice/internal/connector/jdbc/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/plan"
)

// maxWaitingBytes bounds the rows that wait for a flush, whatever the options say.
const maxWaitingBytes = 8 << 20

// sink writes to a table: by its primary key if it has one, and else by appending.
type sink struct {
	*plan.Table
	env connector.Env
	use Use
	// begun is not set in a run that resumes.
	begun bool
}

func newSink(op *plan.Sink, env connector.Env) (connector.Sink, error) {
	return &sink{Table: op.Table, env: env, use: Writing}, nil
}

func (s *sink) Begin(ctx context.Context) error {
	s.begun = true
	return s.execute(ctx, jdbcspec.BeforeWrite, "before")
}

func (s *sink) End(ctx context.Context) error {
	if err := s.env.Ledger.CheckShare(s.Options); err != nil {
		return err
	}
	return s.execute(ctx, jdbcspec.AfterWrite, "after")
}

// execute runs an option's statements in order, in one session.
func (s *sink) execute(ctx context.Context, option spec.Typed[string], when string) error {
	statements := option.All(s.Options)
	if len(statements) == 0 {
		return nil
	}
	db, err := connect(ctx, s.env, s.Options, Writing)
	if err != nil {
		return err
	}
	defer db.close()
	session, err := db.pool.Conn(ctx)
	if err != nil {
		return db.explain(err)
	}
	defer func() { _ = session.Close() }()

	numerically := func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
	for _, number := range slices.SortedFunc(maps.Keys(statements), numerically) {
		if _, err := session.ExecContext(ctx, statements[number]); err != nil {
			return fmt.Errorf("statement %s of those %s the write: %w", number, when, db.explain(err))
		}
	}
	_, err = session.ExecContext(ctx, "COMMIT") // A transaction that they leave open would be undone without a word.
	return db.explain(err)
}

func (s *sink) mode() string {
	mode := jdbcspec.WriteMode.Get(s.Options)
	switch {
	case mode == "" && len(s.PrimaryKey) > 0:
		return jdbcspec.WriteUpdate
	case mode != "" && mode != jdbcspec.WriteInsert:
		return mode
	case s.begun:
		return jdbcspec.WriteInsert
	}
	return SkipStored // The rows since the checkpoint may be there already.
}

// writer fills one load of changes while the database takes another.
type writer struct {
	*loader
	filling, sent *load
	// outcome is that of sending, and nil while nothing is under way.
	outcome chan error
	cancel  context.CancelFunc
	// at says where the change of each key is.
	at  map[string]int
	key []byte
	// since is when the first of the waiting changes came.
	since    time.Time
	most     int64
	interval time.Duration
	merges   bool
}

func (s *sink) Open(ctx context.Context, _ connector.Task) (connector.Writer, error) {
	t, err := openTable(ctx, s.env, s.Table, s.use)
	if err != nil {
		return nil, err
	}
	l, err := newLoader(t, s.mode())
	if err != nil {
		t.close()
		return nil, err
	}
	if s.mode() == SkipStored {
		s.env.Warn("the job resumes, so rows may reach table " + t.name + " again: " +
			"those whose unique key is stored are passed over, and without such a key they are doubled")
	}
	return &writer{
		loader:   l,
		filling:  &load{},
		sent:     &load{},
		cancel:   func() {},
		at:       map[string]int{},
		most:     jdbcspec.FlushRows.Get(s.Options),
		interval: jdbcspec.FlushInterval.Get(s.Options),
		merges:   s.mode() == jdbcspec.WriteMerge,
	}, nil
}

func (w *writer) Write(ctx context.Context, b *vec.Batch) error {
	keys := b.Pick(nil, w.PrimaryKey)
	for i := range b.Kinds {
		if len(keys) > 0 {
			w.key = vec.EncodeRow(w.key[:0], keys, i)
		}
		if len(w.filling.text) >= maxWaitingBytes || w.mergesWithWaiting(b, i) {
			if err := w.send(ctx); err != nil {
				return err
			}
		}
		if err := w.add(b, i); err != nil {
			return err
		}
	}
	if w.most > 0 && int64(len(w.filling.changes)) >= w.most {
		return w.send(ctx)
	}
	return nil
}

// mergesWithWaiting reports whether a row has a NULL that keeps a value of a waiting row, and so cannot stand in for that.
func (w *writer) mergesWithWaiting(b *vec.Batch, i int) bool {
	if !w.merges {
		return false
	}
	_, waiting := w.at[string(w.key)]
	return waiting && slices.ContainsFunc(b.Cols, func(v *vec.Vector) bool { return v.IsNull(i) })
}

// add puts a row among the waiting changes, in the place of any with its key.
func (w *writer) add(b *vec.Batch, i int) error {
	if len(w.filling.changes) == 0 {
		w.since = time.Now()
	}
	c, err := w.render(w.filling, b, i)
	if err != nil {
		return w.reject(connector.ConversionDirt, err, w.filling.text[c.start:c.end])
	}

	if len(w.PrimaryKey) > 0 {
		if at, waiting := w.at[string(w.key)]; waiting {
			w.filling.changes[at] = c
			return nil
		}
		w.at[string(w.key)] = len(w.filling.changes)
	}
	w.filling.changes = append(w.filling.changes, c)
	return nil
}

func (w *writer) Flush(ctx context.Context, final bool) error {
	due := final || w.interval > 0 && time.Since(w.since) >= w.interval
	if due && len(w.filling.changes) > 0 {
		if err := w.send(ctx); err != nil {
			return err
		}
	}
	if final || len(w.outcome) > 0 {
		return w.await()
	}
	return nil
}

// send hands the waiting changes to the database, once it has taken those before them.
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
	w.close()
	return nil
}
