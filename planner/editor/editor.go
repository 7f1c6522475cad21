// Package editor serves a SQL editor: it says what may be typed at a cursor, and what a word stands for.
// The script may be half typed, so it is read as tokens, and repaired until the planner can analyse it.
package editor

import (
	"slices"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/planner"
	"sluice/planner/internal/bind"
)

// cursor is the place in a script at which something is being typed.
type cursor struct {
	request planner.Request
	// analysis is of the script as it was last repaired.
	analysis planner.Analysis
	word     diag.Span
	// inString says that the word is a string literal.
	inString bool
	// before and after are the other tokens of its statement, without comments.
	before, after []syntax.Token
	items         []Completion
}

// newCursor finds the word at a byte offset, and the tokens around it. Nothing can be typed unless ok.
func newCursor(request planner.Request, offset int) (c *cursor, ok bool) {
	c = &cursor{
		request:  request,
		analysis: planner.Analyze(request, nil),
		word:     diag.Span{Start: offset, End: offset},
	}
	if len(request.SQL) > syntax.MaxScriptBytes {
		return c, false
	}
	for _, t := range syntax.Tokens(request.SQL) {
		touched := t.Start < offset && offset <= t.End
		switch {
		case t.Kind == syntax.Comment:
			if touched && (offset < t.End || !strings.HasPrefix(t.Text, "/*")) {
				return c, false
			}
		case touched && isBeingTyped(t, offset):
			c.word = t.Span
			c.inString = t.Text[0] == '\''
			if t.Kind != syntax.Invalid {
				continue
			}
			c.word.End = offset
			if !c.inString { // An open backtick has swallowed what follows.
				c.after = tokensUntilSemicolon(request.SQL, offset)
				return c, true
			}
		case t.Key == ";" && t.End <= offset:
			c.before = nil
		case t.End <= offset:
			c.before = append(c.before, t)
		case t.Key == ";":
			return c, true
		default:
			c.after = append(c.after, t)
		}
	}
	return c, true
}

func isBeingTyped(t syntax.Token, offset int) bool {
	switch t.Kind {
	case syntax.Word, syntax.QuotedName, syntax.Invalid:
		return true
	case syntax.String:
		return offset < t.End
	}
	return false
}

func tokensUntilSemicolon(sql string, offset int) (tokens []syntax.Token) {
	for _, t := range syntax.CodeTokens(sql[offset:]) {
		if t.Key == ";" {
			break
		}
		t.Start += offset
		t.End += offset
		tokens = append(tokens, t)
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

// verb is the first word of the statement.
func (c *cursor) verb() string {
	if len(c.before) == 0 {
		return ""
	}
	return c.before[0].Key
}

// statementSoFar is the text of the statement up to the word.
func (c *cursor) statementSoFar() string {
	if len(c.before) == 0 {
		return ""
	}
	return c.request.SQL[c.before[0].Start:c.word.Start]
}

func isAny(t syntax.Token, keys ...string) bool { return slices.Contains(keys, t.Key) }

func containsAny(tokens []syntax.Token, keys ...string) bool {
	return slices.ContainsFunc(tokens, func(t syntax.Token) bool { return isAny(t, keys...) })
}

// analyze plans a text in place of the script, and reports whether its last statement parsed.
func (c *cursor) analyze(text string) bool {
	statements := syntax.Parse(text, c.request.Variables).Statements
	c.analysis = planner.Analyze(c.request, statements)
	return len(statements) > 0 && !statements[len(statements)-1].Broken
}

const (
	// placeholder is the name that stands for the word in a repaired script.
	placeholder = "?"
	// maxUnfinished is how many tokens at the end of a statement may be given up as half typed.
	maxUnfinished = 8
)

// expressionEndings close the constructs that an expression may be in the middle of.
var expressionEndings = []string{"", " END", " THEN 1 END", " AND 1"}

// scope repairs the statement around the cursor in a few ways, until one parses, and gives what is visible there.
func (c *cursor) scope() bind.Scope {
	const word = "`" + placeholder + "`"
	head := c.request.SQL[:c.word.Start] + word
	for _, rest := range c.possibleRests() {
		for _, ending := range expressionEndings {
			tail := c.tail(ending, rest)
			if !syntax.Parses(c.statementSoFar()+word+tail, c.request.Variables) {
				continue
			}
			if parsed := c.analyze(head + tail); parsed {
				return c.analysis.ScopeAt(c.word.Start)
			}
		}
	}
	c.analyze(head)
	return bind.Scope{}
}

// possibleRests lists what to keep of the tokens after the cursor, the most first: all of them or those
// from FROM on, with ever more of the end given up, and at last none.
func (c *cursor) possibleRests() (rests [][]syntax.Token) {
	from := slices.IndexFunc(c.after, func(t syntax.Token) bool { return t.Key == "FROM" })
	shortest := max(len(c.after)-maxUnfinished, from+1, 0)
	for end := len(c.after); end > shortest; end-- {
		rests = append(rests, c.after[:end], c.after[max(from, 0):end])
	}
	return append(rests, nil)
}

// tail gives the text that follows the cursor, with the parentheses that are left open closed.
func (c *cursor) tail(ending string, rest []syntax.Token) string {
	closers := strings.Repeat(")", max(openParentheses(c.before)+openParentheses(rest), 0))
	if len(rest) == 0 {
		return ending + closers
	}
	text := " " + c.request.SQL[rest[0].Start:rest[len(rest)-1].End]
	afterSelect := strings.HasSuffix(strings.TrimSpace(c.statementSoFar()), "SELECT")
	if rest[0].Key == "FROM" && containsAny(c.before, "(") && !afterSelect { // A call in the select list is open.
		return ending + closers + text
	}
	return ending + text + closers
}

func openParentheses(tokens []syntax.Token) (open int) {
	for _, t := range tokens {
		switch t.Key {
		case "(":
			open++
		case ")":
			open--
		}
	}
	return open
}
