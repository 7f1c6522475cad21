package expr

import "sluice/internal/sql/types"

// And joins BOOLEAN conditions. It leaves out those that are nil or TRUE, and gives TRUE for none.
func And(conditions ...*Expr) *Expr { return junction("AND", true, conditions) }

// Or joins BOOLEAN conditions. It leaves out those that are nil or FALSE, and gives FALSE for none.
func Or(conditions ...*Expr) *Expr { return junction("OR", false, conditions) }

// Conjuncts lists the conditions that e joins by AND. Nil and TRUE have none.
func Conjuncts(e *Expr) []*Expr { return operands(nil, "AND", true, e) }

func junction(name string, neutral bool, conditions []*Expr) *Expr {
	args := operands(nil, name, neutral, conditions...)
	switch len(args) {
	case 0:
		return Bool(neutral)
	case 1:
		return args[0]
	}
	e := &Expr{Op: OpCall, Name: name, Args: args, Type: types.Boolean.WithNotNull(true), Span: spanOf(args)}
	for _, a := range args {
		e.Type.NotNull = e.Type.NotNull && a.Type.NotNull
	}
	return e
}

func operands(dst []*Expr, name string, neutral bool, conditions ...*Expr) []*Expr {
	for _, e := range conditions {
		if e == nil {
			continue
		}
		if e.IsCall(name) {
			dst = operands(dst, name, neutral, e.Args...)
		} else if value, ok := e.AsBool(); !ok || value != neutral {
			dst = append(dst, e)
		}
	}
	return dst
}
