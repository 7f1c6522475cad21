package planner

import (
	"slices"
	"strings"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/types"
)

// Meaning is what a word of a script stands for.
type Meaning struct {
	Completion
	Span diag.Span
	// Columns are a table's.
	Columns []types.Field
}

// Hover describes the word at a byte offset, as what completion would offer in its place. It is nil for an unknown word.
func Hover(request Request, offset int) (*Meaning, error) {
	c := &cursor{session: newSession(request)}
	quoted, ok := c.locate(offset + 1)
	if !ok || c.word.Start == c.word.End {
		return nil, nil
	}
	word := syntax.Tokens(request.SQL[c.word.Start:c.word.End])[0].Value()
	if quoted {
		c.completeString()
	} else {
		c.completeWord()
	}
	called := len(c.after) > 0 && c.after[0].Key == "("
	i := slices.IndexFunc(c.items, func(item Completion) bool {
		if item.Kind == "function" {
			return strings.EqualFold(item.Label, word) && (called || !strings.Contains(item.Detail, "("))
		}
		return item.Label == word && item.Kind != "keyword" && item.Kind != "value" && (item.Kind != "column" || !called)
	})
	if i < 0 {
		return nil, c.catalog.Err()
	}
	found := &Meaning{Completion: c.items[i], Span: c.word}
	if found.Kind == "table" && c.last(0).Key != "." {
		if _, def := c.table(c.localTableID(word)); def != nil {
			found.Columns = def.Fields(nil)
		}
	}
	return found, c.catalog.Err()
}
