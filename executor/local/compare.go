package local

import (
	"fmt"
	"slices"

	"sluice/executor"
	"sluice/executor/local/internal/statemap"
	"sluice/internal/sql/plan"
)

// Compare says whether the state of one dataflow would restore under another, by the rule that a restore follows.
func Compare(old, next *plan.Dataflow) executor.Comparison {
	mapping := statemap.Match(old, next)
	c := executor.Comparison{
		Verdict:   executor.Likely,
		Reasons:   append([]string{}, unclaimed(mapping)...),
		Unclaimed: true,
		Sources:   map[string]string{},
	}
	for _, n := range mapping.Refiltered {
		c.Verdict = executor.Uncertain
		reason := describe(n) + " keeps its state, which was built from rows that were filtered otherwise"
		c.Reasons = append(c.Reasons, reason)
	}
	for _, n := range mapping.New {
		c.Reasons = append(c.Reasons, fmt.Sprintf("%s starts with no state", describe(n)))
	}
	if len(mapping.Unclaimed) > 0 {
		c.Verdict = executor.Unlikely
	}
	for id, from := range mapping.RestoredFrom {
		if len(from.Inputs) == 0 {
			c.Sources[from.ID] = id
		}
	}
	return c
}

// unclaimed explains each state that no operator of the new plan takes over.
func unclaimed(mapping statemap.Mapping) (reasons []string) {
	if mapping.ModeChanged {
		return []string{"state cannot move between batch and streaming mode"}
	}
	for _, n := range mapping.Unclaimed {
		why := "the new plan has no such operator"
		alike := slices.IndexFunc(mapping.New, func(other *plan.Node) bool { return plan.OpName(other.Op) == plan.OpName(n.Op) })
		switch {
		case slices.ContainsFunc(mapping.New, func(other *plan.Node) bool { return describe(other) == describe(n) }):
			why = "its columns, their types, its settings or the operators before it have changed"
		case alike >= 0:
			why = "it has become " + describe(mapping.New[alike])
		}
		reasons = append(reasons, fmt.Sprintf("the state of %s has no place, since %s", describe(n), why))
	}
	return reasons
}
