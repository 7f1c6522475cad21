package fn

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

func init() {
	now := func(name string, t types.Type, volatility Volatility, doc string) Function {
		f := Function{
			Name:       name,
			Syntax:     name + "()",
			Doc:        doc,
			Volatility: volatility,
			Type:       takes(notNull(t), ""),
			Prepare:    readClock(volatility),
		}
		f.Bare = strings.HasPrefix(name, "LOCAL") || strings.HasPrefix(name, "CURRENT_") && volatility == PerQuery
		if f.Bare {
			f.Syntax = name
		}
		return f
	}
	field := func(name, unit, doc string, pairs ...string) Function {
		return Function{
			Name:     name,
			Syntax:   name + "(time)",
			Doc:      doc,
			Examples: examples(pairs...),
			Type: takes(func(c *Call) (types.Type, error) {
				return fieldType(c, unit, c.Args[0].Type)
			}, "datetime", "interval"),
			Prepare: perRow(func(r *row) { r.extract(unit, 0) }),
		}
	}
	instant := types.TimestampLTZ(3)
	register("Time",
		now("CURRENT_DATE", types.Date, PerQuery, "Gives today's date in the session's zone."),
		now("CURRENT_TIME", types.Time(0), PerQuery, "Gives the time of day in the session's zone."),
		now("LOCALTIME", types.Time(0), PerQuery, "Is CURRENT_TIME."),
		now("LOCALTIMESTAMP", types.Timestamp(3), PerQuery, "Gives the wall-clock time in the session's zone."),
		now("CURRENT_TIMESTAMP", instant, PerQuery, "Gives the instant: once per query in batch mode, and for each row in streaming mode."),
		now("NOW", instant, PerQuery, "Is CURRENT_TIMESTAMP."),
		now("CURRENT_ROW_TIMESTAMP", instant, PerRow, "Gives the instant for each row, in either mode."),
		now("PROCTIME", instant.WithTime(types.ProcTime), PerRow, "Declares a processing-time attribute."),
		Function{
			Name:       "CURRENT_WATERMARK",
			Syntax:     "CURRENT_WATERMARK(rowtime)",
			Doc:        "Gives the watermark at this step, or NULL before the first.",
			Volatility: PerRow,
			SeesNulls:  true,
			Type:       takes(currentWatermarkType, "timestamp"),
			Prepare: perRow(func(r *row) {
				if r.Env.Watermark != nil && r.Env.Watermark() != math.MinInt64 {
					r.setTimestamp(vec.Timestamp{Millis: r.Env.Watermark()})
				}
			}),
		},
		Function{
			Name:     "EXTRACT",
			Operator: true,
			Syntax:   "EXTRACT(unit FROM time)",
			Doc:      "Takes a field of a date, a time or an interval.",
			Examples: examples(
				"EXTRACT(DOY FROM DATE '2024-02-01')", "32",
				"EXTRACT(HOUR FROM INTERVAL '1 02' DAY TO HOUR)", "2",
			),
			Type:    takes(extractType, "keyword datetime", "keyword interval"),
			Prepare: perRow(func(r *row) { r.extract(r.Args[0].Symbol, 1) }),
		},
		field("YEAR", "YEAR", "Takes the year.", "YEAR(DATE '2024-02-29')", "2024"),
		field("QUARTER", "QUARTER", "Takes the quarter, from 1.", "QUARTER(DATE '2024-05-01')", "2"),
		field("MONTH", "MONTH", "Takes the month, from 1.", "MONTH(DATE '2024-02-29')", "2"),
		field("WEEK", "WEEK", "Takes the ISO week.", "WEEK(DATE '2021-01-03')", "53"),
		field("DAYOFYEAR", "DOY", "Takes the day of the year, from 1.", "DAYOFYEAR(DATE '2024-12-31')", "366"),
		field("DAYOFMONTH", "DAY", "Takes the day of the month.", "DAYOFMONTH(DATE '2024-02-29')", "29"),
		field("DAYOFWEEK", "DOW", "Takes the day of the week; Sunday is 1.", "DAYOFWEEK(DATE '2024-02-29')", "5"),
		field("HOUR", "HOUR", "Takes the hour.", "HOUR(TIME '13:05:09')", "13"),
		field("MINUTE", "MINUTE", "Takes the minute.", "MINUTE(TIME '13:05:09')", "5"),
		field("SECOND", "SECOND", "Takes the whole second.", "SECOND(TIME '13:05:09')", "9"),
		Function{
			Name:     "TIMESTAMPADD",
			Syntax:   "TIMESTAMPADD(unit, count, time)",
			Doc:      "Moves a time by a number of units.",
			Examples: examples("TIMESTAMPADD(WEEK, 1, DATE '2024-02-26')", "2024-03-04"),
			Type:     takes(timestampAddType, "keyword int datetime"),
			Prepare: perRow(func(r *row) {
				unit := timeUnits[r.Args[0].Symbol]
				r.shift(2, r.int(1)*max(unit.months, unit.millis), unit.months > 0)
			}),
		},
		Function{
			Name:     "TIMESTAMPDIFF",
			Syntax:   "TIMESTAMPDIFF(unit, from, to)",
			Doc:      "Counts the whole units from one time to another.",
			Examples: examples("TIMESTAMPDIFF(DAY, DATE '2024-02-01', DATE '2024-03-01')", "29"),
			Type:     takes(timestampDiffType, "keyword datetime datetime"),
			Prepare: perRow(func(r *row) {
				from := r.instant(1).Millis
				to := r.instant(2).Millis
				if unit := timeUnits[r.Args[0].Symbol]; unit.months > 0 {
					r.setInt(calendar.MonthsBetween(from, to) / unit.months)
				} else {
					r.setInt(Wrap((to-from)/unit.millis, types.Int))
				}
			}),
		},
	)
}

