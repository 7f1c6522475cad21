// Package checkpoint stores the embedded engine's checkpoints and savepoints.
//
// A checkpoint is a file chk-N, which gets its name only when it is whole and on disk:
//
//	"SLUICECK"  the version (4 bytes)  chunks of state  the manifest (JSON)  its length (8)  CRC-32C of all before (4)
//
// Numbers are little-endian. An empty file beside it, whose name ends in ".committed", says that the sinks have
// published what it holds for them. Large state lies beside it too, in files named state-N, which are only chunks. A checkpoint
// refers to those of earlier ones for what has not changed. A savepoint is a folder with a copy of all that one checkpoint needs.
//
// Format 1 had no such files, and listed an instance's chunks in place of its sections.
package checkpoint

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sluice/internal/state"
)

const (
	magic = "SLUICECK"
	// version is raised by a change that older files do not fit. Load goes on reading those.
	version       = 2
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
	Ended     bool            `json:"ended,omitempty"`
	Watermark int64           `json:"watermark"`
	Sections  []state.Section `json:"sections,omitempty"`
	// Layered says that they lie in files of layers, so that a later checkpoint can build on them.
	Layered bool `json:"layered,omitempty"`
	// State is what format 1 has in their place. Load turns it into Sections.
	State []state.Chunk `json:"state,omitempty"`
	// Position is how far a reader has come, in bytes that only its connector understands.
	Position []byte `json:"position,omitempty"`
	// Rows counts what the reader has given, toward a limit.
	Rows int64 `json:"rows,omitempty"`
	// Progress is the event time that an assigner of watermarks has reached, which may be ahead of Watermark.
	Progress int64 `json:"progress,omitempty"`
}

// Snapshot is a checkpoint that has been found whole. Its state stays on disk.
type Snapshot struct {
	Manifest
	Path string
	// Committed says that the sinks have published what they had prepared.
	Committed bool

	disk FS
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
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Path: path, disk: disk}
	if err := withFile(disk, path, s.decode); err != nil {
		return nil, fmt.Errorf("the checkpoint %s cannot be restored: %w", path, err)
	}
	_, err = disk.Stat(path + committedMark)
	s.Committed = err == nil
	return s, nil
}

var errCorrupt = errors.New("it is torn or corrupt, as its checksum shows; an older one would restore, and write again what followed it")

func (s *Snapshot) decode(file *io.SectionReader) error {
	if err := checkFile(file); err != nil {
		return err
	}
	if err := s.Manifest.read(file); err != nil {
		return err
	}
	for id, op := range s.Operators {
		for i := range op.Instances {
			if err := s.checkInstance(&op.Instances[i], file.Size()); err != nil {
				return fmt.Errorf("the state of operator %s: %w", id, err)
			}
		}
	}
	return nil
}

// checkFile tests the start, the checksum and the version of a checkpoint's own file.
func checkFile(file *io.SectionReader) error {
	header := make([]byte, headerSize)
	n, _ := file.ReadAt(header, 0) // What is missing fails a test below.
	if !bytes.HasPrefix(header, []byte(magic[:min(len(magic), n)])) {
		return errors.New("it is corrupt, or no file of the embedded engine")
	}
	if file.Size() < int64(headerSize+footerSize) {
		return errCorrupt
	}

	checksum := crc32.New(castagnoli)
	stored := make([]byte, checksum.Size())
	if _, err := io.CopyN(checksum, file, file.Size()-int64(len(stored))); err != nil {
		return err
	}
	if _, err := io.ReadFull(file, stored); err != nil {
		return err
	}
	if checksum.Sum32() != binary.LittleEndian.Uint32(stored) {
		return errCorrupt
	}
	if found := binary.LittleEndian.Uint32(header[len(magic):]); found < 1 || found > version {
		return fmt.Errorf("it has format %d, and this version of Sluice reads formats up to %d", found, version)
	}
	return nil
}

