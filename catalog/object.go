// Package catalog describes what SQL names: catalogs, databases, tables, views and functions.
//
// Its values are immutable and serialise to JSON. Types, expressions and queries are kept as SQL
// text, so that what is stored does not depend on the planner's version.
package catalog

import (
	"cmp"
	"strings"
)

// Space is a namespace. Tables and views share one, as they do in Flink.
type Space string

// The namespaces.
const (
	Catalogs  Space = "catalog"
	Databases Space = "database"
	Tables    Space = "table"
	Functions Space = "function"
)

// ID identifies an object. The parts below its level are empty. Names are case-sensitive, except
// those of functions, which are kept in lower case.
type ID struct {
	Space    Space  `json:"space"`
	Catalog  string `json:"catalog"`
	Database string `json:"database,omitempty"`
	Name     string `json:"name,omitempty"`
}

// CatalogID identifies a catalog.
func CatalogID(name string) ID { return ID{Space: Catalogs, Catalog: name} }

// DatabaseID identifies a database.
func DatabaseID(catalog, name string) ID {
	return ID{Space: Databases, Catalog: catalog, Database: name}
}

// TableID identifies a table or a view.
func TableID(catalog, database, name string) ID {
	return ID{Space: Tables, Catalog: catalog, Database: database, Name: name}
}

// FunctionID identifies a function. A temporary system function has no catalog and no database.
func FunctionID(catalog, database, name string) ID {
	return ID{Space: Functions, Catalog: catalog, Database: database, Name: strings.ToLower(name)}
}

// Parent is the database of a table or function, the catalog of a database, and the zero ID for a
// catalog or a system function.
func (id ID) Parent() ID {
	switch {
	case id.Space == Catalogs || id.Catalog == "":
		return ID{}
	case id.Space == Databases:
		return CatalogID(id.Catalog)
	}
	return DatabaseID(id.Catalog, id.Database)
}

// Path lists the parts of the full name.
func (id ID) Path() []string {
	switch {
	case id.Space == Catalogs:
		return []string{id.Catalog}
	case id.Space == Databases:
		return []string{id.Catalog, id.Database}
	case id.Catalog == "":
		return []string{id.Name}
	}
	return []string{id.Catalog, id.Database, id.Name}
}

// Base is the last part of the full name.
func (id ID) Base() string {
	path := id.Path()
	return path[len(path)-1]
}

// String gives the full name for messages, without quotes.
func (id ID) String() string { return strings.Join(id.Path(), ".") }

// Compare orders IDs so that a parent comes before what it holds.
func (id ID) Compare(other ID) int {
	return cmp.Or(
		cmp.Compare(id.Catalog, other.Catalog),
		cmp.Compare(id.Database, other.Database),
		cmp.Compare(id.Name, other.Name),
		cmp.Compare(id.Space, other.Space),
	)
}

// Object is the definition of one catalog, database, table, view or function. Table, View or
// Function is set for the last three. Copy an Object to change it.
type Object struct {
	ID      ID     `json:"id"`
	Comment string `json:"comment,omitempty"`
	// Options is the WITH clause. It holds secrets in clear: mask it before showing it.
	Options  map[string]string `json:"options,omitempty"`
	Table    *Table            `json:"table,omitempty"`
	View     *View             `json:"view,omitempty"`
	Function *Function         `json:"function,omitempty"`
	// Role says what a table is meant for. It is a label, and changes nothing in SQL.
	Role string `json:"role,omitempty" enum:"source,sink,dimension"`
}

// Kind is "catalog", "database", "table", "view" or "function".
func (o *Object) Kind() string {
	if o.View != nil {
		return "view"
	}
	return string(o.ID.Space)
}

// Table is the schema of a table.
type Table struct {
	Columns       []Column      `json:"columns"`
	Watermark     *Watermark    `json:"watermark,omitempty"`
	PrimaryKey    *PrimaryKey   `json:"primaryKey,omitempty"`
	PartitionKeys []string      `json:"partitionKeys,omitempty"`
	Distribution  *Distribution `json:"distribution,omitempty"`
}

// Column is a physical, computed or metadata column.
type Column struct {
	Name string `json:"name"`
	// Type is spelt as in SQL. For a computed column or a view's, it is the type that was derived
	// when the object was defined.
	Type     string    `json:"type"`
	Comment  string    `json:"comment,omitempty"`
	Expr     string    `json:"expr,omitempty"` // Set for a computed column.
	Metadata *Metadata `json:"metadata,omitempty"`
}

// Physical reports whether the column is part of the stored payload.
func (c Column) Physical() bool { return c.Expr == "" && c.Metadata == nil }

// Persisted reports whether an INSERT writes the column.
func (c Column) Persisted() bool { return c.Expr == "" && (c.Metadata == nil || !c.Metadata.Virtual) }

// MetadataKey is the connector's name for a metadata column.
func (c Column) MetadataKey() string { return cmp.Or(c.Metadata.From, c.Name) }

// Metadata marks a column that the connector supplies.
type Metadata struct {
	From    string `json:"from,omitempty"` // Empty when the key is the column's name.
	Virtual bool   `json:"virtual,omitempty"`
}

// Watermark makes a column the table's event time.
type Watermark struct {
	Column string `json:"column"`
	Expr   string `json:"expr"`
}

// PrimaryKey is a key that is declared, never enforced.
type PrimaryKey struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

// Distribution is the DISTRIBUTED clause.
type Distribution struct {
	Algorithm string   `json:"algorithm,omitempty"` // "HASH", "RANGE", or empty for the connector's choice.
	Columns   []string `json:"columns,omitempty"`
	Buckets   int      `json:"buckets,omitempty"`
}

// View is a stored query.
type View struct {
	Columns []Column `json:"columns"`
	Query   string   `json:"query"`
	// Sources name, for each column, the one of Query that gives it. They keep the view the same when * grows.
	Sources []string `json:"sources"`
	// Catalog and Database were current when the view was defined; Query's names resolve there.
	Catalog  string `json:"catalog"`
	Database string `json:"database"`
}

// DefinedIn is the database in which the names of the query resolve.
func (v *View) DefinedIn() ID { return DatabaseID(v.Catalog, v.Database) }

// Function is a user-defined function.
type Function struct {
	Class    string   `json:"class"`
	Language string   `json:"language"` // "JAVA", "SCALA" or "PYTHON".
	Jars     []string `json:"jars,omitempty"`
}
