package flink

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sluice/executor"
)

// Operator is one operator of Flink's own plan.
type Operator struct {
	// ID is the one by which a savepoint's state is matched. Flink derives it from the graph's shape alone.
	ID, Name, Description string
	Source, Stateful      bool
	// Input and Output are the types of a keyed operator's rows.
	Input, Output string
}

// Flink numbers operators anew for every plan, and aliases do not reach state.
var (
	numbering = regexp.MustCompile(`\[\d+\]:?`)
	alias     = regexp.MustCompile(` AS [^,\])]+`)
)

func (o Operator) kind() string { return numbering.ReplaceAllString(o.Name, "") }

func (o Operator) definition() string {
	return alias.ReplaceAllString(numbering.ReplaceAllString(o.Description, ""), "")
}

// Compare says whether the state of one plan would restore under another.
func Compare(old, next []Operator) executor.Comparison {
	c := executor.Comparison{Verdict: executor.Likely, Reasons: []string{}, Unclaimed: true, Sources: map[string]string{}}
	note := func(verdict executor.Verdict, format string, args ...any) {
		c.Reasons = append(c.Reasons, fmt.Sprintf(format, args...))
		if c.Verdict != executor.Unlikely {
			c.Verdict = verdict
		}
	}
	unpaired := slices.Clone(next)
	for _, o := range old {
		if i := slices.IndexFunc(unpaired, func(n Operator) bool { return n.Source && n.kind() == o.kind() }); o.Source && i >= 0 {
			c.Sources[o.ID] = unpaired[i].ID
			unpaired = slices.Delete(unpaired, i, i+1)
		}
		i := slices.IndexFunc(next, func(n Operator) bool { return n.ID == o.ID })
		switch {
		case !o.Stateful:
		case i < 0:
			note(executor.Unlikely,
				"the state of %s has no place in the new plan: the operator is gone, or the graph around it has changed", o.kind())
		case next[i].kind() != o.kind():
			c.Unclaimed = false
			note(executor.Unlikely, "the state of %s would be given to %s", o.kind(), next[i].kind())
		case next[i].Output != o.Output || next[i].Input != o.Input && !strings.Contains(o.Name, "Aggregate"):
			c.Unclaimed = false
			note(executor.Unlikely, "the rows of %s change from %s to %s, and its state is kept in their types", o.kind(),
				o.Input+" -> "+o.Output, next[i].Input+" -> "+next[i].Output)
		case !o.Source && o.Output != "" && next[i].definition() != o.definition():
			note(executor.Uncertain,
				"%s becomes %s; the old state may not fit, or mean something else", o.definition(), next[i].definition())
		}
	}
	return c
}
