// Package examples holds the scripts that the console offers, with their data. They also run from the
// root of the repository, as in "go run . debug examples/1-revenue.sql".
package examples

import (
	"embed"
	"io/fs"
	"iter"
	"strings"
)

//go:embed *.sql data
var files embed.FS

// Example is a script whose first line, a comment, is its title.
type Example struct {
	Name  string `json:"name"`
	Title string `json:"title"`
	SQL   string `json:"sql"`
}

// matching yields the embedded files that match a pattern. Reading them cannot fail.
func matching(pattern string) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		names, _ := fs.Glob(files, pattern)
		for _, name := range names {
			if content, _ := files.ReadFile(name); !yield(name, content) {
				return
			}
		}
	}
}

// All lists the examples, the simplest first.
func All() (all []Example) {
	for name, content := range matching("*.sql") {
		title, _, _ := strings.Cut(string(content), "\n")
		all = append(all, Example{strings.TrimSuffix(name, ".sql"), strings.TrimSpace(strings.TrimPrefix(title, "--")), string(content)})
	}
	return all
}

// Data gives the files that the examples read, by the relative paths that they use.
func Data() map[string][]byte {
	data := map[string][]byte{}
	for name, content := range matching("data/*") {
		data["examples/"+name] = content
	}
	return data
}
