package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/peterh/liner"

	"sluice/internal/base/charset"
	"sluice/internal/mask/scriptmask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
)

var errStatementTooLong = fmt.Errorf("a statement is longer than %d MiB", syntax.MaxScriptBytes>>20)

// pipedLines reads a script.
type pipedLines struct {
	scanner *bufio.Scanner
	count   int
}

func newPipedLines(from io.Reader) *pipedLines {
	scanner := bufio.NewScanner(charset.NewReader(from))
	scanner.Buffer(nil, syntax.MaxScriptBytes)
	return &pipedLines{scanner: scanner}
}

func (p *pipedLines) line(string) (string, error) {
	p.count++
	switch more := p.scanner.Scan(); {
	case errors.Is(p.scanner.Err(), bufio.ErrTooLong):
		return "", errStatementTooLong
	case errors.Is(p.scanner.Err(), charset.ErrInvalid):
		return "", fmt.Errorf("line %d is not valid UTF-8", p.count)
	case !more:
		return "", cmp.Or(p.scanner.Err(), io.EOF)
	}
	return p.scanner.Text(), nil
}

func (*pipedLines) remember(string) {}
func (*pipedLines) close()          {}

// typedLines reads a terminal, with editing, completion and a history.
type typedLines struct {
	editor   *liner.State
	complete func(before, after string) []string
	warn     func(format string, args ...any)
	// history is the file that keeps it, or "" once that has failed.
	history string
}

func newTypedLines(ctx context.Context, sh *shell, history string) *typedLines {
	t := &typedLines{editor: liner.NewLiner(), warn: sh.PrintErrf, history: history}
	t.complete = func(before, after string) []string { return sh.session.complete(ctx, before, after) }
	t.editor.SetCtrlCAborts(true)
	t.editor.SetMultiLineMode(true)
	t.editor.SetTabCompletionStyle(liner.TabPrints)
	t.checkHistory(t.loadHistory())
	return t
}

func (t *typedLines) close() { _ = t.editor.Close() } // Nothing else could put the terminal back.

func (t *typedLines) line(pending string) (string, error) {
	t.editor.SetWordCompleter(func(line string, cursor int) (head string, words []string, tail string) {
		head = string([]rune(line)[:cursor])
		tail = string([]rune(line)[cursor:])
		words = t.complete(pending+head, tail)
		words = slices.DeleteFunc(words, func(word string) bool { return word != diag.Printable(word) })
		start := len(head)
		if tokens := syntax.Tokens(head); len(tokens) > 0 {
			if last := tokens[len(tokens)-1]; last.Kind == syntax.Invalid || last.Kind == syntax.Word && last.End == len(head) {
				start = last.Start
			}
		}
		// The editor types what the words have in common, so with a mere match inside them it would erase the user's.
		typed := strings.ToLower(strings.TrimLeft(head[start:], "`'"))
		words = slices.DeleteFunc(words, func(word string) bool {
			return !strings.HasPrefix(strings.ToLower(strings.TrimLeft(word, "`'")), typed)
		})
		if len(words) > 1 && slices.ContainsFunc(words, func(word string) bool {
			return !strings.HasPrefix(word, words[0][:min(len(head)-start, len(words[0]))])
		}) {
			words = append(words, head[start:])
		}
		return head[:start], words, tail
	})
	prompt := "sluice> "
	if pending != "" {
		prompt = "     -> "
	}
	line, err := t.editor.Prompt(prompt)
	if errors.Is(err, liner.ErrPromptAborted) {
		return "", errDropped
	}
	return line, err
}

func (t *typedLines) checkHistory(err error) {
	if err != nil {
		t.warn("warning: the history is not kept: %v\n", err)
		t.history = ""
	}
}

// loadHistory also cuts the file down to what the editor holds.
func (t *typedLines) loadHistory() error {
	if t.history == "" {
		folder, err := os.UserConfigDir()
		if err != nil {
			return err
		}
		t.history = filepath.Join(folder, "sluice", "history")
	}
	if err := os.MkdirAll(filepath.Dir(t.history), 0o700); err != nil {
		return err
	}
	text, err := os.ReadFile(t.history)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	}
	entries := slices.Collect(strings.Lines(string(text)))
	recent := entries[max(len(entries)-liner.HistoryLimit, 0):]
	for _, entry := range recent {
		t.editor.AppendHistory(strings.TrimSpace(entry))
	}
	if len(entries) > 2*liner.HistoryLimit {
		return os.WriteFile(t.history, []byte(strings.Join(recent, "")), 0o600)
	}
	return err
}

// remember keeps a statement on one line. The file gets it with its secrets masked, and only if it parses,
// since otherwise they cannot be found for certain.
func (t *typedLines) remember(statement string) {
	entry := oneLine(statement)
	malformed := slices.ContainsFunc(syntax.Parse(entry, nil).Diagnostics, func(d diag.Diagnostic) bool {
		return d.Severity == diag.Error && d.Code != diag.MissingVariable
	})
	t.editor.AppendHistory(entry)
	if t.history == "" || malformed {
		return
	}
	file, err := os.OpenFile(t.history, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err == nil {
		_, err = file.WriteString(scriptmask.Mask(entry) + "\n")
		err = cmp.Or(err, file.Close())
	}
	t.checkHistory(err)
}

// oneLine drops comments, which would swallow the rest of the line. A string keeps its line breaks as escapes.
func oneLine(statement string) string {
	var b strings.Builder
	end := 0
	for _, t := range syntax.Tokens(statement) {
		if t.Kind == syntax.Comment {
			continue
		}
		if b.Len() > 0 && t.Start > end {
			b.WriteByte(' ')
		}
		if strings.Contains(t.Text, "\n") && strings.HasPrefix(t.Text, "'") {
			t.Text = "U&" + strings.NewReplacer(`\`, `\\`, "\n", `\000A`).Replace(t.Text)
		}
		b.WriteString(strings.ReplaceAll(t.Text, "\n", " "))
		end = t.End
	}
	return b.String()
}
