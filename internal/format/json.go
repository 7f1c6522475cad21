package format

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/types"
)

// jsonValue reads the values of one column, or of a part of one.
type jsonValue struct {
	column
	parts []*jsonValue
	// byName finds a row's fields; it is -1 for a column that nobody reads.
	byName map[string]int
	// order remembers, for each place in an object, the name that was there last and its field.
	order []member
	// minute is the last timestamp's text up to its minute, and minuteStart is when that minute began.
	minute      [16]byte
	minuteStart int64
	separator   byte
	// lags lets a ROW column fall behind by the rows in which it is NULL, to be filled in one go.
	lags bool
	// nullIn is the number of the last row that gave such a column a null.
	nullIn int64
}

type member struct {
	name  []byte
	field int
	spelling
}

type jsonRows struct {
	lines
	jsonScanner
	*reporter
	root         *jsonValue
	style        timeStyle
	failsMissing bool
	// number is that of the current row, from 1.
	number int64

	// begun says that a row has been read, and overriding that a second object is being laid over one.
	begun, overriding bool
}

func jsonTimeStyle(c Config) timeStyle {
	style := timeStyle{separator: ' ', option: "'" + c.Name + "." + spec.JSONTimestamps.Key + "'"}
	if spec.JSONTimestamps.Get(c.Options) != "SQL" {
		style.separator = 'T'
	}
	return style
}

func newJSONRows(c Config) *jsonRows {
	d := &jsonRows{reporter: newReporter(c), style: jsonTimeStyle(c), failsMissing: spec.JSONFailOnMissing.Get(c.Options)}
	d.root = d.newValue("", types.Row(c.read()...))
	for _, f := range c.Columns {
		if _, read := d.root.byName[f.Name]; !read {
			d.root.byName[f.Name] = -1
		}
	}
	return d
}

func (d *jsonRows) allowLag() {
	for _, part := range d.root.parts {
		part.lags = part.typ.Kind == types.KindRow && !d.failsMissing
	}
}

func (d *jsonRows) newValue(path string, t types.Type) *jsonValue {
	v := &jsonValue{
		column:    column{reporter: d.reporter, path: path, typ: t},
		byName:    map[string]int{},
		separator: d.style.separator,
	}
	for i, f := range t.Fields {
		v.parts = append(v.parts, d.newValue(strings.Trim(path+"."+f.Name, "."), f.Type))
		v.byName[f.Name] = i
	}
	if t.Kind == types.KindMultiset {
		v.parts = append(v.parts, d.newValue(path, types.Int))
	}
	return v
}

func (d *jsonRows) Decode(message []byte, out *vec.Batch) error {
	return d.record(message, out, func(i int) int {
		if message[i] != '[' {
			return d.row(message, out, vec.Insert, i)
		}
		more := false
		for i, more = open(message, i, ']'); more; {
			i, more = d.after(message, d.row(message, out, vec.Insert, i), ']')
		}
		return i
	})
}

// record lets read take the value at the start of a message, and undoes its work if that fails.
func (d *jsonRows) record(message []byte, out *vec.Batch, read func(start int) (end int)) error {
	start := skipSpace(message, markLength(message))
	before := out.Len()
	if start == len(message) {
		return nil
	}
	end := read(start)
	if end == failed {
		truncate(out, len(d.root.parts), before)
		return d.badRecord(d.err)
	}
	end = skipSpace(message, end)
	if end < len(message) {
		d.warnOnce(warnTrailing, "what follows the first JSON value on a line is ignored, here "+excerpt(message[end:])+
			"; put each record on its own line")
	}
	return nil
}

// truncate keeps n rows of a batch whose first columns are being decoded.
func truncate(b *vec.Batch, columns, n int) {
	b.Kinds = b.Kinds[:n]
	for _, v := range b.Cols[:columns] {
		v.Truncate(min(n, v.Len()))
	}
}

