package openapi

import (
	"encoding"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"
)

// object is a piece of the document.
type object = map[string]any

// Naming says what a document calls its schemas. By default that is the
// package's name and the type's, such as CatalogTable; Page[Job] is JobPage.
type Naming struct {
	// Bare lists the packages whose types go by their own names.
	Bare []string
	// Renamed maps a default name to a better one.
	Renamed map[string]string
}

// schemas collects the named schemas of a document.
type schemas struct {
	Naming
	defined object
	owners  map[string]reflect.Type
}

// nameOf names a type that is spelt as reflection does, such as "a/api.Page[*a/jobs.Job]".
func (n Naming) nameOf(spelling string) string {
	generic, argument, isGeneric := strings.Cut(strings.TrimSuffix(spelling, "]"), "[")
	pkg, name, _ := strings.Cut(path.Base(generic), ".")
	name = capitalised(name)
	switch {
	case isGeneric:
		name = n.nameOf(argument) + name
	case !slices.Contains(n.Bare, pkg):
		name = capitalised(pkg) + name
	}
	if better, ok := n.Renamed[name]; ok {
		return better
	}
	return name
}

func capitalised(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

func (s *schemas) of(t reflect.Type) object {
	if t.Kind() == reflect.Pointer {
		schema := s.of(t.Elem())
		if t.Elem().Kind() != reflect.Struct {
			schema["nullable"] = true
		}
		return schema
	}
	if t == reflect.TypeFor[time.Time]() {
		return object{"type": "string", "format": "date-time"}
	}
	if t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) {
		return object{"type": "string"}
	}
	switch t.Kind() {
	case reflect.String:
		if choices := Choices(t); choices != nil {
			return object{"type": "string", "enum": choices}
		}
		return object{"type": "string"}
	case reflect.Bool:
		return object{"type": "boolean"}
	case reflect.Int, reflect.Int32, reflect.Int64, reflect.Uint32, reflect.Uint64:
		return object{"type": "integer", "format": "int64"}
	case reflect.Float64:
		return object{"type": "number"}
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 { // json.RawMessage.
			return object{"nullable": true}
		}
		return object{"type": "array", "items": s.of(t.Elem())}
	case reflect.Map:
		return object{"type": "object", "additionalProperties": s.of(t.Elem())}
	case reflect.Interface:
		return object{"nullable": true}
	case reflect.Struct:
		return s.reference(t)
	}
	panic(fmt.Sprintf("openapi: cannot describe %v", t))
}

func (s *schemas) reference(t reflect.Type) object {
	if t.Name() == "" {
		return s.properties(t)
	}
	name := s.nameOf(t.PkgPath() + "." + t.Name())
	switch owner, known := s.owners[name]; {
	case !known:
		s.owners[name] = t // Before its fields, which may refer to it.
		s.defined[name] = s.properties(t)
	case owner != t:
		panic(fmt.Sprintf("openapi: %v and %v are both called %s", owner, t, name))
	}
	return object{"$ref": "#/components/schemas/" + name}
}

func (s *schemas) properties(t reflect.Type) object {
	properties := object{}
	var required []string
	for _, f := range Fields(t) {
		if f.Place != Body {
			continue
		}
		properties[f.Key] = described(s.field(f), f.Tag.Get("doc"))
		if f.Required {
			required = append(required, f.Key)
		}
	}
	schema := object{"type": "object", "properties": properties, "additionalProperties": false}
	if required != nil {
		schema["required"] = required
	}
	return schema
}

func (s *schemas) field(f Field) object {
	if f.Choices == nil {
		return s.of(f.Type)
	}
	return object{"type": "string", "enum": f.Choices}
}

func described(schema object, doc string) object {
	if doc == "" {
		return schema
	}
	if _, isReference := schema["$ref"]; isReference { // Which may have no siblings.
		schema = object{"allOf": []object{schema}}
	}
	schema["description"] = doc
	return schema
}
