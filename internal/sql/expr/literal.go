package expr

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"sluice/internal/data/calendar"
	"sluice/internal/data/decimal"
	"sluice/internal/data/vec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

func badLiteral(span diag.Span, format string, args ...any) (*Expr, *diag.Diagnostic) {
	d := diag.Errorf(diag.InvalidLiteral, span, format, args...)
	return Invalid(span), &d
}

func constantOf[T vec.Fixed](value T, t types.Type) *Expr {
	v := vec.New(t)
	vec.Append(v, value)
	return Constant(fn.ValueAt(v, 0), t)
}

// Number reads a numeric literal. A decimal has as many digits as were written.
func Number(span diag.Span, text string) (*Expr, *diag.Diagnostic) {
	if strings.ContainsAny(text, "eE") {
		f, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return badLiteral(span, "the number %s is too large for a DOUBLE", text)
		}
		return constantOf(f+0, types.Double).At(span), nil
	}
	whole, fraction, _ := strings.Cut(text, ".")
	unscaled, err := strconv.ParseInt(whole+fraction, 10, 64)
	precision := len(strings.TrimPrefix(whole, "-")) + len(fraction)
	switch {
	case err != nil || len(fraction) > types.MaxDecimalPrecision:
		e, d := badLiteral(span, "the number %s has more digits than a literal can", text)
		d.Hint = "write it as a string, and CAST that to DECIMAL"
		return e, d
	case fraction != "":
		t := types.Decimal(min(precision, types.MaxDecimalPrecision), len(fraction))
		return constantOf(decimal.FromInt64(unscaled), t).At(span), nil
	case unscaled == int64(int32(unscaled)):
		return Int(unscaled, types.Int).At(span), nil
	}
	return Int(unscaled, types.BigInt).At(span), nil
}

var (
	dateText = `(\d{1,4})-(\d\d?)-(\d\d?)`
	timeText = `(\d\d?):(\d\d?):(\d\d?)(?:\.(\d*))?`
	// dateTimeForms all capture a year, month, day, hour, minute, second and fraction.
	dateTimeForms = map[types.Kind]*regexp.Regexp{
		types.KindDate:      regexp.MustCompile(`^` + dateText + `()()()()$`),
		types.KindTime:      regexp.MustCompile(`^()()()` + timeText + `$`),
		types.KindTimestamp: regexp.MustCompile(`^` + dateText + `(?: ` + timeText + `)?$`),
	}
)

// dateTimePatterns describe dateTimeForms in messages.
var dateTimePatterns = map[types.Kind]string{
	types.KindDate:      "yyyy-MM-dd",
	types.KindTime:      "HH:mm:ss",
	types.KindTimestamp: "yyyy-MM-dd HH:mm:ss",
}

// DateTime reads the text of a DATE, TIME or TIMESTAMP literal.
func DateTime(span diag.Span, kind types.Kind, text string) (*Expr, *diag.Diagnostic) {
	m := dateTimeForms[kind].FindStringSubmatch(text)
	var n [7]int
	for i := 1; i < len(m)-1; i++ {
		n[i], _ = strconv.Atoi(m[i])
	}
	days, isDate := calendar.ValidDate(n[1], n[2], n[3])
	hour, minute, second := n[4], n[5], n[6]
	if m == nil || kind != types.KindTime && !isDate || hour > 23 || minute > 59 || second > 59 {
		return badLiteral(span, "'%s' is not a valid %s, in the form %s", text, kind, dateTimePatterns[kind])
	}

	fraction := m[7]
	millis := int64(hour*calendar.Hour + minute*calendar.Minute + second*calendar.Second)
	nanos, _ := strconv.ParseInt((fraction + "000000000")[:types.MaxTimePrecision], 10, 64)
	switch kind {
	case types.KindDate:
		return Int(days, types.Date).At(span), nil
	case types.KindTime:
		return Int(millis+nanos/1e6, types.Time(0)).At(span), nil
	}
	t := types.Timestamp(min(len(fraction), types.MaxTimePrecision))
	return constantOf(calendar.WithNanos(days*calendar.Day+millis, nanos), t).At(span), nil
}

// IntervalType is the type that Flink gives an interval whose fields start with from.
func IntervalType(from string) types.Type {
	if months, _ := fn.UnitLength(from); months > 0 {
		return types.Interval("MONTH", 2, 0)
	}
	return types.Interval("SECOND", 2, 3)
}

var intervalFields = []struct {
	name, separator string
	limit           int64
}{
	{name: "YEAR"},
	{name: "MONTH", separator: "-", limit: 12},
	{name: "DAY"},
	{name: "HOUR", separator: " ", limit: 24},
	{name: "MINUTE", separator: ":", limit: 60},
	{name: "SECOND", separator: ":", limit: 60},
}

// Interval reads the text of an interval literal whose first field has at most precision digits.
func Interval(span diag.Span, text, from, to string, precision int) (*Expr, *diag.Diagnostic) {
	unit := strings.TrimSuffix(from+" TO "+to, " TO ")
	rest, negative := strings.CutPrefix(strings.TrimPrefix(strings.TrimSpace(text), "+"), "-")
	valid := true
	number := func(name string) (value, scaled int64) {
		digits := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789"))]
		value, err := strconv.ParseInt(digits, 10, 64)
		rest = rest[len(digits):]
		valid = valid && err == nil
		months, millis := fn.UnitLength(name)
		return value, value * (months + millis)
	}
	leading, total := number(from)
	started, last := false, from
	for _, field := range intervalFields {
		if started && last != to && to != "" {
			var found bool
			rest, found = strings.CutPrefix(rest, field.separator)
			value, scaled := number(field.name)
			total += scaled
			valid = valid && found && value < field.limit
			last = field.name
		}
		started = started || field.name == from
	}
	fraction, pointed := strings.CutPrefix(rest, ".")
	if pointed && last == "SECOND" && fraction != "" && strings.Trim(fraction, "0123456789") == "" {
		millis, _ := strconv.ParseInt((fraction + "00")[:3], 10, 64)
		total += millis
		rest = ""
	}
	if !valid || rest != "" {
		return badLiteral(span, "'%s' is not a valid interval of %s", text, unit)
	}
	if digits := len(strconv.FormatInt(leading, 10)); digits > precision {
		e, d := badLiteral(span, "%d has more digits than the %d that %s allows here", leading, precision, from)
		d.Hint = fmt.Sprintf("write %s(%d)", from, digits)
		return e, d
	}
	if negative {
		total = -total
	}
	return Int(total, IntervalType(from)).At(span), nil
}
