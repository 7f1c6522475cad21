package jdbc

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
)

// encoder writes values as literals. It is used by one goroutine.
type encoder struct{ scratch []byte }

// text gives a value that is not NULL in the form that Syntax describes. It lasts until the next call.
func (e *encoder) text(b *binding, v *vec.Vector, i int) []byte {
	if b.family.In(Text | Bytes) {
		return v.BytesAt(i)
	}
	e.scratch = appendText(e.scratch[:0], b, v, i)
	return e.scratch
}

func appendText(dst []byte, b *binding, v *vec.Vector, i int) []byte {
	switch b.family {
	case Boolean:
		if v.Bools()[i] {
			return append(dst, '1')
		}
		return append(dst, '0')
	case Integer:
		return strconv.AppendInt(dst, v.Int64s()[i], 10)
	case Float, Double:
		f := v.Float64s()[i]
		if math.IsInf(f, 0) || math.IsNaN(f) {
			return fn.AppendFloat(dst, f, 64)
		}
		// A FLOAT is spelt as users see it, except for a column that would read that as another number.
		return strconv.AppendFloat(dst, f, 'g', -1, floatBits(b.family == Float && b.stored.Class != FloatColumn))
	case Time: // Its usual text has no fraction.
		return time.UnixMilli(v.Int64s()[i]).UTC().AppendFormat(dst, "15:04:05.999")
	}
	return fn.AppendText(dst, v, b.declared, i, time.UTC)
}

// appendLiteral appends a value for its column. If that cannot hold it, it appends the value as it is shown, and says why.
func (e *encoder) appendLiteral(dst []byte, b *binding, v *vec.Vector, i int) ([]byte, error) {
	if v.IsNull(i) {
		return append(dst, "NULL"...), nil
	}
	if b.family == Array {
		return e.appendArray(dst, b, v, i)
	}

	text := e.text(b, v, i)
	rounds, err := b.fit(text)
	var written []byte
	if err == nil {
		written, err = b.Literal(dst, text)
	}
	if err != nil {
		return append(dst, showText(text)...), fmt.Errorf("column %q has %.60s, %w", b.stored.Name, text, err)
	}
	if rounds {
		b.noteRounding(text, b.stored.Type)
	}
	return written, nil
}

func (e *encoder) appendArray(dst []byte, b *binding, v *vec.Vector, i int) ([]byte, error) {
	var elements []byte
	start, end := v.Range(i)
	for at := start; at < end; at++ {
		if at > start {
			elements = append(elements, ',')
		}
		var err error
		elements, err = e.appendLiteral(elements, b.element, v.Child(0), at)
		if err != nil {
			return append(dst, elements...), err
		}
	}
	return b.Literal(dst, elements)
}

var (
	errFraction  = errors.New("but holds only whole numbers")
	errTimeOfDay = errors.New("but holds only dates")
	errNeighbour = errors.New("which it would store as a neighbouring number")
)

// fit finds what a database changes in a value without a word: it rounds away the fractional digits that a column
// does not keep, as it does for Flink, and anything beyond that is an error. What it refuses is left to it.
func (b *binding) fit(text []byte) (rounds bool, err error) {
	stored := b.stored
	switch {
	case b.family.In(Boolean | Bytes):
	case stored.IsWhole():
		if b.family.In(Text|Numbers&^Integer) && scaleOf(text) > 0 {
			return false, errFraction
		}
	case stored.Class == DecimalColumn:
		narrower := b.family != Decimal || int(b.declared.Scale) > stored.Scale
		return narrower && stored.Scale != AnyScale && scaleOf(text) > stored.Scale, nil
	case stored.Class == FloatColumn || stored.Class == DoubleColumn:
		return b.fitFloat(text)
	case stored.Class == DateColumn:
		if _, whole := cutMidnight(text); !whole {
			return false, errTimeOfDay
		}
	case stored.Class == TimeColumn || stored.IsDated():
		return fractionOf(text) > stored.Scale, nil
	}
	return false, nil
}

func (b *binding) fitFloat(text []byte) (rounds bool, err error) {
	single := b.stored.Class == FloatColumn
	asWide := b.family == Float || b.family == Double && !single
	switch {
	case b.stored.Scale != AnyScale && b.family != Float && scaleOf(text) > b.stored.Scale:
		return true, nil
	case asWide || fitsFloat(text, floatBits(single)):
		return false, nil
	case b.family == Integer:
		return false, errNeighbour
	}
	return true, nil
}

// never is the condition that no row meets.
const never = "FALSE"

// appendEqual appends the condition that a column has a value. A value that the column cannot hold is in no row,
// whatever the database would convert it to.
func (e *encoder) appendEqual(dst []byte, b *binding, quotedName string, v *vec.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(dst, never...)
	}
	comparison := append(append(dst, quotedName...), " = "...)
	if b.family == Array {
		if condition, err := e.appendArray(comparison, b, v, i); err == nil {
			return condition
		}
		return append(dst, never...)
	}

	text := e.text(b, v, i)
	_, unfit := b.fit(text)
	condition, err := b.Literal(comparison, text)
	switch {
	case unfit != nil, err != nil, b.family == Text && b.stored.IsNumeric() && !IsNumber(text):
		return append(dst, never...)
	case b.Equal != nil:
		return append(dst, b.Equal(text)...)
	}
	return condition
}
