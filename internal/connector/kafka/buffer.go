package kafka

import (
	"context"
	"io"
	"slices"
	"time"

	"sluice/internal/connector"
	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/data/vec"
)

// releasedRows is the size of the batches in which a buffer is emptied.
const releasedRows = 1024

// buffer holds back the changes to an upsert-kafka table, and writes only the last of each key.
type buffer struct {
	connector.Writer
	most     int
	interval time.Duration
	// identity has the columns that say which message a row replaces.
	identity []int

	// at says where the change of each key is.
	at      map[string]int
	changes []change
	since   time.Time
	key     []byte
	batch   *vec.Batch
}

type change struct {
	kind vec.RowKind
	row  []byte
}

// buffered puts a buffer before a writer, if the table asks for one.
func (s *sink) buffered(w connector.Writer) connector.Writer {
	t := s.op.Table
	most := kafkaspec.FlushRows.Get(t.Options)
	if t.Connector != kafkaspec.UpsertName || most <= 0 {
		return w
	}
	identity := slices.Clone(t.PrimaryKey)
	if n := slices.Index(s.op.Metadata, "topic"); n >= 0 {
		identity = append(identity, len(t.Columns)+n)
	}
	return &buffer{Writer: w, most: int(most), interval: kafkaspec.FlushInterval.Get(t.Options), identity: identity, at: map[string]int{}}
}

func (w *buffer) Write(ctx context.Context, b *vec.Batch) error {
	if w.batch == nil {
		w.batch = b.Clone()
	}
	keys := b.Pick(nil, w.identity)
	for i, kind := range b.Kinds {
		w.key = vec.EncodeRow(w.key[:0], keys, i)
		at, known := w.at[string(w.key)]
		if !known {
			at = len(w.changes)
			if at == 0 {
				w.since = time.Now()
			}
			w.at[string(w.key)], w.changes = at, slices.Grow(w.changes, 1)[:at+1] // An earlier change leaves its room.
		}
		w.changes[at] = change{kind, vec.EncodeRow(w.changes[at].row[:0], b.Cols, i)}
		if len(w.changes) == w.most {
			if err := w.release(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *buffer) release(ctx context.Context) error {
	for some := range slices.Chunk(w.changes, releasedRows) {
		w.batch.Reset()
		for _, c := range some {
			vec.DecodeRow(c.row, w.batch.Cols)
			w.batch.EndRow(c.kind)
		}
		if err := w.Writer.Write(ctx, w.batch); err != nil {
			return err
		}
	}
	w.changes = w.changes[:0]
	clear(w.at)
	return nil
}

func (w *buffer) Flush(ctx context.Context, final bool) error {
	if len(w.changes) > 0 && (final || time.Since(w.since) >= w.interval) {
		if err := w.release(ctx); err != nil {
			return err
		}
	}
	return w.Writer.Flush(ctx, final)
}

func (w *buffer) Close() error {
	if closer, ok := w.Writer.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
