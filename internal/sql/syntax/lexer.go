package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax/ast"
)

// TokenKind says what a token is.
type TokenKind uint8

// The kinds of token.
const (
	EOF        TokenKind = iota
	Word                 // A keyword, or a name without backticks.
	QuotedName           // `name`
	String               // 'text', perhaps after X, N, E, U& or _charset.
	Number               // Without a sign.
	Symbol               // An operator, punctuation, or the /*+ or */ around a hint.
	Comment              // With its markers, without the line's end.
	Variable             // A ${name} that was not expanded.
	Misquoted            // Text in double or typographic quotes, which Flink refuses.
	Invalid              // Something that the lexer has reported.
)

// Token is a word, literal or symbol of a script. Its span is in the text as sent.
type Token struct {
	diag.Span
	Text string // As written, after expansion.
	Key  string // A Word in upper case, or a Symbol in ASCII; otherwise empty.
	Kind TokenKind

	reserved bool
	keyword  bool  // The parser took it as a keyword, not as a name.
	bracket  bool  // The parser took a < or a > as a bracket of a type.
	offset   int32 // Of Text in the expanded script.
}

// Tokens returns the tokens of text, comments included and variables left as
// written. It accepts any text.
func Tokens(text string) []Token {
	tokens, _ := lex(&Source{Text: text}, true)
	return tokens[:len(tokens)-1]
}

type lexer struct {
	// statementStart is the index of the token after the last semicolon.
	statementStart int
	src            *Source
	text, upper    string
	keepComments   bool
	tokens         []Token
	diags          diag.List
	inHint         bool

	// A missing quote turns the later strings inside out, so the one that runs
	// off the end is rarely at fault. The first to span lines is the suspect.
	suspect, blamed int
	ranOff          bool
}

// lex returns the tokens of src, the last of which is EOF.
func lex(src *Source, keepComments bool) ([]Token, diag.List) {
	first := lexer{src: src, text: src.Text, upper: upperASCII(src.Text), keepComments: keepComments, suspect: -1, blamed: -1}
	second := first
	first.run()
	if !first.ranOff || first.suspect < 0 {
		return first.tokens, first.diags
	}
	second.blamed = first.suspect
	second.run()
	if second.ranOff {
		return first.tokens, first.diags
	}
	return second.tokens, second.diags
}

func upperASCII(s string) string {
	b := []byte(s)
	for i, c := range b {
		if c-'a' < 26 {
			b[i] = c - 'a' + 'A'
		}
	}
	return string(b)
}

func (l *lexer) run() {
	l.tokens = make([]Token, 0, min(len(l.text)/4, 1<<16)+4)
	i := len(l.text) - len(strings.TrimPrefix(l.text, diag.BOM))
	for i < len(l.text) {
		switch c := l.text[i]; {
		case c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f':
			i++
		case isDigit(c) || c == '.' && i+1 < len(l.text) && isDigit(l.text[i+1]):
			i = l.emit(Number, i, i+numberLength(l.text[i:]), "")
		case c == '\'':
			i = l.string(i, i)
		case c == '`':
			i = l.quotedName(i)
		case c == '$' && variableLength(l.text[i:]) > 0:
			i = l.emit(Variable, i, i+variableLength(l.text[i:]), "")
		default:
			if n := wordLength(l.text[i:]); n > 0 {
				i = l.word(i, i+n)
			} else {
				i = l.symbol(i)
			}
		}
	}
	l.emit(EOF, i, i, "")
}

func (l *lexer) emit(kind TokenKind, start, end int, key string) int {
	if kind != Comment || l.keepComments {
		l.tokens = append(l.tokens, Token{
			Span: l.src.Origin(start, end), Text: l.text[start:end], Key: key, Kind: kind,
			reserved: kind == Word && ast.IsReserved(key), offset: int32(start),
		})
	}
	return end
}

// report records an error in a range of the expanded text, which fix replaces if given.
func (l *lexer) report(start, end int, message, hint string, fix ...string) {
	if len(l.diags) > MaxErrors {
		return
	}
	d := diag.Errorf(diag.SyntaxError, l.src.Origin(start, end), "%s", message)
	d.Hint = hint
	if len(fix) > 0 {
		d = d.WithFix(d.Span, fix[0])
	}
	if name := l.src.variableIn(start, end); name != "" {
		d = inVariable(d.Span, name)
	}
	l.diags.Add(d)
}

// inVariable stands in for any error in the value of a variable, which may be a secret.
func inVariable(at diag.Span, name string) diag.Diagnostic {
	return diag.Errorf(diag.SyntaxError, at, "the value of variable %q is not valid SQL here", name).
		WithHint("if it is meant as text, write '${%s}' in quotes", name)
}

func isDigit(c byte) bool { return c-'0' < 10 }

