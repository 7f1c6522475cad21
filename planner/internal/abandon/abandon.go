// Package abandon ends planning from any depth, once nobody waits for the result.
package abandon

import "context"

type signal struct{ cause error }

// IfDone does not return if ctx has ended. Only a function below one that defers Recover may call it with a context that can end.
func IfDone(ctx context.Context) {
	if err := ctx.Err(); err != nil {
		panic(signal{err})
	}
}

// Recover, when it is deferred, turns the end of the context into its error.
func Recover(err *error) {
	switch r := recover().(type) {
	case nil:
	case signal:
		*err = r.cause
	default:
		panic(r)
	}
}
