package flink

import (
	"cmp"
	"context"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"sluice/executor"
)

// Measure implements executor.Executor.
func (c *Cluster) Measure(ctx context.Context, run *executor.Run) (f executor.Figures, err error) {
	r, _, err := c.manager(ctx, run)
	if r == nil {
		return f, cmp.Or(err, executor.ErrNotFound)
	}
	j, err := readJob(ctx, r, run)
	if err != nil {
		return f, err
	}
	for _, v := range j.Vertices {
		out := executor.Vertex{
			ID:          v.ID,
			Name:        v.Name,
			Parallelism: v.Parallelism,
			RowsIn:      v.Metrics.Read,
			RowsOut:     v.Metrics.Written,
			Metrics:     map[string]float64{},
		}
		for _, node := range j.Plan.Nodes {
			for i := 0; node.ID == v.ID && i < len(node.Inputs); i++ {
				out.Inputs = append(out.Inputs, node.Inputs[i].ID)
			}
		}
		if v.Status == "RUNNING" {
			if err := measureVertex(ctx, r, "/jobs/"+run.ID+"/vertices/"+v.ID+"/subtasks/metrics", &out, &f.Rows); err != nil {
				return f, err
			}
		}
		f.Vertices = append(f.Vertices, out)
	}
	return f, readCounters(ctx, r, run, &f.Rows)
}

var wantedMetric = regexp.MustCompile(`^(?:` + strings.Join([]string{
	`(Source__[^,]*\.numRecordsOut)`,
	`((?:Sink__[^,]*|[^,]*Writer)\.numRecordsIn)`,
	`[^,]*\.(?:pendingRecords|numLateRecordsDropped)`,
	`currentInputWatermark`,
	`busyTimeMsPerSecond`,
}, "|") + `)$`)

func measureVertex(ctx context.Context, r *rest, path string, v *executor.Vertex, rows *executor.RowCounts) error {
	var metrics []struct {
		ID            string
		Min, Max, Sum any // A figure that is not a number comes as a string.
	}
	if err := r.get(ctx, path, &metrics); err != nil {
		return err
	}
	var names []string
	for _, m := range metrics {
		if wantedMetric.MatchString(m.ID) {
			names = append(names, m.ID)
		}
	}
	metrics = nil
	if len(names) > 0 {
		if err := r.get(ctx, path+"?get="+url.QueryEscape(strings.Join(names, ",")), &metrics); err != nil {
			return err
		}
	}
	for _, m := range metrics {
		least, _ := m.Min.(float64)
		most, _ := m.Max.(float64)
		sum, _ := m.Sum.(float64)
		switch parts := wantedMetric.FindStringSubmatch(m.ID); {
		case parts == nil:
		case parts[1] != "":
			rows.Read = rows.Read + int64(sum)
			v.RowsIn = max(v.RowsIn, int64(sum))
		case parts[2] != "":
			rows.Written = rows.Written + int64(sum)
			v.RowsOut = max(v.RowsOut, int64(sum))
		case strings.HasSuffix(m.ID, "pendingRecords"):
			v.Metrics[executor.MetricLag] += sum
		case strings.HasSuffix(m.ID, "numLateRecordsDropped"):
			v.Metrics[executor.MetricLateRows] += sum
		case m.ID == "busyTimeMsPerSecond":
			v.Metrics["busy"] = most / 1000
		case least > 0 && least < 1<<62:
			v.Metrics[executor.MetricWatermark] = least
		}
	}
	return nil
}

// readCounters replaces row counts by the runner's exact ones, if the job has those.
func readCounters(ctx context.Context, r *rest, run *executor.Run, rows *executor.RowCounts) error {
	var answer struct {
		Counters []struct{ Name, Value string } `json:"user-task-accumulators"`
	}
	err := r.get(ctx, "/jobs/"+run.ID+"/accumulators", &answer)
	var counted executor.RowCounts
	for _, counter := range answer.Counters {
		n, _ := strconv.ParseInt(counter.Value, 10, 64)
		if strings.HasPrefix(counter.Name, "sluice-read-") {
			counted.Read += n
		} else if strings.HasPrefix(counter.Name, "sluice-written-") {
			counted.Written += n
		}
	}
	if counted != (executor.RowCounts{}) {
		*rows = counted
	}
	return err
}
