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

// best tries each of the query's modes once, and gives the median of new runs in the fastest, with its job.
func (q query) best(run func(job []string) race.Cost) (_ race.Cost, job []string) {
	fastest := race.Fastest(q.modes(), func(m mode) race.Cost { return run(q.job(*cores, m)) })
	job = q.job(*cores, fastest)
	return q.median(func() race.Cost { return run(job) }), job
}
