package fn

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"sluice/internal/sql/types"
)

// The clauses of the JSON functions arrive as keywords after the written arguments:
//
//	JSON_EXISTS(text, path, onError)
//	JSON_VALUE(text, path, onEmpty, default, onError, default, NULL of the result's type)
//	JSON_QUERY(text, path, wrapper, onEmpty, onError, NULL of the result's type)
//	JSON_OBJECT(onNull, key, value, ...) and JSON_ARRAY(onNull, value, ...)
func init() {
	isJSON := func(what string, holds func(any) bool, pairs ...string) Function {
		return Function{
			Name:      "IS JSON " + what,
			Operator:  true,
			SeesNulls: true,
			Syntax:    "text IS [NOT] JSON " + what,
			Doc:       "Tests that text is a JSON " + strings.ToLower(what) + ".",
			Examples:  examples(pairs...),
			Type:      takes(notNull(types.Boolean), "text"),
			Prepare: perRow(func(r *row) {
				v, err := parseJSON(r.text(0))
				r.setBool(!r.null(0) && err == nil && holds(v))
			}),
		}
	}
	register("JSON",
		isJSON("VALUE", func(any) bool { return true }, "'{' IS JSON", "FALSE"),
		isJSON("OBJECT", is[map[string]any], "'{}' IS JSON OBJECT", "TRUE"),
		isJSON("ARRAY", is[[]any], "'{}' IS JSON ARRAY", "FALSE"),
		isJSON("SCALAR", isScalar, "'1' IS JSON SCALAR", "TRUE"),
		Function{
			Name:     "JSON_EXISTS",
			Syntax:   "JSON_EXISTS(text, path [TRUE | FALSE | UNKNOWN | ERROR ON ERROR])",
			Doc:      "Tests whether a path finds a value.",
			Examples: examples(`JSON_EXISTS('{"a": 1}', '$.a')`, "TRUE"),
			Type:     takes(nullable(types.Boolean), "text text keyword"),
			Prepare:  atPath(jsonExists),
		},
		Function{
			Name:      "JSON_VALUE",
			Syntax:    "JSON_VALUE(text, path [RETURNING type] [NULL | ERROR | DEFAULT value ON EMPTY] [... ON ERROR])",
			Doc:       "Takes a scalar. A path is strict unless it starts with lax.",
			Examples:  examples(`JSON_VALUE('{"a": [1, 2]}', '$.a[1]' RETURNING INT)`, "2"),
			SeesNulls: true,
			Type:      takes(jsonValueType, "text text keyword null keyword null any"),
			Prepare:   atPath(jsonValue),
		},
		Function{
			Name: "JSON_QUERY",
			Syntax: "JSON_QUERY(text, path [RETURNING type] [WITH [CONDITIONAL] ARRAY WRAPPER] " +
				"[NULL | ERROR | EMPTY ARRAY | EMPTY OBJECT ON EMPTY] [... ON ERROR])",
			Doc:       "Takes an object or an array, as text or as ARRAY<STRING>.",
			Examples:  examples(`JSON_QUERY('{"a": [1, 2]}', '$.a')`, "[1,2]"),
			SeesNulls: true,
			Type:      takes(jsonQueryType, "text text keyword keyword keyword any"),
			Prepare:   atPath(jsonQuery),
		},
		Function{
			Name:      "JSON_OBJECT",
			Syntax:    "JSON_OBJECT([KEY] key VALUE value, ... [NULL | ABSENT ON NULL])",
			Doc:       "Writes an object, with its keys in order.",
			SeesNulls: true,
			Examples:  examples("JSON_OBJECT('b' VALUE 1, 'a' VALUE JSON_ARRAY(TRUE))", `{"a":[true],"b":1}`),
			Type:      takes(jsonMembersType, "keyword null*"),
			Prepare: perRow(func(r *row) {
				object := map[string]any{}
				for k := 1; k < len(r.in); k += 2 {
					if !r.null(k+1) || r.Args[0].Symbol == "NULL" {
						object[r.text(k)] = r.member(k + 1)
					}
				}
				r.setJSON(object)
			}),
		},
		Function{
			Name:      "JSON_ARRAY",
			Syntax:    "JSON_ARRAY(value, ... [ABSENT | NULL ON NULL])",
			Doc:       "Writes an array.",
			SeesNulls: true,
			Examples:  examples("JSON_ARRAY(1, 'a')", `[1,"a"]`),
			Type:      takes(jsonMembersType, "keyword null*"),
			Prepare: perRow(func(r *row) {
				elements := []any{}
				for k := 1; k < len(r.in); k++ {
					if !r.null(k) || r.Args[0].Symbol == "NULL" {
						elements = append(elements, r.member(k))
					}
				}
				r.setJSON(elements)
			}),
		},
		Function{
			Name:     "JSON",
			Syntax:   "JSON(text)",
			Doc:      "Marks text as JSON already, as a value in JSON_OBJECT or JSON_ARRAY.",
			Examples: examples("JSON_OBJECT('a' VALUE JSON('[1]'))", `{"a":[1]}`),
			Type:     takes(gives(types.String), "text"),
			Prepare: perRow(func(r *row) {
				if v, err := parseJSON(r.text(0)); err == nil {
					r.setJSON(v)
				} else if trimControls(r.text(0)) != "" {
					r.fail("%s is not JSON", excerpt(r.text(0)))
				}
			}),
		},
		Function{
			Name:     "JSON_STRING",
			Syntax:   "JSON_STRING(value)",
			Doc:      "Writes a value as JSON.",
			Examples: examples("JSON_STRING(ARRAY[1, 2])", "[1,2]"),
			Type:     takes(jsonStringType, "any"),
			Prepare:  perRow(func(r *row) { r.setJSON(toJSON(r.in[0], r.Args[0].Type, r.i)) }),
		},
		Function{
			Name:     "JSON_QUOTE",
			Syntax:   "JSON_QUOTE(text)",
			Doc:      "Writes text as a JSON string, in ASCII.",
			Examples: examples(`JSON_QUOTE('a"é')`, `"a\"\u00e9"`),
			Type:     takes(gives(types.String), "text"),
			Prepare:  onText(jsonQuote),
		},
		Function{
			Name:     "JSON_UNQUOTE",
			Syntax:   "JSON_UNQUOTE(text)",
			Doc:      "Reads a JSON string; other text stays as it is.",
			Examples: examples(`JSON_UNQUOTE('"a\"b"')`, `a"b`),
			Type:     takes(gives(types.String), "text"),
			Prepare: onText(func(s string) string {
				if v, _ := parseJSON(s); is[string](v) && s[0] == '"' && s[len(s)-1] == '"' {
					return v.(string)
				}
				return s
			}),
		},
	)
}

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func isScalar(v any) bool { return !is[[]any](v) && !is[map[string]any](v) }

