package server

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sluice/control/config"
	"sluice/internal/base/charset"
	"sluice/internal/base/fault"
	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/server/internal/openapi"
)

// uploadTimeout bounds the time that a client may take to send a body.
const uploadTimeout = 5 * time.Minute

// bind fills the struct that in points to from the request's body and parameters.
func (c *call) bind(in any, fields []openapi.Field) error {
	if slices.ContainsFunc(fields, func(f openapi.Field) bool { return f.Place == openapi.Body }) {
		body, err := c.readBody(c.server.config.Limits.Request, "limits.request")
		if err != nil {
			return err
		}
		if err := decodeJSON(body, in); err != nil {
			return err
		}
	}
	for _, f := range fields {
		var text string
		switch f.Place {
		case openapi.Path:
			text, _ = url.PathUnescape(c.Param(f.Key)) // net/http has refused a malformed escape.
		case openapi.Query:
			text = c.Query(f.Key)
		case openapi.Header:
			text = c.GetHeader(f.Key)
		}
		if text == "" {
			continue
		}
		if err := setParameter(reflect.ValueOf(in).Elem().FieldByIndex(f.Index), text, f.Choices); err != nil {
			return fault.Invalid.New("%s: %w", f.Key, err)
		}
	}
	return nil
}

func (c *call) readBody(limit config.Size, setting string) ([]byte, error) {
	tooLarge := fault.TooLarge.New("the request is larger than %s (the setting %s)", limit, setting)
	control := http.NewResponseController(c.Writer)
	_ = control.SetReadDeadline(time.Now().Add(uploadTimeout))
	body, err := io.ReadAll(io.LimitReader(c.Request.Body, int64(limit)+1))
	if len(body) > int(limit) {
		// A client that is still sending when the connection closes sees a reset, and not the answer.
		_, _ = io.CopyN(io.Discard, c.Request.Body, 4*int64(limit))
		return nil, tooLarge
	} else if err != nil {
		return nil, fault.Invalid.New("the request was cut short: %w", err)
	}
	_ = control.SetReadDeadline(time.Time{})
	return body, nil
}

func setParameter(field reflect.Value, text string, choices []string) error {
	if !utf8.ValidString(text) {
		return errors.New("it is not UTF-8")
	}
	if err := checkChoice(text, choices); err != nil {
		return err
	}
	switch target := field.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case *bool:
		*target = text == "true"
		return checkChoice(text, []string{"true", "false"})
	case *int, *int64:
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
		field.SetInt(n)
	default:
		field.SetString(text)
	}
	return nil
}

func checkChoice(text string, choices []string) error {
	if choices != nil && !slices.Contains(choices, text) {
		return fmt.Errorf("%q is not one of %s", text, strings.Join(choices, ", "))
	}
	return nil
}

// decodeJSON is stricter than encoding/json, which would drop a misspelt field in silence.
func decodeJSON(raw []byte, in any) error {
	text, err := charset.Decode(raw)
	if err != nil {
		return fault.Invalid.New("the body is not UTF-8")
	}
	body := []byte(cmp.Or(strings.TrimRight(text, " \t\r\n"), "{}"))
	var tree any
	if err := json.Unmarshal(body, &tree); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at := diag.NewLocator(string(body)).Position(int(syntax.Offset) - 1)
			return fault.Invalid.New("the body is not JSON: %w, at line %d, column %d", err, at.Line, at.Column)
		}
		return fault.Invalid.New("the body is not JSON: %w", err)
	}
	if _, isObject := tree.(map[string]any); !isObject {
		return fault.Invalid.New("the body must be a JSON object")
	}
	if err := checkShape(tree, reflect.TypeOf(in), ""); err != nil {
		return fault.Invalid.New("%w", err)
	}
	err = json.Unmarshal(body, in)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fault.Invalid.New("%s must hold %s, not %s", wirePath(mismatch.Field), jsonKind(mismatch.Type), mismatch.Value)
	} else if err != nil {
		return fault.Invalid.New("%w", err)
	}
	return nil
}

// checkShape finds unknown fields, missing fields and values outside an enumeration.
func checkShape(value any, t reflect.Type, path string) error {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch value := value.(type) {
	case string:
		if err := checkChoice(value, openapi.Choices(t)); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	case []any:
		for i := 0; i < len(value) && t.Kind() == reflect.Slice; i++ {
			if err := checkShape(value[i], t.Elem(), fmt.Sprintf("%s[%d]", path, i)); err != nil {
				return err
			}
		}
	case map[string]any:
		if path != "" {
			path += "."
		}
		if t.Kind() == reflect.Struct {
			return checkObject(value, t, path)
		}
		if t.Kind() == reflect.Map {
			for key, member := range value {
				if err := checkShape(member, t.Elem(), path+key); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkObject(object map[string]any, t reflect.Type, prefix string) error {
	fields := slices.DeleteFunc(openapi.Fields(t), func(f openapi.Field) bool { return f.Place != openapi.Body })
	var known []string
	for _, f := range fields {
		known = append(known, f.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if slices.Contains(known, key) {
			continue
		}
		if near, ok := suggest.Closest(key, known); ok {
			return fmt.Errorf("unknown field %q; did you mean %q?", prefix+key, prefix+near)
		}
		return fmt.Errorf("unknown field %q", prefix+key)
	}
	for _, f := range fields {
		value := object[f.Key]
		if value == nil && f.Required {
			return fmt.Errorf("%s is required", prefix+f.Key)
		}
		if value == "" && !f.Required {
			continue
		}
		if text, ok := value.(string); ok {
			if err := checkChoice(text, f.Choices); err != nil {
				return fmt.Errorf("%s: %w", prefix+f.Key, err)
			}
		}
		if err := checkShape(value, f.Type, prefix+f.Key); err != nil {
			return err
		}
	}
	return nil
}

// wirePath drops the names of embedded structs, which encoding/json puts in a field's path.
func wirePath(path string) string {
	embedded := func(part string) bool { return part != "" && part[0] >= 'A' && part[0] <= 'Z' }
	return strings.Join(slices.DeleteFunc(strings.Split(path, "."), embedded), ".")
}

func jsonKind(t reflect.Type) string {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return "a string"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return jsonKind(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	case reflect.Map, reflect.Struct:
		return "an object"
	case reflect.Float64:
		return "a number"
	}
	return "a whole number"
}
