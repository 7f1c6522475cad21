package plan

import (
	"sluice/internal/sql/expr"
	"sluice/internal/sql/types"
)

// Match is MATCH_RECOGNIZE with one row per match. Its columns are the partition's, then the measures.
// Conditions and measures take Reads as their input columns.
type Match struct {
	Partition []int         `json:"partition"`
	Order     []SortKey     `json:"order"`
	Pattern   []PatternStep `json:"pattern"`
	Reads     []MatchRead   `json:"reads"`
	Measures  []*expr.Expr  `json:"measures"`
	Skip      Skip          `json:"skip"`
	// SkipTo is the variable of SkipToFirst and SkipToLast.
	SkipTo string `json:"skipTo,omitempty"`
	// Within bounds a match's duration in milliseconds; 0 is unbounded.
	Within int64 `json:"within,omitempty"`
}

// PatternStep is a pattern variable with its quantifier and its DEFINE condition, if any.
type PatternStep struct {
	Variable string `json:"variable"`
	Min      int    `json:"min"`
	// Max is -1 when unbounded.
	Max       int        `json:"max"`
	Reluctant bool       `json:"reluctant,omitempty"`
	Condition *expr.Expr `json:"condition,omitempty"`
}

// Skip says where matching resumes after a match.
type Skip string

const (
	SkipToNextRow   Skip = "next-row"
	SkipPastLastRow Skip = "past-last-row"
	SkipToFirst     Skip = "first"
	SkipToLast      Skip = "last"
)

// The functions of a MatchRead that are not aggregates.
const (
	ReadFirst    = "FIRST"
	ReadLast     = "LAST"
	ReadRowTime  = "MATCH_ROWTIME"
	ReadProcTime = "MATCH_PROCTIME"
)

// MatchRead is a value taken from the rows that a match has so far, the row being tested included.
// A plain A.x is LAST(A.x, 0).
type MatchRead struct {
	// Function is one of the constants above, or an aggregate function.
	Function string `json:"function"`
	// Variable chooses the rows; empty means all.
	Variable string `json:"variable,omitempty"`
	// Args are computed from an input row.
	Args   []*expr.Expr `json:"args,omitempty"`
	Offset int          `json:"offset,omitempty"`
	Type   types.Type   `json:"type"`
}
