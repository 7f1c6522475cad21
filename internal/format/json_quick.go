package format

import (
	"encoding/binary"
	"math/bits"

	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// This file has the JSON decoder's fast paths. Most input repeats a few member names, and has values in their
// plainest form. Whatever a fast path does not recognise is left to the general rules in json.go.

// spelling is how a member's name was last written, with its quotes and all up to the value.
type spelling struct {
	words, masks [2]uint64
	// length is 0 for one that is too long to keep.
	length int
}

const spellingBytes = 16

func spell(text []byte) (p spelling) {
	if len(text) > spellingBytes {
		return p
	}
	for i, c := range text {
		p.words[i/8] |= uint64(c) << (i % 8 * 8)
		p.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	p.length = len(text)
	return p
}

func (p *spelling) isAt(s []byte, i int) bool {
	if p.length == 0 || i+spellingBytes > len(s) {
		return false
	}
	s = s[i : i+spellingBytes]
	return binary.LittleEndian.Uint64(s)&p.masks[0] == p.words[0] && binary.LittleEndian.Uint64(s[8:])&p.masks[1] == p.words[1]
}

// quick appends the value at i and gives its end, or does nothing and gives 0.
func (c *jsonValue) quick(v *vec.Vector, s []byte, i int) int {
	switch c.typ.Kind {
	case types.KindVarChar:
		if peek(s, i) == '"' {
			if text, end := appendPlainRun(v.BeginBytes(), s, i+1); peek(s, end) == '"' {
				v.EndBytes(text)
				return end + 1
			}
		}
	case types.KindBigInt:
		return quickInteger(v, s, i, 18)
	case types.KindInt:
		return quickInteger(v, s, i, 9)
	case types.KindTimestamp:
		return c.quickTimestamp(v, s, i)
	}
	return 0
}

// quickInteger reads at most so many digits, which always fit.
func quickInteger(v *vec.Vector, s []byte, start, digits int) int {
	n := int64(0)
	i := start
	if start+8 <= len(s) {
		n, i = leadingDigits(binary.LittleEndian.Uint64(s[start:]))
		i += start
	}
	for ; uint(i) < uint(len(s)) && isDigit(s[i]); i++ {
		n = n*10 + int64(s[i]-'0')
	}
	if next := peek(s, i); next != ',' && next != '}' {
		return 0
	}
	if i == start || i-start > digits || s[start] == '0' && i > start+1 { // JSON allows no leading zero.
		return 0
	}
	vec.Append(v, n)
	return i
}

// leadingDigits reads those that a word starts with, without a branch on how many they are.
func leadingDigits(w uint64) (n int64, count int) {
	w ^= lowBits * '0'
	// A carry spoils only the bytes after one that is no digit.
	count = bits.TrailingZeros64((w+lowBits*(0x80-10)|w)&highBits) / 8
	w <<= uint(64 - 8*count)
	w = (w*10 + w>>8) & 0x00ff00ff00ff00ff
	w = (w*100 + w>>16) & 0x0000ffff0000ffff
	return int64(uint32(w*10_000 + w>>32)), count
}

// quickTimestamp reads a timestamp with milliseconds. If it is in the same minute as the last, only its seconds are parsed.
func (c *jsonValue) quickTimestamp(v *vec.Vector, s []byte, i int) int {
	const length = len(`"2024-03-01 13:05:09.123"`)
	if c.typ.Precision < 3 || i+length > len(s) {
		return 0
	}
	s = s[i : i+length]
	if s[0] != '"' || s[17] != ':' || s[20] != '.' || s[24] != '"' {
		return 0
	}
	if s[18]-'0' > 5 || !isDigit(s[19]) || !isDigit(s[21]) || !isDigit(s[22]) || !isDigit(s[23]) {
		return 0
	}
	seconds := int64(s[18]-'0')*10 + int64(s[19]-'0')
	millis := seconds*1000 + int64(s[21]-'0')*100 + int64(s[22]-'0')*10 + int64(s[23]-'0')
	if minute := [16]byte(s[1:]); minute != c.minute || minute[0] == 0 {
		t, ok := calendar.ParseISOTimestamp(view(s[1:length-1]), c.separator)
		if !ok || s[12] == '2' && s[13] == '4' { // The end of a day has no seconds.
			return 0
		}
		c.minute = minute
		c.minuteStart = t.Millis - millis
	}
	vec.Append(v, vec.Timestamp{Millis: c.minuteStart + millis})
	return i + length
}
