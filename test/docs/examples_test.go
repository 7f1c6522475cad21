//go:build services

// Package docs runs the examples of the manual.
package docs

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"sluice/control/config"
	"sluice/test/support/testservice"
)

var example = regexp.MustCompile("(?s)```(sh|sql)\n(.*?)```")

func TestExamplesRun(t *testing.T) {
	bin := t.TempDir()
	sluice := filepath.Join(bin, "sluice")
	if said, err := exec.Command("go", "build", "-o", sluice, root).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	env := append(os.Environ(), "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"), "SLUICE="+serve(t, sluice),
		"FLINK="+testservice.Flink(t).URL, "TMPDIR="+t.TempDir())
	defer testservice.StopAll()
	pages, _ := filepath.Glob(root + "/docs/*.md")
	count := 0
	for _, page := range append(pages, root+"/README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range example.FindAllStringSubmatch(string(text), -1) {
			command := exec.Command("sh", "-ec", block[2])
			if block[1] == "sql" {
				command = exec.Command(sluice, "debug", "-")
				command.Stdin = strings.NewReader(block[2])
			}
			command.Dir, command.Env = root, env
			if said, err := command.CombinedOutput(); err != nil || len(said) == 0 {
				t.Errorf("%s: %v\n%s%s", page, err, block[2], said)
			}
			count++
		}
	}
	if count == 0 {
		t.Fatal("no example was found")
	}
}

func serve(t *testing.T, sluice string) (url string) {
	return testservice.Serve(t, exec.CommandContext(t.Context(), sluice, "serve", "--listen", "127.0.0.1:0", "--data", t.TempDir()))
}

func TestExampleConfigurationShowsTheDefaults(t *testing.T) {
	shown, err := config.Load(root+"/configs/sluice.yaml", nil)
	defaults, _ := config.Load("", nil)
	if diff := cmp.Diff(defaults, shown, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Fatal(err, diff)
	}
}
