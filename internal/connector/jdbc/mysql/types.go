package mysql

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sluice/internal/connector/jdbc"
	mysqlspec "sluice/internal/connector/jdbc/mysql/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/types"
)

const (
	numeric = jdbc.Boolean | jdbc.Numbers | jdbc.Text
	dated   = jdbc.Dated | jdbc.Text
)

// pairs decides each pair of a column's type and a declared type. Every column can be read as the bytes of its text.
var pairs = map[jdbc.Class]jdbc.Pair{
	jdbc.BitsColumn:      {Read: numeric | jdbc.Bytes, Write: numeric | jdbc.Bytes},
	jdbc.IntegerColumn:   {Read: numeric | jdbc.Bytes, Write: numeric},
	jdbc.YearColumn:      {Read: jdbc.Numbers | jdbc.Text | jdbc.Date | jdbc.Bytes, Write: jdbc.Numbers | jdbc.Text | jdbc.Date},
	jdbc.DecimalColumn:   {Read: numeric | jdbc.Bytes, Write: numeric},
	jdbc.FloatColumn:     {Read: numeric | jdbc.Bytes, Write: numeric},
	jdbc.DoubleColumn:    {Read: numeric | jdbc.Bytes, Write: numeric},
	jdbc.TextColumn:      {Read: jdbc.Scalars, Write: jdbc.Scalars},
	jdbc.OtherColumn:     {Read: jdbc.Scalars, Write: jdbc.Scalars},
	jdbc.BinaryColumn:    {Read: jdbc.Scalars, Write: jdbc.Scalars},
	jdbc.DateColumn:      {Read: dated | jdbc.Bytes, Write: jdbc.Date | jdbc.Timestamp | jdbc.Text},
	jdbc.TimeColumn:      {Read: jdbc.Time | jdbc.Text | jdbc.Bytes, Write: jdbc.Time | jdbc.Text},
	jdbc.TimestampColumn: {Read: dated | jdbc.Bytes, Write: dated},
	jdbc.InstantColumn:   {Read: dated | jdbc.Bytes, Write: dated},
}

// classes has each type that is not jdbc.OtherColumn, by the first word of its name.
var classes = func() map[string]jdbc.Class {
	byName := map[string]jdbc.Class{}
	for class, names := range map[jdbc.Class]string{
		jdbc.BitsColumn:    "bit",
		jdbc.IntegerColumn: "tinyint smallint mediumint int bigint",
		jdbc.YearColumn:    "year",
		jdbc.DecimalColumn: "decimal",
		jdbc.FloatColumn:   "float",
		jdbc.DoubleColumn:  "double",
		jdbc.TextColumn:    "char varchar tinytext text mediumtext longtext enum set",
		jdbc.BinaryColumn: "binary varbinary tinyblob blob mediumblob longblob geometry point linestring polygon " +
			"multipoint multilinestring multipolygon geomcollection geometrycollection",
		jdbc.DateColumn:      "date",
		jdbc.TimeColumn:      "time",
		jdbc.TimestampColumn: "datetime",
		jdbc.InstantColumn:   "timestamp",
	} {
		for _, name := range strings.Fields(names) {
			byName[name] = class
		}
	}
	return byName
}()

// integers gives the types that hold each of MySQL's, signed and unsigned.
var integers = map[string]struct{ signed, unsigned types.Type }{
	"tinyint":   {types.TinyInt, types.SmallInt},
	"smallint":  {types.SmallInt, types.Int},
	"mediumint": {types.Int, types.Int},
	"int":       {types.Int, types.BigInt},
	"bigint":    {types.BigInt, types.Decimal(20, 0)},
}

// columnType is a type's name, such as "decimal(20,4) unsigned", in its parts.
type columnType struct {
	base     string
	size     int
	scale    int
	unsigned bool
}

var typeName = regexp.MustCompile(`^(?:unsigned )?(\w*)(?:\((\d+)(?:,(\d+))?\))?`)

func parseType(name string) columnType {
	name = strings.ToLower(name)
	parts := typeName.FindStringSubmatch(name)
	t := columnType{base: parts[1], scale: jdbc.AnyScale, unsigned: strings.Contains(name, "unsigned")}
	t.size, _ = strconv.Atoi(parts[2]) // No digits are zero.
	if parts[3] != "" {
		t.scale, _ = strconv.Atoi(parts[3])
	}
	return t
}

// isFlag reports whether it is MySQL's BOOLEAN, for which any number but zero is true.
func (t columnType) isFlag() bool { return t.base == "tinyint" && t.size == 1 && !t.unsigned }

// newColumn describes a column by the name of its type. The URL's parameters say what Java's driver makes of some.
func newColumn(name, typeName string, parameters spec.Options) *jdbc.Column {
	t := parseType(typeName)
	c := &jdbc.Column{Class: classes[t.base], Scale: t.scale}
	c.StoredColumn = spec.StoredColumn{Name: name, Type: typeName, Exact: types.String, Instant: c.Class == jdbc.InstantColumn}

	switch c.Class {
	case jdbc.BitsColumn:
		describeBits(c, t)
	case jdbc.IntegerColumn:
		c.Exact = integers[t.base].signed
		if t.unsigned {
			c.Exact = integers[t.base].unsigned
		}
		if t.isFlag() && mysqlspec.TinyIntIsBit.Get(parameters) {
			c.Portable = types.Boolean
			c.Doubt = "is a TINYINT(1), and as a BOOLEAN any number in it but 0 is TRUE; " +
				"if it holds others than 0 and 1, add tinyInt1isBit=false to the URL"
		}
	case jdbc.YearColumn:
		c.Exact = types.SmallInt
		if mysqlspec.YearIsDate.Get(parameters) {
			c.Portable = types.Date
		}
	case jdbc.DecimalColumn:
		c.Scale = max(t.scale, 0)
		if t.size > types.MaxDecimalPrecision {
			c.Doubt = fmt.Sprintf("has %d digits, and Flink's DECIMAL at most %d, so it is a STRING", t.size, types.MaxDecimalPrecision)
		} else {
			c.Exact = types.Decimal(cmp.Or(t.size, 10), c.Scale)
		}
	case jdbc.FloatColumn:
		c.Exact = types.Float
	case jdbc.DoubleColumn:
		c.Exact = types.Double
	case jdbc.BinaryColumn:
		c.Exact = types.Bytes
	case jdbc.DateColumn:
		c.Exact = types.Date
	case jdbc.TimeColumn: // It has microseconds, a sign and 838 hours, so only its text is exact.
		c.Scale = t.size
		c.Portable = types.Time(min(t.size, 3))
	case jdbc.TimestampColumn, jdbc.InstantColumn:
		c.Scale = t.size
		c.Exact = types.Timestamp(t.size)
	}
	if c.Portable.Kind == types.KindInvalid {
		c.Portable = c.Exact
	}
	return c
}

func describeBits(c *jdbc.Column, t columnType) {
	switch {
	case t.size == 1:
		c.Exact = types.Boolean
		return
	case t.size > 1 && t.size < 64:
		c.Exact = types.BigInt
	default:
		c.Exact = types.Decimal(20, 0)
	}
	c.Portable = types.Bytes
}
