package spec

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// The errors of this file complete the sentence "... must be".

func parseBoolean(raw string) (bool, error) {
	if !strings.EqualFold(raw, "true") && !strings.EqualFold(raw, "false") {
		return false, errors.New("'true' or 'false'")
	}
	return strings.EqualFold(raw, "true"), nil
}

func integerParser(bits int) func(string) (int64, error) {
	return func(raw string) (int64, error) {
		n, err := strconv.ParseInt(raw, 10, bits)
		if errors.Is(err, strconv.ErrRange) {
			return 0, fmt.Errorf("a whole number that fits in %d bits", bits)
		} else if err != nil {
			return 0, errors.New("a whole number")
		}
		return n, nil
	}
}

func parseFloat(raw string) (float64, error) {
	f, err := strconv.ParseFloat(strings.TrimSpace(raw), 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return 0, errors.New("a number")
	}
	return f, nil
}

func parseCharacter(raw string) (rune, error) {
	r, n := utf8.DecodeRuneInString(raw)
	if n == 0 || n != len(raw) || r > 0xFFFF {
		return 0, errors.New("a single character")
	}
	return r, nil
}

// parseEscapedCharacter also reads Java's escapes, such as \t and \u0001.
func parseEscapedCharacter(raw string) (rune, error) {
	if len(raw) > 1 && raw[0] == '\\' {
		if code, err := strconv.ParseUint(strings.TrimPrefix(raw, `\u`), 16, 16); err == nil && len(raw) == 6 {
			return rune(code), nil
		}
		if i := strings.IndexByte("tnrbf", raw[1]); i >= 0 && len(raw) == 2 {
			return rune("\t\n\r\b\f"[i]), nil
		}
		raw = raw[1:]
	}
	return parseCharacter(raw)
}

func parseList(raw string) ([]string, error) {
	var items []string
	for item := range strings.SplitSeq(raw, ";") {
		item = strings.TrimSpace(item)
		if n := len(item); n > 1 && item[0] == item[n-1] && (item[0] == '\'' || item[0] == '"') {
			item = item[1 : n-1]
		}
		if item != "" {
			items = append(items, item)
		}
	}
	return items, nil
}

var durationUnits = unitTable(map[string]int64{
	"d day days": int64(24 * time.Hour), "h hour hours": int64(time.Hour),
	"m min minute minutes": int64(time.Minute), "s sec secs second seconds": int64(time.Second),
	" ms milli millis millisecond milliseconds": int64(time.Millisecond),
	"µs micro micros microsecond microseconds":  int64(time.Microsecond),
	"ns nano nanos nanosecond nanoseconds":      1,
})

var sizeUnits = unitTable(map[string]int64{
	" b bytes": 1, "k kb kibibytes": 1 << 10, "m mb mebibytes": 1 << 20,
	"g gb gibibytes": 1 << 30, "t tb tebibytes": 1 << 40,
})

// unitTable indexes units by each of their spellings; a leading space marks the default unit.
func unitTable(units map[string]int64) map[string]int64 {
	table := map[string]int64{}
	for spellings, factor := range units {
		for name := range strings.SplitSeq(spellings, " ") {
			table[name] = factor
		}
	}
	return table
}

// quantity reads digits followed by a unit, and saturates where the product overflows.
func quantity(raw string, units map[string]int64) (int64, bool) {
	raw = strings.TrimSpace(raw)
	unit := strings.TrimLeft(raw, "0123456789")
	n, err := strconv.ParseInt(raw[:len(raw)-len(unit)], 10, 64)
	factor, known := units[strings.ToLower(strings.TrimSpace(unit))]
	if err != nil || !known {
		return 0, false
	}
	if n > math.MaxInt64/factor {
		return math.MaxInt64, true
	}
	return n * factor, true
}

var isoDuration = regexp.MustCompile(`(?i)^P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d{0,9})?)S)?)?$`)

// ParseDuration reads a duration as Flink does: "500ms", "10 s", "1min" or "PT1H".
func ParseDuration(raw string) (time.Duration, error) {
	if n, ok := quantity(raw, durationUnits); ok {
		return time.Duration(n), nil
	}
	parts := isoDuration.FindStringSubmatch(strings.TrimSpace(raw))
	if parts == nil || strings.Join(parts[1:], "") == "" {
		return 0, errors.New("a duration such as '500ms', '10 s' or '1min'")
	}
	var total float64
	for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		n, _ := strconv.ParseFloat(parts[i+1], 64) // An absent part counts as zero.
		total += n * float64(unit)
	}
	return time.Duration(math.Round(min(total, 1<<62))), nil
}

// ParseSize reads a number of bytes as Flink does: "4096", "64 kb" or "1g".
func ParseSize(raw string) (int64, error) {
	n, ok := quantity(raw, sizeUnits)
	if !ok {
		return 0, errors.New("a size such as '512kb' or '64mb'")
	}
	return n, nil
}