// row appends the object at i as a row. The members of a second object, if given, replace its own.
func (d *jsonRows) row(s []byte, out *vec.Batch, kind vec.RowKind, i int, overrides ...int) (end int) {
	if peek(s, i) != '{' {
		return d.expected("an object", s, i)
	}
	fields := out.Cols[:len(d.root.parts)]
	d.number++
	end = d.members(d.root, fields, out.Len(), s, i)
	if end != failed && !d.begun {
		d.begun = true
		d.root.checkRelated()
	}
	d.overriding = true
	for _, at := range overrides {
		if end != failed && peek(s, at) == '{' && d.members(d.root, fields, out.Len(), s, at) == failed {
			end = failed
		}
	}
	d.overriding = false
	if end == failed || !d.fill(d.root, fields, out.Len()) {
		return failed
	}
	out.EndRow(kind)
	return end
}

// members reads an object into row n of a row's fields. Of two members with one name, the last wins.
func (d *jsonRows) members(row *jsonValue, fields []*vec.Vector, n int, s []byte, i int) int {
	more := false
	i, more = open(s, i, '}')
	for place := 0; more; place++ {
		var f int
		if place < len(row.order) && row.order[place].isAt(s, i) {
			f = row.order[place].field
			i = skipSpace(s, i+row.order[place].length)
		} else if name, end := d.key(s, i); end == failed {
			return failed
		} else {
			f = row.field(name, s[i:end], place)
			i = end
		}
		if f < 0 {
			i = d.skip(s, i, 1)
		} else {
			part, v := row.parts[f], fields[f]
			if v.Len() > n {
				v.Truncate(n)
				if !d.overriding {
					row.warnRepeated(f)
				}
			}
			if end := part.quick(v, s, i); end > 0 {
				i = end
			} else if part.lags {
				i = d.lagging(f, v, n, s, i)
			} else {
				i = d.value(part, v, s, i)
			}
		}
		if peek(s, i) == ',' && peek(s, i+1) == '"' {
			i++
		} else {
			i, more = d.after(s, i, '}')
		}
	}
	return i
}

// lagging reads row n of column f, which may have fallen behind.
func (d *jsonRows) lagging(f int, v *vec.Vector, n int, s []byte, i int) int {
	part := d.root.parts[f]
	if part.nullIn == d.number {
		d.root.warnRepeated(f)
	}
	if peek(s, i) == 'n' {
		part.nullIn = d.number
		return d.word("null", s, i)
	}
	v.AppendNulls(n - v.Len())
	return d.value(part, v, s, i)
}

func (v *jsonValue) warnRepeated(f int) {
	v.parts[f].warnValue(warnDuplicate, []byte(v.typ.Fields[f].Name), "is a key twice in one object, and the last value is kept")
}

// field finds a member's field. Records mostly have their members in one order, which spares the map.
func (v *jsonValue) field(name, spelt []byte, place int) int {
	if place < len(v.order) && bytes.Equal(v.order[place].name, name) {
		return v.order[place].field
	}
	f, known := v.byName[string(name)]
	if !known {
		f = -1
		v.checkMisnamed(name)
	}
	const mostRemembered = 1024
	if place == len(v.order) && place < mostRemembered {
		v.order = append(v.order, member{})
	}
	if place < len(v.order) {
		v.order[place] = member{name: append(v.order[place].name[:0], name...), field: f, spelling: spell(spelt)}
	}
	return f
}

func (v *jsonValue) checkMisnamed(name []byte) {
	loose := looseName(string(name))
	for i, part := range v.parts {
		if looseName(v.typ.Fields[i].Name) == loose && part.reported.first(warnMisnamed) {
			v.warn(fmt.Sprintf("the key %s is not read into %q, since names must match exactly; rename the column",
				excerpt(name), part.path))
		}
	}
}

// checkRelated warns if the object that was just read has keys, and none is like a column's name.
func (v *jsonValue) checkRelated() {
	var keys []string
	for _, m := range v.order {
		keys = append(keys, string(m.name))
	}
	for name := range v.byName {
		if slices.ContainsFunc(keys, func(key string) bool { return looseName(key) == looseName(name) }) {
			return
		}
	}
	if len(keys) == 0 {
		return
	}
	cure := "name the columns as the keys, with a ROW for each nested object"
	if e := envelopes["debezium-json"]; slices.Contains(keys, e.op) && slices.Contains(keys, e.after) {
		cure = "these look like changes, so set 'format' = 'debezium-json'"
	}
	listed := excerpt([]byte(strings.Join(keys, ", ")))
	v.warn(fmt.Sprintf("no column is among the keys %s, so the row is all NULL; %s", listed, cure))
}

