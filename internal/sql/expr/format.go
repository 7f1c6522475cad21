package expr

import (
	"strings"
	"time"
	"unicode"

	"sluice/internal/sql/fn"
)

// Format writes e for people, with name giving the names of the input's columns.
func Format(e *Expr, name func(column int) string) string {
	args := make([]string, len(e.Args))
	for i, a := range e.Args {
		args[i] = Format(a, name)
		if a.infix() && (e.infix() || e.Op == OpField) {
			args[i] = "(" + args[i] + ")"
		}
	}
	switch {
	case e.Op == OpColumn:
		return name(e.Index)
	case e.Op == OpConstant:
		return e.formatConstant()
	case e.Op == OpField:
		return args[0] + "." + e.Args[0].Type.Fields[e.Index].Name
	case e.Op == OpSymbol:
		return e.Name
	case strings.HasSuffix(e.Name, fn.Cast) || e.Name == fn.Assign:
		return strings.Replace(e.Name, fn.Assign, fn.Cast, 1) + "(" + args[0] + " AS " + e.Type.WithNotNull(false).String() + ")"
	case e.IsCall("IN"):
		return args[0] + " IN (" + strings.Join(args[1:], ", ") + ")"
	case e.infix() && len(args) == 1:
		return args[0] + " " + e.Name
	case e.infix():
		return strings.Join(args, " "+e.Name+" ")
	}
	return e.Name + "(" + strings.Join(args, ", ") + ")"
}

func (e *Expr) infix() bool {
	switch {
	case e.Op != OpCall:
		return false
	case e.Name == "AND", e.Name == "OR", strings.HasPrefix(e.Name, "IS "):
		return true
	case e.Name == "LIKE":
		return len(e.Args) == 2
	}
	return !unicode.IsLetter(rune(e.Name[0]))
}

func (e *Expr) formatConstant() string {
	text := string(fn.AppendText(nil, e.Vector(), e.Type, 0, time.UTC))
	switch {
	case e.IsNull():
	case e.Type.IsText():
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case e.Type.IsDateTime():
		return e.Type.Kind.String() + " '" + text + "'"
	case e.Type.IsInterval():
		return "INTERVAL '" + text + "'"
	}
	return text
}