func (r *row) setJSON(v any) { r.out.EndBytes(appendJSON(r.out.BeginBytes(), v)) }

func (r *row) member(k int) any {
	if r.Args[k].JSON && !r.null(k) {
		return rawJSON(r.text(k))
	}
	return toJSON(r.in[k], r.Args[k].Type, r.i)
}

func jsonMembersType(c *Call) (types.Type, error) {
	for k, a := range c.Args[1:] {
		if c.Name == "JSON_OBJECT" && k%2 == 0 && !a.Type.IsText() {
			return types.Invalid, errors.New("each key must be a string")
		}
		if err := checkJSONType(a.Type); err != nil {
			return types.Invalid, err
		}
	}
	return types.String.WithNotNull(true), nil
}

func jsonQuote(s string) string {
	quoted := strings.ReplaceAll(string(AppendJSONString(nil, s)), "/", `\/`)
	out := make([]byte, 0, len(s)+2)
	for _, unit := range utf16.Encode([]rune(quoted)) {
		if unit < utf8.RuneSelf {
			out = append(out, byte(unit))
		} else {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}

// atPath gives f what the path in argument 1 finds in the document in argument 0.
func atPath(f func(r *row, p *jsonPath, found any, err error)) func(*Call) (Kernel, error) {
	return func(c *Call) (Kernel, error) {
		var unsupportedErr *UnsupportedError
		source, _ := c.Args[1].Text()
		if _, err := compilePath(source); errors.As(err, &unsupportedErr) {
			return nil, err
		}
		return perRow(func(r *row) {
			if r.null(0) || r.null(1) {
				return
			}
			p, err := compile(r, 1, r.text(1), compilePath)
			if err != nil && errors.As(err, &unsupportedErr) {
				r.err = err
				return
			}
			document, malformed := parseJSON(r.text(0))
			var found any
			switch {
			case err != nil:
			case malformed != nil && !p.lax:
				err = fmt.Errorf("%s is not JSON", excerpt(r.text(0)))
			case malformed == nil:
				found, err = p.find(document)
			}
			f(r, p, found, err)
		})(c)
	}
}

func jsonExists(r *row, _ *jsonPath, found any, err error) {
	switch onError := r.Args[2].Symbol; {
	case err == nil:
		r.setBool(found != nil)
	case onError == "ERROR":
		r.err = err
	case onError != "UNKNOWN":
		r.setBool(onError == "TRUE")
	}
}

var errWrongShape = errors.New("the path finds a value of another shape")

func jsonValue(r *row, p *jsonPath, found any, err error) {
	if err == nil && found != nil && isScalar(found) {
		r.setJSONScalar(found)
		return
	}

	const onEmpty, onError = 2, 4 // The positions of these keywords. Each is followed by its default.
	behaviour := onEmpty
	if err != nil || !p.lax {
		behaviour = onError
	}
	if r.Args[behaviour].Symbol == "ERROR" {
		r.err = cmp.Or(err, errWrongShape)
	}
	r.setArg(behaviour + 1)
}

// setJSONScalar fails the row if the scalar is not of the result's type. Any scalar can be text.
func (r *row) setJSONScalar(scalar any) {
	text := fmt.Sprint(scalar)
	if is[json.Number](scalar) {
		text = bigDecimalText(text)
	}
	if r.Result.IsText() {
		r.setText(text)
		return
	}

	var matches bool
	switch scalar.(type) {
	case bool:
		matches = r.Result.Kind == types.KindBoolean
	case json.Number:
		whole := !strings.ContainsAny(text, ".eE")
		matches = r.Result.IsNumeric() && whole == (r.Result.Kind == types.KindInt)
	}
	if !matches || !(caster{}).parse(text, r.out, r.Result) {
		r.fail("the JSON value %s is not of type %s", excerpt(text), r.Result)
	}
}

func jsonQuery(r *row, p *jsonPath, found any, err error) {
	wrapper := r.Args[2].Symbol
	wraps := wrapper == "UNCONDITIONAL" || wrapper == "CONDITIONAL" && !is[[]any](found)
	if found != nil && wraps {
		found = []any{found}
	}
	if err != nil || isScalar(found) {
		behaviour := r.Args[3].Symbol
		if err != nil || !p.lax {
			behaviour = r.Args[4].Symbol
		}
		found = map[string]any{"EMPTY ARRAY": []any{}, "EMPTY OBJECT": map[string]any{}}[behaviour]
		if behaviour == "ERROR" {
			r.err = cmp.Or(err, errWrongShape)
		}
	}
	switch elements, isArray := found.([]any); {
	case found == nil:
	case r.Result.IsText():
		r.setJSON(found)
	case isArray:
		dst := r.out.Child(0)
		for _, e := range elements {
			if s, isText := e.(string); isText {
				dst.AppendString(s)
			} else if e == nil {
				dst.AppendNull()
			} else {
				dst.EndBytes(appendJSON(dst.BeginBytes(), e))
			}
		}
		r.out.EndNested()
	}
}

func jsonValueType(c *Call) (types.Type, error) {
	t := lastType(c)
	if !t.IsText() && !isKind(types.KindBoolean, types.KindInt, types.KindDouble)(t) {
		return t, fmt.Errorf("it can return STRING, BOOLEAN, INT or DOUBLE, but not %s", t)
	}
	c.Coerce(3, t)
	c.Coerce(5, t)
	return t, nil
}

func jsonQueryType(c *Call) (types.Type, error) {
	t := lastType(c)
	if !t.IsText() && (t.Kind != types.KindArray || !t.Elem().IsText()) {
		return t, fmt.Errorf("it can return STRING or ARRAY<STRING>, but not %s", t)
	}
	return t, nil
}

func jsonStringType(c *Call) (types.Type, error) {
	return types.String.WithNotNull(c.NotNull()), checkJSONType(c.Args[0].Type)
}
