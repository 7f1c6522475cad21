//go:build linux

// Chaos runs a pipeline on a real server, broker, database and small disk, and breaks them at seeded moments. It fails
// unless the job ends up running with exact totals, with no one's help.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"sluice/test/support/testservice"
)

var (
	seed    = flag.Uint64("seed", 1, "chooses the faults and the events")
	length  = flag.Duration("for", 30*time.Minute, "how long faults go on; each kind comes at least once")
	longest = flag.Duration("longest", 3*time.Minute, "the longest that one fault lasts")
)

// inNamespace is set in the copy of this command that may mount a disk of its own.
const inNamespace = "CHAOS_HAS_MOUNT_NAMESPACE"

func main() {
	flag.Parse()
	log.SetFlags(log.Ltime)
	if os.Getenv(inNamespace) == "" {
		os.Exit(runInNamespace())
	}

	o := &owner{}
	defer o.cleanUp()
	p := startPipeline(o)
	stopFeeding := p.feed(rand.New(rand.NewPCG(*seed, 1)))
	counts := torment(p, rand.New(rand.NewPCG(*seed, 2)))
	want := stopFeeding()
	p.awaitTotals(want)

	var total int
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%4d  %s\n", counts[name], name)
		total += counts[name]
	}
	fmt.Printf("After %d faults the job is running, and MySQL, Kafka and the files have the exact totals of %d events.\n",
		total, want.events())
}

func runInNamespace() (status int) {
	again := exec.Command(must(os.Executable()), os.Args[1:]...)
	again.Env = append(os.Environ(), inNamespace+"=1", "KAFKA_SESSION_MS=9000")
	again.Stdout = os.Stdout
	again.Stderr = os.Stderr
	testservice.DieWithParent(again)
	again.SysProcAttr.Unshareflags = syscall.CLONE_NEWNS
	if os.Getuid() != 0 {
		again.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		again.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		again.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if err := again.Run(); err != nil {
		log.Print(err)
		return 1
	}
	return 0
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// owner implements testservice.Owner.
type owner struct{ cleanups []func() }

func (*owner) Helper()                  {}
func (*owner) Fatal(args ...any)        { log.Panic(args...) }
func (o *owner) Cleanup(cleanup func()) { o.cleanups = append(o.cleanups, cleanup) }
func (*owner) Context() context.Context { return context.Background() }

func (o *owner) cleanUp() {
	for _, cleanup := range slices.Backward(o.cleanups) {
		cleanup()
	}
	testservice.StopAll()
}

// mountDisk gives a folder with a small file system of its own, and one beside it.
func (o *owner) mountDisk() (disk, scratch string) {
	scratch = must(os.MkdirTemp("", "sluice-chaos-"))
	disk = filepath.Join(scratch, "disk")
	check(os.Mkdir(disk, 0o700))
	check(syscall.Mount("tmpfs", disk, "tmpfs", 0, "size=96m"))
	o.Cleanup(func() {
		check(syscall.Unmount(disk, syscall.MNT_DETACH))
		check(os.RemoveAll(scratch))
	})
	return disk, scratch
}
