// Package release tests Sluice as it is shipped: installed outside the checkout, and as files for containers.
package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"sluice/control/config"
)

func checkout() string {
	root, _ := filepath.Abs("../..")
	return root
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is not in:\n%.3000s", part, text)
		}
	}
}

// These tests start no container. They hold the files to the code, which may change under them.

func TestDockerfileFitsTheCode(t *testing.T) {
	file := read(t, checkout(), "Dockerfile")
	contains(t, file, "golang:"+regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read(t, checkout(), "go.mod"))[1]+"-")
	users := regexp.MustCompile(`(?m)^USER (\w+)`).FindAllStringSubmatch(file[strings.LastIndex(file, "\nFROM "):], -1)
	if len(users) != 1 || users[0][1] == "root" || users[0][1] == "0" {
		t.Errorf("the image's users are %v", users)
	}
	probe := regexp.MustCompile(`HEALTHCHECK.*:8080(/\w+)`).FindStringSubmatch(file)[1]
	contains(t, read(t, checkout(), "docs/openapi.json"), `"`+probe+`"`)

	needed, err := exec.Command("go", "list", "-deps", "sluice").Output()
	if err != nil {
		t.Fatal(err)
	}
	for ignored := range strings.FieldsSeq(read(t, checkout(), ".dockerignore")) {
		if regexp.MustCompile(`(?m)^sluice/` + regexp.QuoteMeta(ignored) + `(/|$)`).Match(needed) {
			t.Errorf("the build needs %s, which .dockerignore leaves out", ignored)
		}
	}
}

func TestContainersSetRealSettings(t *testing.T) {
	var compose struct {
		Services map[string]struct{ Environment map[string]string }
	}
	if err := yaml.Unmarshal([]byte(read(t, checkout(), "compose.yaml")), &compose); err != nil {
		t.Fatal(err)
	}
	environment := compose.Services["sluice"].Environment
	for _, line := range regexp.MustCompile(`(?m)^ENV (\w+)=(\S+)`).FindAllStringSubmatch(read(t, checkout(), "Dockerfile"), -1) {
		environment[line[1]] = line[2]
	}
	last, _ := config.Load("", nil)
	for name, value := range environment {
		t.Setenv(name, os.Expand(value, func(string) string { return "apasswordoftheuser" }))
		loaded, err := config.Load("", nil)
		if err != nil || cmp.Equal(loaded, last) {
			t.Errorf("%s is refused, or changes no setting: %v", name, err)
		}
		last = loaded
	}
	for _, host := range []string{last.Store, last.Advertise} {
		if _, ok := compose.Services[regexp.MustCompile(`(\w+):\d+(/\w+)?$`).FindStringSubmatch(host)[1]]; !ok {
			t.Errorf("%s names no service", host)
		}
	}
}
