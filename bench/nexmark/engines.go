package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"sluice/executor/local"
	"sluice/internal/oracle"
	"sluice/internal/vec"
	"sluice/planner"
)

// cost is what one run took.
type cost struct {
	wall, cpu time.Duration
	// peak is the most resident memory, in MiB.
	peak int64
}

// onSluice times the whole process, its start included.
func onSluice(binary string, statements []string) cost {
	command := exec.Command(binary, "run", "-")
	command.Stdin = strings.NewReader(strings.Join(statements, ";\n"))
	// Linux starts a child's peak at its parent's, which the digests have raised.
	debug.FreeOSMemory()
	forgetPeak("/proc/self/")
	began := time.Now()
	if said, err := command.CombinedOutput(); err != nil {
		check(fmt.Errorf("%w: %s", err, said))
	}
	usage := command.ProcessState.SysUsage().(*syscall.Rusage)
	return cost{time.Since(began), command.ProcessState.UserTime() + command.ProcessState.SystemTime(), usage.Maxrss >> 10}
}

// forgetPeak lowers a process's high-water mark of memory to what it holds now.
func forgetPeak(proc string) { check(os.WriteFile(proc+"clear_refs", []byte("5"), 0)) }

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// onFlink times the job alone. Its CPU time and memory are the JVM's, as Linux counts them.
func onFlink(flink *oracle.Flink, statements []string) cost {
	proc := fmt.Sprintf("/proc/%d/", flink.Process.Pid)
	cpu := func() time.Duration {
		fields := strings.Fields(string(must(os.ReadFile(proc + "stat"))))
		return time.Duration(must(strconv.Atoi(fields[13]))+must(strconv.Atoi(fields[14]))) * 10 * time.Millisecond
	}
	forgetPeak(proc)
	before := cpu()
	a := ask(flink, statements)
	peak := must(strconv.ParseInt(string(highWater.FindSubmatch(must(os.ReadFile(proc + "status")))[1]), 10, 64))
	return cost{time.Duration(a.Millis * float64(time.Millisecond)), cpu() - before, peak >> 10}
}

func ask(flink *oracle.Flink, statements []string) oracle.Answer {
	a := must(flink.Ask(statements, 0))
	if a.Error != nil {
		check(fmt.Errorf("%s\nfails on Flink: %s", statements[len(statements)-1], a.Error.Message))
	}
	return a
}

const noRows = "no rows"

// sluiceDigest gives the last row of a digest's changelog.
func sluiceDigest(statements []string) string {
	digest := noRows
	result := must(planner.Plan(planner.Request{SQL: strings.Join(statements, ";\n"), Mode: planner.Debug}))
	check(local.Start(context.Background(), result.Dataflows[0], local.Options{Output: func(_ context.Context, _ string, b *vec.Batch) error {
		digest = fmt.Sprint(b.Cols[0].Int64s()[b.Len()-1], b.Cols[1].Int64s()[b.Len()-1])
		return nil
	}}).Wait())
	return digest
}

func flinkDigest(flink *oracle.Flink, statements []string) string {
	rows := ask(flink, statements).Changes()
	if len(rows) == 0 {
		return noRows
	}
	return strings.Join(rows[len(rows)-1][1:], " ")
}
