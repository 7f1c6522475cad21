// Package types describes Flink SQL's logical types. A Type is an immutable value; the rules that
// derive one type from others live with the functions that need them, in package fn.
package types

import "slices"

// Kind is a family of types. Each comment gives the layout of its values in a vector.
type Kind uint8

const (
	// KindInvalid marks the result of an expression that was already reported as wrong.
	KindInvalid Kind = iota
	// KindUnknown is the result of something that Sluice cannot check, such as an opaque function.
	KindUnknown
	KindNull              // no values; every row is null
	KindBoolean           // bool
	KindTinyInt           // int64, kept within 8 bits
	KindSmallInt          // int64, kept within 16 bits
	KindInt               // int64, kept within 32 bits
	KindBigInt            // int64
	KindFloat             // float64, rounded to float32
	KindDouble            // float64
	KindDecimal           // 128-bit unscaled integer
	KindChar              // UTF-8 bytes
	KindVarChar           // UTF-8 bytes
	KindBinary            // bytes
	KindVarBinary         // bytes
	KindDate              // int64 days since 1970-01-01
	KindTime              // int64 milliseconds of the day
	KindTimestamp         // int64 wall-clock milliseconds since 1970, and the nanoseconds within them
	KindTimestampLTZ      // int64 epoch milliseconds, and the nanoseconds within them
	KindIntervalYearMonth // int64 months
	KindIntervalDayTime   // int64 milliseconds
	KindArray             // offsets into a vector of elements
	KindMap               // offsets into vectors of keys and of values
	KindMultiset          // as a map from the element to its INT count
	KindRow               // one vector per field
	// KindOpaque is a type that plans but has no vector, such as RAW or VARIANT; Name spells it.
	KindOpaque
)

// TimeAttribute says whether a timestamp column drives time-based operators.
type TimeAttribute uint8

const (
	NoTime TimeAttribute = iota
	RowTime
	ProcTime
)

const (
	// MaxLength is the length of STRING and BYTES.
	MaxLength = 1<<31 - 1
	// MaxDecimalPrecision is the most digits that a DECIMAL holds.
	MaxDecimalPrecision = 38
	// MaxTimePrecision is the most fractional digits of a second.
	MaxTimePrecision = 9
)

// Type is a logical type. The zero value is Invalid.
type Type struct {
	Kind    Kind          `json:"kind"`
	NotNull bool          `json:"notNull,omitempty"`
	Time    TimeAttribute `json:"time,omitempty"`
	// Precision is a string's length, a decimal's digits, a time's fractional digits, or the digits
	// of an interval's leading field.
	Precision int32 `json:"precision,omitempty"`
	// Scale is the fractional digits of a decimal or of an interval's seconds.
	Scale int32 `json:"scale,omitempty"`
	// Name is an interval's fields ("DAY TO SECOND"), or the spelling of an opaque type.
	Name string `json:"name,omitempty"`
	// Fields are a row's fields, a collection's element, or a map's key and value. Never modified.
	Fields []Field `json:"fields,omitempty"`
}

// Field is a column of a table or a field of a row.
type Field struct {
	Name    string `json:"name,omitempty"`
	Type    Type   `json:"type"`
	Comment string `json:"comment,omitempty"`
}

// The types that take no parameters, all nullable.
var (
	Invalid  = Type{}
	Unknown  = Type{Kind: KindUnknown}
	Null     = Type{Kind: KindNull}
	Boolean  = Type{Kind: KindBoolean}
	TinyInt  = Type{Kind: KindTinyInt}
	SmallInt = Type{Kind: KindSmallInt}
	Int      = Type{Kind: KindInt}
	BigInt   = Type{Kind: KindBigInt}
	Float    = Type{Kind: KindFloat}
	Double   = Type{Kind: KindDouble}
	String   = VarChar(MaxLength)
	Bytes    = VarBinary(MaxLength)
	Date     = Type{Kind: KindDate}
)

func sized(kind Kind, precision int) Type { return Type{Kind: kind, Precision: int32(precision)} }

func Char(length int) Type            { return sized(KindChar, length) }
func VarChar(length int) Type         { return sized(KindVarChar, length) }
func Binary(length int) Type          { return sized(KindBinary, length) }
func VarBinary(length int) Type       { return sized(KindVarBinary, length) }
func Time(precision int) Type         { return sized(KindTime, precision) }
func Timestamp(precision int) Type    { return sized(KindTimestamp, precision) }
func TimestampLTZ(precision int) Type { return sized(KindTimestampLTZ, precision) }
func Opaque(name string) Type         { return Type{Kind: KindOpaque, Name: name} }
func Row(fields ...Field) Type        { return Type{Kind: KindRow, Fields: fields} }
func Array(elem Type) Type            { return Type{Kind: KindArray, Fields: []Field{{Type: elem}}} }
func Multiset(elem Type) Type         { return Type{Kind: KindMultiset, Fields: []Field{{Type: elem}}} }

