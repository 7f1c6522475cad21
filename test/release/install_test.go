//go:build services

package release

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"sluice/test/support/testservice"
)

// run runs a line of shell in a folder, with that folder first on the PATH.
func run(t *testing.T, dir, line string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "bash", append([]string{"-ec", line, "bash"}, args...)...)
	command.Dir = dir
	command.Env = append(os.Environ(), "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	said, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", line, err, said)
	}
	return string(said)
}

func TestInstallFromAnArchive(t *testing.T) {
	out := t.TempDir()
	platform := runtime.GOOS + "/" + runtime.GOARCH
	// With the settings of any other build, so that nothing is compiled twice.
	const release = `VERSION=v9.8.7 GOFLAGS=$(go env GOFLAGS) CGO_ENABLED=$(go env CGO_ENABLED) scripts/release.sh "$1" "$2"`
	run(t, checkout(), release, out, platform)
	name := "sluice-v9.8.7-" + strings.ReplaceAll(platform, "/", "-")
	contains(t, read(t, out, "SHA256SUMS"), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256([]byte(read(t, out, name+".tar.gz"))), name))
	run(t, out, `tar -xzf "$1.tar.gz"`, name)
	home := filepath.Join(out, name)
	versions := run(t, home, "sluice version; sluice --version; sluice version --format json")
	contains(t, versions, "sluice v9.8.7 (", "version v9.8.7", `"platform":"`+platform)
	contains(t, read(t, home, "LICENSE"), "Apache License")
	contains(t, read(t, home, "THIRD-PARTY.txt"), "==== github.com/gin-gonic/gin: LICENSE")
	contains(t, run(t, home, "source completions/sluice.bash; complete -p sluice; sluice __complete val"), "__start_sluice", "validate")
	for _, file := range []string{"_sluice", "sluice.fish", "sluice.ps1"} {
		contains(t, read(t, home, "completions/"+file), "__complete")
	}
	followReadme(t, home)
}

// TestInstallFromAClone sees what has been committed.
func TestInstallFromAClone(t *testing.T) {
	out := t.TempDir()
	run(t, out, `git clone -q --depth 1 "file://$1" sluice`, checkout())
	home := filepath.Join(out, "sluice")
	// In a new folder all our packages are compiled anew, so they are not optimised. The flag buildvcs undoes any GOFLAGS.
	run(t, home, "go build -buildvcs=auto -gcflags='sluice/...=-N -l -dwarf=false' -ldflags=-w -o sluice .")
	contains(t, run(t, home, "sluice version --format json"), strings.TrimSpace(run(t, home, "git rev-parse HEAD")))
	followReadme(t, home)
}

// followReadme runs the example of the README that came with a program, and then its server in an empty folder.
func followReadme(t *testing.T, home string) {
	t.Helper()
	example := regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(read(t, home, "README.md"))
	if example == nil {
		t.Fatal("the README has no example")
	}
	contains(t, run(t, home, example[1]), "minute_start", "+I[")

	server := exec.CommandContext(t.Context(), filepath.Join(home, "sluice"), "serve", "--listen", "127.0.0.1:0")
	server.Dir = t.TempDir()
	address := testservice.Serve(t, server)
	contains(t, ask(t, http.MethodGet, address), "<script")
	contains(t, ask(t, http.MethodPost, address+"/api/v1/examples/1-revenue/open"), "INSERT INTO revenue")
	contains(t, run(t, home, `sluice debug examples/1-revenue.sql --server "$1"`, address), "minute_start")
}

func ask(t *testing.T, method, address string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}
