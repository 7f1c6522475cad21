// Package calendar holds the rules of dates and times as Java and Flink have them: arithmetic, time
// zones, SQL's text forms and Java's patterns. Dates count days since 1970, and times milliseconds.
package calendar

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"time"
	_ "time/tzdata"

	"sluice/internal/data/vec"
)

// Lengths in milliseconds.
const (
	Second = 1000
	Minute = 60 * Second
	Hour   = 60 * Minute
	Day    = 24 * Hour
)

// FloorDiv divides, rounding toward the past.
func FloorDiv(a, b int64) int64 { return (a - FloorMod(a, b)) / b }

// FloorMod is the remainder of FloorDiv; b is positive.
func FloorMod(a, b int64) int64 {
	m := a % b
	if m < 0 {
		m += b
	}
	return m
}

// Days returns the date of a year, month and day. Months and days beyond their range carry over.
func Days(year, month, day int) int64 {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix() / (Day / Second)
}

// Civil is the inverse of Days.
func Civil(days int64) (year, month, day int) {
	y, m, d := time.Unix(days*(Day/Second), 0).UTC().Date()
	return y, int(m), d
}

// MonthLength counts the days of a month.
func MonthLength(year, month int) int { return int(Days(year, month+1, 1) - Days(year, month, 1)) }

// ValidDate returns the date, if there is such a day.
func ValidDate(year, month, day int) (int64, bool) {
	ok := month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= MonthLength(year, month))
	return Days(year, month, day), ok
}

// AddMonths moves a time by months. A day that the new month lacks becomes its last.
func AddMonths(millis, months int64) int64 {
	y, m, d := Civil(FloorDiv(millis, Day))
	m += int(months)
	return Days(y, m, min(d, MonthLength(y, m)))*Day + FloorMod(millis, Day)
}

// MonthsBetween counts the whole months from one time to another. As in Flink, it counts between the
// dates, and takes one off if they are whole months apart and to is earlier in its day, even going back.
func MonthsBetween(from, to int64) int64 {
	fromTime := FloorMod(from, Day)
	toTime := FloorMod(to, Day)
	months := monthsBetweenDates(from-fromTime, to-toTime)
	if toTime < fromTime && AddMonths(from-fromTime, months) == to-toTime {
		months--
	}
	return months
}

func monthsBetweenDates(from, to int64) int64 {
	if to < from {
		return -monthsBetweenDates(to, from)
	}
	y0, m0, _ := Civil(from / Day)
	y1, m1, _ := Civil(to / Day)
	months := int64((y1-y0)*12 + m1 - m0)
	if AddMonths(from, months) > to {
		months--
	}
	return months
}

// Time returns t in a zone; a wall-clock time is read in UTC.
func Time(t vec.Timestamp, zone *time.Location) time.Time {
	return time.UnixMilli(t.Millis).Add(time.Duration(t.Nanos)).In(zone)
}

// WithNanos joins milliseconds, which are whole seconds, and a fraction of a second.
func WithNanos(millis, nanos int64) vec.Timestamp {
	return vec.Timestamp{Millis: millis + nanos/1e6, Nanos: nanos % 1e6}
}

var fractionUnits = [...]int64{1e9, 1e8, 1e7, 1e6, 1e5, 1e4, 1e3, 100, 10, 1}

// Truncate keeps precision digits of the fraction of a second.
func Truncate(t vec.Timestamp, precision int) vec.Timestamp {
	millis := FloorMod(t.Millis, Second)
	nanos := millis*1e6 + t.Nanos
	return WithNanos(t.Millis-millis, nanos-nanos%fractionUnits[precision])
}

func offsetAt(millis int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return 0
	}
	_, seconds := time.UnixMilli(millis).In(zone).Zone()
	return int64(seconds) * Second
}

// ToLocal gives the wall-clock time of an instant.
func ToLocal(t vec.Timestamp, zone *time.Location) vec.Timestamp {
	t.Millis += offsetAt(t.Millis, zone)
	return t
}

// FromLocal gives the instant of a wall-clock time. As in Java, one that occurs twice is the earlier,
// and one in a gap moves later by the length of the gap.
func FromLocal(t vec.Timestamp, zone *time.Location) vec.Timestamp {
	t.Millis, _ = Instants(t.Millis, zone)
	return t
}

// Instants gives the first and the last instant at which clocks show a time.
func Instants(wall int64, zone *time.Location) (first, last int64) {
	before := offsetAt(wall-Day, zone)
	after := offsetAt(wall+Day, zone)
	first, last = wall-before, wall-after
	if before == after || offsetAt(last, zone) != after {
		return first, first
	}
	if offsetAt(first, zone) != before {
		return last, last
	}
	return first, last
}

var zoneOffset = regexp.MustCompile(`^(?:GMT|UTC)?([+-])(\d{1,2})(?::?([0-5]\d))?$`)

// Zone finds a zone by its name in the tz database, or by an offset such as GMT+08:00.
func Zone(name string) (*time.Location, error) {
	if m := zoneOffset.FindStringSubmatch(name); m != nil {
		hours, _ := strconv.Atoi(m[1] + m[2])
		minutes, _ := strconv.Atoi(m[1] + m[3])
		return time.FixedZone(name, (hours*60+minutes)*60), nil
	}
	if name == "Z" {
		return time.UTC, nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("unknown time zone %q", name)
	}
	return zone, nil
}

// abbreviations are the three-letter names that Java's TimeZone takes beside those of the tz database.
var abbreviations = map[string]string{
	"ACT": "Australia/Darwin",
	"AET": "Australia/Sydney",
	"AGT": "America/Argentina/Buenos_Aires",
	"ART": "Africa/Cairo",
	"AST": "America/Anchorage",
	"BET": "America/Sao_Paulo",
	"BST": "Asia/Dhaka",
	"CAT": "Africa/Harare",
	"CNT": "America/St_Johns",
	"CST": "America/Chicago",
	"CTT": "Asia/Shanghai",
	"EAT": "Africa/Addis_Ababa",
	"ECT": "Europe/Paris",
	"IET": "America/Indiana/Indianapolis",
	"IST": "Asia/Kolkata",
	"JST": "Asia/Tokyo",
	"MIT": "Pacific/Apia",
	"NET": "Asia/Yerevan",
	"NST": "Pacific/Auckland",
	"PLT": "Asia/Karachi",
	"PNT": "America/Phoenix",
	"PRT": "America/Puerto_Rico",
	"PST": "America/Los_Angeles",
	"SST": "Pacific/Guadalcanal",
	"VST": "Asia/Ho_Chi_Minh",
}

// ZoneOrAbbreviation is Zone for the functions that also take a name such as PST.
func ZoneOrAbbreviation(name string) (*time.Location, error) {
	return Zone(cmp.Or(abbreviations[name], name))
}
