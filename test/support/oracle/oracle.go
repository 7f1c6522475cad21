// Package oracle asks a real, warm Flink what a script does. The differential tester and the benchmarks use it.
package oracle

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"sluice/test/support/flinkcase"
	"sluice/test/support/testservice"
)

// Flink is a JVM with a cluster in it. It answers several scripts at once.
type Flink struct {
	*exec.Cmd
	dir string

	mu      sync.Mutex
	in      io.WriteCloser
	asked   int
	waiting map[int]chan Answer
}

// Answer is what Flink makes of a script.
type Answer struct {
	flinkcase.Answer
	// Millis is the time to a query's first row, or the time that an INSERT's job ran.
	Millis float64
}

// Start installs Flink 2.2 with its connectors if need be, and runs it with this much managed memory and these JVM flags.
func Start(managed string, flags ...string) (*Flink, error) {
	homes, err := exec.Command(testservice.Script("install.sh"), "flink-2.2", "connectors-2.2").Output()
	if err != nil {
		return nil, fmt.Errorf("installing Flink: %w", err)
	}
	dir, err := os.MkdirTemp("", "sluice-oracle-")
	if err != nil {
		return nil, err
	}
	home, connectors, _ := strings.Cut(strings.TrimSpace(string(homes)), "\n")
	classPath := home + "/lib/*" + string(os.PathListSeparator) + connectors + "/*"
	source := testservice.Path("test", "support", "oracle", "Oracle.java")
	if said, err := exec.Command("javac", "-proc:none", "-cp", classPath, "-d", dir, source).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("compiling the oracle: %w\n%s", err, said)
	}
	arguments := slices.Concat(flags, []string{
		"-Duser.timezone=UTC",
		"-Djava.io.tmpdir=" + dir,
		"-Dlog4j2.level=OFF",
		"-Dorg.apache.logging.log4j.level=OFF",
		"--add-opens=java.base/java.util=ALL-UNNAMED",
		"--add-opens=java.base/java.lang=ALL-UNNAMED",
		"-cp", dir + string(os.PathListSeparator) + classPath,
		"Oracle", managed,
	})
	f := &Flink{Cmd: exec.Command("java", arguments...), dir: dir, waiting: map[int]chan Answer{}}
	testservice.DieWithParent(f.Cmd)
	out, err := f.StdoutPipe()
	if err == nil {
		f.in, err = f.StdinPipe()
	}
	if err == nil {
		err = f.Cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	go f.listen(out)
	return f, nil
}

func (f *Flink) listen(out io.Reader) {
	lines := bufio.NewScanner(out)
	lines.Buffer(nil, 1<<30)
	for lines.Scan() {
		var a struct {
			Answer
			ID int
		}
		if json.Unmarshal(lines.Bytes(), &a) == nil { // Generated code that does not compile is printed there too.
			f.mu.Lock()
			if waiting := f.waiting[a.ID]; waiting != nil {
				waiting <- a.Answer
				delete(f.waiting, a.ID)
			}
			f.mu.Unlock()
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, waiting := range f.waiting {
		close(waiting)
	}
}

// Ask runs statements, of which the last is a query or an INSERT. A limit above zero ends a query after so many rows.
func (f *Flink) Ask(statements []string, limit int) (Answer, error) {
	answer := make(chan Answer, 1)
	f.mu.Lock()
	f.asked++
	f.waiting[f.asked] = answer
	err := json.NewEncoder(f.in).Encode(map[string]any{"id": f.asked, "statements": statements, "limit": limit})
	f.mu.Unlock()
	if err != nil {
		return Answer{}, err
	}
	a, alive := <-answer
	if !alive {
		return Answer{}, errors.New("the JVM has ended")
	}
	return a, nil
}

// Close ends the JVM.
func (f *Flink) Close() {
	_ = f.Process.Kill()
	_ = f.Wait()
	_ = os.RemoveAll(f.dir)
}
