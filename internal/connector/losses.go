package connector

import "sync"

// Loss is a way in which data does not arrive as it was, while the job goes on. Each names a counter of Env.Count.
type Loss string

// The losses.
const (
	// RoundedValues had more fractional digits than their column or their declared type.
	RoundedValues Loss = "rounded_values"
)

// Losses counts the cases of one loss at one place, and warns of the first. It is safe for concurrent use.
type Losses struct {
	Env  Env
	Kind Loss

	warned sync.Once
}

// Add counts n cases. The first draws a warning with example's text, which should give the place and the cause.
func (l *Losses) Add(n int64, example func() string) {
	l.Env.Count(string(l.Kind), n)
	l.warned.Do(func() { l.Env.Warn(example()) })
}
