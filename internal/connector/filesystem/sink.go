package filesystem

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"sluice/internal/connector"
	"sluice/internal/connector/printer"
	"sluice/internal/connector/spec"
	"sluice/internal/format"
	"sluice/internal/plan"
	"sluice/internal/vec"
)

// MaxOpenFiles is the most files that one writer keeps open; beyond that it starts new ones.
const MaxOpenFiles = 256

// sink writes hidden files, and publishes each by renaming it: when the run ends well or, on a stream,
// when the rolling policy finishes it.
type sink struct {
	*table
	op  *plan.Sink
	run string

	mu sync.Mutex
	// unpublished holds every hidden file, open or not.
	unpublished map[*part]bool
	folders     map[string]bool
	count       int
}

type part struct {
	hidden, final    string
	file             *os.File
	buffer           *bufio.Writer
	size             int64
	opened, lastUsed time.Time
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
	return &sink{table: t, op: op, run: uuid.NewString(), unpublished: map[*part]bool{}, folders: map[string]bool{}}, nil
}

func (s *sink) Open(_ context.Context, task connector.Task) (connector.Writer, error) {
	encoder, err := format.NewEncoder(s.format)
	return &writer{
		sink: s, task: task.Index, encoder: encoder, open: map[string]*part{}, maxSize: spec.FileRollSize.Get(s.Options),
		maxAge: spec.FileRollAge.Get(s.Options), maxIdle: spec.FileRollIdle.Get(s.Options), defaultPartition: spec.FileDefaultPartition.Get(s.Options),
	}, err
}

func (s *sink) create(folder string, task int) (*part, error) {
	dir, err := s.env.Files.Resolve(filepath.Join(s.root, folder))
	if err == nil {
		err = os.MkdirAll(dir, 0o750)
	}
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	name := fmt.Sprintf("part-%s-%d-%d", s.run, task, s.count)
	p := &part{hidden: filepath.Join(dir, "."+name+".inprogress"), final: filepath.Join(dir, name), opened: time.Now()}
	if p.file, err = os.OpenFile(p.hidden, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o640); err != nil {
		return nil, err
	}
	p.buffer, s.unpublished[p], s.folders[dir] = bufio.NewWriterSize(p.file, 64<<10), true, true
	s.count++
	return p, nil
}

func (s *sink) publish(p *part) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := os.Rename(p.hidden, p.final)
	if err == nil {
		delete(s.unpublished, p)
	}
	return err
}

func (s *sink) Commit() error {
	replaced, err := s.replacedFiles()
	for _, p := range slices.Collect(maps.Keys(s.unpublished)) {
		if err == nil {
			err = s.publish(p)
		}
	}
	for i := 0; i < len(replaced) && err == nil; i++ {
		err = os.Remove(replaced[i])
	}
	if strings.Contains(strings.ToLower(spec.FileCommitPolicy.Get(s.Options)), "success-file") && len(s.PartitionKeys) > 0 {
		for dir := range s.folders {
			marker, refused := s.env.Files.Resolve(filepath.Join(dir, spec.FileSuccessName.Get(s.Options)))
			if err = cmp.Or(err, refused); err == nil {
				err = os.WriteFile(marker, nil, 0o600)
			}
		}
	}
	return cmp.Or(err, os.MkdirAll(s.root, 0o750))
}

// replacedFiles lists what INSERT OVERWRITE removes: the old files of the partitions that it wrote, or
// that it names in full.
func (s *sink) replacedFiles() (files []string, err error) {
	if !s.op.Overwrite {
		return nil, nil
	}
	if len(s.op.Partition) == len(s.PartitionKeys) {
		dir := s.root
		for _, k := range s.PartitionKeys {
			dir = filepath.Join(dir, escapeName(s.Columns[k].Name)+"="+escapeName(s.op.Partition[s.Columns[k].Name]))
		}
		if dir, err = s.env.Files.Resolve(dir); err != nil {
			return nil, err
		}
		s.folders[dir] = true
	}
	for dir := range s.folders {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, e := range entries {
			if !hidden(e.Name()) && !e.IsDir() {
				files = append(files, filepath.Join(dir, e.Name()))
			}
		}
	}
	return files, nil
}

func (s *sink) Abort() {
	for p := range s.unpublished { // The run has failed already, and a hidden file does no harm.
		_ = p.file.Close()
		_ = os.Remove(p.hidden)
	}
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
}

func (w *writer) Write(_ context.Context, b *vec.Batch) (err error) {
	w.stored = b.Pick(w.stored[:0], w.table.stored)
	now := time.Now()
	for i, kind := range b.Kinds {
		if w.record, err = w.encoder.Encode(w.record[:0], w.stored, i, kind); err != nil {
			return err
		}
		p, err := w.partFor(b, i)
		if err != nil {
			return err
		}
		w.record = append(w.record, '\n')
		if _, err = p.buffer.Write(w.record); err != nil {
			return err
		}
		if p.size, p.lastUsed = p.size+int64(len(w.record)), now; p.size >= w.maxSize {
			if err := w.finish(string(w.folder), !w.env.Batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *writer) partFor(b *vec.Batch, i int) (p *part, err error) {
	w.folder = w.folder[:0]
	for _, k := range w.PartitionKeys {
		value := w.defaultPartition
		if v := b.Cols[k]; !v.IsNull(i) {
			value = cmp.Or(string(printer.AppendJava(nil, v, w.Columns[k].Type, i)), value)
		}
		w.folder = append(w.folder, escapeName(w.Columns[k].Name)+"="+escapeName(value)+"/"...)
	}
	if p = w.open[string(w.folder)]; p != nil {
		return p, nil
	}
	if len(w.open) >= MaxOpenFiles {
		oldest := slices.MinFunc(slices.Collect(maps.Keys(w.open)), func(a, b string) int { return w.open[a].lastUsed.Compare(w.open[b].lastUsed) })
		if err := w.finish(oldest, !w.env.Batch); err != nil {
			return nil, err
		}
	}
	if p, err = w.create(string(w.folder), w.task); err == nil {
		w.open[string(w.folder)] = p
	}
	return p, err
}

func (w *writer) finish(folder string, publish bool) error {
	p := w.open[folder]
	delete(w.open, folder)
	err := errors.Join(p.buffer.Flush(), p.file.Sync(), p.file.Close())
	if p.buffer = nil; err != nil || !publish {
		return err
	}
	return w.publish(p)
}

func (w *writer) Flush(_ context.Context, final bool) error {
	for folder, p := range w.open {
		if final || !w.env.Batch && (time.Since(p.opened) >= w.maxAge || time.Since(p.lastUsed) >= w.maxIdle) {
			if err := w.finish(folder, !final); err != nil {
				return err
			}
		}
	}
	return nil
}
