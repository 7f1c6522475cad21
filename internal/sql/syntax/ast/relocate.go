package ast

import (
	"reflect"

	"sluice/internal/sql/diag"
)

// Relocate sets every span under n to at. A tree parsed from stored text has no place in a script,
// so what is found in it is reported where the script uses it.
func Relocate(n Node, at diag.Span) {
	relocate(reflect.ValueOf(n), reflect.ValueOf(at))
}

func relocate(v, at reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		relocate(v.Elem(), at)
	case reflect.Slice:
		for i := range v.Len() {
			relocate(v.Index(i), at)
		}
	case reflect.Struct:
		if v.Type() == at.Type() {
			v.Set(at)
			return
		}
		for i := range v.NumField() {
			relocate(v.Field(i), at)
		}
	}
}