func digitsEnd(s string, i int) int {
	for i < len(s) && isDigit(s[i]) {
		i++
	}
	return i
}

func numberLength(s string) int {
	n := digitsEnd(s, 0)
	if n < len(s) && s[n] == '.' {
		n = digitsEnd(s, n+1)
	}
	if n+1 < len(s) && s[n]|0x20 == 'e' {
		exponent := n + 1
		if s[exponent] == '+' || s[exponent] == '-' {
			exponent++
		}
		if end := digitsEnd(s, exponent); end > exponent {
			return end
		}
	}
	return n
}

func wordLength(s string) int {
	for i, r := range s {
		if !ast.IsLetter(r) && (r < '0' || r > '9') || r == '$' && variableLength(s[i:]) > 0 {
			return i
		}
	}
	return len(s)
}

func lineLength(s string) int {
	if n := strings.IndexAny(s, "\r\n"); n >= 0 {
		return n
	}
	return len(s)
}

// commentLength returns the length of the comment that s starts with, or 0. A hint is no comment.
func commentLength(s string) int {
	switch {
	case strings.HasPrefix(s, "--") || strings.HasPrefix(s, "//"):
		return lineLength(s)
	case !strings.HasPrefix(s, "/*") || strings.HasPrefix(s, "/*+"):
		return 0
	}
	if n := strings.Index(s[2:], "*/"); n >= 0 {
		return n + len("/**/")
	}
	return len(s)
}

func (l *lexer) word(start, end int) int {
	key, rest := l.upper[start:end], l.text[end:]
	switch {
	case strings.HasPrefix(rest, "'") && (key == "X" || key == "N" || key == "E" || len(key) > 1 && key[0] == '_'):
		return l.string(start, end)
	case key == "U" && strings.HasPrefix(rest, "&'"):
		return l.string(start, end+1)
	}
	return l.emit(Word, start, end, key)
}

// quotedLength returns the length of what s starts with, up to the partner of
// its first byte, or -1. Inside, that byte is doubled. Only a string may span lines.
func quotedLength(s string, backslashes bool) int {
	for i := 1; i < len(s); i++ {
		switch c := s[i]; {
		case c == '\\' && backslashes, c == s[0] && i+1 < len(s) && s[i+1] == c:
			i++
		case c == s[0]:
			return i + 1
		case s[0] != '\'' && (c == '\n' || c == '\r'):
			return -1
		}
	}
	return -1
}

func (l *lexer) string(start, quote int) int {
	n := -1
	if !l.ranOff {
		n = quotedLength(l.text[quote:], l.upper[start:quote] == "E")
	}
	if n >= 0 && start != l.blamed {
		if l.suspect < 0 && lineLength(l.text[quote:quote+n]) < n {
			l.suspect = start
		}
		return l.emit(String, start, quote+n, "")
	}
	l.ranOff = start != l.blamed
	end := l.unclosedEnd(quote)
	hint := "end it with ', and write '' for a quote inside it"
	if strings.Contains(l.text[strings.LastIndexByte(l.text[:start], '\n')+1:end], `\'`) {
		hint = "a backslash does not escape a quote in Flink SQL: write '' instead"
	}
	l.report(start, end, "this string has no closing quote", hint)
	return l.emit(Invalid, start, end, "")
}

// unclosedEnd guesses where something unclosed was meant to end: with its line,
// but before a last semicolon, so that later statements are still checked.
func (l *lexer) unclosedEnd(start int) int {
	line := l.text[start : start+lineLength(l.text[start:])]
	return start + len(strings.TrimRight(line, "; \t"))
}

func (l *lexer) quotedName(start int) int {
	switch n := quotedLength(l.text[start:], false); {
	case n < 0:
		end := l.unclosedEnd(start)
		l.report(start, end, "this name has no closing backtick on its line", "")
		return l.emit(Invalid, start, end, "")
	case n == len("``"):
		l.report(start, start+n, "a name cannot be empty", "")
		return l.emit(Invalid, start, start+n, "")
	default:
		return l.emit(QuotedName, start, start+n, "")
	}
}

// inBareSetting reports whether a place is within a value of SET that has no quotes, as in SET dir=hdfs:///ck.
func (l *lexer) inBareSetting(i int) bool {
	statement := l.tokens[l.statementStart:]
	first := slices.IndexFunc(statement, func(t Token) bool { return t.Kind != Comment })
	if first < 0 || statement[first].Key != "SET" {
		return false
	}
	last := statement[len(statement)-1]
	return last.end() == i && last.Kind != String
}