var timeUnits = map[string]struct{ months, millis int64 }{
	"MILLENNIUM":  {months: 12000},
	"CENTURY":     {months: 1200},
	"DECADE":      {months: 120},
	"YEAR":        {months: 12},
	"QUARTER":     {months: 3},
	"MONTH":       {months: 1},
	"WEEK":        {millis: 7 * calendar.Day},
	"DAY":         {millis: calendar.Day},
	"HOUR":        {millis: calendar.Hour},
	"MINUTE":      {millis: calendar.Minute},
	"SECOND":      {millis: calendar.Second},
	"MILLISECOND": {millis: 1},
}

// UnitLength gives a unit of time in months, or else in milliseconds.
func UnitLength(unit string) (months, millis int64) {
	return timeUnits[unit].months, timeUnits[unit].millis
}

func (e Env) now(volatility Volatility) int64 {
	switch {
	case volatility == PerQuery && e.QueryStart != 0:
		return e.QueryStart
	case e.Now != nil:
		return e.Now()
	}
	return time.Now().UnixMilli()
}

func readClock(volatility Volatility) func(*Call) (Kernel, error) {
	return func(c *Call) (Kernel, error) {
		convert := caster{printer: printer{zone: c.Env.Location()}}.toDateTime(types.TimestampLTZ(3), c.Result)
		instant := vec.New(types.TimestampLTZ(3))
		value := vec.New(c.Result)
		instant.Resize(1)
		return func(in *Rows, out *vec.Vector) error {
			instant.Timestamps()[0].Millis = c.Env.now(volatility)
			value.Reset()
			err := convert(instant, 0, value)
			out.AppendRepeat(value, 0, in.N)
			return err
		}, nil
	}
}

// instant reads a date, a time or a timestamp as it is stored.
func (r *row) instant(k int) vec.Timestamp {
	switch r.Args[k].Type.Kind {
	case types.KindDate:
		return vec.Timestamp{Millis: r.int(k) * calendar.Day}
	case types.KindTime:
		return vec.Timestamp{Millis: r.int(k)}
	}
	return r.timestamp(k)
}

// wall reads a date, a time or a timestamp as the session's clocks show it.
func (r *row) wall(k int) vec.Timestamp {
	if r.Args[k].Type.Kind == types.KindTimestampLTZ {
		return calendar.ToLocal(r.timestamp(k), r.Env.Location())
	}
	return r.instant(k)
}

func extractType(c *Call) (types.Type, error) { return fieldType(c, c.Args[0].Symbol, c.Args[1].Type) }

func fieldType(c *Call, unit string, t types.Type) (types.Type, error) {
	withinDay := unit == "HOUR" || unit == "MINUTE" || strings.HasSuffix(unit, "SECOND")
	anyTypeHasIt := withinDay || unit == "EPOCH"
	_, hasLength := timeUnits[unit]
	if !anyTypeHasIt && (t.Kind == types.KindTime || t.IsInterval() && !hasLength) {
		return types.Invalid, fmt.Errorf("%s has no field %s", t.WithNotNull(false), unit)
	}
	return gives(types.BigInt)(c)
}

func (r *row) extract(unit string, k int) {
	switch r.Args[k].Type.Kind {
	case types.KindIntervalYearMonth:
		r.setInt(intervalField(unit, r.int(k), 0))
	case types.KindIntervalDayTime:
		r.setInt(intervalField(unit, 0, r.int(k)))
	default:
		if unit == "EPOCH" {
			r.setInt(r.instant(k).Millis / calendar.Second)
		} else {
			r.setCount(timeField(unit, calendar.Time(r.wall(k), time.UTC)))
		}
	}
}

