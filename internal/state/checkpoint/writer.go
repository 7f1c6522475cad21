package checkpoint

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"

	"sluice/internal/base/failpoint"
	"sluice/internal/state"
)

// ErrInDoubt is the cause of a failure after which the checkpoint may exist or not.
var ErrInDoubt = errors.New("it is not known whether the checkpoint is stored")

// Writer writes one checkpoint, for any number of goroutines. It keeps its first error for Complete.
type Writer struct {
	folder *Folder
	// Number is one more than that of the checkpoint before.
	Number int64

	layers *layerFile

	mu       sync.Mutex
	file     File
	size     int64
	checksum uint32
	err      error
}

// Begin starts the next checkpoint.
func (f *Folder) Begin() *Writer {
	f.last++
	w := &Writer{folder: f, Number: f.last, layers: &layerFile{folder: f, name: layersName(f.last)}}
	w.file, w.err = f.Disk.Create(w.draft())
	w.Add(binary.LittleEndian.AppendUint32([]byte(magic), version))
	return w
}

func (w *Writer) draft() string { return filepath.Join(w.folder.drafts, name(w.Number)) }

// AddLayer stores a chunk of state, in the background, where later checkpoints can refer to it.
func (w *Writer) AddLayer(data []byte) state.Chunk { return w.layers.put(data) }

// Add appends a chunk of state to the checkpoint's own file.
func (w *Writer) Add(data []byte) state.Chunk {
	w.mu.Lock()
	defer w.mu.Unlock()
	c := state.Chunk{Offset: w.size, Length: int64(len(data))}
	if w.err == nil {
		_, w.err = w.file.Write(data)
		w.size += c.Length
		w.checksum = crc32.Update(w.checksum, castagnoli, data)
	}
	return c
}

// Size is the bytes written.
func (w *Writer) Size() int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.layers.mu.Lock()
	defer w.layers.mu.Unlock()
	return w.size + w.layers.size
}

// Complete stores the checkpoint, and gives its path. After an error other than ErrInDoubt it does not exist.
func (w *Writer) Complete(m *Manifest) (path string, err error) {
	defer w.Discard()
	manifest, err := json.Marshal(m)
	if err != nil {
		return "", err
	}
	w.Add(binary.LittleEndian.AppendUint64(manifest, uint64(len(manifest))))
	w.Add(binary.LittleEndian.AppendUint32(nil, w.checksum))
	if w.err == nil {
		w.err = errors.Join(w.file.Sync(), w.file.Close())
		w.file = nil
	}
	if w.err == nil {
		w.err = w.layers.publish()
	}
	f := w.folder
	path = filepath.Join(f.Path, name(w.Number))
	if w.err == nil {
		failpoint.CheckpointWritten.Reach()
		w.err = f.Disk.Rename(w.draft(), path)
	}
	if w.err != nil {
		if err := f.Held(); err != nil {
			return "", err
		}
		// A rename that reports an error may still have happened.
		if _, err := f.Disk.Stat(path); err != nil {
			return "", w.err
		}
	}
	if err := errors.Join(w.err, f.Disk.SyncDir(f.Path)); err != nil {
		return "", fmt.Errorf("%w: %w", ErrInDoubt, err)
	}
	return path, nil
}

// Discard removes a checkpoint that is not complete. What it cannot remove goes with the folder of drafts.
func (w *Writer) Discard() {
	w.layers.discard()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.err = cmp.Or(w.err, os.ErrClosed) // A task that is late adds nothing.
	if w.file != nil {
		_ = w.file.Close()
		w.file = nil
	}
	_ = w.folder.Disk.RemoveAll(w.draft())
}
