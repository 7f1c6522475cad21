package flinkx

import (
	"slices"
	"strings"
	"unicode"

	"sluice/internal/connector/spec"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// script is SQL in the making, with the place in the job that each piece stands for.
type script struct {
	text    strings.Builder
	origins diag.Origins
}

func (s *script) write(at diag.Span, pieces ...string) {
	start := s.text.Len()
	for _, piece := range pieces {
		s.text.WriteString(piece)
	}
	s.origins = append(s.origins, diag.Origin{Part: diag.Span{Start: start, End: s.text.Len()}, From: at})
}

type option struct {
	key, value string
	at         *value
}

// table is a reader or a writer, as the table that is declared for it.
type table struct {
	name    string
	at      *value
	columns []column
	key     []string
	options []option
}

func (t *table) set(key, to string, at *value) {
	t.options = append(slices.DeleteFunc(t.options, func(o option) bool { return o.key == key }), option{key, to, at})
}

func (t *table) optionMap() spec.Options {
	options := spec.Options{}
	for _, o := range t.options {
		options[o.key] = o.value
	}
	return options
}

// create writes a CREATE TABLE up to its last bracket.
func (s *script) create(t *table, within diag.Span, masked bool) {
	s.write(within, "CREATE TABLE ", name(t.name))
	for i, c := range t.columns {
		s.write(c.at.span, separator(i, " (", ","), "\n  ", name(c.name), " ", c.kind)
	}
	if t.key != nil {
		s.write(t.at.span, ",\n  PRIMARY KEY (", names(t.key), ") NOT ENFORCED")
	}
	if t.columns != nil {
		s.write(t.at.span, "\n)")
	}
	for i, o := range t.options {
		s.write(t.at.span, separator(i, " WITH (", ","), "\n  ")
		if masked {
			o.value = mask.Value(o.key, o.value)
		}
		s.write(o.at.span, ast.QuoteString(o.key), " = ", ast.QuoteString(o.value))
	}
	s.write(within, "\n)")
}

// selection writes the list of a SELECT.
func (s *script) selection(columns []column) {
	for i, c := range columns {
		s.write(c.at.span, separator(i, "", ","), "\n  ", c.value)
		if c.value != name(c.name) {
			s.write(c.at.span, " AS ", name(c.name))
		}
	}
}

func separator(i int, first, others string) string {
	if i == 0 {
		return first
	}
	return others
}

func name(text string) string { return ast.Backtick(text) }

func names(list []string) string {
	quoted := make([]string, len(list))
	for i, text := range list {
		quoted[i] = name(text)
	}
	return strings.Join(quoted, ", ")
}

// literal writes a string, and an invisible character so that it can be seen.
func literal(text string) string {
	if len(text) == 1 && unicode.IsControl(rune(text[0])) {
		return "CHR(" + itoa(int64(text[0])) + ")"
	}
	return ast.QuoteString(text)
}
