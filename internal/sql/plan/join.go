package plan

import "sluice/internal/sql/expr"

// JoinKind says which rows a join keeps.
type JoinKind string

const (
	Inner JoinKind = "inner"
	Left  JoinKind = "left"
	Right JoinKind = "right"
	Full  JoinKind = "full"
	// Semi and Anti keep the left rows with and without a match, and have only the left columns.
	Semi JoinKind = "semi"
	Anti JoinKind = "anti"
)

// PadsLeft reports whether the left columns can be padded with NULL.
func (k JoinKind) PadsLeft() bool { return k == Right || k == Full }

// PadsRight reports whether the right columns can be padded with NULL.
func (k JoinKind) PadsRight() bool { return k == Left || k == Full }

// KeepsRight reports whether the right columns are in the result.
func (k JoinKind) KeepsRight() bool { return k != Semi && k != Anti }

// JoinKey equates a column of each input, indexed within that input. Both have the same layout and
// scale, so that their encodings can be compared.
type JoinKey struct {
	Left  int `json:"left"`
	Right int `json:"right"`
	// NullSafe lets NULL match NULL.
	NullSafe bool `json:"nullSafe,omitempty"`
}

// Join matches the rows whose keys are equal and for which Condition (if any) is true. The binder
// gives only Kind, Condition and AsOf. A dataflow has at most one of AsOf, Interval and Windows; with
// none, it is a regular join.
type Join struct {
	Kind      JoinKind   `json:"kind"`
	Keys      []JoinKey  `json:"keys"`
	Condition *expr.Expr `json:"condition,omitempty"`
	// AsOf is FOR SYSTEM_TIME AS OF.
	AsOf     *AsOf     `json:"asOf,omitempty"`
	Interval *Interval `json:"interval,omitempty"`
	// Windows are the left and right rows' windows; rows match within one, as it closes.
	Windows *[2]Attached `json:"windows,omitempty"`
}

// AsOf joins each left row to the version of the right row that held at its event time. The binder
// gives only LeftTime. The right input is versioned by Keys.
type AsOf struct {
	LeftTime  int `json:"leftTime"`
	RightTime int `json:"rightTime"`
}

// Interval matches rows with Lower <= left time - right time <= Upper, in milliseconds. Each time is
// a time attribute, indexed within its input.
type Interval struct {
	LeftTime  int   `json:"leftTime"`
	RightTime int   `json:"rightTime"`
	Lower     int64 `json:"lower"`
	Upper     int64 `json:"upper"`
}

// LookupJoin fetches each row's matches from a table. Its columns are the input's, then Calc's.
type LookupJoin struct {
	// Kind is Inner or Left.
	Kind JoinKind `json:"kind"`
	// Scan gives the table and the columns to fetch.
	Scan Scan `json:"scan"`
	// Keys equate an input column with one of the fetched ones.
	Keys []JoinKey `json:"keys"`
	// Calc filters and projects the fetched rows, before Condition (if any) sees them.
	Calc      Calc       `json:"calc"`
	Condition *expr.Expr `json:"condition,omitempty"`
}

// Regular reports whether the join is bounded in no way by time.
func (j *Join) Regular() bool { return j.AsOf == nil && j.Interval == nil && j.Windows == nil }

// LeftKeys lists the left input's key columns.
func (j *Join) LeftKeys() (columns []int) {
	for _, k := range j.Keys {
		columns = append(columns, k.Left)
	}
	return columns
}

// RightKeys lists the right input's key columns.
func (j *Join) RightKeys() (columns []int) {
	for _, k := range j.Keys {
		columns = append(columns, k.Right)
	}
	return columns
}
