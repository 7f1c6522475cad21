package checkpoint

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"runtime"
)

// FS is the disk, as far as checkpoints use it. Tests replace it, to fail each step.
type FS interface {
	MkdirAll(path string) error
	// Create fails if the folder is missing, which fencing relies on.
	Create(path string) (File, error)
	Rename(from, to string) error
	SyncDir(path string) error
	RemoveAll(path string) error
	Stat(path string) (fs.FileInfo, error)
	Open(path string) (Reader, error)
	ReadDir(path string) ([]fs.DirEntry, error)
}

// File is a file being written.
type File interface {
	io.WriteCloser
	Sync() error
}

// Reader is a file being read.
type Reader interface {
	io.ReaderAt
	io.Closer
}

// Disk is the real file system. State holds users' rows, so it is closed to all but its owner's group.
type Disk struct{}

func (Disk) MkdirAll(path string) error                 { return os.MkdirAll(path, 0o770) }
func (Disk) Rename(from, to string) error               { return os.Rename(from, to) }
func (Disk) RemoveAll(path string) error                { return os.RemoveAll(path) }
func (Disk) Stat(path string) (fs.FileInfo, error)      { return os.Stat(path) }
func (Disk) Open(path string) (Reader, error)           { return os.Open(path) }
func (Disk) ReadDir(path string) ([]fs.DirEntry, error) { return os.ReadDir(path) }

func (Disk) Create(path string) (File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o660)
}

func (Disk) SyncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil // Folders cannot be synced there.
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func writeFile(disk FS, path string, content io.Reader) error {
	f, err := disk.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(f, content)
	return errors.Join(err, f.Sync(), f.Close())
}

// withFile lets use read a whole file.
func withFile(disk FS, path string, use func(*io.SectionReader) error) error {
	info, err := disk.Stat(path)
	if err != nil {
		return err
	}
	file, err := disk.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	return use(io.NewSectionReader(file, 0, info.Size()))
}
