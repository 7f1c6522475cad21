package filesystem

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sluice/internal/base/failpoint"
	"sluice/internal/connector"
	"sluice/internal/state/checkpoint"
)

const (
	hiddenSuffix = ".inprogress"
	// lineageLength is how much of a run's UUID the runs that resume it share.
	lineageLength = 24
)

// commit is what a checkpoint holds for a sink, with paths from its root. It is a stored format.
type commit struct {
	Lineage string   `json:"lineage"`
	Files   []string `json:"files,omitempty"`
	Folders []string `json:"folders,omitempty"`
	// Last says that the input has ended. Until then, a batch job's files stay hidden.
	Last bool `json:"last,omitempty"`
	// Unmarked are the partitions that wait for a success file, with their times, and Due those that get it now.
	Unmarked map[string]int64 `json:"unmarked"`
	Due      []string         `json:"due,omitempty"`
}

func hiddenName(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+hiddenSuffix)
}

func (s *sink) resolve(name string) (string, error) {
	return s.env.Files.Resolve(filepath.Join(s.root, name))
}

func (s *sink) Prepare(last bool) ([]byte, error) {
	s.prepared = commit{
		Lineage:  s.run[:lineageLength],
		Files:    slices.Clone(s.kept),
		Folders:  slices.Sorted(maps.Keys(s.folders)),
		Last:     last,
		Unmarked: s.unmarked,
		Due:      s.dueForSuccess(last),
	}
	var fresh []string
	for p := range s.fresh {
		fresh = append(fresh, p.name)
	}
	s.prepared.Files = append(s.prepared.Files, fresh...)
	if s.env.Checkpointed {
		if err := s.syncFolders(fresh); err != nil {
			return nil, err
		}
	}
	return json.Marshal(s.prepared)
}

// syncFolders makes the names of files outlast a loss of power.
func (s *sink) syncFolders(files []string) (err error) {
	synced := map[string]bool{}
	for _, name := range files {
		for dir := filepath.Dir(name); !synced[dir] && err == nil; dir = filepath.Dir(dir) {
			synced[dir] = true
			err = checkpoint.Disk{}.SyncDir(filepath.Join(s.root, dir))
		}
	}
	return err
}

func (s *sink) Commit(context.Context) error {
	c := s.prepared
	clear(s.fresh)
	if s.env.Batch {
		s.kept = c.Files
		if !c.Last {
			return nil
		}
	}
	for _, name := range c.Files {
		if err := s.publish(name); err != nil {
			return err
		}
		failpoint.SinkPartCommitted.Reach()
	}
	if !c.Last {
		return cmp.Or(s.syncFolders(c.Files), s.markSuccess(c.Due))
	}
	if err := s.removeReplaced(); err != nil {
		return err
	}
	return cmp.Or(os.MkdirAll(s.root, folderMode), s.syncFolders(c.Files), s.markSuccess(c.Due))
}

// publish may be repeated.
func (s *sink) publish(name string) error {
	path, err := s.resolve(name)
	if err == nil {
		err = os.Rename(hiddenName(path), path)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if _, err := os.Stat(path); err != nil {
		return connector.Final{Cause: fmt.Errorf("rows are lost: %s was to be published, and is gone", hiddenName(path))}
	}
	return nil
}

// removeReplaced does the rest of INSERT OVERWRITE: it removes the old files of the partitions that were written,
// or that it names in full.
func (s *sink) removeReplaced() error {
	if !s.op.Overwrite {
		return nil
	}
	if len(s.op.Partition) == len(s.PartitionKeys) {
		named := ""
		for _, k := range s.PartitionKeys {
			named += partitionFolder(s.Columns[k].Name, s.op.Partition[s.Columns[k].Name])
		}
		if _, err := os.Stat(filepath.Join(s.root, named)); err == nil {
			s.folders[named] = true
		}
	}
	written := map[string]bool{}
	for _, name := range s.prepared.Files {
		written[name] = true
	}
	for folder := range s.folders {
		if err := s.removeOthers(folder, written); err != nil {
			return err
		}
	}
	return nil
}

// removeOthers removes what a scan would read in a folder and below it, except some files. Of a link, only that goes.
func (s *sink) removeOthers(folder string, kept map[string]bool) error {
	dir, err := s.resolve(folder)
	if err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		name := entries[i].Name()
		switch {
		case hidden(name) || kept[folder+name]:
		case entries[i].IsDir():
			err = s.removeOthers(folder+name+"/", kept)
			_ = os.Remove(filepath.Join(dir, name)) // It stays if it has hidden files.
		default:
			err = os.Remove(filepath.Join(dir, name))
		}
	}
	return err
}

func (s *sink) Recover(ctx context.Context, prepared []byte, committed bool) error {
	if err := json.Unmarshal(prepared, &s.prepared); err != nil {
		return err
	}
	c := s.prepared
	if len(c.Lineage) != lineageLength || strings.ContainsAny(c.Lineage, `/\`) {
		return errors.New("the checkpoint does not say which files are the job's")
	}
	s.run = c.Lineage + s.run[lineageLength:]
	for _, folder := range c.Folders {
		if _, err := os.Stat(filepath.Join(s.root, folder)); err == nil { // The table may have moved.
			s.folders[folder] = true
			if due, waits := c.Unmarked[folder]; waits {
				s.unmarked[folder] = due
			} else if c.Unmarked == nil { // An earlier release marked them only at the end.
				_ = s.awaitSuccess(folder) // One whose time cannot be read is due at once.
			}
		}
	}
	if c.Unmarked == nil && c.Last {
		s.prepared.Due = s.dueForSuccess(true)
	}
	if !committed || s.env.Batch {
		if err := s.Commit(ctx); err != nil {
			return err
		}
	}
	return s.removeUnfinished()
}

// removeUnfinished removes the hidden files that earlier runs wrote after the checkpoint.
func (s *sink) removeUnfinished() error {
	kept := map[string]bool{}
	for _, name := range s.kept {
		kept[hiddenName(filepath.Join(s.root, name))] = true
	}
	return filepath.WalkDir(s.root, func(path string, e fs.DirEntry, err error) error {
		if err == nil && !kept[path] && strings.HasPrefix(e.Name(), ".part-"+s.prepared.Lineage) && strings.HasSuffix(path, hiddenSuffix) {
			err = os.Remove(path)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}

func (s *sink) Close(discard bool) {
	for p := range s.fresh { // The run has ended, and a hidden file does no harm.
		if discard {
			_ = os.Remove(p.hidden)
			_ = os.Remove(p.plain())
		}
	}
}
