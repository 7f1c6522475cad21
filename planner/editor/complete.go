package editor

import (
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/qualify"
)

// Completions is what may be typed at a cursor.
type Completions struct {
	// Replace is the half-typed word, which an item's Text replaces.
	Replace diag.Span
	// Items match that word, the likeliest first.
	Items []Completion
}

// Completion is one thing that may be typed.
type Completion struct {
	Label string `json:"label"`
	// Text is Label with the quotes that it needs.
	Text string `json:"text"`
	// Kind is column, table, view, database, catalog, function, keyword, type, option, value or setting.
	Kind   string `json:"kind"`
	Detail string `json:"detail,omitempty"` // A type or a signature.
	Doc    string `json:"doc,omitempty"`
}

// maxCompletions bounds one answer.
const maxCompletions = 200

// Complete lists what may be typed at a byte offset of the request's script, which may be half typed.
func Complete(request planner.Request, offset int) (*Completions, error) {
	c, ok := newCursor(request, offset)
	if ok {
		c.collect()
	}
	end := max(min(offset, c.word.End), c.word.Start)
	typed := strings.Trim(request.SQL[c.word.Start:end], "`'")
	return &Completions{Replace: c.word, Items: matching(c.items, typed)}, c.analysis.Catalog().Err()
}

// matching keeps, once each, the items that start with what was typed, and then those that contain it.
func matching(items []Completion, typed string) []Completion {
	typed = strings.ToLower(typed)
	starting := []Completion{}
	var containing []Completion
	seen := map[Completion]bool{}
	for _, item := range items {
		identity := Completion{Label: item.Label, Kind: item.Kind}
		switch label := strings.ToLower(item.Label); {
		case seen[identity]:
		case strings.HasPrefix(label, typed):
			starting = append(starting, item)
		case item.Kind != "keyword" && strings.Contains(label, typed):
			containing = append(containing, item)
		}
		seen[identity] = true
	}
	matches := append(starting, containing...)
	return matches[:min(len(matches), maxCompletions)]
}

// collect gathers all that could stand in the place of the word.
func (c *cursor) collect() {
	switch {
	case !c.inString:
		c.addWords()
	case c.verb() == "SET" || c.verb() == "RESET":
		c.addSettings()
	default:
		c.addOptions()
	}
}

func (c *cursor) add(item Completion) {
	switch item.Kind {
	case "column", "table", "view", "database", "catalog":
		item.Text = ast.QuoteIdent(item.Label)
	case "option", "value", "setting":
		item.Text = ast.QuoteString(item.Label)
	default:
		item.Text = item.Label
	}
	c.items = append(c.items, item)
}

func (c *cursor) addNames(kind string, names ...string) {
	for _, name := range names {
		c.add(Completion{Kind: kind, Label: name})
	}
}

func (c *cursor) addWords() {
	visible := c.scope()
	var qualifier []string
	for n := 0; c.last(n).Key == "."; n += 2 {
		qualifier = slices.Insert(qualifier, 0, c.last(n+1).Value())
	}

	switch {
	case c.wantsObject(2 * len(qualifier)):
		if qualifier == nil {
			for _, name := range visible.CommonTables {
				c.add(Completion{Kind: "view", Label: name, Detail: "WITH"})
			}
		}
		c.addObjects(qualifier)
	case c.wantsDeclaredColumn():
		c.addDeclaredColumns()
		return
	case c.wantsTargetColumn():
		c.addTargetColumns()
		return
	case qualifier != nil:
		c.addColumns(fieldsAt(visible, qualifier))
	case c.wantsValue():
		c.addValues(visible)
	}
	if qualifier == nil {
		c.addKeywords()
	}
}

// wantsObject reports whether a table or a database comes next, after a qualifier of so many tokens.
func (c *cursor) wantsObject(qualifierTokens int) bool {
	lead := c.last(qualifierTokens)
	if lead.Key == "DESC" { // Later in a statement it is a sort order.
		return len(c.before) == qualifierTokens+1
	}
	return isAny(lead, "FROM", "JOIN", "INTO", "OVERWRITE", "TABLE", "VIEW", "DESCRIBE", "EXISTS", "USE")
}

// listStart is the index of the token before the list of names that the word continues, such as its "(".
func (c *cursor) listStart() int {
	i := len(c.before) - 1
	for i > 0 && c.before[i].Key == "," {
		i -= 2
	}
	return i
}

// wantsDeclaredColumn reports whether CREATE TABLE is naming the column of a watermark, a key or a partition.
func (c *cursor) wantsDeclaredColumn() bool {
	start := c.listStart()
	if start < 2 || c.verb() != "CREATE" {
		return false
	}
	lead := c.before[start-1]
	return lead.Key == "WATERMARK" || c.before[start].Key == "(" && isAny(lead, "KEY", "BY")
}

