package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"sluice/catalog"
	"sluice/control/store"
	"sluice/internal/base/fault"
	"sluice/internal/base/jar"
)

const home = store.DefaultWorkspace

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got\n%s", diff)
	}
}

// open gives a store on SQLite, or with the tag services on MySQL.
func open(t *testing.T, at store.Place) *store.Store {
	s := must(store.Open(t.Context(), at.DSN, at.Dir))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func createJob(t *testing.T, s *store.Store, key *string) (*store.Job, error) {
	job := &store.Job{ID: store.NewID(), Workspace: home, IdempotencyKey: key, Created: store.Now()}
	return s.CreateJob(t.Context(), job, func(c *store.JobChange) error {
		c.AddVersion("first")
		c.AddRun("start", "", store.Orders{})
		return nil
	})
}

// race does some work in eight goroutines, and counts those in which it succeeds.
func race(work func(n int) bool) int {
	var all sync.WaitGroup
	var won atomic.Int32
	for n := range 8 {
		all.Go(func() {
			if work(n) {
				won.Add(1)
			}
		})
	}
	all.Wait()
	return int(won.Load())
}

func TestAFailedChangeLeavesNothing(t *testing.T) {
	s := open(t, newPlace(t))
	job := must(createJob(t, s, nil))
	refusal := errors.New("no")
	_, err := s.ChangeJob(t.Context(), home, job.ID, func(c *store.JobChange) error {
		c.AddVersion("second")
		c.Live[0].State = store.Failed
		return refusal
	})
	equal(t, errors.Is(err, refusal), true)
	equal(t, len(must(s.Versions(t.Context(), home, job.ID))), 1)
	equal(t, must(s.Job(t.Context(), home, job.ID)).State, store.Pending)
}

func TestChangesOfAJobTakeTurns(t *testing.T) {
	s := open(t, newPlace(t))
	job := must(createJob(t, s, nil))
	changed := race(func(n int) bool {
		_, err := s.ChangeJob(t.Context(), home, job.ID, func(c *store.JobChange) error {
			c.AddVersion(n)
			c.Live[0].Report.RowsRead++
			return nil
		})
		return err == nil
	})
	job = must(s.Job(t.Context(), home, job.ID))
	equal(t, []int{changed, job.Version, int(job.Report.RowsRead)}, []int{8, 9, 8})
}

func TestOneKeyMakesOneJob(t *testing.T) {
	s := open(t, newPlace(t))
	first := must(createJob(t, s, new("key")))
	equal(t, race(func(int) bool { return must(createJob(t, s, new("key"))).ID == first.ID }), 8)
	equal(t, len(must(s.LiveRuns(t.Context(), home))), 1)

	_, err := s.Job(t.Context(), "another workspace", first.ID)
	equal(t, fault.KindOf(err), fault.NotFound)
}

func TestAQuotaHoldsAgainstConcurrentRequests(t *testing.T) {
	s := open(t, newPlace(t))
	s.DefaultQuotas.Jobs = 3
	created := race(func(int) bool {
		_, err := createJob(t, s, nil)
		return err == nil
	})
	equal(t, created, 3)
	equal(t, must(s.Usage(t.Context(), home)).Jobs, 3)
}

func TestOnlyOneServerClaimsARun(t *testing.T) {
	s := open(t, newPlace(t))
	must(createJob(t, s, nil))
	claimable := func(takeOver bool) []*store.Run { return must(s.ClaimableRuns(t.Context(), "other", takeOver)) }
	seen := claimable(false)[0]
	equal(t, s.RenewLease(t.Context(), "owner", "", time.Hour), nil)
	equal(t, race(func(int) bool { return must(s.Claim(t.Context(), new(*seen), "owner")) }), 1)
	equal(t, len(claimable(true)), 0)

	equal(t, s.RenewLease(t.Context(), "owner", "", -time.Second), nil)
	equal(t, []int{len(claimable(false)), len(claimable(true))}, []int{0, 1})

	equal(t, s.EndLease(t.Context(), "owner"), nil)
	equal(t, claimable(false)[0].Fence, seen.Fence+1)
}

// Two servers change one catalog at random, and each must always read what a map would hold.
func TestCatalogsOfTwoServersAgreeWithAModel(t *testing.T) {
	at := newPlace(t)
	servers := []*store.Store{open(t, at), open(t, at)}
	names := []string{"a", "A", "a ", "á", "表", "😀", "😁", `\`}
	model := map[string]string{}
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 100 {
		writer, other := servers[step%2], servers[random.IntN(2)]
		base := must(writer.Catalog(t.Context(), home))
		stale := must(other.Catalog(t.Context(), home))

		id := catalog.ID{Catalog: "c", Database: "d", Name: names[random.IntN(len(names))]}
		change := []catalog.Change{{ID: id}}
		delete(model, id.Name)
		if random.IntN(3) > 0 {
			model[id.Name] = fmt.Sprint(id.Name, step)
			change[0].New = &catalog.Object{ID: id, Comment: model[id.Name]}
		}
		equal(t, writer.ChangeCatalog(t.Context(), base, change), nil)
		equal(t, errors.Is(other.ChangeCatalog(t.Context(), stale, change), store.ErrCatalogChanged), true)

		read := map[string]string{}
		for id, object := range must(servers[random.IntN(2)].Catalog(t.Context(), home)).Snapshot {
			read[id.Name] = object.Comment
		}
		equal(t, read, model)
	}
}

func TestAJarLargerThanAPacketComesBackWhole(t *testing.T) {
	s := open(t, newPlace(t))
	content := bytes.Repeat([]byte("\x00\\'\xff"), 5<<20/4) // Each byte but one would double in an escaped statement.
	add := func(content []byte) *store.Jar {
		return must(s.AddJar(t.Context(), &store.Jar{Workspace: home, File: jar.File{Ref: jar.Ref{Name: "a.jar"}}}, content))
	}
	first := add(content)
	equal(t, []int{first.Version, add(content).Version, add([]byte("other")).Version}, []int{1, 1, 2})
	equal(t, bytes.Equal(must(s.ReadJar(t.Context(), first.Digest)), content), true)

	equal(t, s.DeleteJar(t.Context(), home, "a.jar", 1), nil)
	_, err := s.ReadJar(t.Context(), first.Digest)
	equal(t, strings.Contains(fmt.Sprint(err), "missing"), true)
}

func TestADeletedJarIsFreedOnceNoJobHasIt(t *testing.T) {
	s := open(t, newPlace(t))
	add := func(name string) *store.Jar {
		return must(s.AddJar(t.Context(), &store.Jar{Workspace: home, File: jar.File{Ref: jar.Ref{Name: name}}}, []byte(name)))
	}
	isStored := func(j *store.Jar) bool {
		_, err := s.ReadJar(t.Context(), j.Digest)
		return err == nil
	}
	changeJob := func(id string, work func(*store.JobChange)) {
		must(s.ChangeJob(t.Context(), home, id, func(c *store.JobChange) error {
			work(c)
			return nil
		}))
	}
	deleted := add("deleted.jar")
	listed := add("listed.jar")
	job := must(createJob(t, s, nil))
	changeJob(job.ID, func(c *store.JobChange) { c.AddVersion(deleted.Ref) })

	equal(t, s.DeleteJar(t.Context(), home, "deleted.jar", 1), nil)
	equal(t, s.FreeJars(t.Context()), nil)
	equal(t, isStored(deleted), true)

	changeJob(job.ID, (*store.JobChange).Delete)
	must(s.PruneHistory(t.Context(), 0))
	equal(t, []bool{isStored(deleted), isStored(listed)}, []bool{false, true})
}

func TestPruningKeepsTheRunThatAJobShows(t *testing.T) {
	s := open(t, newPlace(t))
	job := must(createJob(t, s, nil))
	for _, again := range []bool{true, true, false} {
		job = must(s.ChangeJob(t.Context(), home, job.ID, func(c *store.JobChange) error {
			c.Live[0].State = store.Finished
			c.Live[0].Ended = store.Now()
			if again {
				c.AddRun("start", "", store.Orders{})
			}
			return nil
		}))
	}
	equal(t, must(s.PruneHistory(t.Context(), store.Now().Add(-time.Hour))), 0)
	equal(t, must(s.PruneHistory(t.Context(), store.Now().Add(time.Hour))), 2)
	equal(t, must(s.Job(t.Context(), home, job.ID)).State, store.Finished)
}
