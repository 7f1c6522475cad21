package fn

import (
	"fmt"
	"slices"
	"strings"

	"sluice/internal/sql/types"
)

func init() {
	sameArrays := func(c *Call) (types.Type, error) { return c.unify() }
	// edit declares a function of an array, which is NULL if that is, and of an element, which may be NULL.
	edit := func(name, doc string, result Rule, f func(r *row, all []cell, element cell), list ...string) Function {
		return Function{Name: name, Syntax: name + "(array, element)", Doc: doc, Examples: examples(list...), SeesNulls: true, Type: takes(withElement(result), "array null"),
			Prepare: perRow(func(r *row) {
				if !r.null(0) {
					f(r, r.cells(0, 0), cell{r.in[1], r.i})
				}
			})}
	}
	array := func(name, args, doc string, rule Rule, f func(r *row) []cell, list ...string) Function {
		return Function{Name: name, Syntax: name + "(" + args + ")", Doc: doc, Examples: examples(list...), Type: rule, Prepare: perRow(func(r *row) { r.setArray(f(r)) })}
	}
	extreme := func(name, doc string, pick func([]cell, func(a, b cell) int) cell, list ...string) Function {
		return Function{Name: name, Syntax: name + "(array)", Doc: doc, Examples: examples(list...), Type: takes(elementType, "array"), Prepare: perRow(func(r *row) {
			if all := slices.DeleteFunc(r.cells(0, 0), cell.null); len(all) > 0 {
				pick(all, cell.compare).appendTo(r.out)
			}
		})}
	}
	first := func(c *Call) (types.Type, error) { return c.Args[0].Type, nil }
	register("Arrays",
		edit("ARRAY_CONTAINS", "Tests for an element, which may be NULL.", func(c *Call) (types.Type, error) { return types.Boolean.WithNotNull(c.Args[0].Type.NotNull), nil },
			func(r *row, all []cell, e cell) { r.setBool(slices.ContainsFunc(all, e.equals)) }, "ARRAY_CONTAINS(ARRAY[1, 2], 2)", "TRUE"),
		edit("ARRAY_POSITION", "Finds an element, counting from 1; 0 if it is absent.", gives(types.Int), func(r *row, all []cell, e cell) {
			if !e.null() {
				r.setCount(slices.IndexFunc(all, e.equals) + 1)
			}
		}, "ARRAY_POSITION(ARRAY[5, 6], 6)", "2"),
		edit("ARRAY_REMOVE", "Removes every equal element.", first, func(r *row, all []cell, e cell) { r.setArray(slices.DeleteFunc(all, e.equals)) }, "ARRAY_REMOVE(ARRAY[1, 2, 1], 1)", "[2]"),
		edit("ARRAY_APPEND", "Adds an element at the end.", grownType, func(r *row, all []cell, e cell) { r.setArray(append(all, e)) }, "ARRAY_APPEND(ARRAY[1], 2)", "[1, 2]"),
		edit("ARRAY_PREPEND", "Adds an element at the start.", grownType, func(r *row, all []cell, e cell) { r.setArray(slices.Insert(all, 0, e)) }, "ARRAY_PREPEND(ARRAY[1], 2)", "[2, 1]"),
		array("ARRAY_DISTINCT", "array", "Keeps the first of equal elements.", takes(likeFirst, "array"), func(r *row) []cell { return distinct(r.cells(0, 0)) }, "ARRAY_DISTINCT(ARRAY[2, 1, 2])", "[2, 1]"),
		array("ARRAY_REVERSE", "array", "Reverses the elements.", takes(likeFirst, "array"), func(r *row) []cell {
			all := r.cells(0, 0)
			slices.Reverse(all)
			return all
		}, "ARRAY_REVERSE(ARRAY[1, 2])", "[2, 1]"),
		array("ARRAY_CONCAT", "array, ...", "Joins arrays.", takes(sameArrays, "array array*"), allElements, "ARRAY_CONCAT(ARRAY[1], ARRAY[1, 2])", "[1, 1, 2]"),
		array("ARRAY_UNION", "a, b", "Gives the distinct elements of both.", takes(sameArrays, "array array"), func(r *row) []cell { return distinct(allElements(r)) }, "ARRAY_UNION(ARRAY[1], ARRAY[1, 2])", "[1, 2]"),
		array("ARRAY_INTERSECT", "a, b", "Gives the distinct elements that are in both.", takes(sameArrays, "array array"), func(r *row) []cell {
			others := r.cells(1, 0)
			return distinct(slices.DeleteFunc(r.cells(0, 0), func(c cell) bool { return !slices.ContainsFunc(others, c.equals) }))
		}, "ARRAY_INTERSECT(ARRAY[1, 2], ARRAY[2, 3])", "[2]"),
		array("ARRAY_EXCEPT", "a, b", "Gives the distinct elements of a that are not in b.", takes(sameArrays, "array array"), func(r *row) []cell {
			others := r.cells(1, 0)
			return distinct(slices.DeleteFunc(r.cells(0, 0), func(c cell) bool { return slices.ContainsFunc(others, c.equals) }))
		}, "ARRAY_EXCEPT(ARRAY[1, 2], ARRAY[2, 3])", "[1]"),
		array("ARRAY_SLICE", "array, first [, last]", "Takes elements, counting from 1, or from the end if negative.", takes(likeFirst, "array int int?"), slice, "ARRAY_SLICE(ARRAY[1, 2, 3], 2, -1)", "[2, 3]"),
		array("ARRAY_SORT", "array [, ascending [, nulls_first]]", "Sorts; NULL is the least value unless nulls_first says otherwise.", takes(likeFirst, "array bool? bool?"), sortElements, "ARRAY_SORT(ARRAY[2, NULL, 1])", "[NULL, 1, 2]"),
		extreme("ARRAY_MIN", "Gives the least element that is not NULL.", slices.MinFunc, "ARRAY_MIN(ARRAY[2, 1])", "1"),
		extreme("ARRAY_MAX", "Gives the greatest element that is not NULL.", slices.MaxFunc, "ARRAY_MAX(ARRAY[2, 1])", "2"),
		Function{Name: "ARRAY_JOIN", Syntax: "ARRAY_JOIN(array, separator [, null_text])", Doc: "Joins an array of strings; NULL is left out unless a text is given for it.",
			Examples: examples("ARRAY_JOIN(ARRAY['a', NULL, 'c'], '-', '?')", "a-?-c"), Type: takes(func(c *Call) (types.Type, error) {
				if !c.Args[0].Type.Elem().IsText() {
					return c.mismatch()
				}
				return gives(types.String)(c)
			}, "array text text?"),
			Prepare: perRow(func(r *row) {
				var pieces []string
				for _, c := range r.cells(0, 0) {
					if !c.null() {
						pieces = append(pieces, view(c.v.BytesAt(c.i)))
					} else if r.has(2) {
						pieces = append(pieces, r.text(2))
					}
				}
				r.setText(strings.Join(pieces, r.text(1)))
			})},
	)
}

