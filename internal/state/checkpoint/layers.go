package checkpoint

import (
	"context"
	"errors"
	"hash/crc32"
	"iter"
	"path/filepath"
	"slices"
	"sync"

	"sluice/internal/state"
)

const (
	// maxQueuedChunks bounds what the tasks may be ahead of the disk.
	maxQueuedChunks = 32
	// A checkpoint that refers to more files than this is compacted.
	maxLayerFiles = 64
	// spareBytes is the waste that is never worth a compaction.
	spareBytes = 1 << 20
)

var chunkBuffers = sync.Pool{New: func() any { return new([]byte) }}

// layerFile is a file of chunks, which is written in the background. It is safe for concurrent use.
type layerFile struct {
	folder *Folder
	name   string

	mu    sync.Mutex
	size  int64
	queue chan *[]byte
	// outcome has the first error, or nil, once the file is on disk.
	outcome chan error
}

// put queues a copy of a chunk. It waits only if the disk has fallen behind.
func (l *layerFile) put(data []byte) state.Chunk {
	buffer := chunkBuffers.Get().(*[]byte)
	*buffer = append((*buffer)[:0], data...)
	c := state.Chunk{File: l.name, Length: int64(len(data)), Checksum: crc32.Checksum(data, castagnoli)}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.outcome == nil {
		l.queue = make(chan *[]byte, maxQueuedChunks)
		l.outcome = make(chan error, 1)
		go l.write(l.queue)
	}
	c.Offset = l.size
	l.size += c.Length
	if l.queue != nil { // Otherwise the checkpoint has been given up.
		l.queue <- buffer
	}
	return c
}

func (l *layerFile) draft() string { return filepath.Join(l.folder.drafts, l.name) }

func (l *layerFile) write(queue <-chan *[]byte) {
	file, err := l.folder.Disk.Create(l.draft())
	created := err == nil
	for buffer := range queue {
		if err == nil {
			_, err = file.Write(*buffer)
		}
		chunkBuffers.Put(buffer)
	}
	if err == nil {
		err = file.Sync()
	}
	if created {
		err = errors.Join(err, file.Close())
	}
	l.outcome <- err
}

// close waits for what is queued, and reports whether there is a file. It may be repeated.
func (l *layerFile) close() (written bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.queue == nil {
		l.outcome = make(chan error) // So that a late put starts nothing.
		return false, nil
	}
	close(l.queue)
	l.queue = nil
	return true, <-l.outcome
}

// publish moves the file out of the drafts, for good, if it has any chunk.
func (l *layerFile) publish() error {
	written, err := l.close()
	if !written || err != nil {
		return err
	}
	if err := l.folder.Disk.Rename(l.draft(), filepath.Join(l.folder.Path, l.name)); err != nil {
		return err
	}
	return l.folder.Disk.SyncDir(l.folder.Path)
}

func (l *layerFile) discard() {
	_, _ = l.close()
	_ = l.folder.Disk.RemoveAll(l.draft())
}

// place names a section in a manifest.
type place struct {
	operator          string
	instance, section int
}

func (m *Manifest) sections() iter.Seq2[place, *state.Section] {
	return func(yield func(place, *state.Section) bool) {
		for id, op := range m.Operators {
			for i, instance := range op.Instances {
				for k := range instance.Sections {
					if !yield(place{id, i, k}, &instance.Sections[k]) {
						return
					}
				}
			}
		}
	}
}

// layerFiles names those that the manifest refers to.
func (m *Manifest) layerFiles() map[string]bool {
	names := map[string]bool{}
	for _, section := range m.sections() {
		for c := range section.Chunks() {
			if c.File != "" {
				names[c.File] = true
			}
		}
	}
	return names
}

// CanBeBuiltOn reports whether a later checkpoint may add layers to this one. If compactions do not keep up, it may not.
func (m *Manifest) CanBeBuiltOn() bool { return len(m.layerFiles()) <= 2*maxLayerFiles }

// NeedsCompaction reports whether a checkpoint of the folder refers to many files, or to files that are mostly obsolete.
func (f *Folder) NeedsCompaction(m *Manifest) bool {
	var stored, live int64
	files := m.layerFiles()
	for name := range files {
		if info, err := f.Disk.Stat(filepath.Join(f.Path, name)); err == nil {
			stored += info.Size()
		}
	}
	for _, section := range m.sections() {
		live += section.LiveBytes()
	}
	return len(files) > maxLayerFiles || len(files) > 1 && stored > 2*live+spareBytes
}

// Compaction is the layers of a checkpoint, merged into one for each section.
type Compaction map[place]merged

type merged struct {
	layer state.Layer
	// replaces counts the first layers of the section that it stands for.
	replaces int
}

// Compact merges the layers of the folder's checkpoint of a number. It reads only files, so the job goes on meanwhile.
// Nothing may change m, or remove files of layers, until it has returned.
func (f *Folder) Compact(ctx context.Context, number int64, m *Manifest) (Compaction, error) {
	snapshot := &Snapshot{disk: f.Disk, Path: filepath.Join(f.Path, name(number))}
	read := func(c state.Chunk, buffer []byte) ([]byte, error) {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		return snapshot.Read(c, buffer)
	}
	out := &layerFile{folder: f, name: layersName(number) + "-merged"}
	defer out.discard()

	result := Compaction{}
	for at, section := range m.sections() {
		if len(section.Layers) == 1 && section.Layers[0].Checkpoint == number { // It has just been written whole.
			continue
		}
		layer, err := section.Compact(read, out.put)
		if err != nil {
			return nil, err
		}
		result[at] = merged{layer: layer, replaces: len(section.Layers)}
	}
	return result, out.publish()
}

// Apply has a manifest of that checkpoint, or of one that was built on it, refer to the merged layers.
func (c Compaction) Apply(m *Manifest) {
	for at, section := range m.sections() {
		// A section that has since been written whole begins with a later layer.
		if found, ok := c[at]; ok && section.Layers[0].Checkpoint == found.layer.Checkpoint {
			section.Layers = slices.Concat([]state.Layer{found.layer}, section.Layers[found.replaces:])
		}
	}
}
