package jdbc

import (
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
)

// Family is a set of declared types.
type Family uint16

// The families.
const (
	Boolean Family = 1 << iota
	Integer
	Decimal
	Float
	Double
	Text
	Bytes
	Date
	Time
	Timestamp
	Instant
	Array

	Numbers = Integer | Decimal | Float | Double
	Dated   = Date | Timestamp | Instant
	Scalars = Array - 1
)

var families = map[types.Kind]Family{
	types.KindBoolean:      Boolean,
	types.KindTinyInt:      Integer,
	types.KindSmallInt:     Integer,
	types.KindInt:          Integer,
	types.KindBigInt:       Integer,
	types.KindDecimal:      Decimal,
	types.KindFloat:        Float,
	types.KindDouble:       Double,
	types.KindChar:         Text,
	types.KindVarChar:      Text,
	types.KindBinary:       Bytes,
	types.KindVarBinary:    Bytes,
	types.KindDate:         Date,
	types.KindTime:         Time,
	types.KindTimestamp:    Timestamp,
	types.KindTimestampLTZ: Instant,
	types.KindArray:        Array,
}

// FamilyOf gives the family of a type, or none.
func FamilyOf(t types.Type) Family { return families[t.Kind] }

// In reports whether f is one of a set.
func (f Family) In(set Family) bool { return f&set != 0 }

// Class is a group of a database's types that hold the same kind of value.
type Class int

// The classes.
const (
	// OtherColumn is any type that the database reads from text and shows as text, such as a UUID.
	OtherColumn Class = iota
	BooleanColumn
	// BitsColumn holds a whole number that is also a string of bits.
	BitsColumn
	IntegerColumn
	YearColumn
	DecimalColumn
	FloatColumn
	DoubleColumn
	TextColumn
	BinaryColumn
	DateColumn
	TimeColumn
	TimestampColumn
	InstantColumn
	ArrayColumn
)

// Pair says as which declared types a class of column can be read, and from which it can be written.
// Any other pair is refused before the first row. In these, each value is checked.
type Pair struct{ Read, Write Family }

// AnyScale is the Scale of a column that keeps all fractional digits.
const AnyScale = -1

// Column is a column as its database describes it.
type Column struct {
	spec.StoredColumn
	Class Class
	// Scale is the fractional digits that a decimal or a time keeps.
	Scale int
	// Element describes those of an array.
	Element *Column
	NotNull bool
	// Invisible columns are not among those of SELECT *.
	Invisible bool
	// NumbersZero says that Flink's session would have the database put its next number in the place of a zero.
	NumbersZero bool
	Comment     string
	// Doubt says for an import why the Portable type may not suit, after the words `column "name"`.
	Doubt string
}

// IsWhole reports whether the column holds whole numbers.
func (c *Column) IsWhole() bool {
	return c.Class == IntegerColumn || c.Class == BitsColumn || c.Class == YearColumn
}

// IsNumeric reports whether the column holds numbers of any kind.
func (c *Column) IsNumeric() bool {
	return c.IsWhole() || c.Class == DecimalColumn || c.Class == FloatColumn || c.Class == DoubleColumn
}

// IsDated reports whether the column's values have a date.
func (c *Column) IsDated() bool {
	return c.Class == DateColumn || c.Class == TimestampColumn || c.Class == InstantColumn
}

// StoredTable is a table or a query as its database describes it.
type StoredTable struct {
	Name, Comment string
	Columns       []*Column
	// Key is the primary key, if there is one.
	Key []string
	// NoRollback says that a statement which fails may leave some of its rows.
	NoRollback bool

	// Options, if there are any, override those of an import. Doubts are warnings for one.
	Options spec.Options
	Doubts  []string
}

// Column finds one by its name, or else by its name in another letter case. It gives nil if there is none.
func (t *StoredTable) Column(name string) *Column {
	at := slices.IndexFunc(t.Columns, func(c *Column) bool { return c.Name == name })
	if at < 0 {
		at = slices.IndexFunc(t.Columns, func(c *Column) bool { return strings.EqualFold(c.Name, name) })
	}
	if at < 0 {
		return nil
	}
	return t.Columns[at]
}

// visibleKey is the primary key, if SELECT * gives all its columns.
func (t *StoredTable) visibleKey() []string {
	for _, name := range t.Key {
		if c := t.Column(name); c == nil || c.Invisible {
			return nil
		}
	}
	return t.Key
}
