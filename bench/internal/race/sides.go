package race

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"sluice/test/support/oracle"
)

// Measure times a whole process, its start included.
func Measure(command *exec.Cmd) Cost {
	// Linux starts a child's peak at its parent's.
	debug.FreeOSMemory()
	forgetPeak("self")
	began := time.Now()
	if said, err := command.CombinedOutput(); err != nil {
		Check(fmt.Errorf("%w: %s", err, said))
	}
	state := command.ProcessState
	return Cost{
		Wall: time.Since(began),
		CPU:  state.UserTime() + state.SystemTime(),
		Peak: state.SysUsage().(*syscall.Rusage).Maxrss >> 10,
	}
}

// OnSluice measures "sluice run" on a script.
func OnSluice(binary string, statements []string) Cost {
	return Measure(WithScript(exec.Command(binary, "run", "-"), statements))
}

// WithScript gives a command the statements on its standard input.
func WithScript(command *exec.Cmd, statements []string) *exec.Cmd {
	command.Stdin = strings.NewReader(strings.Join(statements, ";\n"))
	return command
}

// forgetPeak lowers a process's high-water mark of memory to what it holds now.
func forgetPeak(process string) { Check(os.WriteFile("/proc/"+process+"/clear_refs", []byte("5"), 0)) }

var highWater = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// Peak gives the most resident memory that a running process has had, in MiB.
func Peak(pid int) int64 {
	status := Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)))
	return Must(strconv.ParseInt(string(highWater.FindSubmatch(status)[1]), 10, 64)) >> 10
}

// OnFlink times the job alone. Its CPU time and memory are the JVM's.
func OnFlink(flink *oracle.Flink, statements []string) Cost {
	process := strconv.Itoa(flink.Process.Pid)
	cpu := func() time.Duration {
		fields := strings.Fields(string(Must(os.ReadFile("/proc/" + process + "/stat"))))
		const tick = 10 * time.Millisecond
		user := Must(strconv.Atoi(fields[13]))
		system := Must(strconv.Atoi(fields[14]))
		return time.Duration(user+system) * tick
	}
	forgetPeak(process)
	before := cpu()
	a := Ask(flink, statements)
	return Cost{
		Wall: time.Duration(a.Millis * float64(time.Millisecond)),
		CPU:  cpu() - before,
		Peak: Peak(flink.Process.Pid),
	}
}

// Ask runs a script that Flink must accept.
func Ask(flink *oracle.Flink, statements []string) oracle.Answer {
	a := Must(flink.Ask(statements, 0))
	if a.Error != nil {
		Check(fmt.Errorf("%s\nfails on Flink: %s", statements[len(statements)-1], a.Error.Message))
	}
	return a
}

// Settings are those that both engines race with.
func Settings(parallelism int, miniBatch bool) []string {
	settings := []string{
		fmt.Sprintf("SET 'parallelism.default' = '%d'", parallelism),
		"SET 'pipeline.object-reuse' = 'true'",
	}
	if miniBatch {
		return append(settings,
			"SET 'table.exec.mini-batch.enabled' = 'true'",
			"SET 'table.exec.mini-batch.allow-latency' = '1 s'",
			"SET 'table.exec.mini-batch.size' = '50000'",
		)
	}
	return settings
}
