// Package fault classifies the errors that a caller can act on, so that the
// server picks a status without knowing where an error came from.
package fault

import (
	"errors"
	"fmt"
)

// Kind says what a caller should do about an error.
type Kind int

// The kinds. An error without one is Internal, and its text is only logged.
const (
	Internal        Kind = iota
	Invalid              // the request is wrong in itself
	Forbidden            // the caller may not do this
	NotFound             // it names something that does not exist
	Conflict             // it does not fit the present state
	Gone                 // what it asks for is no longer kept
	TooLarge             // it is past a limit of size
	Busy                 // it is past a limit of number; try later
	Unavailable          // something that it needs did not answer, or the server is closing
	Unauthenticated      // the caller is not known
)

// New returns an error of this kind, whose text is fit to show to the caller.
func (k Kind) New(format string, args ...any) error {
	return &classified{kind: k, error: fmt.Errorf(format, args...)}
}

// KindOf returns the kind of the outermost classified error in err's chain.
func KindOf(err error) Kind {
	if c, ok := errors.AsType[*classified](err); ok {
		return c.kind
	}
	return Internal
}

type classified struct {
	error
	kind Kind
}

func (c *classified) Unwrap() error { return c.error }
