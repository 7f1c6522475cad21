package flinksql

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"sluice/catalog"
	"sluice/internal/mask"
	"sluice/internal/mask/scriptmask"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
)

// DDL gives the statement that creates a stored object, with its secrets masked.
func DDL(o *catalog.Object) string { return ShowCreate(o, false) }

// ShowCreate is DDL for an object that may be temporary.
func ShowCreate(o *catalog.Object, temporary bool) string {
	return create{Object: o, temporary: temporary, masked: true}.String()
}

// Preamble gives the statements that take a script which starts in home to the database current, with
// the given temporary objects defined. It holds their secrets.
func Preamble(home, current catalog.ID, temporary []*catalog.Object) string {
	var sql strings.Builder
	inUse := home
	use := func(database catalog.ID) {
		if database != inUse {
			inUse = database
			sql.WriteString("USE " + fullName(database) + ";\n")
		}
	}
	for _, o := range InOrder(temporary) {
		if o.View != nil {
			use(o.View.DefinedIn())
		}
		sql.WriteString(create{Object: o, temporary: true}.String() + ";\n")
	}
	use(current)
	return syntax.EscapeVariables(sql.String()) // They have been expanded once.
}

// SelectAll gives the query that reads a whole table or view.
func SelectAll(id catalog.ID) string { return "SELECT * FROM " + fullName(id) }

var creationOrder = map[string]int{"catalog": 0, "database": 1, "function": 2, "table": 3, "view": 4}

// InOrder sorts objects so that each can be created: views come last, after those that they name.
func InOrder(objects []*catalog.Object) (sorted []*catalog.Object) {
	objects = slices.SortedStableFunc(slices.Values(objects), func(a, b *catalog.Object) int {
		return creationOrder[a.Kind()] - creationOrder[b.Kind()]
	})
	byName := map[string][]*catalog.Object{}
	for _, o := range objects {
		byName[o.ID.Name] = append(byName[o.ID.Name], o)
	}

	seen := map[*catalog.Object]bool{}
	var visit func(objects []*catalog.Object)
	visit = func(objects []*catalog.Object) {
		for _, o := range objects {
			if seen[o] {
				continue
			}
			seen[o] = true
			if o.View != nil {
				for _, word := range syntax.CodeTokens(o.View.Query) {
					visit(byName[word.Value()])
				}
			}
			sorted = append(sorted, o)
		}
	}
	visit(objects)
	return sorted
}

// create is a CREATE statement.
type create struct {
	*catalog.Object
	temporary   bool
	ifNotExists bool
	masked      bool
}

// String lays the statement out as Flink's SHOW CREATE does.
func (c create) String() string {
	lines := []string{c.head()}
	if c.Comment != "" {
		lines = append(lines, "COMMENT "+ast.QuoteString(c.Comment))
	}
	switch {
	case c.Table != nil:
		lines = append(lines, layoutClauses(c.Table)...)
	case c.View != nil:
		lines = append(lines, "AS "+c.query())
	case c.Function != nil:
		lines = append(lines, c.functionClauses()...)
	}
	if len(c.Options) > 0 {
		lines = append(lines, c.withClause())
	}
	return strings.Join(lines, "\n") + "\n"
}

// head runs from CREATE to the end of the columns.
func (c create) head() string {
	words := []string{"CREATE"}
	if c.temporary {
		words = append(words, "TEMPORARY")
	}
	if c.ID.Space == catalog.Functions && c.ID.Catalog == "" {
		words = append(words, "SYSTEM")
	}
	words = append(words, strings.ToUpper(c.Kind()))
	if c.ifNotExists {
		words = append(words, "IF NOT EXISTS")
	}
	words = append(words, fullName(c.ID))

	switch {
	case c.Table != nil:
		words = append(words, indentedList(schemaItems(c.Table)))
	case c.View != nil:
		var names []string
		for _, column := range c.View.Columns {
			names = append(names, ast.Backtick(column.Name))
		}
		words = append(words, indentedList(names))
	}
	return strings.Join(words, " ")
}

func (c create) query() string {
	view := c.View
	switch {
	case c.masked:
		return scriptmask.Mask(view.Query)
	case view.Sources != nil && strings.Contains(view.Query, "*"): // It may give more columns by now.
		return "SELECT " + nameList(view.Sources) + " FROM (" + view.Query + "\n)"
	}
	return view.Query
}

func (c create) functionClauses() []string {
	clauses := []string{"AS " + ast.QuoteString(c.Function.Class) + " LANGUAGE " + c.Function.Language}
	lead := "USING"
	for _, path := range c.Function.Jars {
		if c.masked {
			path = mask.Value("jar", path)
		}
		clauses = append(clauses, lead+" JAR "+ast.QuoteString(path))
		lead = ","
	}
	return clauses
}

func (c create) withClause() string {
	options := c.Options
	if c.masked {
		options = mask.Options(options)
	}
	var items []string
	for _, key := range slices.Sorted(maps.Keys(options)) {
		items = append(items, ast.QuoteString(key)+" = "+ast.QuoteString(options[key]))
	}
	return "WITH " + indentedList(items)
}

// ColumnExtras is the clause that makes a column computed or metadata. It is empty for a physical column.
func ColumnExtras(c catalog.Column) string {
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

func columnDefinition(c catalog.Column) string {
	words := []string{ast.Backtick(c.Name)}
	if c.Expr == "" {
		words = append(words, c.Type)
	}
	if !c.Physical() {
		words = append(words, ColumnExtras(c))
	}
	if c.Comment != "" {
		words = append(words, "COMMENT "+ast.QuoteString(c.Comment))
	}
	return strings.Join(words, " ")
}

func schemaItems(t *catalog.Table) (items []string) {
	for _, c := range t.Columns {
		items = append(items, columnDefinition(c))
	}
	if w := t.Watermark; w != nil {
		items = append(items, "WATERMARK FOR "+ast.Backtick(w.Column)+" AS "+w.Expr)
	}
	if key := t.PrimaryKey; key != nil {
		items = append(items, "CONSTRAINT "+ast.Backtick(key.Name)+" PRIMARY KEY ("+nameList(key.Columns)+") NOT ENFORCED")
	}
	return items
}

func layoutClauses(t *catalog.Table) (clauses []string) {
	if d := t.Distribution; d != nil {
		text := "DISTRIBUTED"
		if d.Columns != nil {
			text += " BY " + d.Algorithm + "(" + nameList(d.Columns) + ")"
		}
		if d.Buckets > 0 {
			text += " INTO " + strconv.Itoa(d.Buckets) + " BUCKETS"
		}
		clauses = append(clauses, text)
	}
	if t.PartitionKeys != nil {
		clauses = append(clauses, "PARTITIONED BY ("+nameList(t.PartitionKeys)+")")
	}
	return clauses
}

func fullName(id catalog.ID) string { return backticked(id.Path(), ".") }

func nameList(names []string) string { return backticked(names, ", ") }

func backticked(names []string, separator string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = ast.Backtick(name)
	}
	return strings.Join(quoted, separator)
}

func indentedList(items []string) string { return "(\n  " + strings.Join(items, ",\n  ") + "\n)" }
