package ast

import (
	"strings"

	"sluice/internal/sql/diag"
)

// Insert is [EXECUTE] INSERT INTO or INSERT OVERWRITE.
type Insert struct {
	diag.Span
	Overwrite bool
	Table     *Name
	Hints     []*Hint
	Partition *Partition
	Columns   []*Name // A name with dots is a nested field.
	Query     Query

	Body   Range // The statement without EXECUTE.
	Target Range // From the end of INTO or OVERWRITE to the end of Table and Hints.
}

// Partition is PARTITION (column = value, ...).
type Partition struct {
	diag.Span
	Values  []*PartitionValue
	Options *Options // ALTER TABLE ADD PARTITION only.
}

// PartitionValue is column = literal.
type PartitionValue struct {
	diag.Span
	Column *Ident
	Value  Expr
}

// StatementSet is EXECUTE STATEMENT SET BEGIN ... END, or the statements from
// BEGIN STATEMENT SET; to END; taken together.
type StatementSet struct {
	diag.Span
	Inserts []*Insert
}

// Use is USE CATALOG name, or USE [catalog.]database.
type Use struct {
	diag.Span
	Catalog bool
	Name    *Name
}

// Set is SET 'key' = 'value'. Plain SET, which lists the settings, has neither.
type Set struct {
	diag.Span
	Key, Value *String
}

// Reset is RESET 'key'. Plain RESET, which resets all, has no key.
type Reset struct {
	diag.Span
	Key *String
}

// Jar is ADD JAR or REMOVE JAR.
type Jar struct {
	diag.Span
	Remove bool
	Path   *String
}

// Show lists things. What is CATALOGS, CURRENT CATALOG, DATABASES, CURRENT
// DATABASE, TABLES, VIEWS, COLUMNS, FUNCTIONS, USER FUNCTIONS, PARTITIONS or JARS.
type Show struct {
	diag.Span
	What      string
	In        *Name // After FROM or IN; for COLUMNS and PARTITIONS, the table.
	Partition *Partition
	Like      *ShowLike
}

// ShowLike is [NOT] LIKE 'pattern', or ILIKE, which ignores case.
type ShowLike struct {
	diag.Span
	Not, IgnoreCase bool
	Pattern         *String
}

// ShowCreate is SHOW CREATE TABLE, VIEW or CATALOG.
type ShowCreate struct {
	diag.Span
	Object Object
	Name   *Name
}

// Describe is DESCRIBE or DESC. TableObject stands for views too.
type Describe struct {
	diag.Span
	Object   Object
	Extended bool
	Name     *Name
}

// Explain is EXPLAIN of a Query, an Insert, a StatementSet or a CreateTable with
// a query. Details such as CHANGELOG_MODE are read and dropped.
type Explain struct {
	diag.Span
	Stmt Stmt
}

// Opaque is a statement of Flink that Sluice does not model.
type Opaque struct {
	diag.Span
	What string // Its leading keywords, such as CREATE MATERIALIZED TABLE or CALL.
	Name *Name  // The object that it acts on, if it names one.
}

// OnlyShows reports whether the statement is a SHOW or a DESCRIBE.
func (n *Opaque) OnlyShows() bool {
	return strings.HasPrefix(n.What, "SHOW") || strings.HasPrefix(n.What, "DESC")
}

func (*Bad) stmt()            {}
func (*Select) stmt()         {}
func (*SetOp) stmt()          {}
func (*Values) stmt()         {}
func (*TableQuery) stmt()     {}
func (*Ordered) stmt()        {}
func (*With) stmt()           {}
func (*CreateCatalog) stmt()  {}
func (*CreateDatabase) stmt() {}
func (*CreateTable) stmt()    {}
func (*CreateView) stmt()     {}
func (*CreateFunction) stmt() {}
func (*Drop) stmt()           {}
func (*Alter) stmt()          {}
func (*Insert) stmt()         {}
func (*StatementSet) stmt()   {}
func (*Use) stmt()            {}
func (*Set) stmt()            {}
func (*Reset) stmt()          {}
func (*Jar) stmt()            {}
func (*Show) stmt()           {}
func (*ShowCreate) stmt()     {}
func (*Describe) stmt()       {}
func (*Explain) stmt()        {}
func (*Opaque) stmt()         {}