func Map(key, value Type) Type {
	return Type{Kind: KindMap, Fields: []Field{{Type: key}, {Type: value}}}
}

func Decimal(precision, scale int) Type {
	return Type{Kind: KindDecimal, Precision: int32(precision), Scale: int32(scale)}
}

// Interval is an interval over fields such as "MONTH" or "DAY TO SECOND".
func Interval(fields string, leading, fractional int) Type {
	kind := KindIntervalDayTime
	if fields == "YEAR" || fields == "MONTH" || fields == "YEAR TO MONTH" {
		kind = KindIntervalYearMonth
	}
	return Type{Kind: kind, Name: fields, Precision: int32(leading), Scale: int32(fractional)}
}

// Elem is the element of an array or a multiset.
func (t Type) Elem() Type { return t.Fields[0].Type }

// Key is the key of a map, or the element of a multiset.
func (t Type) Key() Type { return t.Fields[0].Type }

// Value is the value of a map, or the count of a multiset.
func (t Type) Value() Type {
	if t.Kind == KindMultiset {
		return Int.WithNotNull(true)
	}
	return t.Fields[1].Type
}

func (t Type) WithNotNull(notNull bool) Type {
	t.NotNull = notNull
	return t
}

func (t Type) WithTime(attribute TimeAttribute) Type {
	t.Time = attribute
	return t
}

// Equal compares everything but time attributes and comments.
func (t Type) Equal(o Type) bool {
	return t.NotNull == o.NotNull && t.sameShape(o, func(a, b Field) bool {
		return a.Name == b.Name && a.Type.Equal(b.Type)
	})
}

// SameValues reports whether t and o differ at most in nullability and field names, at any depth.
func (t Type) SameValues(o Type) bool {
	return t.sameShape(o, func(a, b Field) bool { return a.Type.SameValues(b.Type) })
}

func (t Type) sameShape(o Type, same func(a, b Field) bool) bool {
	if t.Kind != o.Kind || t.Precision != o.Precision || t.Scale != o.Scale || t.Name != o.Name ||
		len(t.Fields) != len(o.Fields) {
		return false
	}
	for i := range t.Fields {
		if !same(t.Fields[i], o.Fields[i]) {
			return false
		}
	}
	return true
}

// IsUnchecked reports whether rules must accept t silently: it is Invalid or Unknown.
func (t Type) IsUnchecked() bool { return t.Kind <= KindUnknown }

func (t Type) IsInteger() bool      { return t.Kind >= KindTinyInt && t.Kind <= KindBigInt }
func (t Type) IsApproximate() bool  { return t.Kind == KindFloat || t.Kind == KindDouble }
func (t Type) IsExactNumeric() bool { return t.IsInteger() || t.Kind == KindDecimal }
func (t Type) IsNumeric() bool      { return t.Kind >= KindTinyInt && t.Kind <= KindDecimal }
func (t Type) IsText() bool         { return t.Kind == KindChar || t.Kind == KindVarChar }
func (t Type) IsBinary() bool       { return t.Kind == KindBinary || t.Kind == KindVarBinary }
func (t Type) IsTimestamp() bool    { return t.Kind == KindTimestamp || t.Kind == KindTimestampLTZ }
func (t Type) IsDateTime() bool     { return t.Kind >= KindDate && t.Kind <= KindTimestampLTZ }
func (t Type) IsNested() bool       { return t.Kind >= KindArray && t.Kind <= KindRow }

func (t Type) IsInterval() bool {
	return t.Kind == KindIntervalYearMonth || t.Kind == KindIntervalDayTime
}

// Of lists the types of fields.
func Of(fields []Field) []Type {
	out := make([]Type, len(fields))
	for i, f := range fields {
		out[i] = f.Type
	}
	return out
}

// Names lists the names of fields.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// WithoutComments drops the comments of row fields, which a query's types do not keep.
func (t Type) WithoutComments() Type {
	t.Fields = slices.Clone(t.Fields)
	for i, f := range t.Fields {
		t.Fields[i] = Field{Name: f.Name, Type: f.Type.WithoutComments()}
	}
	return t
}