func (c *cursor) addDeclaredColumns() {
	depth := 0
	for i, t := range c.before[:c.listStart()] {
		startsItem := depth == 1 && isAny(c.before[i-1], "(", ",")
		if startsItem && !ast.IsReserved(t.Key) && t.Key != "WATERMARK" {
			c.addNames("column", t.Value())
		}
		switch t.Key {
		case "(", "<":
			depth++
		case ")", ">":
			depth--
		}
	}
}

// wantsTargetColumn reports whether INSERT or ALTER TABLE is naming a column of its table.
func (c *cursor) wantsTargetColumn() bool {
	const longestHead = 7 // INSERT INTO a.b.c
	start := c.listStart()
	switch {
	case start < 2:
		return false
	case c.verb() == "INSERT":
		return c.before[start].Key == "(" && start <= longestHead && !containsAny(c.before, "SELECT", "VALUES")
	}
	return c.verb() == "ALTER" && isAny(c.last(0), "DROP", "RENAME", "MODIFY", "AFTER")
}

func (c *cursor) addTargetColumns() {
	const first = 2 // After INSERT INTO or ALTER TABLE.
	name := &ast.Name{}
	for i := first; i < len(c.before) && (i == first || c.before[i-1].Key == "."); i += 2 {
		name.Parts = append(name.Parts, &ast.Ident{Name: c.before[i].Value()})
	}
	if table := c.analysis.Schema(qualify.Table(c.analysis.Database(), name)); table != nil {
		c.addColumns(table.Fields(nil))
	}
	if c.verb() == "ALTER" {
		c.addKeywords()
	}
}

func (c *cursor) addKeywords() {
	c.addNames("keyword", syntax.Keywords(c.statementSoFar())...)
}

func (c *cursor) addObjects(qualifier []string) {
	objects := c.analysis.Catalog()
	list := func(space catalog.Space, parent catalog.ID) {
		for _, o := range append(objects.ListTemporary(space, parent), objects.List(space, parent)...) {
			c.add(Completion{Kind: o.Kind(), Label: o.ID.Base(), Detail: o.Options[spec.ConnectorName.Key], Doc: o.Comment})
		}
	}
	switch current := c.analysis.Database(); len(qualifier) {
	case 0:
		list(catalog.Tables, current)
		list(catalog.Databases, current.Parent())
		list(catalog.Catalogs, catalog.ID{})
	case 1:
		list(catalog.Tables, catalog.DatabaseID(current.Catalog, qualifier[0]))
		list(catalog.Databases, catalog.CatalogID(qualifier[0]))
	default:
		list(catalog.Tables, catalog.DatabaseID(qualifier[0], qualifier[1]))
	}
}

func (c *cursor) addColumns(columns []types.Field) {
	for _, f := range columns {
		if f.Name != placeholder {
			c.add(Completion{Kind: "column", Label: f.Name, Detail: f.Type.String(), Doc: f.Comment})
		}
	}
}

// wantsValue is false where only a keyword can come next.
func (c *cursor) wantsValue() bool {
	last := c.last(0)
	valueEnded := last.Key == ")" || last.Kind != syntax.Symbol && !ast.IsReserved(last.Key)
	phraseBegun := isAny(last, "GROUP", "ORDER", "PARTITION", "IS", "UNION", "INSERT", "CREATE", "ALTER", "DROP", "SHOW")
	return len(c.before) > 0 && !valueEnded && !phraseBegun
}

func (c *cursor) addValues(visible bind.Scope) {
	c.addColumns(visible.Aliases)
	for _, t := range visible.Tables {
		c.addColumns(t.Columns)
	}
	for _, t := range visible.Tables {
		if t.Name != "" {
			c.addNames("table", t.Name)
		}
	}
	c.addNames("function", c.analysis.FunctionNames()...)
	for _, name := range fn.Names() {
		if f := fn.Lookup(name); ast.IsLetter(rune(name[0])) {
			c.add(Completion{Kind: "function", Label: name, Detail: f.Syntax, Doc: f.Doc})
		}
	}
}

// fieldsAt gives the columns of the table, or the fields of the row, that a path names.
func fieldsAt(visible bind.Scope, path []string) (fields []types.Field) {
	for _, t := range visible.Tables {
		fields = append(fields, types.Field{Name: t.Name, Type: types.Row(t.Columns...)})
		fields = append(fields, t.Columns...)
	}
	for _, name := range path {
		i := slices.Index(types.Names(fields), name)
		if i < 0 || fields[i].Type.Kind != types.KindRow {
			return nil
		}
		fields = fields[i].Type.Fields
	}
	return fields
}

// localTable identifies a table of the current database.
func (c *cursor) localTable(name string) catalog.ID {
	current := c.analysis.Database()
	return catalog.TableID(current.Catalog, current.Database, name)
}
