package main

import (
	"regexp"
	"strings"

	"sluice/bench/internal/race"
)

// mode is a way to run a query that may be faster, and leaves the same table.
type mode string

const (
	plain         mode = "plain"
	miniBatch     mode = "mini-batch"
	splitDistinct mode = "split-distinct"
)

func (m mode) settings(parallelism int) []string {
	settings := race.Settings(parallelism, m != plain)
	if m == splitDistinct {
		return append(settings, "SET 'table.optimizer.distinct-agg.split.enabled' = 'true'")
	}
	return settings
}

// modes lists those that can matter to the query.
func (q query) modes() []mode {
	switch {
	case strings.Contains(q.sql, "DISTINCT"):
		return []mode{plain, miniBatch, splitDistinct}
	case regexp.MustCompile("GROUP BY|OVER|JOIN").MatchString(q.sql):
		return []mode{plain, miniBatch}
	}
	return []mode{plain}
}

// fastest tries each of the query's modes once.
func (q query) fastest(try func(mode) race.Cost) (best mode) {
	var least race.Cost
	for _, m := range q.modes() {
		if cost := try(m); best == "" || cost.Wall < least.Wall {
			best, least = m, cost
		}
	}
	return best
}