func (m *Manifest) read(file *io.SectionReader) error {
	end := file.Size() - footerSize
	footer := make([]byte, footerSize)
	if _, err := file.ReadAt(footer, max(end, 0)); err != nil {
		return err
	}
	length := binary.LittleEndian.Uint64(footer)
	if length > uint64(max(end-int64(headerSize), 0)) {
		return errors.New("its manifest is longer than the file")
	}
	if err := json.NewDecoder(io.NewSectionReader(file, end-int64(length), int64(length))).Decode(m); err != nil {
		return fmt.Errorf("its manifest: %w", err)
	}
	for id, op := range m.Operators {
		if op == nil || len(op.Instances) == 0 {
			return fmt.Errorf("operator %s has no instances", id)
		}
	}
	for at, section := range m.sections() {
		if len(section.Layers) == 0 {
			return fmt.Errorf("operator %s has a section with no layers", at.operator)
		}
	}
	for name := range m.layerFiles() {
		if !strings.HasPrefix(name, layersPrefix) || filepath.Base(name) != name {
			return fmt.Errorf("it refers to %q, which is no file of state", name)
		}
	}
	return nil
}

// ReadManifest reads only that of the checkpoint at a path, and tests no checksum.
func ReadManifest(disk FS, path string) (*Manifest, error) {
	m := &Manifest{}
	if err := withFile(disk, path, m.read); err != nil {
		return nil, fmt.Errorf("the checkpoint %s cannot be read: %w", path, err)
	}
	return m, nil
}

// checkInstance tests that all of an instance's chunks are there and whole.
func (s *Snapshot) checkInstance(instance *Instance, ownSize int64) (err error) {
	chunks := slices.Clone(instance.State)
	for _, section := range instance.Sections {
		chunks = slices.AppendSeq(chunks, section.Chunks())
	}
	var buffer []byte
	for _, c := range chunks {
		if c.Offset < 0 || c.Length <= 0 || c.File == "" && c.Length > ownSize-c.Offset {
			return errors.New("it lies outside the file")
		}
		if c.File != "" {
			buffer, err = s.Read(c, buffer)
		}
		if err != nil {
			return err
		}
	}
	if instance.State != nil {
		instance.Sections, err = state.SplitSections(instance.State, s.Read)
		instance.State = nil
	}
	return err
}

// Read is a state.ChunkReader.
func (s *Snapshot) Read(c state.Chunk, buffer []byte) ([]byte, error) {
	path := s.Path
	if c.File != "" {
		path = filepath.Join(filepath.Dir(s.Path), c.File)
	}
	err := withFile(s.disk, path, func(file *io.SectionReader) error {
		if c.Length > file.Size()-c.Offset {
			return fmt.Errorf("%s: %w", path, errCorrupt)
		}
		buffer = slices.Grow(buffer[:0], int(c.Length))[:c.Length]
		_, err := file.ReadAt(buffer, c.Offset)
		return err
	})
	if err == nil && c.File != "" && crc32.Checksum(buffer, castagnoli) != c.Checksum {
		err = fmt.Errorf("%s: %w", path, errCorrupt)
	}
	return buffer, err
}

// MarkCommitted records that the sinks have published what the checkpoint at path holds for them.
func MarkCommitted(disk FS, path string) error {
	if err := writeFile(disk, path+committedMark, strings.NewReader("")); err != nil {
		return err
	}
	return disk.SyncDir(filepath.Dir(path))
}

// Copy makes a savepoint in folder of a checkpoint. If that is not committed, a restore of the savepoint commits it.
func Copy(disk FS, path, folder string, committed bool) error {
	m, err := ReadManifest(disk, path)
	if err != nil {
		return err
	}
	target := filepath.Join(folder, filepath.Base(path))
	var written []string
	copyFile := func(from, to string) func() error {
		return func() error {
			written = append(written, to)
			return withFile(disk, from, func(file *io.SectionReader) error { return writeFile(disk, to, file) })
		}
	}

	steps := []func() error{func() error { return disk.MkdirAll(folder) }}
	for name := range m.layerFiles() {
		steps = append(steps, copyFile(filepath.Join(filepath.Dir(path), name), filepath.Join(folder, name)))
	}
	steps = append(steps, copyFile(path, target+".partial"))
	if committed {
		steps = append(steps, func() error { return MarkCommitted(disk, target) })
	}
	steps = append(steps, func() error { return disk.Rename(target+".partial", target) })
	for _, step := range steps {
		if err := step(); err != nil {
			for _, path := range written { // They may be what fills the disk.
				_ = disk.RemoveAll(path)
			}
			return err
		}
	}
	return errors.Join(disk.SyncDir(folder), disk.SyncDir(filepath.Dir(folder)))
}
