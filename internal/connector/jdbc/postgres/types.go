package postgres

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"sluice/internal/connector/jdbc"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
)

const (
	numeric = jdbc.Boolean | jdbc.Numbers | jdbc.Text
	dated   = jdbc.Dated | jdbc.Text
)

// pairs decides each pair of a column's type and a declared type.
var pairs = map[jdbc.Class]jdbc.Pair{
	jdbc.BooleanColumn:   {Read: jdbc.Boolean | jdbc.Integer | jdbc.Text, Write: jdbc.Boolean | jdbc.Integer | jdbc.Text},
	jdbc.IntegerColumn:   {Read: numeric, Write: numeric},
	jdbc.DecimalColumn:   {Read: numeric, Write: numeric},
	jdbc.FloatColumn:     {Read: numeric, Write: numeric},
	jdbc.DoubleColumn:    {Read: numeric, Write: numeric},
	jdbc.TextColumn:      {Read: jdbc.Scalars &^ jdbc.Instant, Write: jdbc.Scalars &^ jdbc.Bytes},
	jdbc.OtherColumn:     {Read: jdbc.Text, Write: jdbc.Text},
	jdbc.BinaryColumn:    {Read: jdbc.Bytes | jdbc.Text, Write: jdbc.Bytes | jdbc.Text},
	jdbc.DateColumn:      {Read: jdbc.Date | jdbc.Timestamp | jdbc.Text, Write: jdbc.Date | jdbc.Timestamp | jdbc.Text},
	jdbc.TimeColumn:      {Read: jdbc.Time | jdbc.Text, Write: jdbc.Time | jdbc.Text},
	jdbc.TimestampColumn: {Read: dated, Write: dated},
	jdbc.InstantColumn:   {Read: dated, Write: dated},
	jdbc.ArrayColumn:     {Read: jdbc.Array | jdbc.Text, Write: jdbc.Array | jdbc.Text},
}

type builtIn struct {
	class jdbc.Class
	exact types.Type
}

// builtIns has each type that is not jdbc.OtherColumn, by its name in pg_type.
var builtIns = map[string]builtIn{
	"bool":        {jdbc.BooleanColumn, types.Boolean},
	"int2":        {jdbc.IntegerColumn, types.SmallInt},
	"int4":        {jdbc.IntegerColumn, types.Int},
	"int8":        {jdbc.IntegerColumn, types.BigInt},
	"oid":         {jdbc.IntegerColumn, types.BigInt},
	"numeric":     {jdbc.DecimalColumn, types.String},
	"float4":      {jdbc.FloatColumn, types.Float},
	"float8":      {jdbc.DoubleColumn, types.Double},
	"text":        {jdbc.TextColumn, types.String},
	"varchar":     {jdbc.TextColumn, types.String},
	"bpchar":      {jdbc.TextColumn, types.String},
	"name":        {jdbc.TextColumn, types.String},
	"bytea":       {jdbc.BinaryColumn, types.Bytes},
	"date":        {jdbc.DateColumn, types.Date},
	"time":        {jdbc.TimeColumn, types.String},
	"timestamp":   {jdbc.TimestampColumn, types.String},
	"timestamptz": {jdbc.InstantColumn, types.String},
}

// columnType is a type as the catalog has it.
type columnType struct {
	// name is that in pg_type, or enum for any enumeration. For an array, it is the element's.
	name string
	// spelt has the arguments, as in numeric(10,2).
	spelt string
	// element is the SQL for an array's element type, without its arguments. It is empty for any other type.
	element string
}

var arguments = regexp.MustCompile(`\((\d+)(?:,(-?\d+))?\)`)

func newColumn(name string, t columnType) *jdbc.Column {
	if t.element != "" {
		return newArrayColumn(name, t)
	}
	known, isBuiltIn := builtIns[t.name]
	c := &jdbc.Column{Class: known.class, Scale: jdbc.AnyScale}
	c.StoredColumn = spec.StoredColumn{Name: name, Type: t.spelt, Exact: known.exact, Instant: known.class == jdbc.InstantColumn}
	given := append(arguments.FindStringSubmatch(t.spelt), "", "", "")
	first, _ := strconv.Atoi(cmp.Or(given[1], "6")) // That is the precision of a time which gives none.

	switch {
	case !isBuiltIn:
		c.Exact = types.String
		if t.name != "enum" {
			c.Doubt = "is of type " + t.spelt + ", which Flink's connector cannot read; for Flink, read a view that casts it to text"
		}
	case c.Class == jdbc.DecimalColumn:
		describeNumeric(c, given[1], given[2])
	case c.Class == jdbc.TimeColumn: // It has microseconds and 24:00, so only its text is exact.
		c.Scale = first
		c.Portable = types.Time(min(first, 3))
	case c.Class == jdbc.TimestampColumn:
		c.Scale = first
		c.Exact = types.Timestamp(max(first, 1)) // Flink's dialect refuses 0.
	case c.Class == jdbc.InstantColumn:
		c.Scale = first
		c.Exact = types.TimestampLTZ(first)
		c.Portable = types.Timestamp(max(first, 1))
		c.Doubt = "holds instants, and as a TIMESTAMP it is a wall clock; unless the table is for Flink, declare it as TIMESTAMP_LTZ"
	}
	if c.Portable.Kind == types.KindInvalid {
		c.Portable = c.Exact
	}
	return c
}

func describeNumeric(c *jdbc.Column, digits, fraction string) {
	if digits == "" {
		c.Portable = types.Decimal(38, 18)
		c.Doubt = "has any number of digits, and as a " + c.Portable.String() + " it has 20 before the point and 18 after it"
		return
	}
	precision, _ := strconv.Atoi(digits)
	scale, _ := strconv.Atoi(fraction)
	c.Scale = max(scale, 0)
	precision = max(precision-min(scale, 0), scale) // A scale may be negative, or above the precision.
	if precision > types.MaxDecimalPrecision {
		c.Doubt = fmt.Sprintf("has %d digits, and Flink's DECIMAL at most %d, so it is a STRING", precision, types.MaxDecimalPrecision)
		return
	}
	c.Exact = types.Decimal(precision, c.Scale)
}

func newArrayColumn(name string, t columnType) *jdbc.Column {
	element := newColumn(name, columnType{name: t.name, spelt: t.spelt})
	element.Type = t.element
	stored := spec.StoredColumn{Name: name, Type: t.spelt, Exact: types.Array(element.Exact), Portable: types.Array(element.Portable)}
	return &jdbc.Column{StoredColumn: stored, Class: jdbc.ArrayColumn, Element: element, Doubt: element.Doubt}
}
