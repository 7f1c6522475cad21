package reconciler

import (
	"strings"
	"testing"
	"time"

	"sluice/control/config"
	"sluice/control/store"
	"sluice/executor"
)

func brisk(cfg *config.Config) { cfg.Jobs.Poll = 5 * time.Millisecond }

func (r *rig) hasHistory(id, want string) {
	r.t.Helper()
	if got := strings.Join(r.history(id), " "); got != want {
		r.t.Fatalf("the events are %q, want %q", got, want)
	}
}

func refusedSince(since time.Time) (*executor.Wait, []executor.Exception) {
	wait := &executor.Wait{For: "MySQL at db:3306", Kind: "refused", Since: since, Error: "no answer to the password hunter2"}
	return wait, []executor.Exception{{Time: since, Message: wait.Error}}
}

func TestAnOutageIsToldOnceHoweverManyAttemptsItTakes(t *testing.T) {
	r := newRig(t, func(cfg *config.Config) {
		brisk(cfg)
		cfg.Alerts.Unreachable = time.Hour
	})
	id := r.submit()
	r.await(id, store.Running)

	wait, failures := refusedSince(time.Now())
	for range 3 {
		r.say(executor.Status{State: executor.Restarting, Waiting: wait, Exceptions: failures})
		r.say(executor.Status{State: executor.Running, Waiting: wait, Exceptions: failures})
	}
	job := r.job(id)
	shown := job.Report.Waiting
	if job.State != store.Restarting || shown == nil || !shown.Since.Equal(wait.Since) || strings.Contains(shown.Error, "hunter2") {
		t.Fatalf("the job is %s, and waits for %+v", job.State, shown)
	}

	r.say(executor.Status{State: executor.Running, Exceptions: failures})
	r.hasHistory(id, "running exception restarting waiting running recovered")
	if job := r.job(id); job.Report.Waiting != nil || job.Error != "" {
		t.Fatalf("the outage still shows in %+v", job.Outcome)
	}
	log := r.stop()
	if strings.Count(log, `"job waiting"`) != 1 || strings.Count(log, `"job recovered"`) != 1 || strings.Contains(log, "hunter2") {
		t.Fatal(log)
	}
}

func TestALongWaitRaisesAnAlert(t *testing.T) {
	r := newRig(t, brisk)
	id := r.submit()
	r.await(id, store.Running)
	wait, _ := refusedSince(time.Now().Add(-time.Hour))
	r.say(executor.Status{State: executor.Running, Waiting: wait})
	r.say(executor.Status{State: executor.Running})
	r.hasHistory(id, "running long_unreachable waiting recovered")
}

func TestAJobThatWaitsFromItsStartIsNotOverdue(t *testing.T) {
	r := newRig(t, func(cfg *config.Config) {
		brisk(cfg)
		cfg.Jobs.Start = time.Nanosecond
		cfg.Alerts.Unreachable = time.Hour
	})
	wait, _ := refusedSince(time.Now())
	r.engine.set(executor.Status{State: executor.Starting, Waiting: wait})
	id := r.submit()
	r.eventually("some polls", func() bool { return r.engine.timesAsked() > 5 })
	r.say(executor.Status{State: executor.Running})
	r.hasHistory(id, "waiting running recovered")
}

func TestAStreakOfRestartsEndsInOneAlert(t *testing.T) {
	r := newRig(t, brisk)
	id := r.submit()
	r.await(id, store.Running)
	var failures []executor.Exception
	began := time.Now()
	for i := range 6 {
		failure := executor.Exception{Time: began.Add(time.Duration(i) * time.Millisecond), Message: "a bad row"}
		failures = append([]executor.Exception{failure}, failures...)
		r.say(executor.Status{State: executor.Restarting, Exceptions: failures})
	}
	r.hasHistory(id, "running exception restarting exception exception repeated_restarts")
	if restarts := r.job(id).Report.Restarts; restarts != 6 {
		t.Fatalf("%d restarts are counted", restarts)
	}
}
