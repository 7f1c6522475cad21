package planner

import (
	"errors"

	"sluice/catalog"
	"sluice/internal/diag"
)

// Completions is what may be typed at a cursor.
type Completions struct {
	// Replace is the half-typed word, which an item's Text replaces.
	Replace diag.Span
	// Items match that word, the likeliest first.
	Items []Completion
}

// Completion is one thing that may be typed.
type Completion struct {
	Label string `json:"label"`
	// Text is Label with the quotes that it needs.
	Text string `json:"text"`
	// Kind is column, table, view, database, catalog, function, keyword, type, option, value or setting.
	Kind   string `json:"kind"`
	Detail string `json:"detail,omitempty"` // A type or a signature.
	Doc    string `json:"doc,omitempty"`
}

// Description says what a name means.
type Description struct {
	Span diag.Span `json:"-"`
	// Kind is as in Completion.
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Detail string `json:"detail,omitempty"` // A type, a signature, or a table's columns.
	Doc    string `json:"doc,omitempty"`
}

// Complete lists what may be typed at a byte offset of the request's script, which may be half typed.
func Complete(Request, int) (*Completions, error) { return nil, errors.ErrUnsupported }

// Hover describes the name at a byte offset of the request's script. It gives nil if there is none.
func Hover(Request, int) (*Description, error) { return nil, errors.ErrUnsupported }

// Lineage says where the columns of one INSERT or query come from.
type Lineage struct {
	Output string `json:"output"`
	// Target is the table that is written; a query has none.
	Target  *catalog.ID     `json:"target,omitempty"`
	Columns []ColumnLineage `json:"columns"`
	// Conditions are the columns that decide which rows there are: those of filters, joins and groups.
	Conditions []Origin `json:"conditions"`
	// Incomplete says that the statement uses something that Sluice cannot see into.
	Incomplete bool `json:"incomplete,omitempty"`
}

// ColumnLineage lists what one column is made from. A constant is made from nothing.
type ColumnLineage struct {
	Name    string   `json:"name"`
	Origins []Origin `json:"origins"`
	// Derived says that the value is computed, and not a copy.
	Derived bool `json:"derived"`
}

// Origin is a physical or metadata column of a table.
type Origin struct {
	Table  catalog.ID `json:"table"`
	Column string     `json:"column"`
}

// Lineage traces every INSERT and query that has no error, through all views.
func (r *Result) Lineage() []Lineage { return nil }
