package format

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"

	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

func TestQuickValuesAreThoseOfTheFullRules(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for _, c := range []struct {
		typ  types.Type
		text string
	}{
		{types.Int, "147483647"},
		{types.BigInt, `1204,"next":1`},
		{types.BigInt, "922337203685477580"},
		{types.String, `"plain text, of some length"`},
		{types.Timestamp(3), `"2024-02-29 23:50:09.123"`},
	} {
		d := newJSONRows(Config{Name: "json", Columns: []types.Field{{Name: "v", Type: c.typ}}, Read: []int{0}})
		taken := 0
		for range 20_000 {
			s := fmt.Appendf(nil, "%s}", c.text)
			for range random.IntN(3) {
				const choices = `0123456789 .-:eT"\,é`
				s[random.IntN(len(s))] = choices[random.IntN(len(choices))]
			}
			quick, full := vec.New(c.typ), vec.New(c.typ)
			end := d.root.parts[0].quick(quick, s, 0)
			if end == 0 {
				continue
			}
			taken++
			if d.value(d.root.parts[0], full, s, 0) != end || !bytes.Equal(quick.Encode(nil, 0), full.Encode(nil, 0)) {
				t.Fatalf("%s as %s", s, c.typ)
			}
		}
		if taken < 5000 {
			t.Fatalf("only %d values of %s are read quickly", taken, c.typ)
		}
	}
}
