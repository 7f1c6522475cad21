package operator_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sluice/internal/sql/plan"
)

// The scripts in testdata push rows and time through a query, and state every change that must come out, in order.
// docs/extending-operators.md describes their commands.

// script is one case of a file.
type script struct {
	name  string
	steps []step
}

// step is a command, the lines that follow it, and the lines after its "----".
type step struct {
	place             string
	command, argument string
	input, want       []string
}

var commands = []string{
	"source", "changelog", "upserts", "lookup", "start", "push", "watermark", "clock", "end", "checkpoint-and-restart",
}

func readScripts(t *testing.T) (scripts []*script) {
	paths, err := filepath.Glob("testdata/*.test")
	if err != nil || len(paths) == 0 {
		t.Fatalf("there are no scripts: %v", err)
	}
	for _, path := range paths {
		scripts = append(scripts, readFile(t, path)...)
	}
	return scripts
}

func readFile(t *testing.T, path string) (scripts []*script) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var current *step
	var section *[]string
	for i, line := range strings.Split(string(text), "\n") {
		line = strings.TrimSpace(line)
		word, rest, _ := strings.Cut(line, " ")
		place := fmt.Sprintf("%s:%d", path, i+1)
		switch {
		case line == "" || word == "#":
		case word == "case":
			scripts = append(scripts, &script{name: filepath.Base(path) + "/" + rest})
			current = nil
		case slices.Contains(commands, word) && len(scripts) > 0:
			s := scripts[len(scripts)-1]
			s.steps = append(s.steps, step{place: place, command: word, argument: rest})
			current = &s.steps[len(s.steps)-1]
			section = &current.input
		case current == nil:
			t.Fatalf("%s: a case and a command must come before %q", place, line)
		case line == "----":
			section = &current.want
		default:
			*section = append(*section, line)
		}
	}
	return scripts
}

// run plays a script. With restartAlways it also takes a checkpoint and restarts after each step.
func (s *script) run(t *testing.T, batchSize int, restartAlways bool) *job {
	j := newJob(t, batchSize)
	for _, step := range s.steps {
		got := j.do(step)
		if !slices.Equal(got, step.want) {
			t.Fatalf("%s: at batch size %d (restarting always: %v), %s gives\n%s\nwant\n%s",
				step.place, batchSize, restartAlways, step.command, strings.Join(got, "\n"), strings.Join(step.want, "\n"))
		}
		if restartAlways && j.flow != nil {
			j.restart()
		}
	}
	return j
}

func TestScripts(t *testing.T) {
	for _, s := range readScripts(t) {
		t.Run(s.name, func(t *testing.T) {
			for _, batchSize := range []int{1, 2, 1024} {
				s.run(t, batchSize, false)
				s.run(t, batchSize, true)
			}
		})
	}
}

func TestScriptsGiveEveryOperatorEveryKindOfChange(t *testing.T) {
	const all = "I,UB,UA,D"
	exceptions := map[string]string{
		// The runtime implements these, and the scripts stand in for them.
		"Scan": "", "Values": "", "Watermark": "", "Sink": "",
		// The planner lets no updates reach these.
		"Deduplicate": "I", "Match": "I", "Sort": "I",
	}
	received := changesByOperator{}
	for _, s := range readScripts(t) {
		for name, kinds := range s.run(t, 1024, false).received {
			received[name] |= kinds
		}
	}
	for _, op := range plan.Operators() {
		name := plan.OpName(op)
		want, excepted := exceptions[name]
		if !excepted {
			want = all
		}
		if got := received[name].String(); got != want {
			t.Errorf("the scripts give %s the changes %q, want %q", name, got, want)
		}
	}
}
