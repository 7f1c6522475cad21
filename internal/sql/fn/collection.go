package fn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

func init() {
	register("Rows and collections",
		Function{
			Name:      "ROW",
			Operator:  true,
			SeesNulls: true,
			Syntax:    "ROW(value, ...)\n(value, value, ...)",
			Doc:       "Makes a row.",
			Examples:  examples("ROW(1, 'a')", "(1, a)"),
			Type:      takes(rowType, "any any*"),
			Prepare:   perRow(construct),
		},
		Function{
			Name:      "ARRAY",
			Operator:  true,
			SeesNulls: true,
			Syntax:    "ARRAY[value, ...]",
			Doc:       "Makes an array of at least one element.",
			Examples:  examples("ARRAY[1, NULL]", "[1, NULL]"),
			Type:      takes(arrayType, "null null*"),
			Prepare:   perRow(construct),
		},
		Function{
			Name:      "MAP",
			Operator:  true,
			SeesNulls: true,
			Syntax:    "MAP[key, value, ...]",
			Doc:       "Makes a map. Of equal keys, the last wins.",
			Examples:  examples("MAP['a', 1]", "{a=1}"),
			Type:      takes(mapType, "null null null*"),
			Prepare: perRow(func(r *row) {
				var m entries
				for k := 0; k < len(r.in); k += 2 {
					m.put(r.cell(k), r.cell(k+1))
				}
				m.appendTo(r.out)
			}),
		},
		Function{
			Name:     "ITEM",
			Operator: true,
			Syntax:   "array[index]\nmap[key]",
			Doc:      "Takes an element, counting from 1, or a key's value; NULL if there is none.",
			Examples: examples(
				"ARRAY['a', 'b'][2]", "b",
				"MAP['a', 1]['a']", "1",
			),
			Type:    takes(itemType, "array int", "map any"),
			Prepare: perRow(item),
		},
		Function{
			Name:     "CARDINALITY",
			Syntax:   "CARDINALITY(collection)",
			Doc:      "Counts the elements or entries.",
			Examples: examples("CARDINALITY(ARRAY[5, 6])", "2"),
			Type:     takes(gives(types.Int), "collection"),
			Prepare: perRow(func(r *row) {
				start, end := r.in[0].Range(r.i)
				r.setCount(end - start)
			}),
		},
		Function{
			Name:     "ELEMENT",
			Syntax:   "ELEMENT(array)",
			Doc:      "Takes the only element; NULL for none, and a failure for several.",
			Examples: examples("ELEMENT(ARRAY[7])", "7"),
			Type:     takes(onlyElementType, "array"),
			Prepare: perRow(func(r *row) {
				if all := r.elements(0); len(all) > 1 {
					r.fail("the array has %d elements, and must have at most one", len(all))
				} else if len(all) == 1 {
					all[0].appendTo(r.out)
				}
			}),
		},
		Function{
			Name:     "MAP_KEYS",
			Syntax:   "MAP_KEYS(map)",
			Doc:      "Lists the keys.",
			Examples: examples("MAP_KEYS(MAP['a', 1])", "[a]"),
			Type:     takes(mapKeysType, "map"),
			Prepare:  perRow(func(r *row) { r.setArray(r.elements(0)) }),
		},
		Function{
			Name:     "MAP_VALUES",
			Syntax:   "MAP_VALUES(map)",
			Doc:      "Lists the values.",
			Examples: examples("MAP_VALUES(MAP['a', 1])", "[1]"),
			Type:     takes(mapValuesType, "map"),
			Prepare:  perRow(func(r *row) { r.setArray(r.values(0)) }),
		},
		Function{
			Name:     "MAP_ENTRIES",
			Syntax:   "MAP_ENTRIES(map)",
			Doc:      "Lists the entries, as rows of a key and a value.",
			Examples: examples("MAP_ENTRIES(MAP['a', 1])", "[(a, 1)]"),
			Type:     takes(mapEntriesType, "map"),
			Prepare: perRow(func(r *row) {
				entry := r.out.Child(0)
				values := r.values(0)
				for e, key := range r.elements(0) {
					key.appendTo(entry.Child(0))
					values[e].appendTo(entry.Child(1))
					entry.EndNested()
				}
				r.out.EndNested()
			}),
		},
		Function{
			Name:     "MAP_FROM_ARRAYS",
			Syntax:   "MAP_FROM_ARRAYS(keys, values)",
			Doc:      "Pairs two arrays of one length.",
			Examples: examples("MAP_FROM_ARRAYS(ARRAY['a'], ARRAY[1])", "{a=1}"),
			Type:     takes(mapFromArraysType, "array array"),
			Prepare: perRow(func(r *row) {
				m := entries{keys: r.elements(0), values: r.elements(1)}
				if len(m.keys) == len(m.values) {
					m.appendTo(r.out)
				} else {
					r.fail("there are %d keys and %d values", len(m.keys), len(m.values))
				}
			}),
		},
		Function{
			Name:     "MAP_UNION",
			Syntax:   "MAP_UNION(map, ...)",
			Doc:      "Merges maps. Of equal keys, the last wins.",
			Examples: examples("MAP_UNION(MAP['a', 1], MAP['a', 2])", "{a=2}"),
			Type:     takes(commonType, "map map*"),
			Prepare: perRow(func(r *row) {
				var m entries
				for k := range slices.Backward(r.in) { // Flink lists the last map's entries first.
					values := r.values(k)
					for e, key := range r.elements(k) {
						if !slices.ContainsFunc(m.keys, key.equals) {
							m.put(key, values[e])
						}
					}
				}
				m.appendTo(r.out)
			}),
		},
		Function{
			Name:     "STR_TO_MAP",
			Syntax:   "STR_TO_MAP(text [, between_pairs, between_key_and_value])",
			Doc:      "Splits text into a map, by regular expressions that default to a comma and =.",
			Examples: examples("STR_TO_MAP('a=1,b')", "{a=1, b=NULL}"),
			Type:     takes(nullable(types.Map(types.String, types.String)), "text", "text text text"),
			Prepare:  perRow(textToMap),
		},
	)
}

