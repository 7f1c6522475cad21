package format

import (
	"fmt"
	"regexp"
	"slices"

	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
)

// envelope is how a change-data format wraps its rows.
type envelope struct {
	// op, after and before name its members.
	op, after, before string
	// partial says that before has only the columns that changed.
	partial bool
	// lists says that after and before are arrays of rows.
	lists bool
	// inserts, update and remove are the values of op; the first insert is the one that is written.
	inserts        []string
	update, remove string
}

var envelopes = map[string]envelope{
	"debezium-json": {op: "op", after: "after", before: "before", inserts: []string{"c", "r"}, update: "u", remove: "d"},
	"canal-json": {
		op:      "type",
		after:   "data",
		before:  "old",
		partial: true,
		lists:   true,
		inserts: []string{"INSERT"},
		update:  "UPDATE",
		remove:  "DELETE",
	},
	"maxwell-json": {
		op:      "type",
		after:   "data",
		before:  "old",
		partial: true,
		inserts: []string{"insert"},
		update:  "update",
		remove:  "delete",
	},
}

type changeDecoder struct {
	*jsonRows
	envelope
	wrapped bool
	// filters match the members that name a change's database and table.
	filters map[string]*regexp.Regexp
	// found holds where the envelope's members start.
	found         map[string]int
	rows, changed []int
}

func newChangeDecoder(c Config, e envelope) (_ Decoder, err error) {
	d := &changeDecoder{
		jsonRows: newJSONRows(c),
		envelope: e,
		wrapped:  spec.DebeziumWithSchema.Get(c.Options),
		filters:  map[string]*regexp.Regexp{},
		found:    map[string]int{},
	}
	filterOptions := map[string]spec.Typed[string]{"database": spec.CanalDatabaseFilter, "table": spec.CanalTableFilter}
	for name, option := range filterOptions {
		if pattern, set := option.Lookup(c.Options); set {
			d.filters[name], err = spec.WholeMatch(pattern)
			if err != nil {
				return nil, err
			}
		}
	}
	return d, nil
}

func (d *changeDecoder) Decode(s []byte, out *vec.Batch) error {
	return d.record(s, out, func(start int) int {
		end := d.index(s, start)
		if end != failed && d.wrapped && d.index(s, d.found["payload"]) == failed {
			return failed
		}
		for name, filter := range d.filters {
			if end != failed && !filter.Match(d.member(s, name)) {
				return end
			}
		}
		if end == failed || d.change(s, out) == failed {
			return failed
		}
		return end
	})
}

// index notes where the members of the object at i start.
func (d *changeDecoder) index(s []byte, i int) int {
	clear(d.found)
	if peek(s, i) != '{' {
		return d.expected("an object", s, i)
	}
	more := false
	for i, more = open(s, i, '}'); more; i, more = d.jsonScanner.after(s, d.skip(s, i, 1), '}') {
		var name []byte
		name, i = d.key(s, i)
		if i == failed {
			break
		}
		for _, known := range [...]string{d.op, d.envelope.after, d.before, "payload", "database", "table"} {
			if known == view(name) && peek(s, i) != 'n' {
				d.found[known] = i
			}
		}
	}
	return i
}

func (d *changeDecoder) member(s []byte, name string) (text []byte) {
	if i, ok := d.found[name]; ok && s[i] == '"' {
		text, _ = d.text(s, i)
	}
	return text
}

// objects lists where the rows of a member start.
func (d *changeDecoder) objects(dst []int, s []byte, name string) []int {
	dst = dst[:0]
	i, found := d.found[name]
	if !found {
		return dst
	}
	if !d.lists || s[i] != '[' {
		return append(dst, i)
	}

	more := false
	for i, more = open(s, i, ']'); more; i, more = d.jsonScanner.after(s, d.skip(s, i, 1), ']') {
		dst = append(dst, i)
	}
	return dst
}

func (d *changeDecoder) change(s []byte, out *vec.Batch) (end int) {
	d.rows = d.objects(d.rows, s, d.envelope.after)
	d.changed = d.objects(d.changed, s, d.before)
	op := string(d.member(s, d.op))
	kind := vec.Insert
	switch {
	case op == d.remove:
		kind = vec.Delete
		if !d.partial {
			d.rows, d.changed = d.changed, d.rows
		}
	case op == d.update:
		kind = vec.UpdateAfter
	case op == "CREATE" && d.lists: // A table was created, which changes no row.
		return 0
	case op == "" && d.found["payload"] > 0:
		return d.fail(fmt.Errorf("the change lies inside \"payload\"; set %s = 'true'", d.option(spec.DebeziumWithSchema.Key)))
	case !slices.Contains(d.inserts, op):
		return d.fail(fmt.Errorf("%q is %q, which is no kind of change in %s", d.op, op, d.format))
	}
	_, hasList := d.found[d.envelope.after]
	if len(d.rows) == 0 && !(d.lists && hasList) || kind == vec.UpdateAfter && len(d.changed) < len(d.rows) {
		const advice = "for PostgreSQL, set REPLICA IDENTITY FULL on the table"
		return d.fail(fmt.Errorf("this change lacks its %q or its %q row; %s", d.before, d.envelope.after, advice))
	}
	for n := 0; n < len(d.rows) && end != failed; n++ {
		switch {
		case kind != vec.UpdateAfter:
		case d.partial:
			end = d.row(s, out, vec.UpdateBefore, d.rows[n], d.changed[n])
		default:
			end = d.row(s, out, vec.UpdateBefore, d.changed[n])
		}
		if end != failed {
			end = d.row(s, out, kind, d.rows[n])
		}
	}
	return end
}

// changeEncoder writes an update as a delete and an insert, as Flink does.
type changeEncoder struct {
	rows *jsonEncoder
	envelope
}

func (e changeEncoder) Encode(dst []byte, cols []*vec.Vector, row int, kind vec.RowKind) ([]byte, error) {
	op := e.inserts[0]
	head := `{"data":`
	tail := ""
	switch {
	case e.lists:
		head, tail = `{"data":[`, "]"
	case e.partial:
	case kind.Adds():
		head = `{"before":null,"after":`
	default:
		head, tail = `{"before":`, `,"after":null`
	}
	if !kind.Adds() {
		op = e.remove
	}
	dst, err := e.rows.Encode(append(dst, head...), cols, row, kind)
	return fmt.Appendf(dst, `%s,"%s":"%s"}`, tail, e.op, op), err
}
