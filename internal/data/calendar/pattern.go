package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Pattern is a date pattern of Java, in English with weeks from Sunday.
type Pattern struct {
	parts []part
	// simple selects SimpleDateFormat, not DateTimeFormatter; some of Flink's functions use each.
	simple bool
}

// part is a run of one letter, a bracket of an optional section, or with letter 0, literal text.
type part struct {
	letter byte
	count  int
	text   string
}

// ErrUnsupportedPattern marks a pattern that Java has and this package lacks.
var ErrUnsupportedPattern = errors.New("the embedded engine lacks this pattern letter")

// Compile reads a pattern of DateTimeFormatter.
func Compile(pattern string) (*Pattern, error) {
	return compile(pattern, false, "GyuYMLQqdDEewWFaHhKkmsSAnNXxZzV", "cgBOvp")
}

// CompileSimple reads a pattern of SimpleDateFormat.
func CompileSimple(pattern string) (*Pattern, error) {
	return compile(pattern, true, "GyYMLwWDdFEuaHkKhmsSzZX", "")
}

func compile(pattern string, simple bool, letters, unsupported string) (*Pattern, error) {
	p := &Pattern{simple: simple}
	for rest := pattern; rest != ""; {
		c := rest[0]
		size := 1
		switch {
		case c|0x20 >= 'a' && c|0x20 <= 'z':
			if strings.IndexByte(unsupported, c) >= 0 {
				return nil, fmt.Errorf("%w: %c", ErrUnsupportedPattern, c)
			}
			size = len(rest) - len(strings.TrimLeft(rest, rest[:1]))
			if strings.IndexByte(letters, c) < 0 || !simple && size > longestRun(c) {
				return nil, fmt.Errorf("%q is not valid in the date pattern %q; put plain text in single quotes", rest[:size], pattern)
			}
			p.parts = append(p.parts, part{letter: c, count: size})
		case c == '\'':
			for size < len(rest) && (rest[size] != '\'' || size > 1 && strings.HasPrefix(rest[size:], "''")) {
				size++
				if rest[size-1] == '\'' {
					size++
				}
			}
			size++
			if size > len(rest) {
				return nil, fmt.Errorf("a quote is not closed in the date pattern %q", pattern)
			}
			p.parts = append(p.parts, part{text: cmp.Or(strings.ReplaceAll(rest[1:size-1], "''", "'"), "'")})
		case !simple && (c == '[' || c == ']'):
			p.parts = append(p.parts, part{letter: c})
		default:
			p.parts = append(p.parts, part{text: rest[:1]})
		}
		rest = rest[size:]
	}
	return p, nil
}

func longestRun(letter byte) int {
	switch letter {
	case 'a', 'W', 'F':
		return 1
	case 'd', 'H', 'h', 'K', 'k', 'm', 's', 'w', 'V':
		return 2
	case 'D':
		return 3
	case 'S':
		return 9
	case 'y', 'u', 'Y', 'A', 'n', 'N':
		return 19
	}
	return 5
}

// Grain is a length of wall-clock time within which the text stays the same, or 0 if it shows fractions.
func (p *Pattern) Grain() int64 {
	shows := func(letters string) bool {
		return slices.ContainsFunc(p.parts, func(x part) bool { return strings.IndexByte(letters, x.letter) >= 0 })
	}
	switch {
	case shows("SAnN"):
		return 0
	case shows("s"):
		return Second
	case shows("aHhKkm"):
		return Minute
	}
	return Day
}

// Append formats t.
func (p *Pattern) Append(dst []byte, t time.Time) []byte {
	for _, x := range p.parts {
		switch n := x.count; x.letter {
		case 0, '[', ']':
			dst = append(dst, x.text...)
		case 'G':
			dst = append(dst, "AD"...)
		case 'a':
			dst = t.AppendFormat(dst, "PM")
		case 'V':
			dst = append(dst, t.Location().String()...)
		case 'z':
			dst = t.AppendFormat(dst, "MST")
		case 'X', 'x', 'Z':
			dst = t.AppendFormat(dst, p.offsetLayout(x))
		default:
			if name := p.name(x, t); name != "" {
				dst = append(dst, name...)
			} else if value := p.field(x, t); n == 2 && p.isYear(x.letter) {
				dst = appendPadded(dst, value%100, 2)
			} else {
				dst = appendPadded(dst, value, n)
			}
		}
	}
	return dst
}

func (p *Pattern) isYear(letter byte) bool { return letter|0x20 == 'y' || letter == 'u' && !p.simple }

func (p *Pattern) offsetLayout(x part) string {
	layout := [...]string{"07", "0700", "07:00", "0700", "07:00"}[min(x.count, 5)-1]
	switch {
	case x.letter == 'Z' && (x.count < 5 || p.simple):
		return "-0700"
	case x.letter == 'x':
		return "-" + layout
	}
	return "Z" + layout
}

// name is the text of a part that is a word, or "".
func (p *Pattern) name(x part, t time.Time) string {
	var full string
	switch {
	case x.letter == 'E', x.letter == 'e' && x.count > 2:
		full = t.Weekday().String()
	case x.count < 3:
		return ""
	case x.letter == 'M' || x.letter == 'L':
		full = t.Month().String()
	case x.letter|0x20 == 'q' && x.count == 4:
		return [...]string{"1st", "2nd", "3rd", "4th"}[(t.Month()-1)/3] + " quarter"
	case x.letter|0x20 == 'q':
		return "Q" + strconv.Itoa(int(t.Month()+2)/3)
	default:
		return ""
	}
	switch {
	case x.count < 4:
		return full[:3]
	case x.count == 5 && !p.simple:
		return full[:1]
	}
	return full
}

func (p *Pattern) field(x part, t time.Time) int64 {
	// A week belongs to the year of its last day.
	saturday := func() time.Time { return t.AddDate(0, 0, int(time.Saturday-t.Weekday())) }
	ofDay := func() int64 { return int64(t.Hour()*3600+t.Minute()*60+t.Second())*1e9 + int64(t.Nanosecond()) }
	var n int
	switch x.letter {
	case 'u':
		n = t.Year()
		if p.simple {
			n = int(t.Weekday()+6)%7 + 1
		}
	case 'y':
		n = t.Year()
	case 'Y':
		n = saturday().Year()
	case 'w':
		n = (saturday().YearDay() + 6) / 7
	case 'W':
		n = (t.Day() + int(time.Saturday-t.Weekday()) + 6) / 7
	case 'F':
		n = (t.Day() + 6) / 7
	case 'M', 'L':
		n = int(t.Month())
	case 'Q', 'q':
		n = int(t.Month()+2) / 3
	case 'd':
		n = t.Day()
	case 'D':
		n = t.YearDay()
	case 'e':
		n = int(t.Weekday()) + 1
	case 'H':
		n = t.Hour()
	case 'k':
		n = (t.Hour()+23)%24 + 1
	case 'K':
		n = t.Hour() % 12
	case 'h':
		n = (t.Hour()+11)%12 + 1
	case 'm':
		n = t.Minute()
	case 's':
		n = t.Second()
	case 'n':
		n = t.Nanosecond()
	case 'N':
		return ofDay()
	case 'A':
		return ofDay() / 1e6
	case 'S':
		if p.simple {
			return int64(t.Nanosecond()) / 1e6
		}
		return int64(t.Nanosecond()) / fractionUnits[x.count]
	}
	return int64(n)
}
