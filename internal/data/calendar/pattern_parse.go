package calendar

import (
	"cmp"
	"regexp"
	"strings"
	"time"

	"sluice/internal/data/vec"
)

// Parsed is a time read by a pattern.
type Parsed struct {
	Wall vec.Timestamp
	// Zone is the one that the text named, or nil.
	Zone *time.Location
}

// Instant reads the time in its own zone, or else in the given one. Like SimpleDateFormat, it takes
// the later of two instants at which clocks show the time.
func (p Parsed) Instant(zone *time.Location) vec.Timestamp {
	_, p.Wall.Millis = Instants(p.Wall.Millis, cmp.Or(p.Zone, zone))
	return p.Wall
}

// reading is the state of one Parse.
type reading struct {
	scanner
	year, month, day, yearDay, hour, minute, second int
	nanos                                           int64
	twelveHour, hasHalf, afternoon                  bool
	zone                                            *time.Location
}

// Parse reads text. What the pattern leaves out is taken from 1970-01-01 00:00:00. A simple pattern is
// lenient, as SimpleDateFormat is: fields carry over, and text may follow.
func (p *Pattern) Parse(text string) (Parsed, bool) {
	r := reading{scanner: scanner{rest: text}, year: 1970, month: 1, day: 1}
	var sections []reading
	for i, x := range p.parts {
		switch last := len(sections) - 1; {
		case x.letter == '[':
			sections = append(sections, r)
		case x.letter == ']' && last >= 0:
			if r.failed {
				r = sections[last]
			}
			sections = sections[:last]
		case !r.failed:
			p.read(&r, x, p.reserved(i+1))
		}
	}
	if r.twelveHour {
		r.hour %= 12
		if r.afternoon {
			r.hour += 12
		}
	}
	if p.simple {
		millis, _ := clock(r.hour, r.minute, r.second)
		days := Days(r.year, r.month, max(r.day, r.yearDay))
		return Parsed{Wall: WithNanos(days*Day+millis, r.nanos), Zone: r.zone}, !r.failed
	}
	if r.twelveHour && !r.hasHalf {
		r.hour = 0 // Java has no hour of the day without AM or PM.
	}
	if r.day <= 31 && r.month <= 12 {
		r.day = min(r.day, MonthLength(r.year, r.month))
	}
	days, isDate := ValidDate(r.year, r.month, r.day)
	millis, isTime := clock(r.hour, r.minute, r.second)
	days += int64(max(r.yearDay-1, 0))
	return Parsed{Wall: WithNanos(days*Day+millis, r.nanos), Zone: r.zone}, r.done() && isDate && (isTime || millis == Day)
}

func (x part) isNumber() bool {
	return strings.IndexByte("yuYdDHhKkmsSwWF", x.letter) >= 0 || strings.IndexByte("MLQqe", x.letter) >= 0 && x.count < 3
}

// reserved counts the digits of the numbers that start at part i with nothing between them.
func (p *Pattern) reserved(i int) (digits int) {
	for ; i < len(p.parts) && p.parts[i].isNumber(); i++ {
		digits += p.parts[i].count
	}
	return digits
}

func (p *Pattern) read(r *reading, x part, reserved int) {
	switch {
	case x.isNumber():
		p.readNumber(r, x, reserved)
	case x.letter == 0:
		rest, found := strings.CutPrefix(r.rest, x.text)
		r.rest = rest
		r.failed = !found
	case x.letter == 'M' || x.letter == 'L':
		r.month = 1 + p.readName(r, x, 12, func(i int) string { return time.Month(i + 1).String() })
	case x.letter == 'E' || x.letter == 'e':
		p.readName(r, x, 7, func(i int) string { return time.Weekday(i).String() })
	case x.letter == 'a':
		half := p.readName(r, x, 2, func(i int) string { return [...]string{"AM", "PM"}[i] })
		r.hasHalf = true
		r.afternoon = half == 1
	default:
		name := zoneText.FindString(r.rest)
		var err error
		r.zone, err = Zone(name)
		r.rest = r.rest[len(name):]
		r.failed = name == "" || err != nil
	}
}

var zoneText = regexp.MustCompile(`^(?:(?:GMT|UTC)?[+-]\d\d(?::?\d\d)?|[A-Za-z][\w/]*)`)

func (p *Pattern) readName(r *reading, x part, count int, name func(int) string) int {
	for i := range count {
		full := name(i)
		for _, form := range []string{full, full[:min(3, len(full))]} {
			start := r.rest[:min(len(form), len(r.rest))]
			rightForm := len(full) <= 3 || (x.count == 4) == (form == full) // Four letters ask for the full name.
			if p.simple && strings.EqualFold(start, form) || start == form && rightForm {
				r.rest = r.rest[len(form):]
				return i
			}
		}
	}
	r.failed = true
	return 0
}

func (p *Pattern) readNumber(r *reading, x part, reserved int) {
	least, most := x.count, x.count
	switch {
	case p.simple:
		r.rest = strings.TrimLeft(r.rest, " \t")
		least = 1
		if reserved == 0 {
			most = 9
		}
	case x.letter != 'S' && (x.count == 1 || x.letter == 'D'):
		available := len(r.rest) - len(strings.TrimLeft(r.rest, "0123456789"))
		most = min(max(available-reserved, least), 9)
	}
	if x.letter == 'S' && !p.simple {
		r.nanos = r.fraction(least, most)
		return
	}
	before := len(r.rest)
	n := r.number(least, most)
	switch x.letter {
	case 'M', 'L':
		r.month = n
	case 'd':
		r.day = n
	case 'D':
		r.yearDay = n
	case 'H':
		r.hour = n
	case 'k':
		r.hour = n % 24
	case 'h', 'K':
		r.hour = n
		r.twelveHour = true
	case 'm':
		r.minute = n
	case 's':
		r.second = n
	case 'S':
		r.nanos = int64(n) * 1e6
	default:
		if !p.isYear(x.letter) {
			return
		}
		r.year = n
		if x.count <= 2 && before-len(r.rest) == 2 && (p.simple || x.count == 2) {
			// SimpleDateFormat takes the century that ends twenty years from now.
			r.year += 2000
			if p.simple && r.year > time.Now().Year()+20 {
				r.year -= 100
			}
		}
	}
}
