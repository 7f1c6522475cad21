package ast

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// SQL spells the expression of a computed column or a watermark as Flink's catalog shows it. The
// text parses to x again. Subqueries and windows, which cannot stand there, are not spelt.
func SQL(x Expr) string {
	text, _ := spell(x)
	return text
}

// How tightly each form binds, as in the parser.
const (
	bindsOr = iota + 1
	bindsAnd
	bindsNot
	bindsIs
	bindsCompare
	bindsMember
	bindsAdd
	bindsMultiply
	bindsSign
	bindsAtom
)

// operand spells x, in parentheses if it binds less tightly than level.
func operand(x Expr, level int) string {
	text, binds := spell(x)
	if binds < level {
		return "(" + text + ")"
	}
	return text
}

func joined[T any](items []T, separator string, text func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = text(item)
	}
	return strings.Join(parts, separator)
}

func list(xs []Expr) string { return joined(xs, ", ", SQL) }

func when(holds bool, text string) string {
	if holds {
		return text
	}
	return ""
}

func spell(x Expr) (text string, binds int) {
	switch n := x.(type) {
	case *Logical:
		binds = bindsAnd
		if n.Op == "OR" {
			binds = bindsOr
		}
		return joined(n.Args, " "+n.Op+" ", func(x Expr) string { return operand(x, binds+1) }), binds
	case *Unary:
		if n.Op == "NOT" {
			return "NOT " + operand(n.X, bindsNot), bindsNot
		}
		return n.Op + " " + operand(n.X, bindsAtom), bindsSign
	case *Binary:
		binds = cmp.Or(map[string]int{
			"+":  bindsAdd,
			"-":  bindsAdd,
			"*":  bindsMultiply,
			"/":  bindsMultiply,
			"%":  bindsMultiply,
			"||": bindsMultiply,
		}[n.Op], bindsCompare)
		return operand(n.L, binds) + " " + n.Op + " " + operand(n.R, binds+1), binds
	case *Is:
		return operand(n.X, bindsIs) + " IS " + when(n.Not, "NOT ") + n.What, bindsIs
	case *Between:
		return operand(n.X, bindsAdd) + when(n.Not, " NOT") + " BETWEEN " + when(n.Symmetric, "SYMMETRIC ") +
			operand(n.Low, bindsAdd) + " AND " + operand(n.High, bindsAdd), bindsMember
	case *Like:
		text = operand(n.X, bindsAdd) + when(n.Not, " NOT") + " " + n.Op + " " + operand(n.Pattern, bindsAdd)
		if n.Escape != nil {
			text += " ESCAPE " + operand(n.Escape, bindsAdd)
		}
		return text, bindsMember
	case *In:
		return operand(n.X, bindsAdd) + when(n.Not, " NOT") + " IN (" + list(n.List) + ")", bindsMember
	case *Quantified:
		return operand(n.X, bindsCompare) + " " + n.Op + cmp.Or(when(n.All, " ALL ("), " SOME (") + list(n.List) + ")", bindsCompare
	}
	return spellAtom(x), bindsAtom
}

func spellAtom(x Expr) string {
	switch n := x.(type) {
	case *Name:
		return joined(n.Strings(), ".", Backtick)
	case *Literal:
		return spellLiteral(n)
	case *Keyword:
		return n.Word
	case *Interval:
		value := SQL(n.Value)
		if _, literal := n.Value.(*Literal); !literal {
			value = "(" + value + ")"
		}
		return "INTERVAL " + when(n.Negative, "-") + value + " " + spellUnit(n.Unit)
	case *Case:
		text := "CASE "
		if n.Operand != nil {
			text += SQL(n.Operand) + " "
		}
		text += joined(n.Whens, " ", func(w *When) string { return "WHEN " + list(w.Conds) + " THEN " + SQL(w.Then) })
		if n.Else != nil {
			text += " ELSE " + SQL(n.Else)
		}
		return text + " END"
	case *Cast:
		return when(n.Try, "TRY_") + "CAST(" + SQL(n.X) + " AS " + spellType(n.Type) + ")"
	case *Index:
		return operand(n.X, bindsAtom) + "[" + SQL(n.Index) + "]"
	case *Dot:
		return operand(n.X, bindsAtom) + "." + Backtick(n.Field.Name)
	case *Row:
		return "ROW(" + list(n.Args) + ")"
	case *Collection:
		return n.Kind + "[" + list(n.Args) + "]"
	case *NamedArg:
		return Backtick(n.Name.Name) + " => " + SQL(n.Value)
	case *Call:
		return spellCall(n)
	}
	return "?"
}

