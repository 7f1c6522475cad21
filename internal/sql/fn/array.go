package fn

import (
	"fmt"
	"slices"
	"strings"

	"sluice/internal/sql/types"
)

func init() {
	register("Arrays",
		Function{
			Name:      "ARRAY_CONTAINS",
			Syntax:    "ARRAY_CONTAINS(array, element)",
			Doc:       "Tests for an element, which may be NULL.",
			Examples:  examples("ARRAY_CONTAINS(ARRAY[1, 2], 2)", "TRUE"),
			SeesNulls: true,
			Type:      takes(withElement(containsType), "array null"),
			Prepare:   onElement(func(r *row, all []cell, e cell) { r.setBool(slices.ContainsFunc(all, e.equals)) }),
		},
		Function{
			Name:      "ARRAY_POSITION",
			Syntax:    "ARRAY_POSITION(array, element)",
			Doc:       "Finds an element, counting from 1; 0 if it is absent.",
			Examples:  examples("ARRAY_POSITION(ARRAY[5, 6], 6)", "2"),
			SeesNulls: true,
			Type:      takes(withElement(gives(types.Int)), "array null"),
			Prepare: onElement(func(r *row, all []cell, e cell) {
				if !e.null() {
					r.setCount(slices.IndexFunc(all, e.equals) + 1)
				}
			}),
		},
		Function{
			Name:      "ARRAY_REMOVE",
			Syntax:    "ARRAY_REMOVE(array, element)",
			Doc:       "Removes every equal element.",
			Examples:  examples("ARRAY_REMOVE(ARRAY[1, 2, 1], 1)", "[2]"),
			SeesNulls: true,
			Type:      takes(withElement(firstType), "array null"),
			Prepare:   onElement(func(r *row, all []cell, e cell) { r.setArray(slices.DeleteFunc(all, e.equals)) }),
		},
		Function{
			Name:      "ARRAY_APPEND",
			Syntax:    "ARRAY_APPEND(array, element)",
			Doc:       "Adds an element at the end.",
			Examples:  examples("ARRAY_APPEND(ARRAY[1], 2)", "[1, 2]"),
			SeesNulls: true,
			Type:      takes(withElement(grownType), "array null"),
			Prepare:   onElement(func(r *row, all []cell, e cell) { r.setArray(append(all, e)) }),
		},
		Function{
			Name:      "ARRAY_PREPEND",
			Syntax:    "ARRAY_PREPEND(array, element)",
			Doc:       "Adds an element at the start.",
			Examples:  examples("ARRAY_PREPEND(ARRAY[1], 2)", "[2, 1]"),
			SeesNulls: true,
			Type:      takes(withElement(grownType), "array null"),
			Prepare:   onElement(func(r *row, all []cell, e cell) { r.setArray(slices.Insert(all, 0, e)) }),
		},
		Function{
			Name:     "ARRAY_DISTINCT",
			Syntax:   "ARRAY_DISTINCT(array)",
			Doc:      "Keeps the first of equal elements.",
			Examples: examples("ARRAY_DISTINCT(ARRAY[2, 1, 2])", "[2, 1]"),
			Type:     takes(likeFirst, "array"),
			Prepare:  makesArray(func(r *row) []cell { return distinct(r.elements(0)) }),
		},
		Function{
			Name:     "ARRAY_REVERSE",
			Syntax:   "ARRAY_REVERSE(array)",
			Doc:      "Reverses the elements.",
			Examples: examples("ARRAY_REVERSE(ARRAY[1, 2])", "[2, 1]"),
			Type:     takes(likeFirst, "array"),
			Prepare: makesArray(func(r *row) []cell {
				all := r.elements(0)
				slices.Reverse(all)
				return all
			}),
		},
		Function{
			Name:     "ARRAY_CONCAT",
			Syntax:   "ARRAY_CONCAT(array, ...)",
			Doc:      "Joins arrays.",
			Examples: examples("ARRAY_CONCAT(ARRAY[1], ARRAY[1, 2])", "[1, 1, 2]"),
			Type:     takes(commonType, "array array*"),
			Prepare:  makesArray(allElements),
		},
		Function{
			Name:     "ARRAY_UNION",
			Syntax:   "ARRAY_UNION(a, b)",
			Doc:      "Gives the distinct elements of both.",
			Examples: examples("ARRAY_UNION(ARRAY[1], ARRAY[1, 2])", "[1, 2]"),
			Type:     takes(commonType, "array array"),
			Prepare:  makesArray(func(r *row) []cell { return distinct(allElements(r)) }),
		},
		Function{
			Name:     "ARRAY_INTERSECT",
			Syntax:   "ARRAY_INTERSECT(a, b)",
			Doc:      "Gives the distinct elements that are in both.",
			Examples: examples("ARRAY_INTERSECT(ARRAY[1, 2], ARRAY[2, 3])", "[2]"),
			Type:     takes(commonType, "array array"),
			Prepare: makesArray(func(r *row) []cell {
				others := r.elements(1)
				return distinct(slices.DeleteFunc(r.elements(0), func(c cell) bool {
					return !slices.ContainsFunc(others, c.equals)
				}))
			}),
		},
		Function{
			Name:     "ARRAY_EXCEPT",
			Syntax:   "ARRAY_EXCEPT(a, b)",
			Doc:      "Gives the distinct elements of a that are not in b.",
			Examples: examples("ARRAY_EXCEPT(ARRAY[1, 2], ARRAY[2, 3])", "[1]"),
			Type:     takes(commonType, "array array"),
			Prepare: makesArray(func(r *row) []cell {
				others := r.elements(1)
				return distinct(slices.DeleteFunc(r.elements(0), func(c cell) bool {
					return slices.ContainsFunc(others, c.equals)
				}))
			}),
		},
		Function{
			Name:     "ARRAY_SLICE",
			Syntax:   "ARRAY_SLICE(array, first [, last])",
			Doc:      "Takes elements, counting from 1, or from the end if negative.",
			Examples: examples("ARRAY_SLICE(ARRAY[1, 2, 3], 2, -1)", "[2, 3]"),
			Type:     takes(likeFirst, "array int int?"),
			Prepare:  makesArray(slice),
		},
		Function{
			Name:     "ARRAY_SORT",
			Syntax:   "ARRAY_SORT(array [, ascending [, nulls_first]])",
			Doc:      "Sorts; NULL is the least value unless nulls_first says otherwise.",
			Examples: examples("ARRAY_SORT(ARRAY[2, NULL, 1])", "[NULL, 1, 2]"),
			Type:     takes(likeFirst, "array bool? bool?"),
			Prepare:  makesArray(sortElements),
		},
		Function{
			Name:     "ARRAY_MIN",
			Syntax:   "ARRAY_MIN(array)",
			Doc:      "Gives the least element that is not NULL.",
			Examples: examples("ARRAY_MIN(ARRAY[2, 1])", "1"),
			Type:     takes(elementType, "array"),
			Prepare:  picksElement(slices.MinFunc),
		},
		Function{
			Name:     "ARRAY_MAX",
			Syntax:   "ARRAY_MAX(array)",
			Doc:      "Gives the greatest element that is not NULL.",
			Examples: examples("ARRAY_MAX(ARRAY[2, 1])", "2"),
			Type:     takes(elementType, "array"),
			Prepare:  picksElement(slices.MaxFunc),
		},
		Function{
			Name:     "ARRAY_JOIN",
			Syntax:   "ARRAY_JOIN(array, separator [, null_text])",
			Doc:      "Joins an array of strings; NULL is left out unless a text is given for it.",
			Examples: examples("ARRAY_JOIN(ARRAY['a', NULL, 'c'], '-', '?')", "a-?-c"),
			Type:     takes(arrayJoinType, "array text text?"),
			Prepare:  perRow(joinElements),
		},
	)
}

