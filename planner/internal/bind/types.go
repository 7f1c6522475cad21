package bind

import (
	"maps"
	"math"
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
)

var plainTypes = map[string]types.Type{
	"BOOLEAN": types.Boolean, "TINYINT": types.TinyInt, "SMALLINT": types.SmallInt, "INT": types.Int, "BIGINT": types.BigInt,
	"FLOAT": types.Float, "DOUBLE": types.Double, "STRING": types.String, "BYTES": types.Bytes, "DATE": types.Date,
	"VARIANT": types.Opaque("VARIANT"),
}

// foreignTypes are the types of other databases, with Flink's nearest.
var foreignTypes = map[string]string{
	"TEXT":        "STRING",
	"TINYTEXT":    "STRING",
	"MEDIUMTEXT":  "STRING",
	"LONGTEXT":    "STRING",
	"VARCHAR2":    "STRING",
	"NVARCHAR":    "STRING",
	"JSON":        "STRING",
	"SIGNED":      "BIGINT",
	"DATETIME":    "TIMESTAMP(3)",
	"TIMESTAMPTZ": "TIMESTAMP_LTZ(3)",
	"LONG":        "BIGINT",
	"MEDIUMINT":   "INT",
	"BOOL":        "BOOLEAN",
	"BIT":         "BOOLEAN",
	"BLOB":        "BYTES",
	"LONGBLOB":    "BYTES",
	"BYTEA":       "BYTES",
	"NUMBER":      "DECIMAL(38, 18)",
}

// typeNames lists the words that start a type.
func typeNames() []string {
	return append(slices.Sorted(maps.Keys(plainTypes)), "DECIMAL", "CHAR", "VARCHAR", "BINARY", "VARBINARY", "TIME", "TIMESTAMP",
		"TIMESTAMP_LTZ", "ARRAY", "MAP", "MULTISET", "ROW")
}

func (b *binder) dataType(t *ast.Type) types.Type {
	resolved := b.nullableType(t)
	if slices.ContainsFunc(resolved.Fields, func(f types.Field) bool { return f.Type.Kind == types.KindInvalid }) {
		return types.Invalid
	}
	return resolved.WithNotNull(t.NotNull)
}

func (b *binder) nullableType(t *ast.Type) types.Type {
	param := func(i, absent, most int) int {
		if i < len(t.Params) {
			return min(t.Params[i], most) // Flink lowers what is too large, in silence.
		}
		return absent
	}
	switch t.Name {
	case "":
		return b.unknownType(t)
	case "DECIMAL":
		precision := param(0, 10, types.MaxDecimalPrecision)
		if scale := param(1, 0, math.MaxInt32); precision > 0 && scale <= precision {
			return types.Decimal(precision, scale)
		}
		return b.errorf(diag.UnknownType, t.Span, "a DECIMAL needs a precision of at least 1, and a scale of at most that precision").Type
	case "CHAR":
		return types.Char(param(0, 1, types.MaxLength))
	case "VARCHAR":
		return types.VarChar(param(0, types.MaxLength, types.MaxLength))
	case "BINARY":
		return types.Binary(param(0, 1, types.MaxLength))
	case "VARBINARY":
		return types.VarBinary(param(0, types.MaxLength, types.MaxLength))
	case "TIME":
		return types.Time(0) // Flink's planner drops the precision.
	case "TIMESTAMP":
		return types.Timestamp(param(0, 6, types.MaxTimePrecision))
	case "TIMESTAMP_LTZ":
		return types.TimestampLTZ(param(0, 6, types.MaxTimePrecision))
	case "INTERVAL":
		return expr.IntervalType(t.Interval.From)
	case "ARRAY":
		return types.Array(b.dataType(t.Elems[0]))
	case "MULTISET":
		return types.Multiset(b.dataType(t.Elems[0]))
	case "MAP":
		return types.Map(b.dataType(t.Elems[0]), b.dataType(t.Elems[1]))
	case "ROW":
		return b.rowType(t.Fields)
	case "RAW":
		return types.Opaque("RAW(" + ast.QuoteString(t.Strings[0]) + ", " + ast.QuoteString(t.Strings[len(t.Strings)-1]) + ")")
	case "STRUCTURED":
		return b.unverified(t.Span, "structured types are not checked").Type
	}
	return plainTypes[t.Name]
}

func (b *binder) rowType(defs []*ast.Field) types.Type {
	fields := make([]types.Field, len(defs))
	seen := map[string]bool{}
	for i, def := range defs {
		if seen[def.Name.Name] {
			return b.errorf(diag.RepeatedColumn, def.Name.Span, "the row has two fields named %q", def.Name.Name).Type
		}
		seen[def.Name.Name] = true
		fields[i] = types.Field{Name: def.Name.Name, Type: b.dataType(def.Type)}
		if def.Comment != nil {
			fields[i].Comment = def.Comment.Value
		}
	}
	return types.Row(fields...)
}

func (b *binder) unknownType(t *ast.Type) types.Type {
	name := t.Unknown.String()
	d := diag.Errorf(diag.UnknownType, t.Span, "unknown type %q", name)
	if meant, ok := foreignTypes[strings.ToUpper(name)]; ok {
		d = d.WithHint("in Flink it is %s", meant).WithFix(t.Span, meant)
	} else if near, ok := suggest.Closest(name, typeNames()); ok {
		d = d.WithHint("did you mean %s?", near).WithFix(t.Unknown.Span, near)
	}
	return b.report(d).Type
}

// typeSize counts the parts of t, and stops soon after limit.
func typeSize(t types.Type, limit int) int {
	size := 1
	for i := 0; i < len(t.Fields) && size <= limit; i++ {
		size += typeSize(t.Fields[i].Type, limit-size)
	}
	return size
}