func intervalField(unit string, months, millis int64) int64 {
	size := timeUnits[unit]
	switch unit {
	case "MONTH":
		return months % 12
	case "QUARTER":
		return (months%12-1)/3 + 1
	case "HOUR":
		return millis / size.millis % 24
	case "MINUTE", "SECOND":
		return millis / size.millis % 60
	case "MILLISECOND":
		return millis % 1000
	case "MICROSECOND":
		return millis % 1000 * 1e3
	case "NANOSECOND":
		return millis % 1000 * 1e6
	case "EPOCH":
		return millis / calendar.Second
	}
	if size.months > 0 {
		return months / size.months
	}
	return millis / size.millis
}

func timeField(unit string, t time.Time) int {
	switch unit {
	case "MILLENNIUM":
		return (t.Year() + 999) / 1000
	case "CENTURY":
		return (t.Year() + 99) / 100
	case "DECADE":
		return t.Year() / 10
	case "YEAR":
		return t.Year()
	case "ISOYEAR":
		year, _ := t.ISOWeek()
		return year
	case "QUARTER":
		return int(t.Month()+2) / 3
	case "MONTH":
		return int(t.Month())
	case "WEEK":
		_, week := t.ISOWeek()
		return week
	case "DAY":
		return t.Day()
	case "DOW":
		return int(t.Weekday()) + 1
	case "ISODOW":
		return int(t.Weekday()+6)%7 + 1
	case "DOY":
		return t.YearDay()
	case "HOUR":
		return t.Hour()
	case "MINUTE":
		return t.Minute()
	case "SECOND":
		return t.Second()
	case "MILLISECOND":
		return t.Nanosecond() / 1e6
	case "MICROSECOND":
		return t.Nanosecond() / 1e3
	}
	return t.Nanosecond()
}

func roundTime(c *Call, up bool) (Kernel, error) {
	unit, known := timeUnits[c.Args[1].Symbol]
	if !known {
		return nil, unsupported("%s to %s", c.Name, c.Args[1].Symbol)
	}
	return perRow(func(r *row) {
		wall := r.wall(0).Millis
		var down, next int64
		if unit.months > 0 {
			year, month, _ := calendar.Civil(calendar.FloorDiv(wall, calendar.Day))
			origin := int64(0)
			if unit.months > 120 {
				origin = 12 // Centuries start in their year 1.
			}
			months := int64(year*12 + month - 1)
			months -= calendar.FloorMod(months-origin, unit.months)
			down = calendar.Days(0, int(months)+1, 1) * calendar.Day
			next = calendar.AddMonths(down, unit.months)
		} else {
			const sunday = 3 * calendar.Day
			down = wall - calendar.FloorMod(wall-sunday, unit.millis)
			next = down + unit.millis
		}
		if up && down != wall {
			down = next
		}
		t := vec.Timestamp{Millis: down}
		switch c.Result.Kind {
		case types.KindDate:
			r.setInt(down / calendar.Day)
		case types.KindTime:
			r.setInt(down)
		case types.KindTimestampLTZ:
			r.setTimestamp(calendar.FromLocal(t, c.Env.Location()))
		default:
			r.setTimestamp(t)
		}
	})(c)
}

func checkCountingUnit(c *Call) error {
	if _, ok := timeUnits[c.Args[0].Symbol]; !ok {
		return fmt.Errorf("it cannot count in the unit %s", c.Args[0].Symbol)
	}
	return nil
}

func timestampAddType(c *Call) (types.Type, error) {
	switch unit, t := timeUnits[c.Args[0].Symbol], c.Args[2].Type; {
	case t.Kind == types.KindDate && unit.months == 0 && unit.millis < calendar.Day:
		c.Coerce(2, types.Timestamp(6))
	case t.IsTimestamp() && unit.millis == 1:
		t.Precision = max(t.Precision, 3)
		c.Coerce(2, t)
	}
	return c.Args[2].Type.WithNotNull(c.NotNull()), checkCountingUnit(c)
}

func timestampDiffType(c *Call) (types.Type, error) {
	if a, b := c.Args[1].Type.Kind, c.Args[2].Type.Kind; a != b && max(a, b) == types.KindTimestampLTZ {
		return types.Invalid, errors.New("a TIMESTAMP_LTZ can be compared only with another; CAST one side")
	}
	return types.Int.WithNotNull(c.NotNull()), checkCountingUnit(c)
}

func currentWatermarkType(c *Call) (types.Type, error) {
	if c.Args[0].Type.Time != types.RowTime {
		return types.Invalid, errors.New("its argument must be a column that has a watermark")
	}
	return types.Type{Kind: c.Args[0].Type.Kind, Precision: 3}, nil
}
