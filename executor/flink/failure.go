package flink

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"sluice/executor"
	"sluice/internal/base/jar"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/plan"
)

// answer is what the runner has to say, which it packs into an exception.
type answer struct {
	Operators []Operator
	ClassPath *jar.Info
	Refusal   *struct {
		Statement int
		Message   string
		// Place is a line and a column within the statement, and those of its last character.
		Place []int
	}
}

var packedAnswer = regexp.MustCompile(`sluice-answer\[([A-Za-z0-9+/=]*)\]`)

func answerIn(trace string) *answer {
	packed := packedAnswer.FindStringSubmatch(trace)
	if packed == nil {
		return nil
	}
	var a answer
	if content, err := base64.StdEncoding.DecodeString(packed[1]); err != nil || json.Unmarshal(content, &a) != nil {
		return nil
	}
	return &a
}

// explain gives the root cause in a stack trace, at its place in the script.
func explain(trace string, script *plan.Script) *executor.Refusal {
	a := answerIn(trace)
	if a == nil || a.Refusal == nil {
		return &executor.Refusal{Message: rootCause(trace)}
	}
	refusal := &executor.Refusal{Message: shorten(a.Refusal.Message)}
	if n := a.Refusal.Statement; script != nil && n >= 0 && n < len(script.Statements) {
		st := script.Statements[n]
		refusal.Span = st.Span
		if len(a.Refusal.Place) == 4 {
			p := a.Refusal.Place
			if own, found := st.Origins.Of(diag.Span{Start: offsetOf(st.Text, p[0], p[1]), End: offsetOf(st.Text, p[2], p[3]+1)}); found {
				refusal.Span = own
			}
		}
	}
	return refusal
}

// offsetOf reads a position as Flink's parser counts it, in UTF-16 units.
func offsetOf(text string, line, column int) int {
	start := diag.NewLocator(text).Offset(diag.Position{Line: line, Column: 1})
	for i, r := range text[start:] {
		if column <= 1 || r == '\n' || r == '\r' {
			return start + i
		}
		column -= utf16.RuneLen(r)
	}
	return len(text)
}

var (
	flinkException = regexp.MustCompile(`^(org\.apache\.(flink|calcite)\.[\w.$]+: )+`)
	// ownPosition counts within a statement, so it would mislead beside a place in the script.
	ownPosition = regexp.MustCompile(`(From| at|At) line \d+, column \d+( to line \d+, column \d+)?(: )?`)
)

func rootCause(trace string) string {
	if at := strings.LastIndex(trace, "\nCaused by: "); at >= 0 {
		trace = trace[at+len("\nCaused by: "):]
	}
	for _, end := range []string{"\n\tat ", "\n\t... "} {
		trace, _, _ = strings.Cut(trace, end)
	}
	return shorten(flinkException.ReplaceAllString(trace, ""))
}

// shorten cuts only between lines, so that a secret is left whole for masking, or not at all.
func shorten(message string) string {
	const maxLines = 40
	message, _, _ = strings.Cut(message, "Was expecting one of:")
	lines := strings.Split(strings.TrimSpace(ownPosition.ReplaceAllString(message, "")), "\n")
	return strings.Join(lines[:min(len(lines), maxLines)], "\n")
}

// blame guesses the place of a task's failure from the names of the task's operators.
func blame(run *executor.Run, task, trace string) diag.Span {
	if run.Script == nil {
		return diag.Span{}
	}
	reading := strings.Contains(trace, "connector.base.source") || strings.Contains(trace, ".formats.")
	var named []diag.Span
	for _, name := range slices.Sorted(maps.Keys(run.Script.Tables)) {
		if source := strings.Contains(task, "Source: "+name+"["); source && reading {
			return run.Script.Tables[name]
		} else if !source && strings.Contains(task, name+"[") {
			named = append(named, run.Script.Tables[name])
		}
	}
	writes := slices.DeleteFunc(slices.Clone(run.Script.Statements), func(st plan.Statement) bool {
		mentions := func(at diag.Span) bool { return st.Span.Contains(at.Start) }
		return st.Step != run.Step || st.Kind != plan.Insert && st.Kind != plan.Query ||
			len(named) == 1 && !slices.ContainsFunc(named, mentions)
	})
	if len(writes) == 1 {
		return writes[0].Span
	}
	return diag.Span{}
}
