package spec

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"sluice/internal/base/units"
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

// parseEscapedCharacter also reads Java's escapes, such as \t, \001 and \u0001.
func parseEscapedCharacter(raw string) (rune, error) {
	if len(raw) > 1 && raw[0] == '\\' {
		if code, err := strconv.ParseUint(strings.TrimPrefix(raw, `\u`), 16, 16); err == nil && len(raw) == 6 {
			return rune(code), nil
		}
		if code, err := strconv.ParseUint(raw[1:], 8, 8); err == nil && len(raw) <= 4 {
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

func parseDuration(raw string) (time.Duration, error) {
	d, err := units.ParseDuration(raw)
	if err != nil {
		return 0, errors.New("a duration such as '500ms', '10 s' or '1min'")
	}
	return d, nil
}

func parseSize(raw string) (int64, error) {
	n, err := units.ParseSize(raw)
	if err != nil {
		return 0, errors.New("a size such as '512kb' or '64mb'")
	}
	return n, nil
}
