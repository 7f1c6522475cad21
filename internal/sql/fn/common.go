package fn

import (
	"fmt"
	"slices"
	"strings"

	"sluice/internal/sql/types"
)

// Common is the type to which the branches of a CASE, the sides of a UNION and their like convert.
func Common(all ...types.Type) (types.Type, error) {
	result := all[0]
	for _, t := range all[1:] {
		next, ok := common(result, t)
		if !ok {
			return types.Invalid, fmt.Errorf("%s and %s have no common type", result.WithNotNull(false), t.WithNotNull(false))
		}
		result = next
	}
	return result.WithTime(types.NoTime), nil
}

func common(a, b types.Type) (types.Type, bool) {
	t, ok := a, true
	switch {
	case a.IsUnchecked() || b.IsUnchecked():
		return types.Type{Kind: min(a.Kind, b.Kind)}, true
	case a.Kind == types.KindNull:
		t = b
	case b.Kind == types.KindNull:
	case a.IsNumeric() && b.IsNumeric():
		t = commonNumber(a, b)
	case a.IsText() && b.IsText(), a.IsBinary() && b.IsBinary():
		if a.Kind != b.Kind || a.Precision != b.Precision {
			t = varying(a, int(max(a.Precision, b.Precision)))
		}
	case a.IsTimestamp() && b.IsTimestamp():
		if b.Precision > a.Precision {
			t = b
		}
	case a.Kind != b.Kind || len(a.Fields) != len(b.Fields):
		ok = false
	case a.IsInterval():
		t = commonInterval(a, b)
	case a.IsNested():
		t.Fields = slices.Clone(a.Fields)
		for i := 0; i < len(t.Fields) && ok; i++ {
			t.Fields[i].Type, ok = common(a.Fields[i].Type, b.Fields[i].Type)
		}
	default:
		ok = a.Name == b.Name
	}
	return t.WithNotNull(a.NotNull && b.NotNull), ok
}

// varying is the VARCHAR or VARBINARY of t's family.
func varying(t types.Type, length int) types.Type {
	if t.IsText() {
		return types.VarChar(length)
	}
	return types.VarBinary(length)
}

func commonInterval(a, b types.Type) types.Type {
	order := []string{"YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}
	fields := slices.DeleteFunc(order, func(f string) bool { return !strings.Contains(a.Name+b.Name, f) })
	name := fields[0]
	if len(fields) > 1 {
		name += " TO " + fields[len(fields)-1]
	}
	return types.Interval(name, int(max(a.Precision, b.Precision)), int(max(a.Scale, b.Scale)))
}

func commonNumber(a, b types.Type) types.Type {
	switch {
	case a.Kind != types.KindDecimal && b.Kind != types.KindDecimal:
		return types.Type{Kind: max(a.Kind, b.Kind)}
	case a.IsApproximate() || b.IsApproximate():
		return types.Double
	}
	p1, s1 := digits(a)
	p2, s2 := digits(b)
	whole := max(p1-s1, p2-s2)
	scale := min(max(s1, s2), types.MaxDecimalPrecision-whole)
	return types.Decimal(whole+scale, scale)
}

// digits are the precision and scale of an exact number.
func digits(t types.Type) (precision, scale int) {
	if t.IsInteger() {
		return [...]int{3, 5, 10, 19}[t.Kind-types.KindTinyInt], 0
	}
	return int(t.Precision), int(t.Scale)
}

// CanAssign reports whether an INSERT may put a value of one type in a column of another.
func CanAssign(from, to types.Type) bool {
	switch {
	case from.IsUnchecked() || to.IsUnchecked() || from.Kind == types.KindNull:
		return true
	case from.IsNested():
		return sameNesting(from, to, CanAssign)
	case from.IsInterval():
		return from.Kind == to.Kind
	}
	switch to.Kind {
	case types.KindVarChar:
		return from.IsText()
	case types.KindVarBinary:
		return from.IsBinary()
	case types.KindDecimal, types.KindDouble:
		return from.IsNumeric()
	case types.KindSmallInt, types.KindInt, types.KindBigInt:
		return from.IsInteger() && from.Kind <= to.Kind
	case types.KindFloat:
		return from.IsNumeric() && from.Kind != types.KindDouble
	case types.KindDate, types.KindTime:
		return from.Kind == to.Kind || from.Kind == types.KindTimestamp
	case types.KindTimestamp, types.KindTimestampLTZ:
		return from.IsTimestamp()
	}
	return from.Kind == to.Kind && from.Name == to.Name
}

func sameNesting(a, b types.Type, related func(a, b types.Type) bool) bool {
	return a.Kind == b.Kind && slices.EqualFunc(a.Fields, b.Fields, func(x, y types.Field) bool {
		return related(x.Type, y.Type)
	})
}

// CanCast reports whether CAST converts one type to another.
func CanCast(from, to types.Type) bool {
	switch {
	case from.IsUnchecked() || to.IsUnchecked() || from.Kind == types.KindNull || to.IsText():
		return true
	case from.IsNested():
		return sameNesting(from, to, CanCast)
	case from.IsText():
		return !to.IsNested() && !to.IsInterval() && to.Kind != types.KindOpaque
	case to.IsBinary():
		return from.IsBinary() || from.Kind == types.KindOpaque
	case to.Kind == types.KindBoolean:
		return from.Kind == to.Kind || from.IsNumeric()
	case to.IsNumeric():
		return from.IsNumeric() || from.Kind == types.KindBoolean
	case to.IsTimestamp():
		return from.IsDateTime()
	case to.IsDateTime():
		return from.Kind == to.Kind || from.IsTimestamp()
	}
	return from.Kind == to.Kind && (from.IsInterval() || from.Name == to.Name)
}
