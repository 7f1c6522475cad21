package syntax

import (
	"slices"
	"strings"
)

// Cut takes the first statement, with its semicolon, off text that is still being typed. It finds none
// while a string, a comment or a statement set is open. Comments before the statement stay with it.
func Cut(text string) (statement, rest string, found bool) {
	var last [3]string
	inSet := false
	for _, t := range Tokens(text) {
		if t.Kind == Comment {
			continue
		}
		if t.Kind == Invalid && strings.Contains(t.Text, "'") && !strings.HasPrefix(t.Text, "`") {
			break
		}
		if t.Key == ";" && (!inSet || last[2] == "END" && (last[1] == ";" || last[1] == "BEGIN")) {
			return text[:t.End], text[t.End:], true
		}
		last = [3]string{last[1], last[2], t.Key}
		inSet = inSet || last == [3]string{"BEGIN", "STATEMENT", "SET"} || last == [3]string{"STATEMENT", "SET", "BEGIN"}
	}
	return "", text, false
}

// CodeTokens lists the tokens of text without its comments.
func CodeTokens(text string) []Token {
	return slices.DeleteFunc(Tokens(text), func(t Token) bool { return t.Kind == Comment })
}

// Words lists the tokens of text without its comments and semicolons.
func Words(text string) []Token {
	return slices.DeleteFunc(CodeTokens(text), func(t Token) bool { return t.Key == ";" })
}

// PrecedesOption reports whether the key of an option or a setting may follow the token.
func (t Token) PrecedesOption() bool { return t.Key == "(" || t.Key == "," || t.Key == "SET" }
