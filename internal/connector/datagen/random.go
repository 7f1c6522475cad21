package datagen

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	datagenspec "sluice/internal/connector/datagen/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// maker builds the generators of random columns, and keeps the first thing that is wrong with their options.
type maker struct {
	options spec.Options
	zone    *time.Location
	size    int64
	err     error
}

// random makes the generator of a value that each row has so many times.
func (m *maker) random(path string, t types.Type, times int64) generator {
	generate := m.value(path, t, times)
	rate := datagenspec.NullRate.At(path).Get(m.options)
	if rate <= 0 || t.NotNull {
		return generate
	}
	return func(v *vec.Vector, number int64) {
		if rand.Float64() < rate {
			v.AppendNull()
		} else {
			generate(v, number)
		}
	}
}

func bounds[T int64 | float64](m *maker, path string, least, greatest spec.Typed[T], low, high T) (T, T) {
	if given, set := least.At(path).Lookup(m.options); set {
		low = given
	}
	if given, set := greatest.At(path).Lookup(m.options); set {
		high = given
	}
	if low > high {
		m.err = fmt.Errorf("'%s' is greater than '%s'", least.At(path).Key, greatest.At(path).Key)
	}
	return low, high
}

func (m *maker) length(path string, absent, times int64) int64 {
	length, set := datagenspec.Length.At(path).Lookup(m.options)
	if !set {
		length = absent
	}
	m.size += length * times
	if length < 0 || m.size > MaxRowSize {
		m.err = fmt.Errorf("'%s' must not be negative, and a row has at most %d characters and elements",
			datagenspec.Length.At(path).Key, MaxRowSize)
		return 0
	}
	return length
}

func (m *maker) value(path string, t types.Type, times int64) generator {
	switch {
	case t.Kind == types.KindBoolean:
		return func(v *vec.Vector, _ int64) { vec.Append(v, rand.IntN(2) == 0) }
	case t.IsText() || t.IsBinary():
		return m.text(path, t, times)
	case t.IsNested():
		return m.nested(path, t, times)
	case t.IsDateTime():
		return m.clock(path, t)
	case t.IsApproximate() || t.Kind == types.KindDecimal:
		most := map[types.Kind]float64{types.KindFloat: math.MaxFloat32, types.KindDouble: math.MaxFloat64}[t.Kind]
		if t.Kind == types.KindDecimal {
			most = math.Pow10(int(t.Precision-t.Scale)) - math.Pow10(-int(t.Scale))
		}
		low, high := bounds(m, path, datagenspec.Min, datagenspec.Max, 0, most)
		return func(v *vec.Vector, _ int64) {
			share := rand.Float64()
			if f := low*(1-share) + high*share; t.IsApproximate() {
				vec.Append(v, fn.Narrow(f, t))
			} else {
				appendDecimal(v, t, strconv.AppendFloat(nil, f, 'f', -1, 64))
			}
		}
	}
	most := map[types.Kind]int64{
		types.KindTinyInt:  math.MaxInt8,
		types.KindSmallInt: math.MaxInt16,
		types.KindBigInt:   math.MaxInt64,
	}[t.Kind]
	most = cmp.Or(most, math.MaxInt32)
	low, high := bounds(m, path, datagenspec.MinInt, datagenspec.MaxInt, -most-1, most)
	return func(v *vec.Vector, _ int64) {
		offset := rand.Uint64()
		if span := uint64(high-low) + 1; span != 0 {
			offset = rand.Uint64N(span)
		}
		vec.Append(v, fn.Wrap(low+int64(offset), t))
	}
}

func (m *maker) text(path string, t types.Type, times int64) generator {
	absent := int64(t.Precision)
	if absent == types.MaxLength {
		absent = 100
	}
	longest := m.length(path, absent, times)
	varies := datagenspec.VarLen.At(path).Get(m.options)
	return func(v *vec.Vector, _ int64) {
		buf := v.BeginBytes()
		length := longest
		if varies && longest > 0 {
			length = 1 + rand.Int64N(longest)
		}
		for range length {
			buf = append(buf, "0123456789abcdef"[rand.IntN(16)])
		}
		v.EndBytes(buf)
	}
}

func (m *maker) clock(path string, t types.Type) generator {
	past := datagenspec.MaxPast.At(path).Get(m.options).Milliseconds()
	return func(v *vec.Vector, _ int64) {
		now := vec.Timestamp{Millis: time.Now().UnixMilli() - rand.Int64N(past+1)}
		if t.Kind != types.KindTimestampLTZ {
			now = calendar.ToLocal(now, m.zone)
		}
		switch t.Kind {
		case types.KindDate:
			vec.Append(v, calendar.FloorDiv(now.Millis, calendar.Day))
		case types.KindTime:
			vec.Append(v, calendar.FloorMod(now.Millis, calendar.Day))
		default:
			vec.Append(v, calendar.Truncate(now, int(t.Precision)))
		}
	}
}

func (m *maker) nested(path string, t types.Type, times int64) generator {
	count := int64(1)
	if t.Kind != types.KindRow {
		count = m.length(path, 3, times)
	}
	var parts []generator
	for i, inner := range datagenspec.PartPaths(path, t) {
		parts = append(parts, m.random(inner, t.Fields[i].Type, times*count))
	}
	if t.Kind == types.KindMultiset {
		parts = append(parts, func(v *vec.Vector, _ int64) { vec.Append(v, int64(1)) })
	}
	return func(v *vec.Vector, number int64) {
		start := v.Child(0).Len()
		for range count {
			last := v.Child(0).Len()
			parts[0](v.Child(0), number)
			if len(v.Children()) == 2 && t.Kind != types.KindRow && slices.ContainsFunc(plan.Range(start, last), func(e int) bool {
				return vec.Compare(v.Child(0), e, v.Child(0), last) == 0
			}) {
				v.Child(0).Truncate(last) // A map has each key once.
				continue
			}
			for k := 1; k < len(parts); k++ {
				parts[k](v.Child(k), number)
			}
		}
		v.EndNested()
	}
}
