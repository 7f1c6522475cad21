package local

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"

	"sluice/internal/sql/diag"
	"sluice/internal/sql/expr"
)

// Error is the failure of an operator.
type Error struct {
	Operator string
	// Span is the SQL that the operator stands for.
	Span diag.Span
	Err  error
}

func (e *Error) Error() string { return e.Operator + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// failure attributes err to v, unless it is already attributed to another operator.
func (v *vertex) failure(err error) error {
	if _, blamed := errors.AsType[*Error](err); err == nil || blamed {
		return err
	}
	if failed, ok := errors.AsType[*expr.Error](err); ok && failed.Span != (diag.Span{}) {
		return &Error{Operator: v.name, Span: failed.Span, Err: err}
	}
	return &Error{Operator: v.name, Span: v.Span, Err: err}
}

// unwind is the panic that carries an error out of a chain of operators. They
// call each other in their innermost loops, and none could do more than return it.
type unwind struct{ err error }

// guard runs f, and turns a panic into a failure of the vertex that blame returns.
func guard(blame func() *vertex, f func() error) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case unwind:
			err = r.err
		default:
			v := blame()
			slog.Error("an operator panicked", "operator", v.name, "cause", r, "stack", string(debug.Stack()))
			err = &Error{Operator: v.name, Span: v.Span, Err: fmt.Errorf("internal error: %v", r)}
		}
	}()
	return f()
}

// guard runs code that belongs to v, outside its tasks.
func (v *vertex) guard(f func() error) error {
	return v.failure(guard(func() *vertex { return v }, f))
}

// SpanOf is the place in the script of a run's failure, or the zero span.
func SpanOf(err error) diag.Span {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Span
	}
	return diag.Span{}
}
