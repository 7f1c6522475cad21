package flinkx

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
)

// maxMembers bounds a list or an object. It is the most columns that a MySQL table has.
const maxMembers = 4096

type kind uint8

const (
	absent kind = iota // Also null.
	scalar
	list
	object
)

// value is a part of a job file, with its place. One that is absent has the place of its parent.
type value struct {
	kind   kind
	parent *value
	// key is its name in an object, or its index in brackets.
	key  string
	span diag.Span
	text string
	// start is the offset of a string's opening quote in the expanded file.
	start int
	items []*value
	// read says that the translation has looked at it.
	read bool
}

// path is such as job.content[0].reader.
func (v *value) path() string {
	switch {
	case v.parent == nil:
		return ""
	case v.parent.parent == nil, strings.HasPrefix(v.key, "["):
		return v.parent.path() + v.key
	}
	return v.parent.path() + "." + v.key
}

// get gives the first of some members that is there. Of a key that is repeated, the last counts.
func (v *value) get(keys ...string) *value {
	for _, key := range keys {
		for _, item := range slices.Backward(v.items) {
			if item.key == key && item.kind != absent {
				item.read = true
				return item
			}
		}
	}
	return &value{parent: v, key: keys[0], span: v.span}
}

// given reports whether there is a value, other than the empty string that job templates leave.
func (v *value) given() bool { return v.kind != absent && (v.kind != scalar || v.text != "") }

// isStar reports whether a list of columns stands for all.
func (v *value) isStar() bool {
	if v.kind == list && len(v.items) == 1 {
		v = v.items[0]
	}
	return v.text == "*" || v.get("name").text == "*"
}

// innermost finds the smallest value that holds a span.
func (v *value) innermost(at diag.Span) *value {
	for _, item := range v.items {
		if item.span.Start <= at.Start && at.End <= item.span.End {
			return item.innermost(at)
		}
	}
	return v
}

// jsonParser reads JSON with its places. Like FlinkX, it takes comments, and line breaks within strings.
type jsonParser struct {
	*syntax.Source
	at      int
	problem *diag.Diagnostic
}

func parseJSON(source *syntax.Source) (*value, *diag.Diagnostic) {
	p := &jsonParser{Source: source, at: len(source.Text) - len(strings.TrimPrefix(source.Text, diag.BOM))}
	root := p.value(nil, "", 0)
	p.skip()
	if p.at < len(p.Text) {
		p.fail(root, diag.SyntaxError, "there is more text after the job's closing brace")
	}
	return root, p.problem
}

// fail quotes nothing of the text, which may be a password.
func (p *jsonParser) fail(in *value, code diag.Code, format string, args ...any) {
	if p.problem == nil {
		p.problem = new(diag.Errorf(code, p.Origin(p.at, min(p.at+1, len(p.Text))), "%s", withPath(in, fmt.Sprintf(format, args...))))
	}
	p.at = len(p.Text)
}

func (p *jsonParser) skip() {
	for {
		rest := strings.TrimLeft(p.Text[p.at:], " \t\r\n")
		p.at = len(p.Text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "//"):
			p.at = len(p.Text) - len(strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\r' && r != '\n' }))
		case strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			p.at += strings.Index(rest[2:], "*/") + len("/**/")
		default:
			return
		}
	}
}

func (p *jsonParser) take(mark string) bool {
	p.skip()
	if !strings.HasPrefix(p.Text[p.at:], mark) {
		return false
	}
	p.at += len(mark)
	return true
}

func (p *jsonParser) value(parent *value, key string, depth int) *value {
	p.skip()
	v := &value{kind: scalar, parent: parent, key: key, start: p.at}
	switch {
	case depth > syntax.MaxNesting:
		p.fail(&value{}, diag.LimitExceeded, "the JSON is nested deeper than the limit of %d", syntax.MaxNesting)
	case p.take("{"):
		v.kind = object
		p.members(v, "}", depth)
	case p.take("["):
		v.kind = list
		p.members(v, "]", depth)
	case p.take(`"`):
		v.text = p.string(v, nil)
	default:
		p.word(v)
	}
	v.span = p.Origin(v.start, p.at)
	return v
}