// withElement converts the second argument to the type of the first one's elements.
func withElement(result Rule) Rule {
	return func(c *Call) (types.Type, error) {
		element := c.Args[0].Type.Elem()
		given := c.Args[1].Type
		if !CanAssign(given, element) {
			return types.Invalid, fmt.Errorf("the array's elements are %s, and this one is %s", element.WithNotNull(false), given.WithNotNull(false))
		}
		if !given.IsText() {
			c.Coerce(1, element)
		}
		return result(c)
	}
}

func grownType(c *Call) (types.Type, error) {
	t := c.Args[0].Type
	return types.Array(t.Elem().WithNotNull(t.Elem().NotNull && c.Args[1].Type.NotNull)).WithNotNull(c.NotNull()), nil
}

func allElements(r *row) (all []cell) {
	for k := range r.in {
		all = append(all, r.cells(k, 0)...)
	}
	return all
}

func distinct(all []cell) []cell {
	seen := make(map[string]bool, len(all))
	return slices.DeleteFunc(all, func(c cell) bool {
		key := string(c.v.Encode(nil, c.i))
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func slice(r *row) []cell {
	all := r.cells(0, 0)
	size := int64(len(all))
	position := func(n int64) int64 {
		if n < 0 {
			n += size + 1
		}
		return max(n, 1)
	}
	first := position(r.int(1))
	last := min(position(r.intOr(2, size)), size)
	if first > last {
		return nil
	}
	return all[first-1 : last]
}

func sortElements(r *row) []cell {
	all := r.cells(0, 0)
	ascending := !r.has(1) || r.bool(1)
	nullsFirst := ascending && !r.has(2) || r.has(2) && r.bool(2)
	slices.SortStableFunc(all, func(a, b cell) int {
		if forward := a.null() || b.null(); forward && nullsFirst || !forward && ascending {
			return a.compare(b)
		}
		return b.compare(a)
	})
	return all
}
