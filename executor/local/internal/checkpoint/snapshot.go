// Package checkpoint stores the state of a run: the files of one checkpoint or
// savepoint, and the folder in which a run keeps them and is fenced.
// docs/engine.md describes the format.
package checkpoint

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"time"
)

const (
	// formatVersion rises with any change that older versions could misread.
	formatVersion = 1
	manifestName  = "manifest"
	stateName     = "state"
	// header is the manifest's first line: the version, and the checksum of the rest.
	header = "sluice-checkpoint %d %08x\n"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Snapshot is the state of a whole run at one barrier.
type Snapshot struct {
	ID        int64       `json:"id"`
	Time      time.Time   `json:"time"`
	Operators []*Operator `json:"operators"`
}

// Operator is the state of all instances of one plan node.
type Operator struct {
	ID string `json:"id"`
	// Kind is the plan's name for the operator, and Name is for messages.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Table is the table that a source reads or a sink writes.
	Table string `json:"table,omitempty"`
	// Shape holds, by name, whatever besides ID decides how the state is read.
	Shape     map[string]string `json:"shape,omitempty"`
	Watermark int64             `json:"watermark"`
	Positions []Position        `json:"positions,omitempty"`
	// Pending is what a sink has prepared and may not have committed, oldest first.
	Pending [][]byte `json:"pending,omitempty"`

	// State is the keyed state, in pieces. A snapshot that was read has at most one.
	State [][]byte `json:"-"`
	// StateBytes and StateChecksum describe the operator's part of the state file.
	StateBytes    int64  `json:"stateBytes"`
	StateChecksum uint32 `json:"stateChecksum"`
}

// Position is how far a source has read one split.
type Position struct {
	Split string `json:"split"`
	State []byte `json:"state"`
}

// Size returns the bytes of state.
func (s *Snapshot) Size() (size int64) {
	for _, op := range s.Operators {
		for _, chunk := range op.State {
			size += int64(len(chunk))
		}
		for _, p := range op.Positions {
			size += int64(len(p.Split) + len(p.State))
		}
	}
	return size
}

// publish writes s into the new folder draft, and renames that to path. So a
// checkpoint is either whole or absent.
func publish(disk FS, s *Snapshot, draft, path string) error {
	err := write(disk, s, draft)
	if err == nil {
		err = disk.Rename(draft, path)
	}
	if err != nil {
		_ = disk.RemoveAll(draft) // It only takes up room.
		return err
	}
	return disk.SyncDir(filepath.Dir(path))
}

func write(disk FS, s *Snapshot, dir string) error {
	var chunks [][]byte
	for _, op := range s.Operators {
		op.StateBytes, op.StateChecksum = 0, 0
		for _, chunk := range op.State {
			op.StateBytes += int64(len(chunk))
			op.StateChecksum = crc32.Update(op.StateChecksum, castagnoli, chunk)
		}
		chunks = append(chunks, op.State...)
	}
	body, err := json.MarshalIndent(s, "", " ")
	if err != nil {
		return err
	}
	if err := disk.Mkdir(dir); err != nil {
		return err
	}
	if err := writeFile(disk, filepath.Join(dir, stateName), chunks...); err != nil {
		return err
	}
	first := fmt.Appendf(nil, header, formatVersion, crc32.Checksum(body, castagnoli))
	if err := writeFile(disk, filepath.Join(dir, manifestName), first, body); err != nil {
		return err
	}
	return disk.SyncDir(dir)
}

// Export writes s as a savepoint: a new folder under dir, which nothing cleans up.
func Export(disk FS, s *Snapshot, dir string) (path string, err error) {
	if err := disk.MkdirAll(dir); err != nil {
		return "", err
	}
	name := fmt.Sprintf("savepoint-%d-%s", s.ID, uniqueName())
	path = filepath.Join(dir, name)
	return path, publish(disk, s, filepath.Join(dir, "."+name), path)
}

// Read returns the checkpoint or savepoint in the folder path, once every byte
// of it has been checked.
func Read(disk FS, path string) (*Snapshot, error) {
	s, err := ReadManifest(disk, path)
	if err != nil {
		return nil, err
	}
	data, err := disk.ReadFile(filepath.Join(path, stateName))
	if err != nil {
		return nil, fmt.Errorf("checkpoint %s cannot be read: %w", path, err)
	}
	for _, op := range s.Operators {
		if op.StateBytes < 0 || op.StateBytes > int64(len(data)) {
			return nil, damaged(path, "its state file is cut short")
		}
		part := data[:op.StateBytes]
		if crc32.Checksum(part, castagnoli) != op.StateChecksum {
			return nil, damaged(path, "the state of "+op.Name+" does not match its checksum")
		}
		if len(part) > 0 {
			op.State = [][]byte{part}
		}
		data = data[op.StateBytes:]
	}
	if len(data) > 0 {
		return nil, damaged(path, "its state file is too long")
	}
	return s, nil
}

// ReadManifest is Read without the keyed state.
func ReadManifest(disk FS, path string) (*Snapshot, error) {
	data, err := disk.ReadFile(filepath.Join(path, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s is not a checkpoint or savepoint of the embedded engine: it has no %s", path, manifestName)
	} else if err != nil {
		return nil, fmt.Errorf("checkpoint %s cannot be read: %w", path, err)
	}
	var version int
	var checksum uint32
	if _, err := fmt.Fscanf(bytes.NewReader(data), header, &version, &checksum); err != nil {
		return nil, damaged(path, "its manifest has no header")
	}
	if version != formatVersion {
		return nil, fmt.Errorf("checkpoint %s has format %d, and this version of Sluice reads format %d", path, version, formatVersion)
	}
	body, whole := bytes.CutPrefix(data, fmt.Appendf(nil, header, version, checksum))
	if !whole || crc32.Checksum(body, castagnoli) != checksum {
		return nil, damaged(path, "its manifest does not match its checksum")
	}
	var s Snapshot
	if err := json.Unmarshal(body, &s); err != nil {
		return nil, damaged(path, err.Error())
	}
	return &s, nil
}

func damaged(path, why string) error {
	return fmt.Errorf("checkpoint %s is damaged: %s; an older one can be restored, which repeats the output since", path, why)
}