func (p *jsonParser) members(v *value, closer string, depth int) {
	for p.problem == nil && !p.take(closer) {
		if p.at == len(p.Text) {
			p.fail(v, diag.SyntaxError, "the file ends before the closing %s", closer)
		} else if len(v.items) == maxMembers {
			p.fail(v, diag.LimitExceeded, "this has more members than the limit of %d", maxMembers)
		} else if len(v.items) > 0 && !p.take(",") {
			p.fail(v, diag.SyntaxError, "expected a comma or %s", closer)
		}
		p.skip()
		if strings.HasPrefix(p.Text[p.at:], closer) {
			p.fail(v, diag.SyntaxError, "JSON has no comma before %s", closer)
		}
		key := "[" + strconv.Itoa(len(v.items)) + "]"
		if v.kind == object {
			if !p.take(`"`) {
				p.fail(v, diag.SyntaxError, "expected a key in double quotes")
			}
			key = p.string(v, nil)
			if !p.take(":") {
				p.fail(v, diag.SyntaxError, "expected a colon after the key")
			}
		}
		v.items = append(v.items, p.value(v, key, depth+1))
	}
}

func (p *jsonParser) word(v *value) {
	rest := p.Text[p.at:]
	if end := strings.IndexAny(rest, " \t\r\n,:]}[{\"/"); end >= 0 {
		rest = rest[:end]
	}
	switch {
	case strings.HasPrefix(p.Text[p.at:], "${"):
		p.fail(v, diag.MissingVariable, "this variable has no value; give it one, as in -p name=VALUE")
	case !json.Valid([]byte(rest)):
		p.fail(v, diag.SyntaxError, "expected a value: a string in double quotes, a number, true, false, null, a list or an object")
	case rest == "null":
		v.kind = absent
		p.at = p.at + len(rest)
	default:
		v.text = rest
		p.at = p.at + len(rest)
	}
}

// string reads on from an opening quote. Each, unless it is nil, is given every character with its place.
func (p *jsonParser) string(in *value, each func(rune, diag.Span)) string {
	var text strings.Builder
	for opening := p.at - 1; ; {
		if p.at >= len(p.Text) {
			p.at = min(opening, len(p.Text))
			p.fail(in, diag.SyntaxError, "this string is not closed")
			return ""
		}
		r, size := utf8.DecodeRuneInString(p.Text[p.at:])
		switch r {
		case '"':
			p.at++
			return text.String()
		case '\\':
			r, size = unescape(p.Text[p.at:])
			if size == 0 {
				p.fail(in, diag.SyntaxError, `this is no escape of JSON; write a backslash as \\`)
				return ""
			}
		}
		text.WriteRune(r)
		if each != nil {
			each(r, p.Origin(p.at, p.at+size))
		}
		p.at += size
	}
}

// unescape reads the escape that text starts with. Its size is zero if it is none.
func unescape(text string) (r rune, size int) {
	unit := func(text string) (rune, bool) {
		if len(text) < len(`\u0000`) || !strings.HasPrefix(text, `\u`) {
			return 0, false
		}
		n, err := strconv.ParseUint(text[2:6], 16, 16)
		return rune(n), err == nil
	}
	if first, ok := unit(text); ok {
		if second, ok := unit(text[6:]); ok && utf16.DecodeRune(first, second) != utf8.RuneError {
			return utf16.DecodeRune(first, second), 12
		}
		return first, 6
	} else if len(text) > 1 {
		if i := strings.IndexByte(`"'\/bfnrt`, text[1]); i >= 0 {
			return rune("\"'\\/\b\f\n\r\t"[i]), 2
		}
	}
	return 0, 0
}

func withPath(v *value, message string) string {
	if path := v.path(); path != "" {
		return path + ": " + message
	}
	return message
}
