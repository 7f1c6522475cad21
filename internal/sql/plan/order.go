package plan

import "math"

// SortKey is one term of an ORDER BY.
type SortKey struct {
	Column     int  `json:"column"`
	Descending bool `json:"descending,omitempty"`
	NullsFirst bool `json:"nullsFirst,omitempty"`
}

// SortColumns lists the columns of an order.
func SortColumns(order []SortKey) (columns []int) {
	for _, key := range order {
		columns = append(columns, key.Column)
	}
	return columns
}

// Sort is ORDER BY, OFFSET and LIMIT. In a streaming dataflow it is left only with no limit and an
// ascending time attribute as its first key, and emits as time advances.
type Sort struct {
	Order  []SortKey `json:"order"`
	Offset int64     `json:"offset,omitempty"`
	Limit  *int64    `json:"limit,omitempty"`
}

// Last is the number of the last row that a sort with a limit keeps.
func (s *Sort) Last() int64 { return s.Offset + min(*s.Limit, math.MaxInt64-s.Offset) }

// Rank is a streaming top-N: it keeps the rows whose ROW_NUMBER in their partition lies between First
// and Last. A streaming LIMIT is a Rank too. Its columns are the input's, then the number if Numbered.
type Rank struct {
	Partition []int     `json:"partition"`
	Order     []SortKey `json:"order"`
	First     int64     `json:"first"`
	Last      int64     `json:"last"`
	// LastColumn, when set, is the column that gives Last for its partition.
	LastColumn *int `json:"lastColumn,omitempty"`
	Numbered   bool `json:"numbered,omitempty"`
	// Climbing says that an update never moves a row down, so that only the top rows need be kept.
	Climbing bool `json:"climbing,omitempty"`
	// Window, when set, ranks within windows too, and emits each once, as it closes. When such a rank
	// keeps one row by descending time attribute, the later arrival wins a tie.
	Window *Attached `json:"window,omitempty"`
}

// Deduplicate keeps the first or the last row of each key by a time attribute. With a changelog of
// inserts alone and event time, it holds the first row back until the watermark has passed it.
type Deduplicate struct {
	Keys     []int `json:"keys"`
	Time     int   `json:"time"`
	KeepLast bool  `json:"keepLast,omitempty"`
}
