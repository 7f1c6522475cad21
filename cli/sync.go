package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"sluice/internal/connector"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/sqlgateway/jobs"
	"sluice/sqlgateway/scripts"
)

// shownDirty is how many dirty records an attached run prints.
const shownDirty = 5

// progress follows an attached job. For a sync job, it draws a bar on a terminal, and keeps the dirty records.
type progress struct {
	in      *invocation
	started time.Time

	mu           sync.Mutex
	drawn, ended bool
	dirty        []connector.DirtyRecord
	waitingSince time.Time
}

// poll follows a job on a server, until ctx ends.
func (p *progress) poll(ctx context.Context, id string) {
	for ctx.Err() == nil {
		var job jobs.Job
		if p.in.remote.call(ctx, http.MethodGet, "jobs/"+id+"?wait=1s", nil, &job) != nil || job.State.Ended() {
			return // The wait for its end reports either.
		}
		p.update(job.Report, nil)
	}
}

func (p *progress) update(r jobs.Report, dirty []connector.DirtyRecord) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dirty = dirty
	if p.ended {
		return
	}
	p.announceWait(r)
	if r.Sync == nil || !isTerminal(p.in.ErrOrStderr()) {
		return
	} else if p.in.out.used.Load() && isTerminal(p.in.OutOrStdout()) { // Printed rows show the progress.
		return
	}
	const width = 20
	line := ""
	if r.Sync.ExpectedRows > 0 {
		share := min(float64(r.RowsRead)/float64(r.Sync.ExpectedRows), 0.99) // The total is an estimate.
		line = fmt.Sprintf("[%-*s] %2.0f%% ", width, strings.Repeat("=", int(share*width))+">", share*100)
	}
	rate := int64(float64(r.RowsRead) / time.Since(p.started).Seconds())
	p.in.PrintErrf("%s%s rows, %s, %s/s, %d dirty\x1b[K\r", line, humanize.Comma(r.RowsRead), humanize.IBytes(uint64(r.Sync.BytesRead)),
		humanize.Comma(rate), r.Sync.Errors)
	p.drawn = true
}

// end takes the bar away.
func (p *progress) end() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn && !p.ended {
		p.in.PrintErr("\x1b[K")
	}
	p.ended = true
}

// reportDirty shows the first of a job's dirty records, and writes all that were kept to a file, if one is named.
func (p *progress) reportDirty(job *jobs.Job, path string) error {
	p.end()
	if p.in.remote != nil && job.Report.Sync != nil && job.Report.Sync.Errors > 0 {
		records, err := request[jobs.DirtyRecords](p.in, http.MethodGet, "runs/"+job.RunID+"/dirty", nil)
		if err != nil {
			return err
		}
		p.dirty = records.Items
	}
	if path == "" {
		for _, record := range p.dirty[:min(len(p.dirty), shownDirty)] {
			p.in.PrintErrf("dirty record: %s\n", describeDirty(record))
		}
		if len(p.dirty) > shownDirty {
			p.in.PrintErrf("there are more dirty records; --dirty FILE keeps the first %s\n", humanize.Comma(connector.MaxDirtyRecords))
		}
		return nil
	}
	var lines []byte
	for _, record := range p.dirty {
		line, _ := json.Marshal(record) // It is plain data.
		lines = append(append(lines, line...), '\n')
	}
	return os.WriteFile(path, lines, 0o600)
}

func describeDirty(r connector.DirtyRecord) string {
	return diag.Printable(strings.ReplaceAll(fmt.Sprintf("%s (%s, %s: %s)", r.Row, r.Side, r.Kind, r.Error), "\n", `\n`))
}

// printStatistics prints a sync job's figures under FlinkX's names and in its layout, which scripts search.
func (in *invocation) printStatistics(o *jobs.Outcome) {
	t := o.Report.Sync
	if t == nil {
		return
	}
	millis := int64(max(o.Ended-o.Started, 0))
	stars := strings.Repeat("*", 45)
	in.printf("%s\n", stars)
	for _, figure := range []struct {
		name  string
		value any
	}{
		{"numRead", o.Report.RowsRead}, {"byteRead", t.BytesRead}, {"readDuration", millis},
		{"numWrite", o.Report.RowsWritten}, {"byteWrite", t.BytesWritten}, {"writeDuration", millis},
		{"nErrors", t.Errors},
		{"nullErrors", t.NullErrors},
		{"duplicateErrors", t.DuplicateErrors},
		{"conversionErrors", t.ConversionErrors},
		{"otherErrors", t.OtherErrors},
		{"startLocation", diag.Printable(t.StartLocation)}, {"endLocation", diag.Printable(t.EndLocation)},
	} {
		if figure.value != "" {
			in.printf("%-*s| %v\n", len("conversionErrors")+5, figure.name, figure.value)
		}
	}
	in.printf("%s\n", stars)
}

func jobDirty() *cobra.Command {
	return onRun("dirty ID",
		"Print the rows that a job's run could not read or write", "dirty", func(in *invocation, records *jobs.DirtyRecords) {
			for _, record := range records.Items {
				in.printf("%s\n", describeDirty(record))
			}
			in.PrintErrf("%d of %s\n", len(records.Items), plural(records.Total, "dirty record"))
		})
}

func convertCommand() *cobra.Command {
	var request scripts.ConvertRequest
	var unmasked bool
	command := scriptCommand("convert", "Print the SQL script that a sync job runs as", textOrJSON, func(in *invocation) error {
		request.Script = in.Script
		if unmasked && in.remote != nil {
			return usagef("--with-passwords takes no --server, since a server shows no secret")
		}
		convert := in.local.Scripts.Convert
		if unmasked {
			convert = in.local.Scripts.ConvertUnmasked
		}
		answer, err := use(in, "convert", convert, request)
		return show(in, answer, err, func(c *scripts.Conversion) {
			in.PrintErr(in.render(c.Diagnostics))
			in.printf("%s", c.SQL)
			if strings.Contains(c.SQL, mask.Placeholder) {
				in.PrintErrln("note: passwords are masked; --with-passwords gives a script that runs as it is")
			}
		})
	})
	command.Flags().BoolVar(&unmasked, "with-passwords", false, "leave the job's passwords in the script")
	command.Flags().BoolVar(&request.Flink, "flink", false, "write it for Flink, and refuse what only the embedded engine has")
	return command
}
