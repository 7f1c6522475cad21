package given

import (
	"encoding/json"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"time"

	"sluice/internal/sql/types"
)

// distinct is how many values a column has, so that groups have several rows and joins find partners.
const distinct = 10

var firstTime = time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)

// Generate makes up rows, the same ones every time. Keys count from 1, and times go on by a second a row.
func Generate(count int, columns []types.Field, key []string) (Rows, error) {
	random := rand.New(rand.NewPCG(1, 1)) //nolint:gosec // They are to be the same every time.
	objects := make([]json.RawMessage, count)
	for row := range objects {
		members := map[string]any{}
		for _, c := range columns {
			number := 1 + random.IntN(distinct)
			if slices.Contains(key, c.Name) {
				number = row + 1
			}
			members[c.Name] = madeUp(c, number, firstTime.Add(time.Duration(row)*time.Second))
		}
		objects[row], _ = json.Marshal(members) // They are plain data.
	}
	return Target{Columns: columns, Warn: func(string) {}}.FromJSON(objects)
}

// timeName matches the names of numbers that are most likely epoch milliseconds.
var timeName = regexp.MustCompile(`(?i)(^|_)(ts|time|timestamp|at|millis)$`)

func madeUp(c types.Field, number int, at time.Time) any {
	switch t, digits := c.Type, strconv.Itoa(number); {
	case t.Kind == types.KindBoolean:
		return number%2 == 0
	case t.Kind == types.KindBigInt && timeName.MatchString(c.Name):
		return at.UnixMilli()
	case t.Kind == types.KindDecimal && len(digits) > int(t.Precision)-int(t.Scale):
		return 0
	case t.Kind == types.KindTinyInt:
		return int8(number) //nolint:gosec // It wraps.
	case t.IsNumeric():
		return number
	case t.IsText():
		return digits[max(len(digits)-int(t.Precision), 0):]
	case t.IsBinary():
		return []byte(digits)
	case t.Kind == types.KindDate:
		return at.Format(time.DateOnly)
	case t.Kind == types.KindTime:
		return at.Format(time.TimeOnly)
	case t.IsTimestamp():
		return at.Format(time.DateTime) + map[bool]string{true: "Z"}[t.Kind == types.KindTimestampLTZ]
	case t.Kind == types.KindArray:
		return []any{madeUp(types.Field{Type: t.Elem()}, number, at)}
	case t.Kind == types.KindMap:
		return map[string]any{digits: madeUp(types.Field{Type: t.Value()}, number, at)}
	case t.Kind == types.KindMultiset:
		return map[string]int{digits: 1}
	case t.Kind == types.KindRow:
		members := map[string]any{}
		for _, f := range t.Fields {
			members[f.Name] = madeUp(f, number, at)
		}
		return members
	}
	return nil
}