// onElement prepares a function of an array and an element. A NULL array gives NULL, but the element may be NULL.
func onElement(f func(r *row, all []cell, element cell)) func(*Call) (Kernel, error) {
	return perRow(func(r *row) {
		if !r.null(0) {
			f(r, r.elements(0), r.cell(1))
		}
	})
}

// makesArray prepares a function whose result has the elements that f lists.
func makesArray(f func(r *row) []cell) func(*Call) (Kernel, error) {
	return perRow(func(r *row) { r.setArray(f(r)) })
}

// picksElement prepares a function that chooses among the elements that are not NULL.
func picksElement(pick func([]cell, func(a, b cell) int) cell) func(*Call) (Kernel, error) {
	return perRow(func(r *row) {
		if all := slices.DeleteFunc(r.elements(0), cell.null); len(all) > 0 {
			pick(all, cell.compare).appendTo(r.out)
		}
	})
}

func joinElements(r *row) {
	var pieces []string
	for _, c := range r.elements(0) {
		if !c.null() {
			pieces = append(pieces, view(c.v.BytesAt(c.i)))
		} else if r.has(2) {
			pieces = append(pieces, r.text(2))
		}
	}
	r.setText(strings.Join(pieces, r.text(1)))
}

// withElement converts the second argument to the type of the first one's elements.
func withElement(result Rule) Rule {
	return func(c *Call) (types.Type, error) {
		element := c.Args[0].Type.Elem()
		given := c.Args[1].Type
		if !CanAssign(given, element) {
			return types.Invalid, fmt.Errorf("the array's elements are %s, and this one is %s",
				element.WithNotNull(false), given.WithNotNull(false))
		}
		if !given.IsText() {
			c.Coerce(1, element)
		}
		return result(c)
	}
}

func grownType(c *Call) (types.Type, error) {
	element := c.Args[0].Type.Elem()
	element = element.WithNotNull(element.NotNull && c.Args[1].Type.NotNull)
	return types.Array(element).WithNotNull(c.NotNull()), nil
}

func allElements(r *row) (all []cell) {
	for k := range r.in {
		all = append(all, r.elements(k)...)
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
	all := r.elements(0)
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
	all := r.elements(0)
	ascending := !r.has(1) || r.bool(1)
	nullsFirst := ascending
	if r.has(2) {
		nullsFirst = r.bool(2)
	}

	slices.SortStableFunc(all, func(a, b cell) int {
		forward := ascending
		if a.null() || b.null() {
			forward = nullsFirst
		}
		if forward {
			return a.compare(b)
		}
		return b.compare(a)
	})
	return all
}

func containsType(c *Call) (types.Type, error) {
	return types.Boolean.WithNotNull(c.Args[0].Type.NotNull), nil
}

func arrayJoinType(c *Call) (types.Type, error) {
	if !c.Args[0].Type.Elem().IsText() {
		return c.mismatch()
	}
	return gives(types.String)(c)
}
