package plan

import (
	"sluice/internal/sql/expr"
	"sluice/internal/sql/types"
)

// Table is an outside table, as its connector needs to know it.
type Table struct {
	Catalog   string `json:"catalog"`
	Database  string `json:"database"`
	Name      string `json:"name"`
	Connector string `json:"connector"`
	// Options are in their modern form, with hints applied. They may hold secrets.
	Options map[string]string `json:"options"`
	// Columns are the physical columns, which PrimaryKey and PartitionKeys index.
	Columns       []types.Field `json:"columns"`
	PrimaryKey    []int         `json:"primaryKey,omitempty"`
	PartitionKeys []int         `json:"partitionKeys,omitempty"`
	// Changelog is what a scan produces, or what a sink accepts.
	Changelog types.Changelog `json:"changelog"`
	Bounded   bool            `json:"bounded,omitempty"`
	// Lookup says that the connector can fetch rows by key.
	Lookup bool `json:"lookup,omitempty"`
	// Part, if set, narrows a scan whose connector can sample, whatever the options say. Lookups see the whole table.
	Part *Part `json:"part,omitempty"`
}

// Part is the first or the latest rows of a table, within a range of time if that is given.
type Part struct {
	Rows   int64 `json:"rows"`
	Latest bool  `json:"latest,omitempty"`
	// From and To are epoch milliseconds, or 0. To is not part of the range.
	From int64 `json:"from,omitempty"`
	To   int64 `json:"to,omitempty"`
	// By is the column that orders the rows, or holds their time, in a table whose rows have no order of their own.
	By string `json:"by,omitempty"`
}

// Path is the table's full name, for messages.
func (t *Table) Path() string { return t.Catalog + "." + t.Database + "." + t.Name }

// Scan reads a table. Its columns are the chosen physical ones, then the metadata in the connector's
// own types.
type Scan struct {
	Table    *Table   `json:"table"`
	Fields   []int    `json:"fields"`
	Metadata []string `json:"metadata,omitempty"`
	// Limit, if set, is the number of rows after which the query needs no more.
	Limit *int64 `json:"limit,omitempty"`
}

// Values emits constant rows.
type Values struct {
	Rows [][]*expr.Expr `json:"rows"`
}

// Watermark passes rows through and derives watermarks from them. Column has the RowTime attribute
// from here on.
type Watermark struct {
	Column int        `json:"column"`
	Expr   *expr.Expr `json:"expr"`
	// IdleTimeout is the silence, in milliseconds, after which a source holds nothing back; 0 is never.
	IdleTimeout int64 `json:"idleTimeout,omitempty"`
}

// Sink ends a dataflow, and has the columns of its input. With a table these are the table's physical
// columns, then the metadata, already in their types; without one the rows go to the client.
type Sink struct {
	// Output names the result, uniquely within its script.
	Output    string   `json:"output"`
	Table     *Table   `json:"table,omitempty"`
	Metadata  []string `json:"metadata,omitempty"`
	Overwrite bool     `json:"overwrite,omitempty"`
	// Partition holds the values given in a PARTITION clause, which are in the rows as well.
	Partition map[string]string `json:"partition,omitempty"`
}

// Constraints enforces a sink's NOT NULL and length constraints, which its own columns state.
type Constraints struct {
	// DropNulls drops a row that breaks NOT NULL instead of failing.
	DropNulls bool `json:"dropNulls,omitempty"`
	// Length is "IGNORE", "TRIM_PAD" or "ERROR".
	Length string `json:"length"`
}

// Normalize turns upserts, or a changelog with repeats, into a full changelog by keeping the last row
// of each key.
type Normalize struct {
	Keys []int `json:"keys"`
}

// DropUpdateBefore leaves out -U rows.
type DropUpdateBefore struct{}

// Materialize gives a sink the last row of each key when changes to a key may arrive out of order.
type Materialize struct {
	Keys []int `json:"keys"`
}
