package connector

import (
	"sync"

	"sluice/internal/connector/spec"
)

// Losses counts the cases of one loss at one place, and warns of the first. It is safe for concurrent use.
type Losses struct {
	Env  Env
	Kind spec.Loss

	warned sync.Once
}

// Add counts n cases. The first draws a warning with example's text, which should give the place and the cause.
func (l *Losses) Add(n int64, example func() string) {
	l.Env.Count(l.Kind.Counter, n)
	l.warned.Do(func() { l.Env.Warn(example()) })
}
