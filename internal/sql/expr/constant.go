package expr

import (
	"unicode/utf16"

	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// Constant is a value of type t.
func Constant(value fn.Value, t types.Type) *Expr {
	return &Expr{Op: OpConstant, Value: value, Type: t.WithNotNull(!value.IsNull())}
}

// Null is a NULL of type t. The literal NULL has the type types.Null.
func Null(t types.Type) *Expr { return Constant(fn.NullValue, t) }

// Bool is TRUE or FALSE.
func Bool(b bool) *Expr { return Constant(fn.BoolValue(b), types.Boolean) }

// Int is a constant of an integer type, or of a DATE, TIME or interval type in that type's unit.
func Int(n int64, t types.Type) *Expr { return Constant(fn.IntValue(n), t) }

// String is a string literal: a CHAR as long as Java would count it.
func String(s string) *Expr {
	length := 0
	for _, r := range s {
		length += utf16.RuneLen(r)
	}
	return Constant(fn.BytesValue(s), types.Char(length))
}

// Binary is a binary literal.
func Binary(b string) *Expr { return Constant(fn.BytesValue(b), types.Binary(len(b))) }

func (e *Expr) arg() fn.Arg {
	if e.Op == OpSymbol {
		return fn.Arg{Symbol: e.Name}
	}
	return fn.Arg{Type: e.Type, Value: e.Value, JSON: e.buildsJSON()}
}

// IsNull reports whether e is the constant NULL.
func (e *Expr) IsNull() bool { return e.Value.IsNull() }

// IsTrue reports whether e is the constant TRUE.
func (e *Expr) IsTrue() bool {
	value, _ := e.AsBool()
	return value
}

// AsBool returns the value of a BOOLEAN constant that is not NULL.
func (e *Expr) AsBool() (value, ok bool) { return e.arg().Bool() }

// AsInt returns the value of an integer, DATE, TIME or interval constant that is not NULL.
// Intervals count milliseconds or months.
func (e *Expr) AsInt() (int64, bool) { return e.arg().Int() }

// AsText returns the value of a string constant that is not NULL.
func (e *Expr) AsText() (string, bool) { return e.arg().Text() }

// Vector returns a vector whose only row is the constant e.
func (e *Expr) Vector() *vec.Vector { return e.Value.Vector(e.Type) }

func (e *Expr) buildsJSON() bool {
	return e.IsCall("JSON_OBJECT") || e.IsCall("JSON_ARRAY") || e.IsCall("JSON")
}
