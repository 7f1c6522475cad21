package planner

import (
	"maps"
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/internal/bind"
	"sluice/planner/internal/schema"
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

// maxUnfinished is how many tokens at the end of a statement may be given up as half typed.
const maxUnfinished = 8

// cursor is the place in a script at which something is being typed.
type cursor struct {
	*session
	word diag.Span
	// before and after are the other tokens of its statement, without comments.
	before, after []syntax.Token
	items         []Completion
}

// Complete lists what may be typed at a byte offset of the request's script, which may be half typed.
func Complete(request Request, offset int) (*Completions, error) {
	c := &cursor{session: newSession(request)}
	quoted, ok := c.locate(offset)
	switch {
	case !ok:
	case quoted:
		c.completeString()
	default:
		c.completeWord()
	}
	typed := strings.ToLower(strings.Trim(request.SQL[c.word.Start:max(min(offset, c.word.End), c.word.Start)], "`'"))
	var starting, containing []Completion
	seen := map[[2]string]bool{}
	for _, item := range c.items {
		label := strings.ToLower(item.Label)
		key := [2]string{item.Label, item.Kind}
		if !seen[key] && strings.HasPrefix(label, typed) {
			starting = append(starting, item)
		} else if !seen[key] && item.Kind != "keyword" && strings.Contains(label, typed) {
			containing = append(containing, item)
		}
		seen[key] = true
	}
	items := append(append([]Completion{}, starting...), containing...)
	return &Completions{Replace: c.word, Items: items[:min(len(items), maxCompletions)]}, c.catalog.Err()
}

// locate finds the word at offset, and the tokens around it. Nothing is completed in a comment.
func (c *cursor) locate(offset int) (quoted, ok bool) {
	c.word = diag.Span{Start: offset, End: offset}
	if len(c.SQL) > syntax.MaxScriptBytes {
		return false, false
	}
	for _, t := range syntax.Tokens(c.SQL) {
		touched := t.Start < offset && offset <= t.End
		switch {
		case t.Kind == syntax.Comment:
			if touched && (offset < t.End || !strings.HasPrefix(t.Text, "/*")) {
				return false, false
			}
		case touched && (t.Kind == syntax.Word || t.Kind == syntax.QuotedName || t.Kind == syntax.Invalid || t.Kind == syntax.String && offset < t.End):
			c.word = t.Span
			quoted = t.Text[0] == '\''
			if t.Kind == syntax.Invalid {
				c.word.End = offset
				if !quoted { // An open backtick has swallowed what follows.
					c.after = tokensUntilSemicolon(c.SQL, offset)
					return false, true
				}
			}
		case t.Key == ";" && t.End <= offset:
			c.before = nil
		case t.End <= offset:
			c.before = append(c.before, t)
		case t.Key == ";":
			return quoted, true
		default:
			c.after = append(c.after, t)
		}
	}
	return quoted, true
}

func tokensUntilSemicolon(sql string, offset int) (tokens []syntax.Token) {
	for _, t := range syntax.Tokens(sql[offset:]) {
		if t.Key == ";" {
			break
		}
		t.Start, t.End = t.Start+offset, t.End+offset
		if t.Kind != syntax.Comment {
			tokens = append(tokens, t)
		}
	}
	return tokens
}

// last is the token n places before the word, or a blank one.
func (c *cursor) last(n int) syntax.Token {
	if n >= len(c.before) {
		return syntax.Token{}
	}
	return c.before[len(c.before)-1-n]
}

// table gives a nil definition unless id is a valid table.
func (c *cursor) table(id catalog.ID) (*catalog.Object, *definition) {
	if o := c.catalog.Get(id); o != nil && o.Table != nil {
		return o, c.definition(o, c.word)
	}
	return nil, nil
}

func (c *cursor) add(kind, label, detail, doc string) {
	item := Completion{Label: label, Text: label, Kind: kind, Detail: detail, Doc: doc}
	switch kind {
	case "column", "table", "view", "database", "catalog":
		item.Text = ast.QuoteIdent(label)
	case "option", "value", "setting":
		item.Text = ast.QuoteString(label)
	}
	c.items = append(c.items, item)
}

func (c *cursor) completeString() {
	isValue := c.last(0).Key == "="
	if len(c.before) > 0 && (c.before[0].Key == "SET" || c.before[0].Key == "RESET") {
		for _, name := range settings.Names() {
			info := settings.Lookup(name)
			if !isValue {
				c.add("setting", name, info.Type, info.Doc)
			}
			for i := 0; isValue && name == c.last(1).Value() && i < len(info.Choices); i++ {
				c.add("value", info.Choices[i], "", "")
			}
		}
		return
	}
	options, columns := c.optionsAround()
	switch {
	case options == nil:
	case isValue:
		for _, value := range spec.CompleteValues(options, c.last(1).Value()) {
			c.add("value", value, "", "")
		}
	default:
		for _, o := range spec.CompleteKeys(options, columns) {
			c.add("option", o.Key, o.Type, o.Doc)
		}
	}
}

// optionsAround gives the options and columns of the table whose WITH clause or hint holds the cursor.
func (c *cursor) optionsAround() (options spec.Options, columns []types.Field) {
	open := len(c.before) - 1
	for open > 0 && c.before[open].Key != "(" && c.before[open].Key != ")" {
		open--
	}
	if open < 1 || c.before[open].Key != "(" || !slices.Contains([]string{"WITH", "OPTIONS", "SET"}, c.before[open-1].Key) {
		return nil, nil
	}
	c.analyse(c.SQL[:c.before[open].End] + map[bool]string{true: "'' = '') */", false: ")"}[c.before[open-1].Key == "OPTIONS"])
	options = spec.Options{}
	for i := open - 1; i >= 0 && columns == nil; i-- {
		if t := c.before[i]; t.Kind != syntax.String && (c.before[open-1].Key != "WITH" || i > 0 && c.before[i-1].Key != "(" && c.before[i-1].Key != ",") {
			if o, def := c.table(c.localTableID(t.Value())); def != nil {
				maps.Copy(options, o.Options)
				columns = def.Fields(schema.Column.Physical)
			}
		}
	}
	for _, tokens := range [][]syntax.Token{c.before[open:], c.after} {
		for i := 2; i < len(tokens); i++ {
			if tokens[i-1].Key == "=" && tokens[i].Kind == syntax.String {
				options[tokens[i-2].Value()] = tokens[i].Value()
			}
		}
	}
	return options, columns
}

// analyse plans a text in place of the script, and reports whether its last statement parsed.
func (c *cursor) analyse(text string) bool {
	c.session = newSession(c.Request)
	c.index = &bind.Index{}
	statements := syntax.Parse(text, c.Variables).Statements
	c.run(statements)
	return len(statements) > 0 && !statements[len(statements)-1].Broken
}

// scope mends the statement around the cursor in a few ways, until one parses, and gives what is visible there.
func (c *cursor) scope() bind.Scope {
	const placeholder = "`?`"
	head := c.SQL[:c.word.Start] + placeholder
	from := slices.IndexFunc(c.after, func(t syntax.Token) bool { return t.Key == "FROM" })
	var rests [][]syntax.Token
	for end := len(c.after); end > max(len(c.after)-maxUnfinished, from+1, 0); end-- {
		rests = append(rests, c.after[:end], c.after[max(from, 0):end])
	}
	for _, rest := range append(rests, nil) {
		for _, ending := range []string{"", " END", " THEN 1 END", " AND 1"} {
			if tail := c.closed(ending, rest); syntax.Parses(c.SQL[c.statementStart():c.word.Start]+placeholder+tail, c.Variables) && c.analyse(head+tail) {
				found, _ := c.index.ScopeAt(c.word.Start)
				return found
			}
		}
	}
	c.analyse(head)
	return bind.Scope{}
}

func (c *cursor) statementStart() int {
	if len(c.before) == 0 {
		return c.word.Start
	}
	return c.before[0].Start
}

// closed gives what follows the cursor, with the parentheses that are left open closed.
func (c *cursor) closed(ending string, rest []syntax.Token) string {
	depth := func(tokens []syntax.Token) (open int) {
		for _, t := range tokens {
			open += map[string]int{"(": 1, ")": -1}[t.Key]
		}
		return open
	}
	closers := strings.Repeat(")", max(depth(c.before)+depth(rest), 0))
	if len(rest) == 0 {
		return ending + closers
	}
	text := " " + c.SQL[rest[0].Start:rest[len(rest)-1].End]
	if rest[0].Key == "FROM" && slices.ContainsFunc(c.before, func(t syntax.Token) bool { return t.Key == "(" }) && !strings.HasSuffix(strings.TrimSpace(c.SQL[:c.word.Start]), "SELECT") {
		return ending + closers + text
	}
	return ending + text + closers
}

var tableWords = []string{"FROM", "JOIN", "INTO", "OVERWRITE", "TABLE", "VIEW", "DESCRIBE", "DESC", "EXISTS", "USE"}

func (c *cursor) completeWord() {
	visible := c.scope()
	var path []string
	for n := 0; c.last(n).Key == "."; n += 2 {
		path = slices.Insert(path, 0, c.last(n+1).Value())
	}
	switch lead := c.last(2 * len(path)).Key; {
	case slices.Contains(tableWords, lead) && (lead != "DESC" || len(c.before) <= 2*len(path)+1):
		for i := 0; path == nil && i < len(visible.CommonTables); i++ {
			c.add("view", visible.CommonTables[i], "WITH", "")
		}
		c.addObjects(path)
	case c.addOwnColumns():
		return
	case path != nil:
		c.addColumns(fieldsAt(visible, path))
		return
	default:
		c.addValues(visible)
	}
	if path == nil {
		c.addKeywords()
	}
}

// addOwnColumns reports whether the statement wants a column of the table that it is about, and adds those.
func (c *cursor) addOwnColumns() bool {
	open := len(c.before) - 1
	for open > 0 && c.before[open].Key == "," {
		open -= 2
	}
	if open < 2 {
		return false
	}
	switch verb, lead, listed := c.before[0].Key, c.before[open-1].Key, c.before[open].Key == "("; {
	case verb == "CREATE" && (lead == "WATERMARK" || listed && (lead == "KEY" || lead == "BY")):
		depth := 0
		for i, t := range c.before[:open] {
			if depth == 1 && (c.before[i-1].Key == "(" || c.before[i-1].Key == ",") && !ast.IsReserved(t.Key) && t.Key != "WATERMARK" {
				c.add("column", t.Value(), "", "")
			}
			depth += map[string]int{"(": 1, ")": -1, "<": 1, ">": -1}[t.Key]
		}
	case verb == "INSERT" && listed && open <= 7 && !slices.ContainsFunc(c.before, func(t syntax.Token) bool { return t.Key == "SELECT" || t.Key == "VALUES" }),
		verb == "ALTER" && slices.Contains([]string{"DROP", "RENAME", "MODIFY", "AFTER"}, c.last(0).Key):
		name := &ast.Name{}
		for i := 2; i < len(c.before) && (i == 2 || c.before[i-1].Key == "."); i += 2 {
			name.Parts = append(name.Parts, &ast.Ident{Name: c.before[i].Value()})
		}
		if _, def := c.table(c.tableID(name)); def != nil {
			c.addColumns(def.Fields(nil))
		}
		if verb == "ALTER" {
			c.addKeywords()
		}
	default:
		return false
	}
	return true
}

func (c *cursor) addKeywords() {
	for _, word := range syntax.Keywords(c.SQL[c.statementStart():c.word.Start]) {
		c.add("keyword", word, "", "")
	}
}

func (c *cursor) addObjects(path []string) {
	list := func(space catalog.Space, parent catalog.ID) {
		for _, o := range append(c.catalog.ListTemporary(space, parent), c.catalog.List(space, parent)...) {
			c.add(o.Kind(), o.ID.Base(), o.Options[spec.ConnectorName.Key], o.Comment)
		}
	}
	switch len(path) {
	case 0:
		list(catalog.Tables, c.database)
		list(catalog.Databases, c.database.Parent())
		list(catalog.Catalogs, catalog.ID{})
	case 1:
		list(catalog.Tables, catalog.DatabaseID(c.database.Catalog, path[0]))
		list(catalog.Databases, catalog.CatalogID(path[0]))
	default:
		list(catalog.Tables, catalog.DatabaseID(path[0], path[1]))
	}
}

func (c *cursor) addColumns(columns []types.Field) {
	for _, f := range columns {
		if f.Name != "?" {
			c.add("column", f.Name, f.Type.String(), f.Comment)
		}
	}
}

func (c *cursor) addValues(visible bind.Scope) {
	if last := c.last(0); last.Kind != syntax.Symbol && !ast.IsReserved(last.Key) || last.Key == ")" || len(c.before) == 0 {
		return // A value has just ended, so a keyword comes next.
	} else if slices.Contains([]string{"GROUP", "ORDER", "PARTITION", "IS", "UNION", "INSERT", "CREATE", "ALTER", "DROP", "SHOW"}, last.Key) {
		return
	}
	c.addColumns(visible.Aliases)
	for _, t := range visible.Tables {
		c.addColumns(t.Columns)
	}
	for _, t := range visible.Tables {
		if t.Name != "" {
			c.add("table", t.Name, "", "")
		}
	}
	for _, name := range (resolver{c.session, c.place}).FunctionNames() {
		c.add("function", name, "", "")
	}
	for _, name := range fn.Names() {
		if f := fn.Lookup(name); ast.IsLetter(rune(name[0])) {
			c.add("function", name, f.Syntax, f.Doc)
		}
	}
}

// fieldsAt gives the columns of the table, or the fields of the row, that a path names.
func fieldsAt(visible bind.Scope, path []string) (fields []types.Field) {
	for _, t := range visible.Tables {
		fields = append(append(fields, types.Field{Name: t.Name, Type: types.Row(t.Columns...)}), t.Columns...)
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
