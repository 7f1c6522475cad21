package fn

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

const defaultPattern = "yyyy-MM-dd HH:mm:ss"

func init() {
	register("Time",
		Function{
			Name:     "DATE_FORMAT",
			Syntax:   "DATE_FORMAT(timestamp, pattern)\nDATE_FORMAT(text, pattern)",
			Doc:      "Writes a time by a pattern of Java's DateTimeFormatter, or for text, of SimpleDateFormat.",
			Examples: examples("DATE_FORMAT(TIMESTAMP '2024-02-29 13:05:09', 'EEE d MMM yyyy, h a')", "Thu 29 Feb 2024, 1 PM"),
			Type:     takes(nullable(types.String), "timestamp text", "text text"),
			Prepare:  prepareDateFormat,
		},
		Function{
			Name:     "FROM_UNIXTIME",
			Syntax:   "FROM_UNIXTIME(seconds [, pattern])",
			Doc:      "Writes seconds since 1970 in the session's zone, by a pattern of SimpleDateFormat.",
			Examples: examples("FROM_UNIXTIME(86400)", "1970-01-02 00:00:00"),
			Type:     takes(fromUnixTimeType, "number text?"),
			Prepare: perRow(func(r *row) {
				pattern := r.pattern(1, defaultPattern, calendar.CompileSimple)
				instant := time.UnixMilli(r.int(0) * calendar.Second)
				r.setFormatted(pattern, instant.In(r.Env.Location()))
			}),
		},
		Function{
			Name:       "UNIX_TIMESTAMP",
			Syntax:     "UNIX_TIMESTAMP([text [, pattern]])",
			Doc:        "Gives seconds since 1970: now, or of a text in the session's zone. Bad text gives the least BIGINT.",
			Volatility: PerRow,
			Examples:   examples("UNIX_TIMESTAMP('1970-01-02 00:00:00')", "86400"),
			Type:       takes(gives(types.BigInt), "text? text?"),
			Prepare: perRow(func(r *row) {
				if !r.has(0) {
					r.setInt(r.Env.now(PerRow) / calendar.Second)
				} else if t, ok := r.parseTime(defaultPattern, calendar.CompileSimple); ok {
					r.setInt(t.Instant(r.Env.Location()).Millis / calendar.Second)
				} else {
					r.setInt(math.MinInt64)
				}
			}),
		},
		Function{
			Name:     "TO_DATE",
			Syntax:   "TO_DATE(text [, pattern])",
			Doc:      "Reads a date.",
			Examples: examples("TO_DATE('29.02.2024', 'dd.MM.yyyy')", "2024-02-29"),
			Type:     takes(nullable(types.Date), "text text?"),
			Prepare:  perRow(toDate),
		},
		Function{
			Name:     "TO_TIMESTAMP",
			Syntax:   "TO_TIMESTAMP(text [, pattern])",
			Doc:      "Reads a wall-clock time, or gives NULL.",
			Examples: examples("TO_TIMESTAMP('2024-02-29 13:05:09')", "2024-02-29 13:05:09.000"),
			Type:     takes(nullable(types.Timestamp(3)), "text text?"),
			Prepare: withPattern(1, func(r *row) {
				if t, ok := r.parseTimestamp(); ok {
					r.setTimestamp(calendar.Truncate(t, 3))
				}
			}),
		},
		Function{
			Name:   "TO_TIMESTAMP_LTZ",
			Syntax: "TO_TIMESTAMP_LTZ(number [, precision])\nTO_TIMESTAMP_LTZ(text [, pattern [, zone]])",
			Doc: "Makes an instant from seconds (precision 0) or milliseconds (3, the default) since 1970, " +
				"or from text, which is in UTC unless a zone is given.",
			Examples: examples("TO_TIMESTAMP_LTZ(1500, 3)", "1970-01-01 00:00:01.500"),
			Type:     takes(toInstantType, "number int?", "text text? text?"),
			Prepare:  withPattern(1, toInstant),
		},
		Function{
			Name:     "CONVERT_TZ",
			Syntax:   "CONVERT_TZ(text, from, to)",
			Doc:      "Moves a wall-clock time from one zone to another. An unknown zone is UTC.",
			Examples: examples("CONVERT_TZ('2024-01-01 00:00:00', 'UTC', 'Asia/Shanghai')", "2024-01-01 08:00:00"),
			Type:     takes(nullable(types.String), "text text text"),
			Prepare: perRow(func(r *row) {
				from, _ := compile(r, 1, r.text(1), calendar.ZoneOrAbbreviation)
				to, _ := compile(r, 2, r.text(2), calendar.ZoneOrAbbreviation)
				if t, ok := simpleDefault.Parse(r.text(0)); ok {
					r.setFormatted(simpleDefault, calendar.Time(t.Instant(cmp.Or(from, time.UTC)), cmp.Or(to, time.UTC)))
				}
			}),
		},
	)
}

var simpleDefault, _ = calendar.CompileSimple(defaultPattern)

// withPattern is perRow for a function whose argument k may be a pattern that the engine lacks.
func withPattern(k int, f func(*row)) func(*Call) (Kernel, error) {
	return func(c *Call) (Kernel, error) {
		if k < len(c.Args) {
			text, _ := c.Args[k].Text()
			if _, err := calendar.Compile(text); errors.Is(err, calendar.ErrUnsupportedPattern) {
				return nil, unsupported("the date pattern %q", text)
			}
		}
		return perRow(f)(c)
	}
}

