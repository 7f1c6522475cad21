package syntax

import (
	"strconv"
	"unicode/utf16"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// parser is a recursive-descent parser. A rule that cannot go on panics with bailout, which try
// catches at the next point where reading can resume.
type parser struct {
	src    *Source
	tokens []Token
	pos    int
	diags  diag.List
	// depth counts nested rules, and stacked counts the operators above them.
	depth, stacked int
	// inMatch allows RUNNING and FINAL before an expression.
	inMatch bool
	// partial is the statement being read, once it is known what it defines.
	partial ast.Stmt
	// inserts is the text of each INSERT of the statement set being read.
	inserts []Fragment
	// wanted are the keywords that were tried at wantedAt, for suggestions.
	wanted   []string
	wantedAt int
	// wantedAtEnd, if set, collects the keywords that were tried at the end of the text.
	wantedAtEnd map[string]bool
}

type bailout struct{}

func newParser(src *Source) *parser {
	tokens, diags := lex(src, false)
	return &parser{src: src, tokens: tokens, diags: diags}
}

// try runs a rule, and reports whether it got to its end.
func (p *parser) try(rule func()) (ok bool) {
	depth := p.depth
	stacked := p.stacked
	inMatch := p.inMatch
	defer func() {
		if ok {
			return
		}
		if r := recover(); r != (bailout{}) {
			panic(r)
		}
		p.depth = depth
		p.stacked = stacked
		p.inMatch = inMatch
	}()
	rule()
	return true
}

func (p *parser) tok() *Token { return &p.tokens[p.pos] }

func (p *parser) peek(n int) *Token { return &p.tokens[min(p.pos+n, len(p.tokens)-1)] }

func (p *parser) next() *Token {
	t := p.tok()
	if t.Kind != EOF {
		p.pos++
	}
	return t
}

// since is the span from the token at start to the last one taken.
func (p *parser) since(start int) diag.Span {
	return p.tokens[start].To(p.tokens[max(start, p.pos-1)].Span)
}

// extend is the span from the start of n to the last token taken.
func (p *parser) extend(n ast.Node) diag.Span { return n.Pos().To(p.tokens[p.pos-1].Span) }

// consumed is the offset in the expanded script at which the last token taken ends.
func (p *parser) consumed() int { return p.tokens[p.pos-1].end() }

func (p *parser) fragment(start int) Fragment {
	from := int(p.tokens[start].offset)
	return Fragment{Text: p.src.Text[from:p.tokens[max(start, p.pos-1)].end()], Offset: from}
}

// at reports whether the next tokens are the given keywords or symbols.
func (p *parser) at(keys ...string) bool {
	for i, key := range keys {
		if t := p.peek(i); t.Key != key {
			p.want(key, i)
			return false
		}
	}
	return true
}

func (p *parser) want(key string, ahead int) {
	if key[0] < 'A' || key[0] > 'Z' {
		return
	}
	if p.wantedAtEnd != nil && p.peek(ahead).Kind == EOF {
		p.wantedAtEnd[key] = true
	}
	if ahead == 0 {
		if p.wantedAt != p.pos {
			p.wanted = p.wanted[:0]
			p.wantedAt = p.pos
		}
		p.wanted = append(p.wanted, key)
	}
}

func (p *parser) accept(keys ...string) bool {
	if !p.at(keys...) {
		return false
	}
	for range keys {
		p.next().keyword = true
	}
	return true
}

// acceptAny takes one of keys and returns it, or returns "".
func (p *parser) acceptAny(keys ...string) string {
	for _, key := range keys {
		if p.accept(key) {
			return key
		}
	}
	return ""
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		p.expectAny(key)
	}
}

func (p *parser) expectAny(keys ...string) string {
	key := p.acceptAny(keys...)
	if key == "" {
		p.unexpected(alternatives(keys))
	}
	return key
}

// nest enters a rule that may contain itself; the caller defers leave.
func (p *parser) nest() (stacked int) {
	p.depth++
	if p.depth > MaxNesting {
		p.fail(diag.Errorf(diag.LimitExceeded, p.tok().Span, "this is nested deeper than the limit of %d levels", MaxNesting))
	}
	return p.stacked
}

func (p *parser) leave(stacked int) {
	p.depth = p.depth - 1
	p.stacked = stacked
}

