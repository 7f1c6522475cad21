package main

import (
	"testing"

	"sluice/planner"
)

// BenchmarkPlan is for profiling.
func BenchmarkPlan(b *testing.B) {
	for b.Loop() {
		if _, err := planner.Plan(planner.Request{SQL: pipeline}); err != nil {
			b.Fatal(err)
		}
	}
}
