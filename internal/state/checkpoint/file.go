// Package checkpoint stores the embedded engine's checkpoints and savepoints.
//
// A checkpoint is one file, which gets its name only when it is whole and on disk:
//
//	"SLUICECK"  the version (4 bytes)  chunks of state  the manifest (JSON)  its length (8)  CRC-32C of all before (4)
//
// Numbers are little-endian. An empty file beside it, whose name ends in ".committed", says that the sinks have
// published what it holds for them. A savepoint is a folder with a copy of both.
package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"time"
)

const (
	magic = "SLUICECK"
	// version is raised by a change that older files do not fit. Load goes on reading those.
	version       = 1
	headerSize    = len(magic) + 4
	footerSize    = 8 + 4
	committedMark = ".committed"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Manifest says what a checkpoint holds.
type Manifest struct {
	Time time.Time `json:"time"`
	// Step counts the dataflows that ran before this one.
	Step int `json:"step,omitempty"`
	// Plan is the dataflow, without its tables' options.
	Plan       json.RawMessage `json:"plan"`
	QueryStart int64           `json:"queryStart,omitempty"`
	// StartLocation and EndLocation are the run's report of an incremental read, which a source that has ended would not
	// give again. No source resumes from them.
	StartLocation string `json:"startLocation,omitempty"`
	EndLocation   string `json:"endLocation,omitempty"`
	// Finished says that nothing is left to do.
	Finished bool `json:"finished,omitempty"`
	// Operators are by the id of their node.
	Operators map[string]*Operator `json:"operators"`
}

// Operator is what one node of the plan has saved.
type Operator struct {
	Instances []Instance `json:"instances"`
	// Prepared is what a sink is to commit.
	Prepared []byte `json:"prepared,omitempty"`
}

// Instance is what one parallel instance has saved.
type Instance struct {
	// Ended says that its input had ended.
	Ended     bool    `json:"ended,omitempty"`
	Watermark int64   `json:"watermark"`
	State     []Chunk `json:"state,omitempty"`
	// Position is how far a reader has come, in bytes that only its connector understands.
	Position []byte `json:"position,omitempty"`
	// Rows counts what the reader has given, toward a limit.
	Rows int64 `json:"rows,omitempty"`
	// Progress is the event time that an assigner of watermarks has reached, which may be ahead of Watermark.
	Progress int64 `json:"progress,omitempty"`
}

// Chunk is a place in the file.
type Chunk struct {
	Offset int64 `json:"offset"`
	Length int64 `json:"length"`
}

// Snapshot is a checkpoint that has been read and found whole.
type Snapshot struct {
	Manifest
	Path string
	// Committed says that the sinks have published what they had prepared.
	Committed bool

	data []byte
}

// Load reads a checkpoint, or the newest one in a folder.
func Load(disk FS, path string) (*Snapshot, error) {
	info, err := disk.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no checkpoint or savepoint at %s", path)
	}
	if err == nil && info.IsDir() {
		folder := path
		path, err = Newest(disk, folder)
		if path == "" && err == nil {
			return nil, fmt.Errorf("the folder %s holds no checkpoint or savepoint of the embedded engine", folder)
		}
	}
	s := &Snapshot{Path: path}
	if err == nil {
		s.data, err = disk.ReadFile(path)
	}
	if err != nil {
		return nil, err
	}
	if err := s.decode(); err != nil {
		return nil, fmt.Errorf("the checkpoint %s cannot be restored: %w", path, err)
	}
	_, err = disk.Stat(path + committedMark)
	s.Committed = err == nil
	return s, nil
}

func (s *Snapshot) decode() error {
	end := len(s.data) - footerSize
	switch {
	case !bytes.HasPrefix(s.data, []byte(magic[:min(len(magic), len(s.data))])):
		return errors.New("it is corrupt, or no file of the embedded engine")
	case end < headerSize || crc32.Checksum(s.data[:end+8], castagnoli) != binary.LittleEndian.Uint32(s.data[end+8:]):
		return errors.New("it is torn or corrupt, as its checksum shows; an older one would restore, and write again what followed it")
	}
	if found := binary.LittleEndian.Uint32(s.data[len(magic):]); found != version {
		return fmt.Errorf("it has format %d, and this version of Sluice reads format %d", found, version)
	}
	length := binary.LittleEndian.Uint64(s.data[end:])
	if length > uint64(end-headerSize) {
		return errors.New("its manifest is longer than the file")
	}
	if err := json.Unmarshal(s.data[end-int(length):end], &s.Manifest); err != nil {
		return fmt.Errorf("its manifest: %w", err)
	}
	for id, op := range s.Operators {
		if op == nil || len(op.Instances) == 0 {
			return fmt.Errorf("operator %s has no instances", id)
		}
		for _, instance := range op.Instances {
			for _, c := range instance.State {
				if c.Offset < 0 || c.Length <= 0 || c.Length > int64(end)-c.Offset {
					return fmt.Errorf("the state of operator %s lies outside the file", id)
				}
			}
		}
	}
	return nil
}

// State gives the chunks of an instance.
func (s *Snapshot) State(instance Instance) [][]byte {
	chunks := make([][]byte, len(instance.State))
	for i, c := range instance.State {
		chunks[i] = s.data[c.Offset:][:c.Length]
	}
	return chunks
}

// MarkCommitted records that the sinks have published what the checkpoint at path holds for them.
func MarkCommitted(disk FS, path string) error {
	if err := writeFile(disk, path+committedMark, nil); err != nil {
		return err
	}
	return disk.SyncDir(filepath.Dir(path))
}

// Copy makes a savepoint in folder of a checkpoint that is committed.
func Copy(disk FS, path, folder string) error {
	data, err := disk.ReadFile(path)
	if err != nil {
		return err
	}
	target := filepath.Join(folder, filepath.Base(path))
	for _, step := range []func() error{
		func() error { return disk.MkdirAll(folder) },
		func() error { return writeFile(disk, target+".partial", data) },
		func() error { return MarkCommitted(disk, target) },
		func() error { return disk.Rename(target+".partial", target) },
		func() error { return disk.SyncDir(folder) },
		func() error { return disk.SyncDir(filepath.Dir(folder)) },
	} {
		if err := step(); err != nil {
			_ = disk.RemoveAll(target + ".partial") // It may be what fills the disk.
			return err
		}
	}
	return nil
}