// stack counts one more operator on top of those before it.
func (p *parser) stack() {
	p.stacked++
	if p.stacked > MaxChain {
		p.fail(diag.Errorf(diag.LimitExceeded, p.tok().Span, "this chain is longer than the limit of %d operators", MaxChain))
	}
}

// commaList reads one or more items.
func commaList[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") {
		p.refuseTrailingComma()
		items = append(items, item())
	}
	return items
}

// parenList reads one or more items in parentheses.
func parenList[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := commaList(p, item)
	p.closeList(")")
	return items
}

// optionalParenList reads parentheses that may be empty.
func optionalParenList[T any](p *parser, item func() T) []T {
	if p.accept("(", ")") {
		return nil
	}
	return parenList(p, item)
}

func (p *parser) closeList(closer string) {
	if !p.accept(closer) {
		p.unexpected(alternatives([]string{",", closer}))
	}
}

func (t *Token) isName() bool { return t.Kind == QuotedName || t.Kind == Word && !t.reserved }

func (p *parser) ident() *ast.Ident {
	t := p.tok()
	switch {
	case t.Kind == QuotedName:
		return p.takeIdent(t.Value(), true)
	case t.Kind != Word:
		p.unexpected("a name")
	case t.reserved:
		p.reservedName()
	}
	return p.takeIdent(t.Text, false)
}

func (p *parser) takeIdent(name string, quoted bool) *ast.Ident {
	t := p.next()
	if len(name) > MaxNameLength && len(utf16.Encode([]rune(name))) > MaxNameLength {
		p.report(diag.Errorf(diag.LimitExceeded, t.Span, "this name is longer than the limit of %d characters", MaxNameLength))
	}
	return &ast.Ident{Span: t.Span, Name: name, Quoted: quoted}
}

func (p *parser) name() *ast.Name {
	start := p.pos
	parts := []*ast.Ident{p.ident()}
	for p.at(".") && p.peek(1).Key != "*" {
		p.next()
		parts = append(parts, p.ident())
	}
	return &ast.Name{Span: p.since(start), Parts: parts}
}

func (p *parser) identList() []*ast.Ident { return parenList(p, p.ident) }

func (p *parser) str() *ast.String {
	if p.tok().Kind != String {
		p.unexpected("a string in single quotes")
	}
	l := p.stringLiteral()
	return &ast.String{Span: l.Span, Value: l.Value}
}

// integer reads a whole number that is part of the syntax, such as a precision.
func (p *parser) integer() int {
	n, err := strconv.ParseInt(p.tok().Text, 10, 32)
	if p.tok().Kind != Number || err != nil {
		p.unexpected("a whole number of at most 2147483647")
	}
	p.next()
	return int(n)
}

func (p *parser) options() *ast.Options {
	start := p.pos
	list := optionalParenList(p, p.option)
	return &ast.Options{Span: p.since(start), List: list}
}

func (p *parser) option() *ast.Option {
	key := p.str()
	p.expect("=")
	if t := p.tok(); t.Kind == Number || t.Kind == Word {
		quoted := ast.QuoteString(t.Text)
		p.fail(diag.Errorf(diag.SyntaxError, t.Span, "an option's value needs single quotes").WithFix(t.Span, quoted))
	}
	value := p.str()
	return &ast.Option{Span: p.extend(key), Key: key, Value: value}
}

func (p *parser) hints() []*ast.Hint {
	if !p.accept("/*+") {
		return nil
	}
	hints := commaList(p, p.hint)
	p.closeList("*/")
	return hints
}

func (p *parser) hint() *ast.Hint {
	h := &ast.Hint{Name: p.ident()}
	switch {
	case p.at("(") && p.peek(2).Key == "=":
		h.Options = parenList(p, func() *ast.Option {
			key := p.hintWord()
			p.expect("=")
			value := p.str()
			return &ast.Option{Span: p.extend(key), Key: key, Value: value}
		})
	case p.at("("):
		h.Args = optionalParenList(p, p.hintWord)
	}
	h.Span = p.extend(h.Name)
	return h
}

func (p *parser) hintWord() *ast.String {
	switch t := p.tok(); t.Kind {
	case String:
		return p.str()
	case Number:
		return &ast.String{Span: p.next().Span, Value: t.Text}
	}
	id := p.ident()
	return &ast.String{Span: id.Span, Value: id.Name}
}
