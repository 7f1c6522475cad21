package local

import (
	"errors"
	"fmt"
	"runtime/debug"

	"sluice/internal/diag"
)

// Error is the failure of an operator.
type Error struct {
	Operator string
	// Span is the SQL that the operator stands for.
	Span diag.Span
	Err  error
	// Trace is the stack, if the cause is a fault in Sluice itself.
	Trace string
}

func (e *Error) Error() string { return e.Operator + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// RestoreError means that a run cannot start from the state that it was given.
type RestoreError struct{ Err error }

func (e *RestoreError) Error() string { return "cannot restore: " + e.Err.Error() }
func (e *RestoreError) Unwrap() error { return e.Err }

// failure blames v for err, unless another operator has the blame already.
func (v *vertex) failure(err error) error {
	if _, blamed := errors.AsType[*Error](err); err == nil || blamed {
		return err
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
			err = &Error{Operator: v.name, Span: v.Span, Err: fmt.Errorf("internal error: %v", r), Trace: string(debug.Stack())}
		}
	}()
	return f()
}

// guard runs code that belongs to v, outside its tasks.
func (v *vertex) guard(f func() error) error {
	return v.failure(guard(func() *vertex { return v }, f))
}