func (l *lexer) symbol(i int) int {
	rest := l.text[i:]
	two := rest[:min(2, len(rest))]
	switch two {
	case "--", "//", "/*":
		if two == "//" && l.inBareSetting(i) {
			break
		}
		if strings.HasPrefix(rest, "/*+") && strings.Contains(rest[2:], "*/") {
			l.inHint = true
			return l.emit(Symbol, i, i+len("/*+"), "/*+")
		}
		if two == "/*" && !strings.Contains(rest[2:], "*/") {
			l.report(i, i+2, "this comment has no closing */", "")
			return l.emit(Invalid, i, len(l.text), "")
		}
		return l.emit(Comment, i, i+commentLength(rest), "")
	case "*/":
		if l.inHint {
			l.inHint = false
			return l.emit(Symbol, i, i+2, two)
		}
	case "<>", "<=", ">=", "||", "=>", "!=", "==", "&&", "::":
		return l.emit(Symbol, i, i+2, two)
	}
	if rest[0] == ';' && !l.inHint {
		l.statementStart = len(l.tokens) + 1
	}
	switch c := rest[0]; {
	case c == ';' && l.inHint:
		l.report(i, i+1, `a hint cannot hold ";"`, "separate hints with commas")
		return l.emit(Invalid, i, i+1, "")
	case strings.IndexByte("(),;.=<>+-*/%[]{}?:|^!&", c) >= 0:
		return l.emit(Symbol, i, i+1, rest[:1])
	case c == '#':
		l.report(i, i+1, `"#" does not start a comment in Flink SQL`, "start it with --", "--")
		return l.emit(Comment, i, i+lineLength(rest), "")
	}
	return l.foreign(i)
}

// closingQuotes pairs the quotes that other dialects and word processors use.
var closingQuotes = map[rune]string{'"': `"`, '“': "”“", '”': "”", '‘': "’‘'", '’': "’'", '＇': "＇", '＂': "＂"}

// lookalikes maps the punctuation that folding of widths does not.
var lookalikes = strings.NewReplacer("。", ".", "、", ",", "【", "[", "】", "]", "−", "-", "–", "-", "≠", "<>", "≤", "<=", "≥", ">=")

// foreign reads a character that Flink's lexer refuses, as what was probably meant.
func (l *lexer) foreign(i int) int {
	r, size := utf8.DecodeRuneInString(l.text[i:])
	end := i + size
	if closers, ok := closingQuotes[r]; ok {
		n := strings.IndexAny(l.text[end:], closers+"\r\n")
		if n < 0 || lineLength(l.text[end+n:end+n+1]) == 0 {
			l.report(i, end, "this "+string(r)+" has no partner on its line", "strings go in single quotes, and names in backticks")
			return l.emit(Invalid, i, l.unclosedEnd(i), "")
		}
		_, size = utf8.DecodeRuneInString(l.text[end+n:])
		return l.emit(Misquoted, i, end+n+size, "")
	}
	switch meant := width.Fold.String(string(r)); {
	case r == utf8.RuneError && size == 1:
		l.report(i, end, "the script is not valid UTF-8 here", "save the file as UTF-8")
	case unicode.IsSpace(r) || unicode.Is(unicode.Cf, r):
		l.report(i, end, fmt.Sprintf("invisible character %U", r), "replace it with a plain space", " ")
		return end
	case unicode.IsLetter(r):
		end = i + len(l.text[i:]) - len(strings.TrimLeftFunc(l.text[i:], isNamePart))
		start := i
		if last := len(l.tokens) - 1; last >= 0 && l.tokens[last].Kind == Word && l.tokens[last].end() == i {
			start = int(l.tokens[last].offset)
			l.tokens = l.tokens[:last]
		}
		quoted := ast.Backtick(l.text[start:end])
		l.report(start, end, fmt.Sprintf("a name with %q in it needs backticks", string(r)), "write "+quoted, quoted)
		return l.emit(Word, start, end, l.upper[start:end])
	case size > 1 && strings.ContainsAny(lookalikes.Replace(meant), "(),;.=<>+-*/%[]?:"):
		meant = lookalikes.Replace(meant)
		l.report(i, end, fmt.Sprintf("full-width or typographic %q in place of %q", string(r), meant),
			fmt.Sprintf("type the ASCII %q", meant), meant)
		return l.emit(Symbol, i, end, meant)
	default:
		l.report(i, end, fmt.Sprintf("unexpected character %q", string(r)),
			"put it in single quotes as text, or in backticks as part of a name")
	}
	return l.emit(Invalid, i, end, "")
}

func isNamePart(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

// end is the offset after the token in the expanded script.
func (t *Token) end() int { return int(t.offset) + len(t.Text) }

// Value is the text of a name or a plain string, without its quotes.
func (t Token) Value() string {
	switch t.Kind {
	case String:
		return unquote(t.Text)
	case QuotedName:
		return strings.ReplaceAll(t.Text[1:len(t.Text)-1], "``", "`")
	}
	return t.Text
}
