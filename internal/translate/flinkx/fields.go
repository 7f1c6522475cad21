package flinkx

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
)

// These methods read a job's fields. One that is wrong is reported, and reads as if it were absent.

func (t *translator) report(severity diag.Severity, code diag.Code, at *value, format string, args ...any) *diag.Diagnostic {
	d := &diag.Diagnostic{Severity: severity, Code: code, Span: at.span, Message: withPath(at, fmt.Sprintf(format, args...))}
	if len(t.problems) < syntax.MaxErrors || severity == diag.Error && !t.failed {
		t.problems = append(t.problems, d)
	}
	t.failed = t.failed || severity == diag.Error
	return d
}

func (t *translator) bad(at *value, format string, args ...any) *diag.Diagnostic {
	return t.report(diag.Error, diag.InvalidOptionValue, at, format, args...)
}

func (t *translator) ignored(at *value, format string, args ...any) {
	t.report(diag.Warning, diag.IgnoredOption, at, format, args...)
}

func (t *translator) require(v *value) *value {
	if !v.given() && v.parent.kind == object {
		d := t.report(diag.Error, diag.MissingOption, v, "this is required")
		var keys []string
		for _, item := range v.parent.items {
			keys = append(keys, item.key)
		}
		if near, ok := suggest.Closest(v.key, keys); ok && near != v.key {
			d.Hint = fmt.Sprintf("is %q meant to be %q?", near, v.key)
		}
	}
	return v
}

func (t *translator) object(v *value) *value {
	if v.given() && v.kind != object {
		t.bad(v, "this must be an object")
		return &value{parent: v.parent, key: v.key, span: v.span}
	}
	return v
}

// members gives those of an object whose keys are the user's to choose.
func (t *translator) members(v *value) []*value {
	members := t.object(v).items
	for _, member := range members {
		member.read = true
	}
	return members
}

// list takes a single value for a list of one.
func (t *translator) list(v *value) []*value {
	switch {
	case v.kind == list:
		return v.items
	case v.given():
		return []*value{v}
	}
	return nil
}

// first is the first of a list that must not be empty.
func (t *translator) first(v *value, what string) *value {
	items := t.list(t.require(v))
	if len(items) > 1 {
		t.ignored(items[1], "only the first %s is used", what)
	}
	if len(items) > 0 && items[0].given() {
		return items[0]
	} else if v.kind == list {
		t.bad(v, "this needs a %s", what)
	}
	return &value{parent: v, key: "[0]", span: v.span}
}

func (t *translator) text(v *value) string {
	if v.kind == list || v.kind == object {
		t.bad(v, "this must be a string")
	}
	return v.text
}

func (t *translator) texts(v *value) (texts []string) {
	for _, item := range t.list(v) {
		texts = append(texts, t.text(item))
	}
	return texts
}

func (t *translator) integer(v *value, byDefault, least int64) int64 {
	if !v.given() {
		return byDefault
	}
	n, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(v.text), ".0"), 10, 64)
	switch {
	case err != nil:
		t.bad(v, "this must be a whole number")
	case n < least:
		t.bad(v, "this must be at least %d", least)
	default:
		return n
	}
	return byDefault
}

const anyInteger = math.MinInt64

func (t *translator) boolean(v *value, byDefault bool) bool {
	switch word := strings.ToLower(v.text); {
	case word == "true" || word == "false":
		return word == "true"
	case v.given():
		t.bad(v, "this must be true or false")
	}
	return byDefault
}

// choice reads one of some words, in any case. The first is the default.
func (t *translator) choice(v *value, words ...string) string {
	for _, word := range words {
		if strings.EqualFold(strings.ReplaceAll(v.text, "_", "-"), word) {
			return word
		}
	}
	if v.given() {
		t.bad(v, "this must be one of %s", strings.Join(words, ", "))
	}
	return words[0]
}
