package jar

import (
	"os"
	"path/filepath"
	"testing"
)

func FuzzClass(f *testing.F) {
	paths, _ := filepath.Glob("../../../testdata/udf/*/demo/*.class")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if _, damaged := parseClass(content); err != nil || damaged != nil {
			f.Fatal(path, err, damaged)
		}
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		c, err := parseClass(content)
		if err != nil {
			return
		}
		function, _ := (&archive{classes: map[string]*class{c.name: c}}).function(c)
		for _, s := range function.Signatures {
			if s.incomplete() || s.VarArgs && len(s.Args) == 0 {
				t.Fatalf("%+v cannot be called", s)
			}
		}
	})
}
