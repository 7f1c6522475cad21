package plan

import "sluice/internal/diag"

// FlinkStatement is one statement as a Flink cluster receives it: variables
// expanded, legacy options translated, and no closing semicolon. A statement
// set arrives as its INSERTs.
type FlinkStatement struct {
	Kind FlinkStatementKind `json:"kind"`
	SQL  string             `json:"sql"`
	// Step counts the jobs that end before this statement: the INSERTs of one
	// step run together. It is 0 throughout a streaming script.
	Step int `json:"step,omitempty"`
	// Output names the debug output of an INSERT, a query or a SHOW.
	Output string `json:"output,omitempty"`
	// Object names the stored object that this statement declares, when it
	// does not come from the script.
	Object string `json:"object,omitempty"`
	// Span is the whole statement in the script as sent.
	Span diag.Span `json:"span"`
	// Map leads from SQL back to the script, in ascending order of Offset.
	Map []SourceRange `json:"map,omitempty"`
}

// FlinkStatementKind says what a statement contributes to a run.
type FlinkStatementKind string

// The kinds of statement.
const (
	// FlinkSetup is DDL or a session command, such as SET or USE.
	FlinkSetup FlinkStatementKind = "setup"
	// FlinkInsert writes to a table: INSERT and CREATE TABLE AS.
	FlinkInsert FlinkStatementKind = "insert"
	// FlinkQuery only has rows to show: SELECT, SHOW, DESCRIBE and EXPLAIN.
	FlinkQuery FlinkStatementKind = "query"
)

// SourceRange says where the text from Offset up to the next range came from.
type SourceRange struct {
	Offset int       `json:"offset"`
	Span   diag.Span `json:"span"`
	// Replaced marks text that stands for Span as a whole, such as the value
	// of a variable. Other text is a byte-for-byte copy.
	Replaced bool `json:"replaced,omitempty"`
}

// Source returns the part of the script that the bytes from start up to end
// of SQL came from.
func (s FlinkStatement) Source(start, end int) diag.Span {
	first, ok := s.sourceOfByte(start)
	if !ok {
		return s.Span
	}
	last, _ := s.sourceOfByte(max(start, end-1))
	return first.To(last)
}

func (s FlinkStatement) sourceOfByte(offset int) (diag.Span, bool) {
	for i := len(s.Map) - 1; i >= 0; i-- {
		r := s.Map[i]
		if r.Offset > offset {
			continue
		}
		if r.Replaced {
			return r.Span, true
		}
		at := min(r.Span.Start+offset-r.Offset, r.Span.End)
		return diag.Span{Start: at, End: min(at+1, r.Span.End)}, true
	}
	return diag.Span{}, false
}
