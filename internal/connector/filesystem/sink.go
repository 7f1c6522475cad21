package filesystem

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"sluice/internal/connector"
	filesystemspec "sluice/internal/connector/filesystem/spec"
	"sluice/internal/connector/printer"
	"sluice/internal/data/vec"
	"sluice/internal/format"
	"sluice/internal/sql/plan"
)

// A writer adds a file's rows to it when there are spillBytes of them, or when all its files' rows take maxWaitingBytes.
const (
	spillBytes      = 64 << 10
	maxWaitingBytes = 8 << 20
)

// The umask decides who may read the files, as it does for Flink's.
const (
	fileMode   = 0o666
	folderMode = 0o777
)

// sink writes hidden files, and publishes each by renaming it: on a stream with each checkpoint or, without
// those, when the rolling policy finishes it, and otherwise when the run ends well.
type sink struct {
	*table
	op *plan.Sink
	// run is in the name of each file. All but its last part is the same for runs that resume one another.
	run string

	mu sync.Mutex
	// fresh holds the hidden files, open or not, that no checkpoint has.
	fresh map[*part]bool
	// kept are all that one has of a batch job, and prepared is what the next commit is to do.
	kept     []string
	prepared commit
	// folders are those written to, from the root.
	folders map[string]bool
	count   int
	// unmarked has the partitions that wait for a success file, each with the time that must pass first.
	unmarked map[string]int64
	// watermarks are by task.
	watermarks []int64
}

// NewSink prepares writing to a folder.
func NewSink(op *plan.Sink, env connector.Env) (connector.Sink, error) {
	t, err := newTable(op.Table, env)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(t.root); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("the path %q of table %q is a file, and rows are written to a folder", t.written, t.Name)
	}
	return &sink{
		table:    t,
		op:       op,
		run:      uuid.NewString(),
		fresh:    map[*part]bool{},
		folders:  map[string]bool{},
		unmarked: map[string]int64{},
	}, nil
}

func (s *sink) Open(_ context.Context, task connector.Task) (connector.Writer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.watermarks == nil {
		s.watermarks = slices.Repeat([]int64{math.MinInt64}, task.Count)
	}
	encoder, err := format.NewEncoder(s.format)
	return &writer{
		sink:             s,
		task:             task.Index,
		encoder:          encoder,
		open:             map[string]*part{},
		maxSize:          filesystemspec.RollSize.Get(s.Options),
		maxAge:           filesystemspec.RollAge.Get(s.Options),
		maxIdle:          filesystemspec.RollIdle.Get(s.Options),
		defaultPartition: filesystemspec.DefaultPartition.Get(s.Options),
	}, err
}

func (s *sink) create(folder string, task int) (*part, error) {
	dir, err := s.resolve(folder)
	if err == nil {
		err = os.MkdirAll(dir, folderMode)
	}
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	compression := codecs[filesystemspec.Compression.Get(s.Options)]
	name := fmt.Sprintf("part-%s-%d-%d%s", s.run, task, s.count, compression.extension)
	p := &part{name: folder + name, hidden: hiddenName(filepath.Join(dir, name)), codec: compression, opened: time.Now()}
	s.fresh[p] = true
	s.folders[folder] = true
	s.count++
	return p, s.awaitSuccess(folder)
}

type writer struct {
	*sink
	task             int
	encoder          format.Encoder
	open             map[string]*part
	maxSize          int64
	maxAge, maxIdle  time.Duration
	defaultPartition string
	stored           []*vec.Vector
	record, folder   []byte
	// located is the partition key that folder is of.
	key, located []byte
	// waiting is the memory that the open files' rows take.
	waiting int
	// checked is when their ages were last looked at.
	checked time.Time
}

func (w *writer) Write(ctx context.Context, b *vec.Batch) (err error) {
	w.stored = b.Pick(w.stored[:0], w.table.stored)
	now := time.Now()
	for i, kind := range b.Kinds {
		w.record, err = w.encoder.Encode(w.record[:0], w.stored, i, kind)
		if err != nil {
			return err
		}
		p, err := w.partFor(ctx, b, i)
		if err != nil {
			return err
		}
		w.record = append(w.record, '\n')
		if err := w.add(ctx, p, w.record); err != nil {
			return err
		}
		p.size += int64(len(w.record))
		p.lastUsed = now
		if p.size >= w.maxSize {
			if err := w.finish(ctx, string(w.folder), true); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) add(ctx context.Context, p *part, record []byte) error {
	w.waiting -= cap(p.waiting)
	p.waiting = append(p.waiting, record...)
	w.waiting += cap(p.waiting)
	if w.waiting < maxWaitingBytes {
		if len(p.waiting) < spillBytes {
			return nil
		}
		return w.spill(ctx, p)
	}

	for _, p := range w.open {
		if len(p.waiting) > 0 {
			if err := w.spill(ctx, p); err != nil {
				return err
			}
		}
		p.waiting = nil
	}
	w.waiting = 0
	return nil
}

func (w *writer) spill(ctx context.Context, p *part) error {
	return w.waitOut(ctx, func() error { return p.spill(false) })
}

func (w *writer) waitOut(ctx context.Context, work func() error) error {
	return w.env.WaitOut(ctx, func() error { return connector.MarkOutage(connector.OwnDisk, work()) })
}

// locate sets the folder to a row's, which is mostly that of the row before.
func (w *writer) locate(b *vec.Batch, i int) {
	w.key = w.key[:0]
	for _, k := range w.PartitionKeys {
		w.key = b.Cols[k].Encode(w.key, i)
	}
	if bytes.Equal(w.key, w.located) {
		return
	}
	w.folder = w.folder[:0]
	w.located = append(w.located[:0], w.key...)
	for _, k := range w.PartitionKeys {
		value := w.defaultPartition
		if v := b.Cols[k]; !v.IsNull(i) {
			value = cmp.Or(string(printer.AppendJava(nil, v, w.Columns[k].Type, i)), value)
		}
		w.folder = append(w.folder, partitionFolder(w.Columns[k].Name, value)...)
	}
}

func (w *writer) partFor(ctx context.Context, b *vec.Batch, i int) (p *part, err error) {
	w.locate(b, i)
	p = w.open[string(w.folder)]
	if p != nil {
		return p, nil
	}
	err = w.waitOut(ctx, func() (err error) {
		p, err = w.create(string(w.folder), w.task)
		return err
	})
	if err == nil {
		w.open[string(w.folder)] = p
	}
	return p, err
}

// finish closes a file. One that has rolled is published at once, if no commit is to be expected soon.
func (w *writer) finish(ctx context.Context, folder string, rolled bool) error {
	p := w.open[folder]
	delete(w.open, folder)
	w.waiting -= cap(p.waiting)
	err := w.spill(ctx, p) // A failed sync cannot be repeated, so only this part waits for room.
	if err == nil {
		err = p.finish()
	}
	if err != nil || !rolled || w.env.Batch || w.env.Checkpointed {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	err = w.publish(p.name)
	if err == nil {
		delete(w.fresh, p)
	}
	return err
}

func (w *writer) Flush(ctx context.Context, final bool) error {
	if !final && time.Since(w.checked) < connector.PollInterval { // It is also called before each batch.
		return nil
	}
	w.checked = time.Now()
	for folder, p := range w.open {
		if final || !w.env.Batch && (time.Since(p.opened) >= w.maxAge || time.Since(p.lastUsed) >= w.maxIdle) {
			if err := w.finish(ctx, folder, !final); err != nil {
				return err
			}
		}
	}
	return nil
}
