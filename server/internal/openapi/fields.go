// Package openapi describes Go types and routes as an OpenAPI 3.0 document.
//
// A struct's tags say everything. A field tagged path, query or header is a
// parameter; any other belongs to the JSON body, and is required unless it has
// omitempty or omitzero. The tag doc describes a field, and the tag enum, or a
// method Values on its type, lists what it may hold.
package openapi

import (
	"cmp"
	"reflect"
	"strings"
)

// Place is where a field travels.
type Place string

// The places.
const (
	Path   Place = "path"
	Query  Place = "query"
	Header Place = "header"
	Body   Place = "body"
)

// Field is one parameter, or one property of a JSON object.
type Field struct {
	reflect.StructField
	Key      string
	Place    Place
	Required bool
	// Choices is empty unless the field is an enumeration.
	Choices []string
}

// Fields lists what a struct carries, with embedded structs flattened as encoding/json does.
func Fields(t reflect.Type) []Field {
	var fields []Field
	for _, f := range reflect.VisibleFields(t) {
		if f.Anonymous || !f.IsExported() {
			continue
		}
		key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
		field := Field{StructField: f, Key: cmp.Or(key, f.Name), Place: Body, Required: !strings.Contains(options, "omit")}
		for _, place := range []Place{Path, Query, Header} {
			if key, ok := f.Tag.Lookup(string(place)); ok {
				field.Key = key
				field.Place = place
				field.Required = place == Path
			}
		}
		field.Choices = Choices(f.Type)
		if f.Tag.Get("enum") != "" {
			field.Choices = strings.Split(f.Tag.Get("enum"), ",")
		}
		if field.Key != "-" {
			fields = append(fields, field)
		}
	}
	return fields
}

// Choices lists the values of a string type that has a method Values.
func Choices(t reflect.Type) []string {
	if t.Kind() != reflect.String {
		return nil
	}
	// The name is a constant, so that the linker still drops unused methods.
	method := reflect.Zero(t).MethodByName("Values")
	if !method.IsValid() {
		return nil
	}
	var choices []string
	for _, value := range method.Call(nil)[0].Seq2() {
		choices = append(choices, value.String())
	}
	return choices
}

// HasBody reports whether any field of a struct travels as JSON.
func HasBody(t reflect.Type) bool {
	for _, f := range Fields(t) {
		if f.Place == Body {
			return true
		}
	}
	return false
}
