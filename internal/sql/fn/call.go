package fn

import (
	"errors"
	"fmt"
	"time"

	"sluice/internal/sql/types"
)

// Env is what evaluation takes from the session. The zero value is UTC and the system's clock.
type Env struct {
	Zone *time.Location
	// Now is the clock, in epoch milliseconds.
	Now func() int64
	// QueryStart, when not zero, is the instant that CURRENT_TIMESTAMP and its like keep for the
	// whole query, as they do in batch mode.
	QueryStart int64
	// Watermark is the operator's current watermark, or math.MinInt64 before the first.
	Watermark func() int64
	// Splits says that the caller answers ErrTooWide by evaluating fewer rows at a time.
	Splits bool
}

// ErrTooWide says that the values of so many rows would take too much memory at once.
var ErrTooWide = errors.New("the values are too large to be computed for so many rows at once")

// TooWide reports whether values of this size in all are a reason for ErrTooWide. An update's two rows are never split.
func (e *Env) TooWide(size, rows int) bool { return size > 2<<20 && e.Splits && rows > 2 }

// Location is the session's time zone.
func (e Env) Location() *time.Location {
	if e.Zone == nil {
		return time.UTC
	}
	return e.Zone
}

// Arg is what is known of an argument before any row is seen.
type Arg struct {
	Type types.Type
	// Value is set for a literal and, by the time of Prepare, for any constant.
	Value Value
	// Symbol is set for a keyword, such as a unit of time. It has neither a type nor a vector.
	Symbol string
	// JSON marks the result of JSON_OBJECT, JSON_ARRAY or JSON, which they embed without quotes.
	JSON bool
}

// Call is one use of a function.
type Call struct {
	Name string
	// Args are the arguments. A Rule has one converted by changing its type, through Coerce.
	Args []Arg
	// MayBeEmpty says that an aggregate may see no rows.
	MayBeEmpty bool

	// Result and Env are set for Prepare.
	Result types.Type
	Env    Env
}

// Coerce has argument i converted to t. It stays as nullable as it was.
func (c *Call) Coerce(i int, t types.Type) {
	if arg := &c.Args[i]; !arg.Type.SameValues(t) {
		*arg = Arg{Type: t.WithNotNull(arg.Type.NotNull).WithTime(types.NoTime)}
	}
}

// NotNull reports whether no argument can be NULL.
func (c *Call) NotNull() bool {
	for _, a := range c.Args {
		if a.Symbol == "" && !a.Type.NotNull {
			return false
		}
	}
	return true
}

// UnsupportedError is how Prepare says that a valid call cannot be evaluated exactly as Flink would.
type UnsupportedError struct{ What string }

func (e *UnsupportedError) Error() string { return "the embedded engine cannot evaluate " + e.What }

func unsupported(format string, args ...any) error {
	return &UnsupportedError{fmt.Sprintf(format, args...)}
}
