package flink

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"sluice/executor"
)

// FiguresDelay is how old a job's figures can be, since Flink fetches them every ten seconds.
const FiguresDelay = 12 * time.Second

var (
	sourceName   = regexp.MustCompile(`^Source: ([^\[]+)`)
	waitsForTime = regexp.MustCompile(`\w*(?:Window|IntervalJoin|TemporalJoin|OverAggregate|Match|TemporalSort)\w*`)
)

// Silence says why a job has given no rows, from the figures of its tasks, which are in the order of the flow.
func Silence(vertices []executor.Vertex) string {
	first := slices.IndexFunc(vertices, func(v executor.Vertex) bool { return v.RowsOut == 0 })
	if first < 0 {
		return ""
	}
	v := vertices[first]
	if source := sourceName.FindStringSubmatch(v.Name); source != nil && v.RowsIn == 0 {
		return fmt.Sprintf("no input: table %q has given no row", source[1])
	}
	if step := waitsForTime.FindString(v.Name); step != "" {
		return step + " waits for the watermark, which is held back by table " + strings.Join(sourcesOf(v, vertices), " or ")
	}
	return "all rows are filtered out in the task " + v.Name
}

func sourcesOf(v executor.Vertex, all []executor.Vertex) (names []string) {
	if source := sourceName.FindStringSubmatch(v.Name); source != nil {
		return []string{strconv.Quote(source[1])}
	}
	for _, input := range all {
		if slices.Contains(v.Inputs, input.ID) {
			names = append(names, sourcesOf(input, all)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
