//go:build services

package docs

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
)

var savedFile = regexp.MustCompile("(?s)Save this as `([^`]+)`[^\n]*\n\n```go\n(.*?)```")

// withSavedFiles runs the go command as if the files that the pages tell a reader to save were there.
func withSavedFiles(t *testing.T, pages []string, more map[string]string, args ...string) {
	for _, page := range pages {
		text, err := os.ReadFile(filepath.Join(root, "docs", page))
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range savedFile.FindAllStringSubmatch(string(text), -1) {
			more[block[1]] = block[2]
		}
	}

	dir := t.TempDir()
	save := func(name string, content []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, content, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	replaced := map[string]string{}
	for path, content := range more {
		replaced[path] = save(strconv.Itoa(len(replaced)), []byte(content))
	}
	overlay, _ := json.Marshal(map[string]any{"Replace": replaced})

	command := exec.Command("go", append([]string{args[0], "-overlay", save("overlay.json", overlay)}, args[1:]...)...)
	command.Dir = root
	if said, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
}

func TestTheManualsConnectorPassesTheContract(t *testing.T) {
	const registration = `package all
		import ("sluice/internal/connector"; "sluice/internal/connector/journal")
		func init() { connector.Register(journal.Connector) }`
	program := filepath.Join(t.TempDir(), "journal.test")
	withSavedFiles(t, []string{"extending-connectors.md"}, map[string]string{"internal/connector/all/journal.go": registration},
		"test", "-vet=off", "-c", "-o", program, "./internal/connector/journal")
	if said, err := exec.Command(program).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
}

func TestTheManualsFormatAndFunctionCompile(t *testing.T) {
	withSavedFiles(t, []string{"extending-formats.md", "extending-functions.md"}, map[string]string{}, "build", "./internal/format")
}
