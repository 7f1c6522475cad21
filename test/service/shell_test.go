package service

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"sluice/cli"
)

func pipeToShell(t *testing.T, input string, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = cli.Main(t.Context(), append([]string{"shell"}, args...), strings.NewReader(input), watched(t, "the shell's output", &out),
		watched(t, "the shell's errors", &errs))
	return status, out.String(), errs.String()
}

// hereAndOnAServer runs a test with the shell's arguments for each, and a folder that its tables reach.
func hereAndOnAServer(t *testing.T, test func(t *testing.T, folder string, args ...string)) {
	t.Run("in process", func(t *testing.T) { test(t, t.TempDir()) })
	t.Run("on a server", func(t *testing.T) {
		s := serve(t)
		test(t, s.files, "--server", s.url, "-D", "table.dml-sync=true")
		contains(t, s.expect(200, "GET /metrics", nil).text, "sluice_debug_sessions 0")
	})
}

func TestShellRunsPipedInput(t *testing.T) {
	hereAndOnAServer(t, func(t *testing.T, folder string, args ...string) {
		input := "\ufeff-- a script;\r\n" + file("t", "n INT, s STRING", "${folder}/t", "json") +
			"BEGIN STATEMENT SET;\r\nINSERT INTO t VALUES (1, 'a;\nb'), (2, CAST(NULL AS STRING));\nEND;\n\n" +
			"/* not yet;\n*/ SET 'execution.runtime-mode' = 'batch'; SELECT *\nFROM t ORDER BY n"
		status, stdout, stderr := pipeToShell(t, input, append(args, "-p", "folder="+folder, "--format", "changelog")...)
		if status != 0 || !strings.HasSuffix(stdout, "+I\t1\ta;\\nb\n+I\t2\t\\N\n") {
			t.Fatalf("status %d\n%s%s", status, stdout, stderr)
		}

		status, stdout, stderr = pipeToShell(t, "SELECT 1 AS uno;\nSELECT\n nope;\nSELECT 2;", args...)
		equal(t, []any{status, stdout}, []any{1, "result: 1 row\n+-----+\n| uno |\n+-----+\n| 1   |\n+-----+\n"})
		contains(t, stderr, "ends on line 3 failed\nstatement:2:2: error: unknown column \"nope\"")
		if !strings.HasSuffix(stderr, "^^^^\n") {
			t.Fatalf("the error does not end with its place:\n%s", stderr)
		}

		for _, leave := range []string{"SELECT 1; exit", "SELECT 1; QUIT;", "SELECT 1;\nquit"} {
			status, stdout, stderr = pipeToShell(t, leave+"\nSELECT 2;", append(args, "--format", "changelog")...)
			equal(t, []any{status, stdout, stderr}, []any{0, "+I\t1\n", ""})
		}

		status, _, stderr = pipeToShell(t, "SELECT '\xff';", args...)
		equal(t, []any{status, stderr}, []any{1, "sluice: line 1 is not valid UTF-8\n"})
	})
}

func TestShellSaysHowToGetAToken(t *testing.T) {
	_, _, stderr := pipeToShell(t, "SELECT 1", "--server", serve(t, withLogin+"}").url)
	contains(t, stderr, "set SLUICE_TOKEN")
}

// terminal is the other end of a shell's pseudo-terminal.
type terminal struct {
	t       *testing.T
	command *exec.Cmd
	file    *os.File
	mu      sync.Mutex
	unread  string
}

func shellInTerminal(t *testing.T, args ...string) *terminal {
	command := exec.Command(os.Args[0], append([]string{"shell"}, args...)...)
	command.Env = append(os.Environ(), beSluice+"=1", "TERM=xterm")
	term := &terminal{t: t, command: command, file: must(pty.StartWithSize(command, &pty.Winsize{Rows: 30, Cols: 400}))}
	t.Cleanup(func() { _, _, _ = command.Process.Kill(), command.Wait(), term.file.Close() })
	go func() {
		for buffer := make([]byte, 1<<16); ; {
			n, err := term.file.Read(buffer)
			if err != nil {
				return
			}
			term.mu.Lock()
			term.unread += string(buffer[:n])
			term.mu.Unlock()
		}
	}()
	term.press("", prompt)
	return term
}

const prompt = "sluice> "

// press types keys, and reads the screen up to the last of some texts.
func (term *terminal) press(keys string, texts ...string) {
	term.t.Helper()
	must(term.file.WriteString(keys))
	for _, text := range texts {
		eventually(term.t, func() (bool, any) {
			term.mu.Lock()
			defer term.mu.Unlock()
			_, after, found := strings.Cut(term.unread, text)
			if found {
				term.unread = after
			}
			return found, "no " + text + " in " + term.unread[max(len(term.unread)-2000, 0):]
		})
	}
}

func (term *terminal) leave(keys string) {
	term.t.Helper()
	term.press(keys)
	equal(term.t, term.command.Wait(), nil)
}

func TestShellInATerminal(t *testing.T) {
	hereAndOnAServer(t, func(t *testing.T, _ string, args ...string) {
		history := filepath.Join(t.TempDir(), "history")
		args = append(args, "--history", history)
		term := shellInTerminal(t, args...)
		term.press(ticks+";\r", "OK", prompt)
		term.press("CREATE TEMPORARY TABLE db (n INT) WITH ('connector' = 'jdbc', -- 'password' = 'hunter2'\r", "\n     -> ")
		term.press("'url' = 'jdbc:mysql://me:hunter2@127.0.0.1/d', 'table-name' = 't', 'username' = 'me', 'password' =\r", "\n     -> ")
		term.press("'hunter2');\r", "OK", prompt)

		term.press("SELECT 'row ' || CAST(n AS STRING) FROM tic\t", "FROM ticks")
		term.press(" WHERE n < 3;\r", "| row 2 ")
		term.press("\x03", "result: 2 rows", "stopped", prompt)

		term.press("SELECT 'dropped\r", "\n     -> ")
		term.press("\x03", prompt)
		term.press("SET 'password' \"hunter2\";\r", "error", prompt)
		term.press("SELECT nope;\r", "unknown column", prompt)
		term.press("SELECT 6 *\r", "\n     -> ")
		term.press("7;\r", "| 42 ", prompt)
		term.leave("\x04")

		kept := string(must(os.ReadFile(history)))
		contains(t, kept, "'password' = '******'", "SELECT 6 * 7;\n")
		if strings.Contains(kept, "hunter2") {
			t.Fatalf("the history has the password:\n%s", kept)
		}
		equal(t, must(os.Stat(history)).Mode().Perm(), 0o600)
		term = shellInTerminal(t, args...)
		term.press("\x1b[A\r", "| 42 ", prompt)
		term.leave("exit\r")
	})
}
