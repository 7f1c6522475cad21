package ast

import "sluice/internal/sql/diag"

// Object is a kind of thing that statements create, change and show.
type Object string

// The kinds of object, spelt as in SQL.
const (
	CatalogObject  Object = "CATALOG"
	DatabaseObject Object = "DATABASE"
	TableObject    Object = "TABLE"
	ViewObject     Object = "VIEW"
	FunctionObject Object = "FUNCTION"
)

// CreateCatalog is CREATE CATALOG.
type CreateCatalog struct {
	diag.Span
	IfNotExists bool
	Name        *Ident
	Comment     *String
	Options     *Options
}

// CreateDatabase is CREATE DATABASE.
type CreateDatabase struct {
	diag.Span
	IfNotExists bool
	Name        *Name
	Comment     *String
	Options     *Options
}

// CreateTable is CREATE TABLE, with LIKE or AS, and [CREATE OR] REPLACE TABLE AS.
type CreateTable struct {
	diag.Span
	Temporary     bool
	IfNotExists   bool
	Replace       bool // REPLACE TABLE, or with OrCreate, CREATE OR REPLACE TABLE.
	OrCreate      bool
	Name          *Name
	Schema        Schema
	ColumnOrder   []*Ident // CREATE TABLE t (a, b) AS ...: names without types.
	Comment       *String
	Distribution  *Distribution
	PartitionedBy []*Ident
	Options       *Options
	Like          *TableLike
	As            Query
	AfterAs       Range // All that follows the word AS.
}

// Schema is the list in parentheses of CREATE TABLE and ALTER TABLE ADD or MODIFY.
// The parser does not check that there is at most one key and one watermark.
type Schema struct {
	Columns     []*Column
	Constraints []*Constraint // Those written on a column too, in the order of the text.
	Watermarks  []*Watermark
}

// Column defines a column: a computed one has Expr and no Type.
type Column struct {
	diag.Span
	Name        *Ident
	Type        *Type
	Expr        Expr
	Metadata    bool
	MetadataKey *String // METADATA FROM 'key'.
	Virtual     bool
	Comment     *String
	First       bool   // FIRST, in ALTER TABLE.
	After       *Ident // AFTER column, in ALTER TABLE.
}

// Constraint is a PRIMARY KEY or a UNIQUE constraint.
type Constraint struct {
	diag.Span
	Name        *Ident
	Unique      bool
	Columns     []*Ident
	NotEnforced bool
}

// Watermark is WATERMARK FOR column AS expression.
type Watermark struct {
	diag.Span
	Column *Name
	Expr   Expr
}

// Distribution is DISTRIBUTED [BY [HASH | RANGE] (columns)] [INTO n BUCKETS].
type Distribution struct {
	diag.Span
	Kind    string // HASH or RANGE, if given.
	Columns []*Ident
	Buckets int // 0 if not given.
}

// TableLike is LIKE source [(options)].
type TableLike struct {
	diag.Span
	Source  *Name
	Options []*LikeOption
}

// LikeOption is INCLUDING, EXCLUDING or OVERWRITING, and one of ALL, CONSTRAINTS,
// DISTRIBUTION, GENERATED, METADATA, OPTIONS, PARTITIONS and WATERMARKS.
type LikeOption struct {
	diag.Span
	Strategy, Feature string
}

// CreateView is CREATE VIEW. As in Flink, OR REPLACE is read and has no effect.
type CreateView struct {
	diag.Span
	Temporary   bool
	IfNotExists bool
	Name        *Name
	Columns     []*Ident
	Comment     *String
	Query       Query
	Text        string // Of Query, with variables expanded.
}

// CreateFunction is CREATE FUNCTION.
type CreateFunction struct {
	diag.Span
	Temporary   bool
	System      bool
	IfNotExists bool
	Name        *Name
	Class       *String
	Language    string    // JAVA, SCALA, PYTHON or SQL, if given.
	Jars        []*String // USING JAR.
	Options     *Options
}

// Drop is DROP of any Object.
type Drop struct {
	diag.Span
	Object    Object
	Temporary bool
	System    bool
	IfExists  bool
	Name      *Name
	Cascade   bool
}

// Alter is ALTER of any Object.
type Alter struct {
	diag.Span
	Object    Object
	Temporary bool // Functions only, as is System.
	System    bool
	IfExists  bool
	Name      *Name
	Action    Action
}

// Action is what an Alter does.
type Action interface {
	Node
	action()
}

// SetOptions is SET (...) on a catalog, database or table.
type SetOptions struct {
	diag.Span
	Options *Options
}

// ResetOptions is RESET (...) on a catalog or table.
type ResetOptions struct {
	diag.Span
	Keys []*String
}

// SetComment is COMMENT '...' on a catalog.
type SetComment struct {
	diag.Span
	Comment *String
}

// Rename is RENAME TO on a table or view.
type Rename struct {
	diag.Span
	To *Name
}

// RenameColumn is RENAME old TO new.
type RenameColumn struct {
	diag.Span
	From, To *Name
}

// ChangeSchema is ADD, or MODIFY, of either a Schema or a Distribution.
type ChangeSchema struct {
	diag.Span
	Modify       bool
	Schema       Schema
	Distribution *Distribution
}

// DropColumns is DROP column or DROP (columns).
type DropColumns struct {
	diag.Span
	Columns []*Name
}

// DropConstraint is DROP CONSTRAINT name, or without a Name, DROP PRIMARY KEY.
type DropConstraint struct {
	diag.Span
	Name *Ident
}

// DropWatermark is DROP WATERMARK.
type DropWatermark struct{ diag.Span }

// DropDistribution is DROP DISTRIBUTION.
type DropDistribution struct{ diag.Span }

// ChangePartitions is ADD [IF NOT EXISTS] PARTITION ... or DROP [IF EXISTS] PARTITION ....
type ChangePartitions struct {
	diag.Span
	Partitions []*Partition
}

// SetQuery is AS query on a view.
type SetQuery struct {
	diag.Span
	Query Query
	Text  string // Of Query, with variables expanded.
}

// SetClass is AS 'class' [LANGUAGE l] on a function.
type SetClass struct {
	diag.Span
	Class    *String
	Language string
}

func (*Bad) action()              {}
func (*SetOptions) action()       {}
func (*ResetOptions) action()     {}
func (*SetComment) action()       {}
func (*Rename) action()           {}
func (*RenameColumn) action()     {}
func (*ChangeSchema) action()     {}
func (*DropColumns) action()      {}
func (*DropConstraint) action()   {}
func (*DropWatermark) action()    {}
func (*DropDistribution) action() {}
func (*ChangePartitions) action() {}
func (*SetQuery) action()         {}
func (*SetClass) action()         {}
