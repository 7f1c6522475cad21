package types

import (
	"fmt"
	"slices"
	"strings"
)

var kindNames = [...]string{
	KindInvalid: "INVALID", KindUnknown: "UNKNOWN", KindNull: "NULL", KindBoolean: "BOOLEAN",
	KindTinyInt: "TINYINT", KindSmallInt: "SMALLINT", KindInt: "INT", KindBigInt: "BIGINT",
	KindFloat: "FLOAT", KindDouble: "DOUBLE", KindDecimal: "DECIMAL", KindChar: "CHAR",
	KindVarChar: "VARCHAR", KindBinary: "BINARY", KindVarBinary: "VARBINARY", KindDate: "DATE",
	KindTime: "TIME", KindTimestamp: "TIMESTAMP", KindTimestampLTZ: "TIMESTAMP_LTZ",
	KindIntervalYearMonth: "INTERVAL_YEAR_MONTH", KindIntervalDayTime: "INTERVAL_DAY_TIME",
	KindArray: "ARRAY", KindMap: "MAP", KindMultiset: "MULTISET", KindRow: "ROW", KindOpaque: "OPAQUE",
}

func (k Kind) String() string { return kindNames[k] }

// MarshalText stores a kind by name, so that stored types survive the addition of kinds.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

func (k *Kind) UnmarshalText(text []byte) error {
	i := slices.Index(kindNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("unknown kind of type %q", text)
	}
	*k = Kind(i)
	return nil
}

// String spells t as Flink does in a result's schema, without time-attribute marks.
func (t Type) String() string {
	var b strings.Builder
	t.write(&b, false)
	return b.String()
}

// SQL spells t as DDL that reads back as t, the comments of a row's fields included.
func (t Type) SQL() string {
	var b strings.Builder
	t.write(&b, true)
	return b.String()
}

func (t Type) write(b *strings.Builder, ddl bool) {
	switch {
	case t.Kind == KindVarChar && t.Precision == MaxLength:
		b.WriteString("STRING")
	case t.Kind == KindVarBinary && t.Precision == MaxLength:
		b.WriteString("BYTES")
	case t.IsText(), t.IsBinary(), t.IsTimestamp(), t.Kind == KindTime:
		fmt.Fprintf(b, "%s(%d)", t.Kind, t.Precision)
	case t.Kind == KindDecimal:
		fmt.Fprintf(b, "DECIMAL(%d, %d)", t.Precision, t.Scale)
	case t.IsInterval():
		t.writeInterval(b)
	case t.IsNested():
		t.writeNested(b, ddl)
	case t.Kind == KindOpaque:
		b.WriteString(t.Name)
	default:
		b.WriteString(t.Kind.String())
	}
	if t.NotNull {
		b.WriteString(" NOT NULL")
	}
}

func (t Type) writeInterval(b *strings.Builder) {
	b.WriteString("INTERVAL")
	for _, word := range strings.Fields(t.Name) {
		b.WriteString(" " + word)
		switch word {
		case "YEAR", "DAY":
			fmt.Fprintf(b, "(%d)", t.Precision)
		case "SECOND":
			fmt.Fprintf(b, "(%d)", t.Scale)
		}
	}
}

func (t Type) writeNested(b *strings.Builder, ddl bool) {
	b.WriteString(t.Kind.String() + "<")
	for i, f := range t.Fields {
		if i > 0 {
			b.WriteString(", ")
		}
		if t.Kind == KindRow {
			b.WriteString("`" + strings.ReplaceAll(f.Name, "`", "``") + "` ")
		}
		f.Type.write(b, ddl)
		switch {
		case f.Comment == "":
		case ddl:
			b.WriteString(" '" + strings.ReplaceAll(f.Comment, "'", "''") + "'")
		default:
			b.WriteString(" '...'")
		}
	}
	b.WriteByte('>')
}
