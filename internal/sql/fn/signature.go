package fn

import (
	"errors"
	"slices"
	"strings"

	"sluice/internal/sql/types"
)

// ErrArguments is a Rule's answer when no signature fits; the caller shows the function's Syntax.
var ErrArguments = errors.New("no signature fits")

// ErrUntypedNull is a Rule's answer to a bare NULL whose type Flink cannot infer.
var ErrUntypedNull = errors.New("a bare NULL has no type here")

// paramKinds are the words of a signature.
var paramKinds = map[string]func(types.Type) bool{
	"text":       types.Type.IsText,
	"bytes":      types.Type.IsBinary,
	"string":     func(t types.Type) bool { return t.IsText() || t.IsBinary() },
	"int":        types.Type.IsInteger,
	"exact":      types.Type.IsExactNumeric,
	"number":     types.Type.IsNumeric,
	"double":     types.Type.IsNumeric, // Converted to DOUBLE.
	"bool":       isKind(types.KindBoolean),
	"timestamp":  types.Type.IsTimestamp,
	"datetime":   types.Type.IsDateTime,
	"interval":   types.Type.IsInterval,
	"array":      isKind(types.KindArray),
	"map":        isKind(types.KindMap),
	"collection": isKind(types.KindArray, types.KindMap, types.KindMultiset),
	"keyword":    func(t types.Type) bool { return t.Kind == types.KindInvalid },
	"any":        func(t types.Type) bool { return t.Kind != types.KindNull },
	"null":       func(types.Type) bool { return true },
}

func isKind(kinds ...types.Kind) func(types.Type) bool {
	return func(t types.Type) bool { return slices.Contains(kinds, t.Kind) }
}

type param struct {
	accepts func(types.Type) bool
	// double has the argument converted to DOUBLE.
	double    bool
	optional  bool
	repeating bool
}

// takes makes a rule from alternative signatures such as "text int?" or "text any*", where ? marks
// an optional argument and * any number of them. With one that fits, result derives the type.
func takes(result Rule, signatures ...string) Rule {
	alternatives := make([][]param, len(signatures))
	for i, signature := range signatures {
		for word := range strings.FieldsSeq(signature) {
			kind := strings.TrimRight(word, "?*")
			alternatives[i] = append(alternatives[i], param{
				accepts:   paramKinds[kind],
				double:    kind == "double",
				optional:  kind != word,
				repeating: strings.HasSuffix(word, "*"),
			})
		}
	}
	return func(c *Call) (types.Type, error) {
		for _, params := range alternatives {
			if c.fit(params) {
				return result(c)
			}
		}
		return c.mismatch()
	}
}

func (c *Call) mismatch() (types.Type, error) {
	if slices.ContainsFunc(c.Args, func(a Arg) bool { return a.Type.Kind == types.KindNull }) {
		return types.Invalid, ErrUntypedNull
	}
	return types.Invalid, ErrArguments
}

func (c *Call) fit(params []param) bool {
	n := len(c.Args)
	last := len(params) - 1
	tooFew := n < len(params) && !params[n].optional
	tooMany := n > len(params) && (last < 0 || !params[last].repeating)
	if tooFew || tooMany {
		return false
	}
	for i, a := range c.Args {
		if !params[min(i, last)].accepts(a.Type) {
			return false
		}
	}
	for i := range c.Args {
		if params[min(i, last)].double {
			c.Coerce(i, types.Double)
		}
	}
	return true
}

// gives is a result that is NULL only if an argument is.
func gives(t types.Type) Rule {
	return func(c *Call) (types.Type, error) { return t.WithNotNull(c.NotNull()), nil }
}

// nullable is a result that may be NULL whatever the arguments.
func nullable(t types.Type) Rule { return func(*Call) (types.Type, error) { return t, nil } }

// notNull is a result that is never NULL.
func notNull(t types.Type) Rule { return nullable(t.WithNotNull(true)) }

// likeFirst is a result of the first argument's type.
func likeFirst(c *Call) (types.Type, error) { return gives(c.Args[0].Type)(c) }

// firstType is the first argument's type, whether or not the others may be NULL.
func firstType(c *Call) (types.Type, error) { return c.Args[0].Type, nil }

// lastType is the last argument's type.
func lastType(c *Call) types.Type { return c.Args[len(c.Args)-1].Type }

// commonType is the type to which all the arguments are converted.
func commonType(c *Call) (types.Type, error) { return c.unify() }

// orNull makes the result of another rule nullable.
func orNull(rule Rule) Rule {
	return func(c *Call) (types.Type, error) {
		t, err := rule(c)
		return t.WithNotNull(false), err
	}
}

// unify converts the arguments at the given positions (all, if none is given) to their common type.
func (c *Call) unify(positions ...int) (types.Type, error) {
	if positions == nil {
		positions = c.every(0, 1)
	}
	all := make([]types.Type, len(positions))
	for k, i := range positions {
		all[k] = c.Args[i].Type
	}
	common, err := Common(all...)
	if err != nil {
		return common, err
	}
	if common.Kind == types.KindNull {
		return types.Invalid, ErrUntypedNull
	}
	for _, i := range positions {
		c.Coerce(i, common)
	}
	return common, nil
}

// every lists the positions of the arguments from first on, in steps.
func (c *Call) every(first, step int) []int {
	positions := []int{}
	for i := first; i < len(c.Args); i += step {
		positions = append(positions, i)
	}
	return positions
}

// inferNulls gives each bare NULL the type of the first argument that has one.
func (c *Call) inferNulls() {
	known := slices.IndexFunc(c.Args, func(a Arg) bool { return a.Type.Kind != types.KindNull })
	if known < 0 {
		return
	}
	for i, a := range c.Args {
		if a.Type.Kind == types.KindNull {
			c.Coerce(i, c.Args[known].Type)
		}
	}
}

// examples pairs each expression with the result that follows it.
func examples(pairs ...string) []Example {
	list := make([]Example, len(pairs)/2)
	for i := range list {
		list[i] = Example{SQL: pairs[2*i], Want: pairs[2*i+1]}
	}
	return list
}