func spellLiteral(n *Literal) string {
	switch n.Kind {
	case NullLit:
		return "NULL"
	case BinaryLit:
		return fmt.Sprintf("X'%X'", n.Value)
	case BoolLit, IntLit, DecimalLit, DoubleLit:
		return n.Value
	}
	prefix := map[LiteralKind]string{
		DateLit:         "DATE ",
		TimeLit:         "TIME ",
		TimestampLit:    "TIMESTAMP ",
		TimestampLTZLit: "TIMESTAMP WITH LOCAL TIME ZONE ",
	}
	return prefix[n.Kind] + QuoteString(n.Value)
}

func spellUnit(u *IntervalUnit) string {
	switch {
	case u.To == "" && u.Fraction >= 0:
		return fmt.Sprintf("%s(%d, %d)", u.From, u.Precision, u.Fraction)
	case u.To == "":
		return u.From + when(u.Precision >= 0, fmt.Sprintf("(%d)", u.Precision))
	}
	return u.From + when(u.Precision >= 0, fmt.Sprintf("(%d)", u.Precision)) + " TO " + u.To + when(u.Fraction >= 0,
		fmt.Sprintf("(%d)", u.Fraction))
}

func spellType(t *Type) string {
	field := func(f *Field) string { return Backtick(f.Name.Name) + " " + spellType(f.Type) }
	text := t.Name
	switch {
	case t.Unknown != nil:
		text = SQL(t.Unknown)
	case t.Interval != nil:
		text += " " + spellUnit(t.Interval)
	case t.Name == "RAW":
		text += "(" + joined(t.Strings, ", ", QuoteString) + ")"
	case t.Name == "STRUCTURED":
		text += "<" + QuoteString(t.Strings[0]) + when(t.Fields != nil, ", ") + joined(t.Fields, ", ", field) + ">"
	case t.Name == "ROW":
		text += "<" + joined(t.Fields, ", ", field) + ">"
	case t.Elems != nil:
		text += "<" + joined(t.Elems, ", ", spellType) + ">"
	case t.Params != nil:
		text += "(" + joined(t.Params, ", ", strconv.Itoa) + ")"
	}
	return text + when(t.NotNull, " NOT NULL")
}

// argumentWords go before the second and later arguments of functions with a syntax of their own.
var argumentWords = map[string][]string{
	"EXTRACT": {" FROM "}, "FLOOR": {" TO "}, "CEIL": {" TO "}, "CEILING": {" TO "}, "TRIM": {" ", " FROM "},
	"POSITION": {" IN ", " FROM "}, "SUBSTRING": {" FROM ", " FOR "}, "OVERLAY": {" PLACING ", " FROM ", " FOR "},
}

func spellCall(n *Call) string {
	name := n.Name.String()
	key := strings.ToUpper(n.Name.String())
	if len(n.Name.Parts) > 1 || n.Name.Last().Quoted {
		name = SQL(n.Name)
		key = ""
	}
	if n.Bare {
		return name
	}
	var b strings.Builder
	for i, arg := range n.Args {
		switch words := argumentWords[key]; {
		case i == 0:
		case key == "JSON_OBJECT" && i%2 == 1:
			b.WriteString(" VALUE ")
		case i <= len(words):
			b.WriteString(words[i-1])
		default:
			b.WriteString(", ")
		}
		if key == "POSITION" {
			b.WriteString(operand(arg, bindsAdd))
		} else {
			b.WriteString(SQL(arg))
		}
	}
	return name + "(" + b.String() + spellJSONClauses(n.JSON) + ")"
}

func spellJSONClauses(c *JSONClauses) string {
	if c == nil {
		return ""
	}
	text := when(c.OnNull != "", " "+c.OnNull+" ON NULL")
	if c.Returning != nil {
		text += " RETURNING " + spellType(c.Returning)
	}
	if c.Wrapper != "" {
		text += when(c.Wrapper != "WITHOUT", " WITH") + " " + c.Wrapper + " ARRAY WRAPPER"
	}
	for i, b := range []*JSONBehavior{c.OnEmpty, c.OnError} {
		if b == nil {
			continue
		}
		text += " " + b.Kind
		if b.Default != nil {
			text += " " + SQL(b.Default)
		}
		text += [...]string{" ON EMPTY", " ON ERROR"}[i]
	}
	return text
}
