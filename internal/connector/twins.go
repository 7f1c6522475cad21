package connector

import (
	"context"

	"sluice/internal/sql/plan"
)

// Twins creates and fills twins. It must write only to the twin, and never to the original.
type Twins struct {
	// Create makes the twin if it is missing.
	Create func(ctx context.Context, original, twin *plan.Table, env Env) error
	// Fill copies a part of the original to the twin, and says how many records that was.
	Fill func(ctx context.Context, original, twin *plan.Table, part plan.Part, env Env) (int, error)
	// Send writes messages as they are. It is nil for a system that keeps rows, and not messages.
	Send func(ctx context.Context, twin *plan.Table, messages []Message, env Env) error
}

// Message is a record as text.
type Message struct {
	Key   *string `json:"key,omitempty"`
	Value *string `json:"value,omitempty" doc:"Absent for a tombstone."`
}

// TwinsOf gives the Twins of a table's connector. It is not nil for a table to which spec.TwinOf gives a twin.
func TwinsOf(table *plan.Table) *Twins { return named(table.Connector).Twins }
