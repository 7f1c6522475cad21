package checkpoint

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// The entries of a run's folder.
const (
	checkpointPrefix = "chk-"
	// A writer drafts checkpoints in a folder of its own, and publishes them by
	// renaming. Taking that folder away fences it out, atomically.
	writerPrefix = "writer-"
	// What is deleted is first renamed, so that no half-deleted entry is ever used.
	trashPrefix = "trash-"
	sealName    = "sealed"
)

// ErrFenced means that another process has taken over the run.
var ErrFenced = errors.New("another process has taken over this job's checkpoints, so this one may commit nothing more")

// Folder is the right to add checkpoints to a run's folder.
type Folder struct {
	disk   FS
	dir    string
	drafts string
}

// Claim makes the caller the only writer of dir.
func Claim(disk FS, dir string) (*Folder, error) {
	f := &Folder{disk: disk, dir: dir, drafts: filepath.Join(dir, writerPrefix+uniqueName())}
	if err := disk.MkdirAll(f.drafts); err != nil {
		return nil, err
	}
	// Seal marks and then fences, and this is the reverse, so one of them sees the other.
	entries, err := disk.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == sealName }) {
		return nil, errors.Join(ErrFenced, disk.RemoveAll(f.drafts))
	}
	if err := f.fenceOthers(); err != nil {
		return nil, err
	}
	return f, disk.SyncDir(filepath.Dir(dir))
}

// Seal fences out every writer of dir, present and future, and returns the path
// of its newest checkpoint, or "".
func Seal(disk FS, dir string) (string, error) {
	if err := disk.MkdirAll(dir); err != nil {
		return "", err
	}
	if err := writeFile(disk, filepath.Join(dir, sealName)); err != nil {
		return "", err
	}
	f := &Folder{disk: disk, dir: dir}
	if err := f.fenceOthers(); err != nil {
		return "", err
	}
	return f.Latest()
}

func (f *Folder) fenceOthers() error {
	entries, err := f.disk.ReadDir(f.dir)
	if err != nil {
		return err
	}
	for _, e := range entries {
		path := filepath.Join(f.dir, e.Name())
		if path == f.drafts || !strings.HasPrefix(e.Name(), writerPrefix) && !strings.HasPrefix(e.Name(), trashPrefix) {
			continue
		}
		if err := f.discard(path); err != nil {
			return err
		}
	}
	return nil
}

func (f *Folder) discard(path string) error {
	trash := filepath.Join(f.dir, trashPrefix+uniqueName())
	if err := f.disk.Rename(path, trash); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	_ = f.disk.RemoveAll(trash) // The next claim tries again.
	return nil
}

// Latest returns the path of the newest checkpoint, or "". It fails with
// ErrFenced once the folder is another's.
func (f *Folder) Latest() (string, error) {
	if f.fenced() {
		return "", ErrFenced
	}
	ids, err := f.list()
	if err != nil || len(ids) == 0 {
		return "", err
	}
	// Its writer may have died before this step, and commits are about to rest on it.
	return f.path(ids[len(ids)-1]), f.disk.SyncDir(f.dir)
}

// Add stores a checkpoint. After an error it may exist all the same.
func (f *Folder) Add(s *Snapshot) (path string, err error) {
	path = f.path(s.ID)
	err = publish(f.disk, s, filepath.Join(f.drafts, filepath.Base(path)), path)
	if err != nil && f.fenced() {
		return "", ErrFenced
	}
	return path, err
}

// Prune deletes all but the newest checkpoints.
func (f *Folder) Prune(keep int) error {
	ids, err := f.list()
	for _, id := range ids[:max(0, len(ids)-keep)] {
		err = errors.Join(err, f.discard(f.path(id)))
	}
	return err
}

// Release gives up the claim.
func (f *Folder) Release() { _ = f.disk.RemoveAll(f.drafts) }

func (f *Folder) fenced() bool {
	if f.drafts == "" {
		return false
	}
	_, err := f.disk.ReadDir(f.drafts)
	return errors.Is(err, fs.ErrNotExist)
}

func (f *Folder) path(id int64) string {
	return filepath.Join(f.dir, fmt.Sprint(checkpointPrefix, id))
}

func (f *Folder) list() ([]int64, error) {
	entries, err := f.disk.ReadDir(f.dir)
	var ids []int64
	for _, e := range entries {
		number, isCheckpoint := strings.CutPrefix(e.Name(), checkpointPrefix)
		if id, err := strconv.ParseInt(number, 10, 64); isCheckpoint && err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, err
}

func uniqueName() string { return strings.ToLower(rand.Text()[:12]) }
