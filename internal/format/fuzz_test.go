package format_test

import (
	"slices"
	"strconv"
	"testing"

	"sluice/internal/data/vec"
	"sluice/internal/format"
	"sluice/internal/sql/types"
)

var scalars = []types.Field{
	{Name: "n", Type: types.Int},
	{Name: "s", Type: types.String},
	{Name: "d", Type: types.Decimal(9, 2)},
	{Name: "t", Type: types.Timestamp(3)},
	{Name: "a", Type: types.Array(types.Double)},
}

// FuzzDecode checks that any bytes leave whole rows in the batch, and none after an error.
func FuzzDecode(f *testing.F) {
	const object = `{"n":1,"s":"\u00e9","d":1.5e1,"t":"2024-01-01 00:00:00.5","a":[1,null],"m":{"k":{"n":2}}}`
	for _, seed := range []string{
		object, "1,\"a\"\"b\",2.50,2024-01-01 00:00:00,1;2\r\n2",
		`{"op":"u","before":` + object + `,"after":` + object + `}`,
		`{"type":"UPDATE","data":[` + object + `],"old":[{"n":2}]}`, `{"type":"update","data":` + object + `,"old":{"n":2}}`,
		"\x02\x02\x02\x02s\x02\x02\x96\x02\xd0\x0f\x02\x02\x00\x00\x02\x02\x02k\x02\x02\x04\x00\x00\x00\x00\x00", // Avro.
	} {
		f.Add([]byte(seed), true)
		f.Add([]byte(seed), false)
	}
	f.Fuzz(func(t *testing.T, data []byte, lenient bool) {
		for _, name := range []string{"csv", "json", "debezium-json", "canal-json", "maxwell-json", "avro"} {
			c := format.Config{
				Name:    name,
				Columns: scalars,
				Options: map[string]string{"ignore-parse-errors": strconv.FormatBool(lenient)},
				Warn:    func(string) {},
				Count:   func(string, int64) {},
			}
			if name != "csv" {
				c.Columns = append(slices.Clone(scalars), types.Field{
					Name: "m",
					Type: types.Map(types.String, types.Row(scalars...)),
				})
			}
			var columns []types.Type
			for i, column := range c.Columns {
				c.Read = append(c.Read, i)
				columns = append(columns, column.Type)
			}
			decoder, err := format.NewDecoder(c)
			if err != nil {
				t.Fatal(err)
			}
			record := data
			if length, used := decoder.Cut(data); used > 0 {
				record = data[:length]
			}
			batch := vec.NewBatch(columns)
			if err := decoder.Decode(record, batch); err != nil && len(batch.Kinds) > 0 {
				t.Fatalf("%s leaves rows after %v", name, err)
			}
			for i, column := range batch.Cols {
				if column.Len() != len(batch.Kinds) {
					t.Fatalf("%s: column %d has %d values for %d rows", name, i, column.Len(), len(batch.Kinds))
				}
			}
		}
	})
}
