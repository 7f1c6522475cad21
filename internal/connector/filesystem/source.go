package filesystem

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"sluice/internal/connector"
	filesystemspec "sluice/internal/connector/filesystem/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

type source struct {
	*table
	scan    *plan.Scan
	pattern *regexp.Regexp
	// interval is the time between looks for new files, or 0 to look once.
	interval time.Duration
	// wanted, if set, is true of the partitions that must be read.
	wanted *expr.Expr
	// resumed is what earlier runs have read.
	resumed position

	mu    sync.Mutex
	queue []file
	seen  map[string]bool
	// listing is the look that is under way, or nil, and lookedAt is when the last one ended.
	listing  *listing
	lookedAt time.Time
}

type file struct {
	path string
	info fs.FileInfo
}

// NewSource prepares the scan of a file, or of the files under a folder.
func NewSource(scan *plan.Scan, env connector.Env) (connector.Source, error) {
	t, err := newTable(scan.Table, env)
	if err != nil {
		return nil, err
	}
	s := &source{table: t, scan: scan, interval: filesystemspec.MonitorInterval.Get(t.Options), seen: map[string]bool{}}
	for _, column := range scan.Fields {
		if at := slices.Index(t.stored, column); at >= 0 {
			s.format.Read = append(s.format.Read, at)
		}
	}
	if pattern, set := filesystemspec.PathPattern.Lookup(t.Options); set {
		s.pattern, err = spec.WholeMatch(pattern)
	}
	return s, err
}

// pathsAtOnce is how many paths a reader examines before it lets a checkpoint pass.
const pathsAtOnce = 256

// next hands out the files one at a time, to whichever task is free. It gives nil if there is none now, and then says
// whether it is in the middle of looking.
func (s *source) next() (_ *file, looking bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 && (s.lookedAt.IsZero() || s.interval > 0 && time.Since(s.lookedAt) >= s.interval) {
		err = s.look()
	}
	if len(s.queue) == 0 {
		return nil, s.listing != nil, err
	}
	f := s.queue[0]
	s.queue = s.queue[1:]
	return &f, false, nil
}

// look goes on with a look for new files, and queues them at its end.
func (s *source) look() error {
	if s.listing == nil {
		s.listing = newListing(s.table, s.seen)
	}
	done, err := s.listing.advance(pathsAtOnce)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the path %q of table %q does not exist; it was looked for at %s", s.written, s.Name, s.root)
	}
	if !done {
		return err
	}

	s.queue = slices.DeleteFunc(s.listing.found, func(f file) bool {
		return s.resumed[s.nameOf(f.path)].Done || s.pattern != nil && !s.pattern.MatchString(f.path)
	})
	if s.lookedAt.IsZero() {
		s.checkUnfinished()
	}
	s.listing = nil
	s.lookedAt = time.Now()
	return nil
}

// nameOf spells a file's path as the script would.
func (s *source) nameOf(path string) string { return s.written + strings.TrimPrefix(path, s.root) }

func (s *source) Open(_ context.Context, task connector.Task) (connector.Reader, error) {
	r := &reader{source: s, read: position{}}
	if task.Index == 0 {
		maps.Copy(r.read, s.resumed)
	}
	return r, nil
}

type reader struct {
	*source
	records *records
	read    position
	// constants are the values that the current file gives its rows, by column of the batch.
	constants []*vec.Vector
	decoded   vec.Batch
	buffer    []byte
}

func (r *reader) Read(ctx context.Context, b *vec.Batch, limit int) error {
	if r.records == nil {
		f, looking, err := r.next()
		switch {
		case err != nil || looking:
			return err
		case f == nil && r.interval == 0:
			return io.EOF
		case f == nil:
			connector.Pause(ctx, r.interval)
			return nil
		}
		if err := r.open(f, b); err != nil || r.records == nil {
			return err
		}
	}
	r.decoded.Cols = r.decoded.Cols[:0]
	r.decoded.Kinds = b.Kinds
	for k, v := range b.Cols {
		if r.constants[k] == nil {
			r.decoded.Cols = append(r.decoded.Cols, v)
		}
	}
	err := r.records.read(&r.decoded, limit)
	b.Kinds = r.decoded.Kinds
	for k, value := range r.constants {
		if value != nil {
			b.Cols[k].AppendRepeat(value, 0, b.Len())
		}
	}
	if errors.Is(err, io.EOF) {
		r.read[r.records.name] = progress{Done: true}
		return r.Close()
	}
	return err
}

func (r *reader) Close() error {
	if r.records == nil {
		return nil
	}
	closing := r.records
	r.records = nil
	r.buffer = closing.buffer
	return closing.file.Close()
}

// open leaves r.records nil for a file in a partition that is not wanted, and for one that has left a monitored folder.
func (r *reader) open(f *file, b *vec.Batch) (err error) {
	name := r.nameOf(f.path)
	r.constants = make([]*vec.Vector, len(b.Cols))
	for k, v := range b.Cols {
		switch {
		case k >= len(r.scan.Fields):
			r.constants[k] = metadata(r.scan.Metadata[k-len(r.scan.Fields)], f, v.Type())
		case slices.Contains(r.PartitionKeys, r.scan.Fields[k]):
			r.constants[k], err = r.partition(f.path, r.Columns[r.scan.Fields[k]])
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	if r.pruned(r.constants) {
		return nil
	}
	resolved, err := r.env.Files.Resolve(f.path)
	if err == nil {
		r.records, err = openRecords(resolved, name, r.resumed[name], r.format, r.env, r.buffer)
	}
	if errors.Is(err, fs.ErrNotExist) && r.interval > 0 {
		r.env.Warn(name + " was removed before it could be read")
		return nil
	}
	return err
}

func (r *reader) partition(path string, column types.Field) (*vec.Vector, error) {
	text, found := r.partitionValue(path, column.Name)
	if !found {
		return nil, fmt.Errorf("it lies in no folder named %s=..., which the table's partitions need", column.Name)
	}
	if text == filesystemspec.DefaultPartition.Get(r.Options) {
		return expr.Null(column.Type).Vector(), nil
	}
	if column.Type.IsTimestamp() {
		text = strings.Replace(text, "T", " ", 1)
	}
	program, err := expr.Compile(fn.Env{Zone: r.env.Zone}, expr.Assign(expr.String(text), column.Type))
	if err != nil {
		return nil, err
	}
	values, err := program.Eval(nil, 1)
	if err != nil {
		return nil, fmt.Errorf("its folder gives %s the value %q, which is not a valid %s", column.Name, text, column.Type)
	}
	return values[0], nil
}

func metadata(key string, f *file, t types.Type) *vec.Vector {
	v := vec.New(t)
	switch key {
	case filesystemspec.PathKey:
		v.AppendString(filepath.ToSlash(f.path))
	case filesystemspec.NameKey:
		v.AppendString(filepath.Base(f.path))
	case filesystemspec.SizeKey:
		vec.Append(v, f.info.Size())
	default:
		vec.Append(v, vec.Timestamp{Millis: f.info.ModTime().UnixMilli()})
	}
	return v
}
