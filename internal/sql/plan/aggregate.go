package plan

import "sluice/internal/sql/types"

// AggCall applies an aggregate function to columns; a constant argument is a column too.
type AggCall struct {
	Function string `json:"function"`
	// Args is empty for COUNT(*).
	Args     []int `json:"args,omitempty"`
	Distinct bool  `json:"distinct,omitempty"`
	// Filter is a BOOLEAN column that selects the rows to aggregate.
	Filter      *int       `json:"filter,omitempty"`
	IgnoreNulls bool       `json:"ignoreNulls,omitempty"`
	Type        types.Type `json:"type"`
	// IgnoresRetractions marks a MIN or MAX whose values are only ever replaced by ones as good.
	IgnoresRetractions bool `json:"ignoresRetractions,omitempty"`
}

// CallColumns lists the columns that calls read.
func CallColumns(calls ...AggCall) (columns []int) {
	for _, c := range calls {
		columns = append(columns, c.Args...)
		if c.Filter != nil {
			columns = append(columns, *c.Filter)
		}
	}
	return columns
}

// Aggregate is GROUP BY or DISTINCT. Its columns are the keys, then the calls.
type Aggregate struct {
	Keys  []int     `json:"keys"`
	Calls []AggCall `json:"calls"`
}

// WindowKind is a way to cut time into windows.
type WindowKind string

const (
	Tumble   WindowKind = "TUMBLE"
	Hop      WindowKind = "HOP"
	Cumulate WindowKind = "CUMULATE"
	Session  WindowKind = "SESSION"
)

// Window assigns rows to windows. Durations are milliseconds.
type Window struct {
	Kind WindowKind `json:"kind"`
	// Time is the column to cut by; its type tells event time from processing time.
	Time int `json:"time"`
	// Size is the length of a window, CUMULATE's longest, or SESSION's gap.
	Size int64 `json:"size"`
	// Step is HOP's slide or CUMULATE's step.
	Step   int64 `json:"step,omitempty"`
	Offset int64 `json:"offset,omitempty"`
	// Partition is SESSION's PARTITION BY.
	Partition []int `json:"partition,omitempty"`
}

// Attached describes rows that already carry their window, in two TIMESTAMP(3) columns.
type Attached struct {
	Start int `json:"start"`
	End   int `json:"end"`
	// Time is the type of the column that the windows were cut by. For TIMESTAMP_LTZ the bounds are
	// wall-clock times of the session's zone.
	Time types.Type `json:"time"`
}

// WindowProperty is a column that a window gives.
type WindowProperty string

const (
	WindowStart WindowProperty = "start"
	WindowEnd   WindowProperty = "end"
	// WindowTime is a millisecond before the end, as a time attribute.
	WindowTime WindowProperty = "time"
	// WindowProcTime is the legacy TUMBLE_PROCTIME and its like.
	WindowProcTime WindowProperty = "proctime"
)

// WindowTable is a window table function. Its columns are the input's, then window_start, window_end
// and window_time.
type WindowTable struct {
	Window Window `json:"window"`
}

// WindowAggregate emits each window's aggregates once. Its columns are the keys, the calls, then the
// properties. The binder makes one only for the legacy syntax.
type WindowAggregate struct {
	Keys       []int            `json:"keys"`
	Calls      []AggCall        `json:"calls"`
	Properties []WindowProperty `json:"properties"`
	// Exactly one of Window and Attached is set.
	Window   *Window   `json:"window,omitempty"`
	Attached *Attached `json:"attached,omitempty"`
}

// Frame is the part of a partition that an OVER window covers. Bounds are relative to the current
// row, negative for PRECEDING and nil for UNBOUNDED. They count rows, or else units of the sort key
// (milliseconds for a time).
type Frame struct {
	Rows  bool   `json:"rows,omitempty"`
	Lower *int64 `json:"lower,omitempty"`
	Upper *int64 `json:"upper,omitempty"`
}

// Over computes calls over one window. Its columns are the input's, then the calls. A SELECT with
// several windows becomes a stack of Over nodes with nothing between them.
type Over struct {
	Partition []int     `json:"partition"`
	Order     []SortKey `json:"order"`
	Frame     Frame     `json:"frame"`
	Calls     []AggCall `json:"calls"`
	// Stacked says that the node below computes another window of the same SELECT.
	Stacked bool `json:"-"`
}
