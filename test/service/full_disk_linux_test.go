package service

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sluice/test/support/testservice"
)

// serveOnSmallDisk starts a server whose data folder is a file system of 8 MiB that ends with it. It gives the path
// by which the test reaches that folder.
func serveOnSmallDisk(t *testing.T) (s *server, disk string) {
	data := t.TempDir()
	mounting := []string{"--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=8m tmpfs "$0" && exec "$@"`, data}
	if said, err := exec.Command("unshare", append(mounting, "true")...).CombinedOutput(); err != nil {
		t.Skipf("this machine lets no test mount a file system: %v %s", err, said)
	}

	args, _ := serveArguments(t, []string{"data: " + data, shortLease})
	command := exec.CommandContext(t.Context(), "unshare", slices.Concat(mounting, os.Args[:1], args)...)
	command.Env = append(os.Environ(), beSluice+"=1")
	s = &server{t: t, url: testservice.Serve(t, command)}
	return s, fmt.Sprintf("/proc/%d/root%s", command.Process.Pid, data)
}

func TestAFullDiskIsSeenAndNamed(t *testing.T) {
	t.Parallel()
	s, disk := serveOnSmallDisk(t)
	slow := strings.Replace(endless, "'datagen'", "'datagen', 'rows-per-second' = '10'", 1)
	job := "jobs/" + s.expect(201, "POST jobs", object{"sql": slow, "checkpointInterval": "50ms"}).ID
	run := s.await(job, "running").get("run").(string)
	s.expect(200, "GET /healthz", nil)

	// Files that come and go leave gaps, so the disk is filled until no write succeeds.
	filler := must(os.Create(disk + "/filler"))
	eventually(t, func() (bool, any) {
		if _, err := filler.Write(make([]byte, 8<<20)); !errors.Is(err, syscall.ENOSPC) {
			t.Fatalf("the disk is not full: %v", err)
		}
		a := s.call("POST execute", script("DROP VIEW IF EXISTS v; CREATE VIEW v AS SELECT 1"))
		return a.status != 200, a.text
	})
	contains(t, s.expect(503, "POST jobs", script(endless)).text, "disk", "is full")
	contains(t, s.expect(503, "POST debug", script("SELECT 1")).text, "disk", "is full")
	contains(t, s.expect(503, "GET /healthz", nil).text, "the disk of the data folder is full")
	s.awaitMetrics(`sluice_store_up 0`, `sluice_disk_full\{folder="data"\} 1`, `sluice_job_state\{.*state="running"`)
	s.expect(200, "GET /livez", nil)
	eventually(t, func() (bool, any) { // These come from memory.
		details := s.expect(200, "GET runs/"+run+"/details", nil).text
		return strings.Contains(details, "no space left"), details
	})

	equal(t, errors.Join(filler.Close(), os.Remove(filler.Name())), nil)
	s.awaitMetrics(`sluice_store_up 1`, `sluice_disk_full\{folder="data"\} 0`)
	s.expect(200, "GET /healthz", nil)
	eventually(t, func() (bool, any) {
		history := s.history(job)
		return strings.Contains(history, "checkpoint_failed") && strings.HasSuffix(history, "recovered"), history
	})
	equal(t, s.expect(200, "POST "+job+"/cancel?wait=1m", nil).State, "cancelled")
}
