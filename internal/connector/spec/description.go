package spec

import "sluice/internal/sql/types"

// Description is what a database says of a table or a query.
type Description struct {
	Columns []StoredColumn
	// Key is the primary key, if there is one.
	Key []string
}

// StoredColumn is a column as the database has it.
type StoredColumn struct {
	Name string
	// Type is spelt as the database does, such as "decimal(20,4) unsigned".
	Type string
	// Exact is the type to declare for the embedded engine to lose nothing, and Portable the one that also suits Flink.
	Exact, Portable types.Type
	// Instant says that the column holds points in time, which its wall clock does not always tell apart.
	Instant bool
	// Generated columns are computed by the database, and cannot be written.
	Generated bool
}
