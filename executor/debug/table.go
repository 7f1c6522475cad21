package debug

import (
	"encoding/json"
	"slices"
)

// Table is what the changes of an output leave.
type Table struct {
	Name    string
	Columns []Column
	key     []int
	// rows has nil where a row was retracted, and places says where the rows of each identity are.
	rows   [][]*string
	places map[string][]int
	count  int
}

// Tables holds the outputs of a session, in their order.
type Tables []*Table

// Apply takes in an event.
func (all *Tables) Apply(e *Event) {
	if e.Type == "schema" {
		*all = append(*all, &Table{Name: e.Output, Columns: e.Columns, key: e.Key, places: map[string][]int{}})
	}
	for _, row := range e.Rows {
		all.Named(e.Output).apply(row)
	}
}

// Named gives an output, or nil.
func (all Tables) Named(name string) *Table {
	if i := slices.IndexFunc(all, func(t *Table) bool { return t.Name == name }); i >= 0 {
		return all[i]
	}
	return nil
}

func (t *Table) identity(fields []*string) string {
	if t.key != nil {
		all := fields
		fields = nil
		for _, i := range t.key {
			fields = append(fields, all[i])
		}
	}
	encoded, _ := json.Marshal(fields) // They are strings.
	return string(encoded)
}

func (t *Table) apply(row Row) {
	id := t.identity(row.Fields)
	switch places := t.places[id]; {
	case row.Kind[0] == '+' && t.key != nil && len(places) > 0:
		t.rows[places[0]] = row.Fields
	case row.Kind[0] == '+':
		t.places[id], t.rows, t.count = append(places, len(t.rows)), append(t.rows, row.Fields), t.count+1
	case len(places) > 0:
		t.rows[places[0]] = nil
		t.count = t.count - 1
		t.places[id] = places[1:]
		if len(places) == 1 {
			delete(t.places, id)
		}
	}
	if len(t.rows) > 2*t.count+1024 {
		live := t.Last(t.count)
		t.rows = nil
		t.places = map[string][]int{}
		t.count = 0
		for _, fields := range live {
			t.apply(Row{Kind: "+I", Fields: fields})
		}
	}
}

// Count is the number of rows.
func (t *Table) Count() int { return t.count }

// Last gives at most so many of the last rows.
func (t *Table) Last(most int) (last [][]*string) {
	for i := len(t.rows) - 1; i >= 0 && len(last) < most; i-- {
		if t.rows[i] != nil {
			last = append(last, t.rows[i])
		}
	}
	slices.Reverse(last)
	return last
}
