// Package units reads durations and memory sizes as Flink's options spell them.
package units

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var durationUnits = map[string]time.Duration{
	"":  time.Millisecond,
	"d": 24 * time.Hour, "day": 24 * time.Hour, "days": 24 * time.Hour,
	"h": time.Hour, "hour": time.Hour, "hours": time.Hour,
	"m": time.Minute, "min": time.Minute, "minute": time.Minute, "minutes": time.Minute,
	"s": time.Second, "sec": time.Second, "secs": time.Second, "second": time.Second, "seconds": time.Second,
	"ms": time.Millisecond, "milli": time.Millisecond, "millis": time.Millisecond,
	"millisecond": time.Millisecond, "milliseconds": time.Millisecond,
	"µs": time.Microsecond, "micro": time.Microsecond, "micros": time.Microsecond,
	"microsecond": time.Microsecond, "microseconds": time.Microsecond,
	"ns": 1, "nano": 1, "nanos": 1, "nanosecond": 1, "nanoseconds": 1,
}

var sizeUnits = map[string]int64{
	"": 1, "b": 1, "bytes": 1,
	"k": 1 << 10, "kb": 1 << 10, "kibibytes": 1 << 10,
	"m": 1 << 20, "mb": 1 << 20, "mebibytes": 1 << 20,
	"g": 1 << 30, "gb": 1 << 30, "gibibytes": 1 << 30,
	"t": 1 << 40, "tb": 1 << 40, "tebibytes": 1 << 40,
}

var isoDuration = regexp.MustCompile(`(?i)^P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d{0,9})?)S)?)?$`)

var errDuration = errors.New("expected a duration such as '500 ms', '10 s', '5 min', '1 h' or '7 d'")

// ParseDuration reads a whole number with an optional unit (milliseconds by default), or an
// ISO-8601 duration. One that is too long to represent, at 292 years, becomes the longest.
func ParseDuration(text string) (time.Duration, error) {
	digits, unit := splitNumber(text)
	if digits == "" {
		return parseISODuration(strings.TrimSpace(text))
	}
	scale, ok := durationUnits[unit]
	if !ok {
		return 0, errDuration
	}
	n, _ := strconv.ParseInt(digits, 10, 64) // Too many digits give the largest number.
	if n > math.MaxInt64/int64(scale) {
		return math.MaxInt64, nil
	}
	return time.Duration(n) * scale, nil
}

func parseISODuration(text string) (time.Duration, error) {
	m := isoDuration.FindStringSubmatch(text)
	if m == nil || strings.Join(m[1:], "") == "" || strings.HasSuffix(strings.ToUpper(text), "T") {
		return 0, errDuration
	}
	var nanos float64
	for i, scale := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		n, _ := strconv.ParseFloat(m[i+1], 64) // An absent part counts as zero.
		nanos += n * float64(scale)
	}
	if nanos >= math.MaxInt64 {
		return math.MaxInt64, nil
	}
	return time.Duration(math.Round(nanos)), nil
}

// ParseSize reads a number of bytes: a whole number with an optional binary unit.
func ParseSize(text string) (int64, error) {
	digits, unit := splitNumber(text)
	scale, ok := sizeUnits[unit]
	if digits == "" || !ok {
		return 0, errors.New("expected a size such as '512 kb', '64 mb' or '1 gb'")
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n > math.MaxInt64/scale {
		return 0, fmt.Errorf("expected a size of at most %d bytes", int64(math.MaxInt64))
	}
	return n * scale, nil
}

func splitNumber(text string) (digits, unit string) {
	text = strings.TrimSpace(text)
	rest := strings.TrimLeft(text, "0123456789")
	return text[:len(text)-len(rest)], strings.ToLower(strings.TrimSpace(rest))
}
