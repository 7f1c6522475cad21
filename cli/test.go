package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"sluice/internal/sql/diag"
	"sluice/sqlgateway"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/debugging"
	"sluice/sqlgateway/debugging/sqltest"
)

func testCommand() *cobra.Command {
	var format string
	command := &cobra.Command{
		Use:   "test PATH...",
		Short: "Run SQL tests: files, or all *.test.yaml in folders",
		Args:  cobra.MinimumNArgs(1),
	}
	command.Flags().StringVar(&format, "format", "text", "the output: text or junit")
	command.RunE = func(_ *cobra.Command, paths []string) error {
		if format != "text" && format != "junit" {
			return usagef("--format must be text or junit")
		}
		files, err := testFiles(paths)
		if err != nil {
			return usageError{err}
		}
		local := sqlgateway.InProcess(io.Discard)
		defer local.Close()
		var outcomes []sqltest.Outcome
		var report strings.Builder
		failed := 0
		for _, path := range files {
			o := runTest(command.Context(), local.Debugging, path)
			outcomes = append(outcomes, o)
			if o.Failure+o.Error == "" {
				fmt.Fprintf(&report, "ok   %s\n", diag.Printable(path))
				continue
			}
			failed++
			fmt.Fprintf(&report, "FAIL %s\n", diag.Printable(path))
			for line := range strings.SplitSeq(o.Failure+o.Error, "\n") {
				fmt.Fprintf(&report, "  %s\n", diag.Printable(line))
			}
		}
		text := fmt.Sprintf("%s%d passed, %d failed\n", &report, len(files)-failed, failed)
		if format == "junit" {
			text = sqltest.JUnit(outcomes)
		}
		if _, err := io.WriteString(command.OutOrStdout(), text); err != nil || failed == 0 {
			return err
		}
		return errReported
	}
	return command
}

func testFiles(paths []string) (files []string, err error) {
	for _, root := range paths {
		before := len(files)
		if info, err := os.Stat(root); err == nil && info.IsDir() { // It may be a link.
			root += string(filepath.Separator)
		}
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (path == root || strings.HasSuffix(path, ".test.yaml")) {
				files = append(files, path)
			}
			return err
		})
		if err != nil || len(files) == before {
			return nil, cmp.Or(err, fmt.Errorf("%s has no *.test.yaml", root))
		}
	}
	return files, nil
}

func runTest(ctx context.Context, sessions *debugging.Service, path string) sqltest.Outcome {
	o := sqltest.Outcome{Name: path}
	began := time.Now()
	test, err := readTest(path)
	if err == nil {
		o.Failure, err = sessions.RunTest(ctx, api.LocalCaller(), test)
	}
	if _, inScript := errors.AsType[*api.Rejection](err); inScript {
		err = fmt.Errorf("%s, %w", cmp.Or(test.Script, "its sql"), err)
	}
	o.Seconds = float64(time.Since(began).Milliseconds()) / 1000
	if err != nil {
		o.Failure = ""
		o.Error = err.Error()
	}
	return o
}

func readTest(path string) (*sqltest.File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	test, err := sqltest.Parse([]byte(text))
	if err != nil || test.Script == "" {
		return test, err
	}
	test.SQL, err = readText(filepath.Join(filepath.Dir(path), filepath.FromSlash(test.Script)))
	return test, err
}

// saveTest records a debug run. The test refers to the script's file, so that it goes on testing that.
func (in *invocation) saveTest(request debugging.DebugRequest, path string) error {
	if old, _ := os.ReadFile(path); len(old) > 0 {
		if _, err := sqltest.Parse(old); err != nil {
			return usagef("--save-test: %s is there already, and is no test", path)
		}
	}
	recorded, err := use(in, "tests", in.local.Recorder.Record, request)
	if err != nil {
		return err
	}
	in.printWarnings(recorded.Warnings)
	test, err := sqltest.Parse([]byte(recorded.YAML))
	if err != nil {
		return err
	}
	folder, _ := filepath.Abs(filepath.Dir(path))
	script, _ := filepath.Abs(in.file)
	if relative, err := filepath.Rel(folder, script); err == nil && in.file != stdinName {
		test.Script = filepath.ToSlash(relative)
		test.SQL = ""
	}
	text, err := test.Text()
	if err == nil {
		err = os.WriteFile(path, []byte(text), 0o644) //nolint:gosec // It belongs in a repository.
	}
	if err == nil {
		in.PrintErrf("saved %s, which expects %s\n", path, plural(int64(len(test.Expect)), "table"))
	}
	return err
}
