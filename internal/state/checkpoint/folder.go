package checkpoint

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	namePrefix   = "chk-"
	layersPrefix = "state-"
	draftsPrefix = "drafts-"
	fencedMark   = "fenced"
)

// ErrFenced means that another process has taken the job over.
var ErrFenced = errors.New("another process has taken the job over, so this one may commit nothing more")

// Folder holds the checkpoints of a run. Its holder writes each in a folder of drafts that is its own, and
// moves it out when it is whole. Whoever takes over removes that folder before looking for the newest, so the
// earlier holder can complete no other, however long it has been held up.
type Folder struct {
	Disk FS
	Path string

	drafts string
	last   int64
}

func name(number int64) string { return namePrefix + strconv.FormatInt(number, 10) }

func layersName(number int64) string { return layersPrefix + strconv.FormatInt(number, 10) }

// Claim takes a folder, which need not exist, from whoever holds it.
func Claim(disk FS, path string) (*Folder, error) {
	f := &Folder{Path: path, Disk: disk, drafts: filepath.Join(path, draftsPrefix+rand.Text())}
	if err := disk.MkdirAll(f.drafts); err != nil {
		return nil, err
	}
	if _, err := disk.Stat(filepath.Join(path, fencedMark)); err == nil {
		return nil, errors.Join(ErrFenced, f.Release())
	}
	if err := errors.Join(evictHolders(disk, path, f.drafts), disk.SyncDir(filepath.Dir(path))); err != nil {
		return nil, err
	}
	stored, err := numbers(disk, path, "")
	// The mark of a checkpoint that someone has removed must not pass for that of a new one.
	marked, unlisted := numbers(disk, path, committedMark)
	f.last = slices.Max(slices.Concat(stored, marked, []int64{0}))
	return f, errors.Join(err, unlisted)
}

// Fence takes a folder from whoever holds it or is about to, for good, and gives its newest checkpoint, if any.
func Fence(disk FS, path string) (newest string, err error) {
	if err := disk.MkdirAll(filepath.Join(path, fencedMark)); err != nil {
		return "", err
	}
	if err := evictHolders(disk, path, ""); err != nil {
		return "", err
	}
	return Newest(disk, path)
}

// holders lists the folders of drafts.
func holders(disk FS, path string) (drafts []string, err error) {
	entries, err := disk.ReadDir(path)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), draftsPrefix) {
			drafts = append(drafts, filepath.Join(path, e.Name()))
		}
	}
	return drafts, err
}

// evictHolders removes every folder of drafts but one, so that their holders can complete no checkpoint.
func evictHolders(disk FS, path, except string) error {
	all, err := holders(disk, path)
	for _, drafts := range all {
		// The first try fails if the holder begins a checkpoint just then.
		if drafts != except && disk.RemoveAll(drafts) != nil {
			err = errors.Join(err, disk.RemoveAll(drafts))
		}
	}
	return err
}

// InUse reports whether a folder may have a holder.
func InUse(disk FS, path string) bool {
	all, err := holders(disk, path)
	return len(all) > 0 || err != nil
}

// Held gives ErrFenced once the folder has been taken over.
func (f *Folder) Held() error {
	if _, err := f.Disk.Stat(f.drafts); errors.Is(err, fs.ErrNotExist) {
		return ErrFenced
	}
	return nil
}

// Release gives the folder up.
func (f *Folder) Release() error { return f.Disk.RemoveAll(f.drafts) }

// numbers lists those of a folder's checkpoints in order or, with a suffix, those of their marks.
func numbers(disk FS, path, suffix string) (found []int64, err error) {
	entries, err := disk.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		digits := strings.TrimSuffix(strings.TrimPrefix(e.Name(), namePrefix), suffix)
		n, _ := strconv.ParseInt(digits, 10, 64) // A name that has no number fails the next test.
		if e.Name() == name(n)+suffix && !e.IsDir() {
			found = append(found, n)
		}
	}
	slices.Sort(found)
	return found, err
}

// Newest gives the path of a folder's newest checkpoint, or nothing.
func Newest(disk FS, path string) (string, error) {
	stored, err := numbers(disk, path, "")
	if len(stored) == 0 || err != nil {
		return "", err
	}
	return filepath.Join(path, name(stored[len(stored)-1])), nil
}

// Prune removes all but so many of a folder's newest checkpoints.
func Prune(disk FS, path string, keep int) error {
	stored, err := numbers(disk, path, "")
	for _, n := range stored[:max(len(stored)-keep, 0)] {
		old := filepath.Join(path, name(n))
		if err == nil {
			err = disk.RemoveAll(old)
		}
		if err == nil { // Without its mark, a checkpoint would be committed again.
			err = disk.RemoveAll(old + committedMark)
		}
	}
	return err
}

// PruneLayers removes the files of layers that none of the folder's checkpoints refers to.
func (f *Folder) PruneLayers() error {
	entries, err := f.Disk.ReadDir(f.Path)
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), layersPrefix) })
	if len(entries) == 0 {
		return err
	}
	// They were listed while the folder was still held, so none is a later holder's.
	if err := f.Held(); err != nil {
		return err
	}

	stored, err := numbers(f.Disk, f.Path, "")
	if err != nil {
		return err
	}
	used := map[string]bool{}
	for _, n := range stored {
		m, err := ReadManifest(f.Disk, filepath.Join(f.Path, name(n)))
		if err != nil {
			return err
		}
		maps.Copy(used, m.layerFiles())
	}
	for _, e := range entries {
		if !used[e.Name()] {
			err = errors.Join(err, f.Disk.RemoveAll(filepath.Join(f.Path, e.Name())))
		}
	}
	return err
}
