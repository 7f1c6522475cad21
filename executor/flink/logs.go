package flink

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"

	"sluice/executor"
)

// maxLogLines bounds what Logs gives of one process.
const maxLogLines = 500

// Logs gives the last lines that name the run in the logs of the JobManager and the TaskManagers.
func (c *Cluster) Logs(ctx context.Context, run *executor.Run) (lines []string, err error) {
	r, _, err := c.manager(ctx, run)
	if r == nil {
		return nil, cmp.Or(err, executor.ErrNotFound)
	}
	var workers struct{ TaskManagers []struct{ ID string } }
	if err := r.get(ctx, "/taskmanagers", &workers); err != nil {
		return nil, err
	}
	paths := []string{"/jobmanager/log"}
	for _, w := range workers.TaskManagers {
		paths = append(paths, "/taskmanagers/"+url.PathEscape(w.ID)+"/log")
	}
	for _, path := range paths {
		response, err := send(ctx, http.MethodGet, r.base()+path, nil)
		if hasStatus(err, http.StatusNotFound) { // It logs to its console.
			continue
		} else if err != nil {
			return lines, err
		}
		lines = append(lines, linesNaming(run.ID, response.Body)...)
		_ = response.Body.Close()
	}
	return lines, nil
}

// linesNaming takes the stack trace that follows a line along with it.
func linesNaming(id string, log io.Reader) (lines []string) {
	scanner := bufio.NewScanner(log)
	within := false
	for scanner.Buffer(nil, 4<<20); scanner.Scan(); {
		line := scanner.Text()
		if line != "" && (line[0] >= '0' && line[0] <= '9' || line[0] == '{') {
			within = strings.Contains(line, id)
		}
		if within {
			lines = append(lines[max(len(lines)-maxLogLines+1, 0):], packedAnswer.ReplaceAllString(line, ""))
		}
	}
	return lines
}