// cell is one value of a vector.
type cell struct {
	v *vec.Vector
	i int
}

func (c cell) null() bool               { return c.v.IsNull(c.i) }
func (c cell) compare(d cell) int       { return vec.Compare(c.v, c.i, d.v, d.i) }
func (c cell) equals(d cell) bool       { return c.compare(d) == 0 }
func (c cell) appendTo(dst *vec.Vector) { dst.AppendFrom(c.v, c.i) }

// cell is argument k.
func (r *row) cell(k int) cell { return cell{v: r.in[k], i: r.i} }

// elements lists the elements of the array, or the keys of the map, in argument k.
func (r *row) elements(k int) []cell { return r.cells(k, 0) }

// values lists the values of the map in argument k.
func (r *row) values(k int) []cell { return r.cells(k, 1) }

func (r *row) cells(k, part int) []cell {
	start, end := r.in[k].Range(r.i)
	all := make([]cell, end-start)
	for e := range all {
		all[e] = cell{v: r.in[k].Child(part), i: start + e}
	}
	return all
}

func (r *row) setArray(all []cell) {
	for _, c := range all {
		c.appendTo(r.out.Child(0))
	}
	r.out.EndNested()
}

// entries is a map being built.
type entries struct{ keys, values []cell }

func (m *entries) put(key, value cell) {
	if at := slices.IndexFunc(m.keys, key.equals); at >= 0 {
		m.values[at] = value
		return
	}
	m.keys = append(m.keys, key)
	m.values = append(m.values, value)
}

func (m *entries) appendTo(dst *vec.Vector) {
	for e, key := range m.keys {
		key.appendTo(dst.Child(0))
		m.values[e].appendTo(dst.Child(1))
	}
	dst.EndNested()
}

// construct makes a row, or an array, of the arguments.
func construct(r *row) {
	parts := r.out.Children()
	for k, arg := range r.in {
		parts[k%len(parts)].AppendFrom(arg, r.i)
	}
	r.out.EndNested()
}

func mapType(c *Call) (types.Type, error) {
	if len(c.Args)%2 == 1 {
		return types.Invalid, errors.New("it needs a value for each key")
	}
	key, keyErr := c.unify(c.every(0, 2)...)
	value, valueErr := c.unify(c.every(1, 2)...)
	return types.Map(key, value).WithNotNull(true), cmp.Or(keyErr, valueErr)
}

