package editor

import (
	"slices"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/types"
	"sluice/planner"
)

// Meaning is what a word of a script stands for.
type Meaning struct {
	Completion
	Span diag.Span
	// Columns are a table's.
	Columns []types.Field
}

// Hover describes the word at a byte offset, as what completion would offer in its place. It is nil for
// an unknown word.
func Hover(request planner.Request, offset int) (*Meaning, error) {
	c, ok := newCursor(request, offset+1)
	if !ok || c.word.Start == c.word.End {
		return nil, nil
	}
	c.collect()

	word := syntax.Tokens(request.SQL[c.word.Start:c.word.End])[0].Value()
	called := len(c.after) > 0 && c.after[0].Key == "("
	i := slices.IndexFunc(c.items, func(item Completion) bool { return describes(item, word, called) })
	if i < 0 {
		return nil, c.analysis.Catalog().Err()
	}
	found := &Meaning{Completion: c.items[i], Span: c.word}
	if found.Kind == "table" && c.last(0).Key != "." {
		if table := c.analysis.Schema(c.localTable(word)); table != nil {
			found.Columns = table.Fields(nil)
		}
	}
	return found, c.analysis.Catalog().Err()
}

// describes reports whether an item is what a word means. Called says that a parenthesis follows the word.
func describes(item Completion, word string, called bool) bool {
	switch item.Kind {
	case "keyword", "value":
		return false
	case "function":
		takesParentheses := strings.Contains(item.Detail, "(")
		return strings.EqualFold(item.Label, word) && (called || !takesParentheses)
	case "column":
		return item.Label == word && !called
	}
	return item.Label == word
}
