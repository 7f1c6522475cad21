package filesystem

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// position is how far each file has been read, by its name in the script. It is a stored format.
type position map[string]progress

// progress counts a file's bytes after any compression is undone.
type progress struct {
	Done   bool  `json:"done,omitempty"`
	Offset int64 `json:"offset,omitempty"`
	Line   int   `json:"line,omitempty"`
}

func (r *reader) Position() ([]byte, error) {
	if r.records != nil {
		r.read[r.records.name] = r.records.progress
	}
	return json.Marshal(r.read)
}

// Resume takes the furthest that anyone has come in each file, since the first reader repeats what it resumed from.
func (s *source) Resume(positions [][]byte) error {
	s.resumed = position{}
	for _, stored := range positions {
		var read position
		if err := json.Unmarshal(stored, &read); err != nil {
			return err
		}
		for name, p := range read {
			if known := s.resumed[name]; p.Done || !known.Done && p.Offset > known.Offset {
				s.resumed[name] = p
			}
		}
	}
	return nil
}

// checkUnfinished warns of a file that was read in part, and is not among those found.
func (s *source) checkUnfinished() {
	missing := maps.Clone(s.resumed)
	for _, f := range s.queue {
		delete(missing, s.nameOf(f.path))
	}
	for _, name := range slices.Sorted(maps.Keys(missing)) {
		if !missing[name].Done {
			s.env.Warn(fmt.Sprintf("%s was read up to line %d before the checkpoint, and is no longer part of the table", name,
				missing[name].Line))
		}
	}
}