// pattern compiles argument k. It fails the row, and returns nil, if that is not a pattern.
func (r *row) pattern(k int, absent string, build func(string) (*calendar.Pattern, error)) *calendar.Pattern {
	p, err := compile(r, k, r.textOr(k, absent), build)
	r.err = err
	return p
}

func (r *row) setFormatted(p *calendar.Pattern, t time.Time) {
	if p != nil {
		r.out.EndBytes(p.Append(r.out.BeginBytes(), t))
	}
}

// parseTime reads argument 0 by the pattern in argument 1.
func (r *row) parseTime(absent string, build func(string) (*calendar.Pattern, error)) (calendar.Parsed, bool) {
	if p := r.pattern(1, absent, build); p != nil {
		return p.Parse(r.text(0))
	}
	return calendar.Parsed{}, false
}

// parseTimestamp falls back to SQL's own form when the pattern does not fit, as Flink does.
func (r *row) parseTimestamp() (vec.Timestamp, bool) {
	if !r.has(1) {
		return calendar.ParseTimestamp(r.text(0))
	}
	if t, ok := r.parseTime("", calendar.Compile); ok || r.err != nil {
		return t.Wall, ok
	}
	return parseSQLTimestamp(r.text(0))
}

// parseSQLTimestamp is java.sql.Timestamp.valueOf, in which a day that the month lacks carries over.
func parseSQLTimestamp(text string) (vec.Timestamp, bool) {
	text = trimControls(text)
	t, ok := calendar.ParseTimestamp(text)
	if !ok {
		return vec.Timestamp{}, false
	}

	date, _, _ := strings.Cut(text, " ")
	written, _ := strconv.Atoi(date[strings.LastIndexByte(date, '-')+1:])
	_, _, kept := calendar.Civil(calendar.FloorDiv(t.Millis, calendar.Day))
	if written > kept && kept > 1 {
		t.Millis += int64(written-kept) * calendar.Day
	}
	return t, true
}

// prepareDateFormat repeats the last result for a time that the pattern cannot tell from that row's.
func prepareDateFormat(c *Call) (Kernel, error) {
	text, known := c.Args[1].Text()
	p, err := calendar.Compile(text)
	if !known || err != nil || c.Args[0].Type.IsText() || p.Grain() == 0 {
		return withPattern(1, dateFormat)(c)
	}
	grain := p.Grain()
	if c.Args[0].Type.Kind == types.KindTimestampLTZ {
		grain = calendar.Second // A zone's offset may be any number of those.
	}
	var last []byte
	var from, to int64
	return perRow(func(r *row) {
		if t := r.timestamp(0).Millis; t < from || t >= to {
			dateFormat(r)
			from = t - calendar.FloorMod(t, grain)
			last = append(last[:0], r.out.BytesAt(r.i)...)
			to = from + grain
			return
		}
		r.out.AppendBytes(last)
	})(c)
}

func dateFormat(r *row) {
	if r.Args[0].Type.IsText() {
		if t, ok := simpleDefault.Parse(r.text(0)); ok {
			r.setFormatted(r.pattern(1, "", calendar.CompileSimple), calendar.Time(t.Wall, time.UTC))
		}
		return
	}
	p := r.pattern(1, "", calendar.Compile)
	zone := time.UTC
	if r.Args[0].Type.Kind == types.KindTimestampLTZ {
		zone = r.Env.Location()
	}
	r.setFormatted(p, calendar.Time(r.timestamp(0), zone))
}

func toDate(r *row) {
	if !r.has(1) {
		if days, ok := calendar.ParseDate(r.text(0)); ok {
			r.setInt(days)
		}
	} else if t, ok := r.parseTime("", calendar.CompileSimple); ok {
		r.setInt(calendar.FloorDiv(t.Wall.Millis, calendar.Day))
	} else if r.err == nil {
		r.fail("%s does not fit the pattern %s", excerpt(r.text(0)), excerpt(r.text(1)))
	}
}

func toInstant(r *row) {
	if r.Args[0].Type.IsText() {
		textToInstant(r)
		return
	}
	const earliest, latest = -62167219200000, 253402300799999 // The years 0000 to 9999.
	scale := map[int64]float64{0: calendar.Second, 3: 1}[r.intOr(1, 3)]
	var millis float64
	switch {
	case scale == 0:
		r.fail("the precision must be 0 or 3, and is %d", r.int(1))
		return
	case r.Args[0].Type.IsInteger():
		millis = float64(r.int(0)) * scale
	default:
		millis = r.float(0) * scale
	}
	if millis >= earliest && millis <= latest {
		r.setTimestamp(vec.Timestamp{Millis: int64(millis)})
	}
}

func textToInstant(r *row) {
	t, ok := r.parseTimestamp()
	if !ok && !r.has(1) {
		r.fail("%s is not a time in the form %s", excerpt(r.text(0)), defaultPattern)
	}
	zone, err := compile(r, 2, r.textOr(2, "UTC"), calendar.Zone)
	r.err = cmp.Or(r.err, err)
	if ok && r.err == nil {
		r.setTimestamp(calendar.Truncate(calendar.FromLocal(t, zone), 3))
	}
}

func fromUnixTimeType(c *Call) (types.Type, error) {
	c.Coerce(0, types.BigInt)
	return types.String, nil
}

func toInstantType(c *Call) (types.Type, error) {
	if t := c.Args[0].Type; t.IsApproximate() {
		c.Coerce(0, types.Double)
	} else if t.Kind == types.KindDecimal {
		c.Coerce(0, types.BigInt) // Flink drops a decimal's fraction.
	}
	return types.TimestampLTZ(3), nil
}
