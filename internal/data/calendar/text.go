package calendar

import (
	"math"
	"strconv"
	"strings"

	"sluice/internal/data/vec"
)

func appendPadded(dst []byte, n int64, width int) []byte {
	if width == 2 && uint64(n) < 100 {
		return append(dst, '0'+byte(n)/10, '0'+byte(n)%10)
	}
	if n < 0 {
		dst = append(dst, '-')
		n = -n
	}
	for limit := int64(10); width > 1; width-- {
		if n < limit {
			dst = append(dst, '0')
		}
		limit = min(limit, math.MaxInt64/10) * 10
	}
	return strconv.AppendInt(dst, n, 10)
}

// AppendDate appends yyyy-MM-dd.
func AppendDate(dst []byte, days int64) []byte {
	y, m, d := Civil(days)
	dst = append(appendPadded(dst, int64(y), 4), '-')
	dst = append(appendPadded(dst, int64(m), 2), '-')
	return appendPadded(dst, int64(d), 2)
}

// AppendTime appends HH:mm:ss.
func AppendTime(dst []byte, millis int64) []byte {
	millis = FloorMod(millis, Day)
	dst = append(appendPadded(dst, millis/Hour, 2), ':')
	dst = append(appendPadded(dst, millis/Minute%60, 2), ':')
	return appendPadded(dst, millis/Second%60, 2)
}

// AppendTimestamp appends a date, a separator and a time. The fraction has at least the given digits,
// and more if the value has them.
func AppendTimestamp(dst []byte, t vec.Timestamp, separator byte, digits int) []byte {
	dst = AppendDate(dst, FloorDiv(t.Millis, Day))
	dst = append(dst, separator)
	dst = AppendTime(dst, t.Millis)
	return AppendFraction(dst, FloorMod(t.Millis, Second)*1e6+t.Nanos, digits)
}

// AppendFraction appends a point and at least the given digits of nanos, or nothing if none is needed.
func AppendFraction(dst []byte, nanos int64, digits int) []byte {
	for nanos%fractionUnits[digits] != 0 {
		digits++
	}
	if digits == 0 {
		return dst
	}
	return appendPadded(append(dst, '.'), nanos/fractionUnits[digits], digits)
}

// scanner reads the numbers and separators of a date or a time. After a failure it stays failed.
type scanner struct {
	rest   string
	failed bool
}

func (s *scanner) number(least, most int) int {
	n, i := 0, 0
	for ; i < len(s.rest) && i < most && s.rest[i]-'0' < 10; i++ {
		n = n*10 + int(s.rest[i]-'0')
	}
	s.rest = s.rest[i:]
	s.failed = s.failed || i < least
	return n
}

func (s *scanner) accept(c byte) bool {
	found := s.rest != "" && s.rest[0] == c
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

// after reads a separator and a field of least to two digits.
func (s *scanner) after(c byte, least int) int {
	s.failed = !s.accept(c) || s.failed
	return s.number(least, 2)
}

// fraction reads up to nine digits as nanoseconds.
func (s *scanner) fraction(least, most int) int64 {
	before := len(s.rest)
	n := s.number(least, most)
	return int64(n) * fractionUnits[before-len(s.rest)]
}

func (s *scanner) done() bool { return !s.failed && s.rest == "" }

func clock(hour, minute, second int) (int64, bool) {
	return int64(hour*Hour + minute*Minute + second*Second), hour < 24 && minute < 60 && second < 60
}

// ParseDate reads what CAST reads: y, y-m or y-m-d, and ignores what follows a space.
func ParseDate(text string) (int64, bool) {
	if space := strings.IndexByte(text, ' '); space > 0 {
		text = text[:space]
	}
	s := scanner{rest: strings.Trim(text, " ")}
	y := s.number(1, 9)
	m := 1
	d := 1
	if s.accept('-') {
		m = s.number(1, 9)
		if s.accept('-') {
			d = s.number(1, 9)
		}
	}
	days, ok := ValidDate(y, m, d)
	return days, ok && s.done() && y <= 9999
}

// ParseTime reads what CAST reads: h, h:m or h:m:s with a fraction, and perhaps a zone offset.
func ParseTime(text string) (int64, bool) {
	var offset int64
	text = strings.TrimSuffix(text, "Z")
	if at := strings.IndexAny(text, "+-"); at >= 0 {
		size, ok := ParseTime(strings.TrimLeft(text[at:], "+-"))
		if !ok {
			return 0, false
		}
		offset = size
		if text[at] == '-' {
			offset = -size
		}
		text = text[:at]
	}
	s := scanner{rest: text}
	hour := s.number(1, 9)
	minute := 0
	second := 0
	nanos := int64(0)
	if s.accept(':') {
		minute = s.number(1, 9)
		if s.accept(':') {
			second = s.number(1, 9)
			if s.accept('.') {
				nanos = s.fraction(0, 9)
			}
		}
	}
	millis, ok := clock(hour, minute, second)
	return millis + (nanos+5e5)/1e6 + offset, ok && s.done()
}

// ParseTimestamp reads what CAST reads: y-m-d, then perhaps h:m:s and a fraction. As in Java, a day
// from 29 to 31 that the month lacks is its last.
func ParseTimestamp(text string) (vec.Timestamp, bool) {
	s := scanner{rest: text}
	y := s.number(4, 4)
	m := s.after('-', 1)
	d := s.after('-', 1)
	if d > 28 && d <= 31 {
		d = min(d, MonthLength(y, m))
	}
	days, ok := ValidDate(y, m, d)
	var millis, nanos int64
	if s.accept(' ') {
		var valid bool
		millis, valid = clock(s.number(1, 2), s.after(':', 1), s.after(':', 1))
		if s.accept('.') {
			nanos = s.fraction(0, 9)
		}
		ok = ok && (valid || millis == Day && nanos == 0)
	}
	return WithNanos(days*Day+millis, nanos), ok && s.done()
}

// ParseISODate reads exactly yyyy-MM-dd.
func ParseISODate(text string) (int64, bool) {
	s := scanner{rest: text}
	days, ok := ValidDate(s.number(4, 4), s.after('-', 2), s.after('-', 2))
	return days, ok && s.done()
}

// ParseISOTime reads HH:mm:ss with a fraction, as nanoseconds of the day. The seconds may be left out
// if short is set.
func ParseISOTime(text string, short bool) (int64, bool) {
	s := scanner{rest: text}
	hour := s.number(2, 2)
	minute := s.after(':', 2)
	second := 0
	nanos := int64(0)
	if !short || s.rest != "" {
		second = s.after(':', 2)
		if s.accept('.') {
			nanos = s.fraction(0, 9)
		}
	}
	millis, ok := clock(hour, minute, second)
	return millis*1e6 + nanos, ok && s.done()
}

// ParseISOTimestamp reads a full date and time with a space or a T between, as the formats do.
func ParseISOTimestamp(text string, separator byte) (vec.Timestamp, bool) {
	const dateLength = len("yyyy-MM-dd")
	if len(text) <= dateLength || text[dateLength] != separator {
		return vec.Timestamp{}, false
	}
	days, isDate := ParseISODate(text[:dateLength])
	nanos, isTime := ParseISOTime(text[dateLength+1:], separator == 'T')
	return WithNanos(days*Day, nanos), isDate && isTime
}