func elementType(c *Call) (types.Type, error) { return c.Args[0].Type.Elem().WithNotNull(false), nil }

func onlyElementType(c *Call) (types.Type, error) {
	element := c.Args[0].Type.Elem()
	return element.WithNotNull(element.NotNull && c.NotNull()), nil
}

func itemType(c *Call) (types.Type, error) {
	t := c.Args[0].Type
	index := c.Args[1]
	if t.Kind == types.KindArray {
		if n, known := index.Int(); known && n < 1 {
			return types.Invalid, fmt.Errorf("an array's index starts at 1, and this one is %d", n)
		}
		return elementType(c)
	}
	if _, err := Common(t.Key(), index.Type); err != nil {
		return types.Invalid, fmt.Errorf("the map's keys are %s, and this one is %s",
			t.Key().WithNotNull(false), index.Type.WithNotNull(false))
	}
	if !index.Type.IsText() {
		c.Coerce(1, t.Key())
	}
	return t.Value().WithNotNull(false), nil
}

func item(r *row) {
	list := r.in[0]
	start, end := list.Range(r.i)
	if r.Args[0].Type.Kind == types.KindArray {
		if n := r.int(1); n >= 1 && n <= int64(end-start) {
			r.out.AppendFrom(list.Child(0), start+int(n)-1)
		}
		return
	}
	for e := start; e < end; e++ {
		if vec.Compare(list.Child(0), e, r.in[1], r.i) == 0 {
			r.out.AppendFrom(list.Child(1), e)
			return
		}
	}
}

func textToMap(r *row) {
	split := func(k int, absent, s string, limit int) []string {
		re, err := compile(r, k, r.textOr(k, absent), compileRegexp)
		var found [][]int
		if err == nil {
			found, err = re.find(s, limit)
		}
		r.err = cmp.Or(r.err, err)
		var pieces []string
		done := 0
		for _, m := range found {
			pieces = append(pieces, s[done:m[0]])
			done = m[1]
		}
		return append(pieces, s[done:])
	}
	pairs := split(1, ",", r.text(0), -1)
	for len(pairs) > 0 && pairs[len(pairs)-1] == "" && r.text(0) != "" {
		pairs = pairs[:len(pairs)-1]
	}
	values := map[string][]string{}
	var keys []string
	for _, pair := range pairs {
		pieces := split(2, "=", pair, 1)
		if values[pieces[0]] == nil {
			keys = append(keys, pieces[0])
		}
		values[pieces[0]] = pieces
	}
	for _, key := range HashOrder(keys, func(key string) string { return key }) {
		r.out.Child(0).AppendString(key)
		if len(values[key]) > 1 {
			r.out.Child(1).AppendString(values[key][1])
		} else {
			r.out.Child(1).AppendNull()
		}
	}
	r.out.EndNested()
}

func rowType(c *Call) (types.Type, error) {
	fields := make([]types.Field, len(c.Args))
	for i, a := range c.Args {
		fields[i] = types.Field{Name: "EXPR$" + strconv.Itoa(i), Type: a.Type.WithTime(types.NoTime)}
	}
	return types.Row(fields...).WithNotNull(true), nil
}

func arrayType(c *Call) (types.Type, error) {
	t, err := c.unify()
	return types.Array(t).WithNotNull(true), err
}

func mapKeysType(c *Call) (types.Type, error) { return gives(types.Array(c.Args[0].Type.Key()))(c) }

func mapValuesType(c *Call) (types.Type, error) { return gives(types.Array(c.Args[0].Type.Value()))(c) }

func mapEntriesType(c *Call) (types.Type, error) {
	t := c.Args[0].Type
	entry := types.Row(types.Field{Name: "key", Type: t.Key()}, types.Field{Name: "value", Type: t.Value()})
	return gives(types.Array(entry))(c)
}

func mapFromArraysType(c *Call) (types.Type, error) {
	return gives(types.Map(c.Args[0].Type.Elem(), c.Args[1].Type.Elem()))(c)
}
