package jdbc

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// Values are written into statements as literals, which mean the same in every sql_mode.

// lastInstant is the end of the range of FROM_UNIXTIME, in milliseconds.
const lastInstant = 32536771199999

// checkValue refuses what MySQL would store as NULL, or take for the name of a column.
func checkValue(v *vec.Vector, c *types.Field, i int) error {
	switch kind := c.Type.Kind; {
	case v.IsNull(i):
	case (kind == types.KindFloat || kind == types.KindDouble) && (math.IsNaN(v.Float64s()[i]) || math.IsInf(v.Float64s()[i], 0)):
		return fmt.Errorf("column %q has %v, which MySQL cannot store", c.Name, v.Float64s()[i])
	case kind == types.KindTimestampLTZ && (v.Timestamps()[i].Millis < 0 || v.Timestamps()[i].Millis > lastInstant):
		return fmt.Errorf("column %q has an instant outside the years 1970 to 3000, which MySQL cannot convert; declare it as TIMESTAMP", c.Name)
	}
	return nil
}

func appendLiteral(dst []byte, v *vec.Vector, t *types.Type, i int) []byte {
	if v.IsNull(i) {
		return append(dst, "NULL"...)
	}
	switch t.Kind {
	case types.KindChar, types.KindVarChar:
		return appendString(dst, v.BytesAt(i))
	case types.KindBinary, types.KindVarBinary:
		return appendBinary(dst, v.BytesAt(i))
	case types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt:
		return strconv.AppendInt(dst, v.Int64s()[i], 10)
	case types.KindFloat, types.KindDouble:
		return strconv.AppendFloat(dst, v.Float64s()[i], 'g', -1, 64)
	case types.KindBoolean:
		return strconv.AppendBool(dst, v.Bools()[i])
	case types.KindDecimal: // Text would be compared with a DECIMAL as a DOUBLE.
		return fn.AppendText(dst, v, *t, i, time.UTC)
	case types.KindTime: // Its usual text has no fraction.
		return time.UnixMilli(v.Int64s()[i]).UTC().AppendFormat(dst, "'15:04:05.000'")
	case types.KindTimestampLTZ:
		stamp := v.Timestamps()[i]
		return append(decimal.Append(append(dst, "FROM_UNIXTIME("...), decimal.FromInt64(stamp.Millis*1000+stamp.Nanos/1000), 6), ')')
	}
	return append(fn.AppendText(append(dst, '\''), v, *t, i, time.UTC), '\'')
}

func appendString(dst, text []byte) []byte {
	if bytes.IndexByte(text, '\\') >= 0 { // Whether it escapes depends on the mode.
		if !utf8.Valid(text) { // It may be a BLOB's.
			return appendBinary(dst, text)
		}
		return append(hex.AppendEncode(append(dst, "_utf8mb4 x'"...), text), '\'')
	}
	dst = append(dst, '\'')
	for {
		at := bytes.IndexByte(text, '\'')
		if at < 0 {
			return append(append(dst, text...), '\'')
		}
		dst = append(append(dst, text[:at]...), "''"...)
		text = text[at+1:]
	}
}

func appendBinary(dst, data []byte) []byte {
	return append(hex.AppendEncode(append(dst, "_binary x'"...), data), '\'')
}
