// Package fn declares Flink SQL's built-in functions and operators, each once: its type rule, its
// vector kernel, its documentation and its examples. It also holds the rules that relate types to
// one another: common types, casts and assignment.
package fn

import (
	"maps"
	"slices"
	"strings"

	"sluice/internal/sql/types"
)

// Kind says where a function may be called.
type Kind uint8

const (
	Scalar Kind = iota
	// Aggregate functions summarise a group or an OVER window. The engine has their accumulators.
	Aggregate
	// Over functions, such as ROW_NUMBER and LAG, need an OVER window. The engine computes them.
	Over
)

// Volatility says how long a function keeps giving the same result for the same arguments.
type Volatility uint8

const (
	Immutable Volatility = iota
	// PerQuery functions read the clock: once in batch mode, and for each row in streaming mode.
	PerQuery
	// PerRow functions may differ at every call.
	PerRow
)

// Example is an expression and its result as Flink's SQL client prints it. Examples run as tests.
type Example struct{ SQL, Want string }

// Function is the declaration of a built-in function or operator.
type Function struct {
	// Name is in upper case. An operator goes by its symbol or its words, such as "IS NULL".
	Name    string
	Aliases []string
	Kind    Kind
	// Family is the section of the reference. It is set on registration.
	Family string
	// Syntax shows how a call is written; alternatives take a line each.
	Syntax   string
	Doc      string
	Examples []Example
	// Operator marks what only its own syntax can call, not NAME(…).
	Operator bool
	// Bare marks what may be written without parentheses.
	Bare       bool
	Volatility Volatility
	// SeesNulls gives the kernel the rows that have a NULL argument. Otherwise they yield NULL.
	SeesNulls bool

	// Type checks a call's arguments, asks for their conversions, and derives its result.
	Type Rule
	// Prepare makes the kernel of one call. It is nil where the engine lacks the function, and for
	// the forms that package expr evaluates itself, such as CASE.
	Prepare func(c *Call) (Kernel, error)
}

// Rule derives the type of a call. Its error says in plain words what is wrong with the arguments.
type Rule func(c *Call) (types.Type, error)

var registry = map[string]*Function{}

// register adds a family's functions. It is called from init functions only.
func register(family string, functions ...Function) {
	for _, f := range functions {
		f.Family = family
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if registry[name] != nil {
				panic("fn: " + name + " is declared twice")
			}
			registry[name] = &f
		}
	}
}

// Lookup finds a function by its name or an alias, in any case. It returns nil if there is none.
func Lookup(name string) *Function {
	if f := registry[name]; f != nil {
		return f
	}
	return registry[strings.ToUpper(name)]
}

// All lists the functions and operators by name.
func All() []*Function {
	var all []*Function
	for _, name := range slices.Sorted(maps.Keys(registry)) {
		if f := registry[name]; f.Name == name {
			all = append(all, f)
		}
	}
	return all
}

// Names lists, in order, the names and aliases that can be called as NAME(…).
func Names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(registry)), func(name string) bool {
		return registry[name].Operator
	})
}
