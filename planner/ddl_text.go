package planner

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/syntax/ast"
)

// DDL spells the statement that creates a stored object, with its secrets masked.
func DDL(o *catalog.Object) string { return createStatement(o, false, masked) }

// ClearDDL is DDL with the secrets, for planning and never for showing.
func ClearDDL(o *catalog.Object) string { return createStatement(o, false, inClear) }

// InOrder sorts objects so that each can be created: views come last, after those that they name.
func InOrder(objects []*catalog.Object) (sorted []*catalog.Object) {
	rank := map[string]int{"catalog": 0, "database": 1, "function": 2, "table": 3, "view": 4}
	objects = slices.SortedStableFunc(slices.Values(objects), func(a, b *catalog.Object) int { return rank[a.Kind()] - rank[b.Kind()] })
	seen := map[*catalog.Object]bool{}
	var visit func(o *catalog.Object)
	visit = func(o *catalog.Object) {
		if seen[o] {
			return
		}
		seen[o] = true
		if o.View != nil {
			for _, word := range codeTokens(o.View.Query) {
				for _, other := range objects {
					if other.ID.Name == word.Value() {
						visit(other)
					}
				}
			}
		}
		sorted = append(sorted, o)
	}
	for _, o := range objects {
		visit(o)
	}
	return sorted
}

// secrecy says how a statement shows secrets.
type secrecy bool

const (
	masked  secrecy = true
	inClear secrecy = false
)

func backticked(names []string, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = ast.Backtick(name)
	}
	return strings.Join(quoted, separator)
}

func indented(lines []string) string { return "(\n  " + strings.Join(lines, ",\n  ") + "\n)" }

// createStatement lays the text out as Flink's SHOW CREATE does.
func createStatement(o *catalog.Object, temporary bool, hide secrecy) string {
	head := "CREATE " + strings.ToUpper(o.Kind()) + " " + backticked(o.ID.Path(), ".")
	if o.ID.Space == catalog.Functions && o.ID.Catalog == "" {
		head = strings.Replace(head, " ", " SYSTEM ", 1)
	}
	if temporary {
		head = strings.Replace(head, " ", " TEMPORARY ", 1)
	}
	var clauses []string
	if o.Comment != "" {
		clauses = append(clauses, "COMMENT "+ast.QuoteString(o.Comment))
	}
	switch {
	case o.Table != nil:
		head += " " + indented(schemaLines(o.Table))
		clauses = append(clauses, layoutClauses(o.Table)...)
	case o.View != nil:
		var names []string
		for _, c := range o.View.Columns {
			names = append(names, ast.Backtick(c.Name))
		}
		head += " " + indented(names)
		query := o.View.Query
		if hide {
			query = MaskScript(query)
		} else if o.View.Sources != nil && strings.Contains(query, "*") { // It may give more columns by now.
			query = "SELECT " + backticked(o.View.Sources, ", ") + " FROM (" + query + "\n)"
		}
		clauses = append(clauses, "AS "+query)
	case o.Function != nil:
		clauses = append(clauses, "AS "+ast.QuoteString(o.Function.Class)+" LANGUAGE "+o.Function.Language)
		for i, jar := range o.Function.Jars {
			if hide {
				jar = spec.MaskValue("jar", jar)
			}
			clauses = append(clauses, map[bool]string{true: "USING", false: ","}[i == 0]+" JAR "+ast.QuoteString(jar))
		}
	}
	options := o.Options
	if hide {
		options = spec.Mask(options)
	}
	if len(options) > 0 {
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(options)) {
			lines = append(lines, ast.QuoteString(key)+" = "+ast.QuoteString(options[key]))
		}
		clauses = append(clauses, "WITH "+indented(lines))
	}
	return strings.Join(append([]string{head}, clauses...), "\n") + "\n"
}

// extras is what makes a column computed or metadata.
func extras(c catalog.Column) string {
	switch {
	case c.Expr != "":
		return "AS " + c.Expr
	case c.Metadata == nil:
		return ""
	}
	text := "METADATA"
	if c.Metadata.From != "" {
		text += " FROM " + ast.QuoteString(c.Metadata.From)
	}
	if c.Metadata.Virtual {
		text += " VIRTUAL"
	}
	return text
}

func schemaLines(t *catalog.Table) (lines []string) {
	for _, c := range t.Columns {
		words := []string{ast.Backtick(c.Name), c.Type, extras(c)}
		if c.Expr != "" {
			words[1] = ""
		}
		if c.Comment != "" {
			words = append(words, "COMMENT "+ast.QuoteString(c.Comment))
		}
		lines = append(lines, strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " "))
	}
	if w := t.Watermark; w != nil {
		lines = append(lines, "WATERMARK FOR "+ast.Backtick(w.Column)+" AS "+w.Expr)
	}
	if k := t.PrimaryKey; k != nil {
		lines = append(lines, "CONSTRAINT "+ast.Backtick(k.Name)+" PRIMARY KEY ("+backticked(k.Columns, ", ")+") NOT ENFORCED")
	}
	return lines
}

func layoutClauses(t *catalog.Table) (clauses []string) {
	if d := t.Distribution; d != nil {
		text := "DISTRIBUTED"
		if d.Columns != nil {
			text += " BY " + d.Algorithm + "(" + backticked(d.Columns, ", ") + ")"
		}
		if d.Buckets > 0 {
			text += " INTO " + strconv.Itoa(d.Buckets) + " BUCKETS"
		}
		clauses = append(clauses, text)
	}
	if t.PartitionKeys != nil {
		clauses = append(clauses, "PARTITIONED BY ("+backticked(t.PartitionKeys, ", ")+")")
	}
	return clauses
}
