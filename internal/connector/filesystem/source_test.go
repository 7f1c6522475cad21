package filesystem

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
)

func addFile(t testing.TB, path string) {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

// folderOfFiles gives a folder, and the paths of its n files in order.
func folderOfFiles(t testing.TB, n int) (folder string, paths []string) {
	folder, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for i := range n {
		paths = append(paths, filepath.Join(folder, fmt.Sprintf("%06d.json", i)))
		addFile(t, paths[i])
	}
	return folder, paths
}

// monitor gives a source that is always due for another look.
func monitor(t testing.TB, folder string) *source {
	table := &plan.Table{Options: spec.Options{"path": folder, "format": "json"}}
	s, err := NewSource(&plan.Scan{Table: table}, connector.Env{})
	if err != nil {
		t.Fatal(err)
	}
	s.(*source).interval = 1
	return s.(*source)
}

// takeFiles asks until it has n files, and counts the calls that gave none.
func takeFiles(t testing.TB, s *source, n int) (paths []string, emptyCalls int) {
	for len(paths) < n {
		switch f, _, err := s.next(); {
		case err != nil:
			t.Fatal(err)
		case f == nil:
			emptyCalls++
		default:
			paths = append(paths, f.path)
		}
	}
	return paths, emptyCalls
}

func TestALargeFolderIsListedInStepsAndKnownFilesAreNotExaminedAgain(t *testing.T) {
	folder, want := folderOfFiles(t, 3*pathsAtOnce)
	s := monitor(t, folder)
	if got, pauses := takeFiles(t, s, len(want)); !slices.Equal(got, want) || pauses != 3 {
		t.Fatalf("the first look pauses %d times, and finds %v", pauses, got)
	}

	late := filepath.Join(folder, "000000-late.json")
	addFile(t, late)
	s.lookedAt = s.lookedAt.AddDate(0, 0, -1)
	if got, pauses := takeFiles(t, s, 1); got[0] != late || pauses != 0 {
		t.Errorf("the second look pauses %d times, and finds %v", pauses, got)
	}
}

func BenchmarkGrowth(b *testing.B) {
	for _, n := range []int{2000, 20000} {
		folder, _ := folderOfFiles(b, n)
		b.Run(fmt.Sprint("first-look/", n), func(b *testing.B) {
			for b.Loop() {
				takeFiles(b, monitor(b, folder), n)
			}
		})
		b.Run(fmt.Sprint("later-look/", n), func(b *testing.B) {
			s := monitor(b, folder)
			takeFiles(b, s, n)
			for b.Loop() {
				if _, _, err := s.next(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
