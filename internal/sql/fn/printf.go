package fn

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"sluice/internal/data/decimal"
	"sluice/internal/sql/types"
)

func init() {
	register("Strings",
		Function{
			Name:      "PRINTF",
			Syntax:    "PRINTF(format, value, ...)",
			SeesNulls: true,
			Doc:       "Formats values as Java does, with %s, %d, %x, %o, %f, %e, %b, %n and %%. A value that does not fit gives NULL.",
			Examples:  examples("PRINTF('%03d|%-4s|%,.1f', 7, 'ab', 1234.56e0)", "007|ab  |1,234.6"),
			Type:      takes(nullable(types.String), "text null*"),
			Prepare: func(c *Call) (Kernel, error) {
				format, _ := c.Args[0].Text()
				if err := checkConversions(format); err != nil {
					return nil, err
				}
				return perRow(printf)(c)
			},
		},
	)
}

// conversion captures an index, flags, a width, a precision and a letter.
var conversion = regexp.MustCompile(`%(?:(\d+)\$)?([-#+ 0,(<]*)(\d*)(?:\.(\d+))?([a-zA-Z%]?)`)

func checkConversions(format string) error {
	for _, m := range conversion.FindAllStringSubmatch(format, -1) {
		if strings.ContainsAny(m[5], "aAcCgGhHtT") || strings.ContainsAny(m[2], "#(<") {
			return unsupported("%s in PRINTF", m[0])
		}
	}
	return nil
}

func printf(r *row) {
	if r.null(0) {
		return
	}
	r.err = checkConversions(r.text(0))
	next, valid := 0, true
	text := conversion.ReplaceAllStringFunc(r.text(0), func(spec string) string {
		m := conversion.FindStringSubmatch(spec)
		if fixed, ok := map[string]string{"%": "%", "n": "\n"}[m[5]]; ok {
			return fixed
		}
		k, err := strconv.Atoi(m[1])
		if err != nil {
			next++
			k = next
		}
		width, _ := strconv.Atoi(m[3])
		precision, err := strconv.Atoi(m[4])
		if err != nil {
			precision = -1
		}
		valid = valid && k >= 1 && r.has(k) && m[5] != "" && r.fits(int64(max(width, precision)), 1)
		if !valid {
			return ""
		}
		var s string
		s, valid = r.convert(k, m[5][0]|0x20, m[2], precision)
		if m[5][0] < 'a' {
			s = strings.ToUpper(s)
		}
		return padField(s, m[2], width)
	})
	if valid {
		r.setText(text)
	}
}

func (r *row) convert(k int, letter byte, flags string, precision int) (string, bool) {
	t := r.Args[k].Type
	switch {
	case letter == 'b':
		return strconv.FormatBool(!r.null(k) && (t.Kind != types.KindBoolean || r.bool(k))), true
	case letter == 's' || r.null(k):
		s := string(printer{zone: time.UTC, legacy: true}.append(nil, r.in[k], t, r.i))
		if precision >= 0 {
			s = s[:runeOffset(s, precision)]
		}
		return s, true
	case t.IsInteger() && letter == 'd':
		return signed(strconv.FormatInt(r.int(k), 10), flags), precision < 0
	case t.IsInteger() && (letter == 'x' || letter == 'o'):
		return fmt.Sprintf("%"+string(letter), uint64(r.int(k))<<spareBits(t)>>spareBits(t)), precision < 0
	case t.IsApproximate() && (letter == 'f' || letter == 'e'):
		f := r.float(k)
		if precision < 0 {
			precision = 6
		}
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return string(AppendFloat(nil, f, 64)), true
		}
		if letter == 'f' {
			f = roundFloat(f, precision, decimal.HalfUp)
		}
		return signed(strconv.FormatFloat(f, letter, precision, 64), flags), true
	}
	return "", false
}

// signed applies the flags for a sign and for thousands to a number.
func signed(number, flags string) string {
	body, negative := strings.CutPrefix(number, "-")
	if strings.Contains(flags, ",") {
		for at := strings.IndexByte(body+".", '.') - 3; at > 0; at -= 3 {
			body = body[:at] + "," + body[at:]
		}
	}
	if negative {
		return "-" + body
	}
	if at := strings.IndexAny(flags, "+ "); at >= 0 {
		return flags[at:at+1] + body
	}
	return body
}

func padField(s, flags string, width int) string {
	missing := max(width-utf16Length(s), 0)
	switch {
	case strings.Contains(flags, "-"):
		return s + strings.Repeat(" ", missing)
	case strings.Contains(flags, "0"):
		body := strings.TrimLeft(s, "+- ")
		return s[:len(s)-len(body)] + strings.Repeat("0", missing) + body
	}
	return strings.Repeat(" ", missing) + s
}