// fill makes NULL the fields that an object lacked.
func (d *jsonRows) fill(row *jsonValue, fields []*vec.Vector, n int) bool {
	for f, v := range fields {
		if v.Len() > n || row.parts[f].lags {
			continue
		}
		if d.failsMissing {
			d.err = fmt.Errorf("field %q is missing, and %s is set", row.parts[f].path, d.option(spec.JSONFailOnMissing.Key))
			return false
		}
		v.AppendNull()
	}
	return true
}

func (d *jsonRows) check(err error, end int) int {
	if err != nil {
		return d.fail(err)
	}
	return end
}

var errShape = errors.New("it has another shape")

func (d *jsonRows) value(c *jsonValue, v *vec.Vector, s []byte, i int) int {
	first := peek(s, i)
	switch {
	case first == 'n':
		v.AppendNull()
		return d.word("null", s, i)
	case first == '"' && c.parts == nil:
		text, end := d.text(s, i)
		if end == failed {
			return failed
		}
		return d.check(c.fromText(v, text, d.style), end)
	case first == '{' && c.typ.Kind == types.KindRow:
		i = d.members(c, v.Children(), v.Len(), s, i)
		if i == failed || !d.fill(c, v.Children(), v.Len()) {
			return failed
		}
		v.EndNested()
		return i
	case first == '[' && c.typ.Kind == types.KindArray:
		more := false
		for i, more = open(s, i, ']'); more; {
			i, more = d.after(s, d.value(c.parts[0], v.Child(0), s, i), ']')
		}
		v.EndNested()
		return i
	case first == '{' && len(c.parts) == 2:
		return d.entries(c, v, s, i)
	}
	end := d.skip(s, i, 1)
	switch {
	case end == failed:
		return failed
	case c.parts != nil:
		return d.check(c.bad(v, s[i:end], errShape), end)
	case c.typ.IsText() && (first == '{' || first == '['):
		var compact bytes.Buffer
		err := json.Compact(&compact, s[i:end])
		v.EndBytes(appendRewritten(v.BeginBytes(), compact.Bytes()))
		return d.check(err, end)
	case (c.typ.Kind == types.KindInt || c.typ.Kind == types.KindBigInt) && hasFractionOrExponent(s[i:end]):
		c.appendTruncated(v, s[i:end])
		return end
	}
	return d.check(c.fromText(v, s[i:end], d.style), end)
}

// hasFractionOrExponent reports whether a JSON value is a number with more than a sign and digits.
func hasFractionOrExponent(value []byte) bool {
	return (value[0] == '-' || isDigit(value[0])) && skipDigits(value, 1) < len(value)
}

// appendTruncated reads a number into an integer column, as Java casts a double.
func (c *jsonValue) appendTruncated(v *vec.Vector, number []byte) {
	f, _ := strconv.ParseFloat(view(number), 64)
	n := fn.FloatToInt(f, c.typ)
	vec.Append(v, n)
	switch {
	case float64(n) != math.Trunc(f):
		c.warnValue(warnOverflow, number, fmt.Sprintf("does not fit, and is read as %d; use a wider type", n))
	case f != math.Trunc(f):
		c.warnValue(warnRounded, number, "loses its fraction")
	}
}

// entries reads an object as a map, in the order that Flink's hash map gives.
func (d *jsonRows) entries(c *jsonValue, v *vec.Vector, s []byte, i int) int {
	type entry struct {
		key string
		at  int
	}
	var list []entry
	positions := map[string]int{}
	more := false
	for i, more = open(s, i, '}'); more; i, more = d.after(s, d.skip(s, i, 1), '}') {
		var name []byte
		name, i = d.key(s, i)
		if i == failed {
			return failed
		}
		if p, repeated := positions[string(name)]; repeated {
			list[p].at = i
		} else {
			positions[string(name)] = len(list)
			list = append(list, entry{string(name), i})
		}
	}
	for _, e := range fn.BinaryHashOrder(list, func(e entry) string { return e.key }) {
		v.Child(0).AppendString(e.key)
		if i == failed || d.value(c.parts[1], v.Child(1), s, e.at) == failed {
			return failed
		}
	}
	v.EndNested()
	return i
}
