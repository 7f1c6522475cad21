package contract

import (
	"fmt"

	"sluice/internal/sql/types"
)

// samples has values of each type as JSON, with the ends of the range that common systems share. NULL is added to each.
var samples = []struct {
	sqlType types.Type
	values  []string
}{
	{types.Boolean, []string{`true`, `false`}},
	{types.TinyInt, []string{`-128`, `0`, `127`}},
	{types.SmallInt, []string{`-32768`, `32767`}},
	{types.Int, []string{`-2147483648`, `2147483647`}},
	{types.BigInt, []string{`-9223372036854775808`, `9223372036854775807`}},
	{types.Float, []string{`1.5`, `-0.15625`}},
	{types.Double, []string{`0.1`, `-1.7976931348623157E308`}},
	{types.Decimal(38, 10), []string{`-9999999999999999999999999999.9999999999`, `0.0000000001`}},
	{types.String, []string{`""`, `"día 数据 🙂"`, `"it's \"quoted\", \\ and\ta tab"`, `"two\nlines"`, `"NULL"`}},
	{types.Bytes, []string{`""`, `"AP8KJw=="`}},
	{types.Date, []string{`"1969-12-31"`, `"2024-02-29"`, `"9999-12-31"`}},
	{types.Time(0), []string{`"00:00:00"`, `"23:59:59"`}},
	{types.Timestamp(6), []string{`"1969-12-31 23:59:59.999999"`, `"2024-03-31 02:30:00.000001"`}},
	{types.TimestampLTZ(3), []string{`"1970-01-02 00:00:00.001Z"`, `"2037-12-31 23:59:59.999Z"`}},
	{types.Array(types.Int), []string{`[]`, `[1,null,3]`}},
	{types.Map(types.String, types.Int), []string{`{}`, `{"a":1}`}},
	{types.Row(types.Field{Name: "n", Type: types.Int}, types.Field{Name: "s", Type: types.String}), []string{`{"n":1,"s":null}`}},
}

// manyRows is enough for a read to be stopped part of the way.
const manyRows = 200

// words gives so many distinct values of type STRING.
func words(count int) []string {
	values := make([]string, count)
	for i := range values {
		values[i] = fmt.Sprintf(`"word %d"`, i+1)
	}
	return values
}
