package flink

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"path/filepath"
	"strconv"
	"time"

	"sluice/executor"
	"sluice/internal/base/hosts"
	"sluice/internal/sql/settings"
)

// ownConfig is the cluster's configuration, at most a few seconds old unless fresh is set.
func (c *Cluster) ownConfig(ctx context.Context, fresh bool) (map[string]string, error) {
	c.mu.Lock()
	own := c.own
	current := time.Now().Before(c.ownUntil)
	c.mu.Unlock()
	if current && !fresh {
		return own, nil
	}
	own, err := c.readConfig(ctx)
	if err == nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.own = own
		c.ownUntil = time.Now().Add(10 * time.Second)
	}
	return own, err
}

// olderKeys are the names that clusters may still use.
var olderKeys = map[string]string{
	"state.checkpoints.dir":                      settings.CheckpointFolder.Name,
	"state.checkpoints.num-retained":             settings.RetainedCheckpoints.Name,
	"state.savepoints.dir":                       settings.SavepointFolder.Name,
	"execution.savepoint.path":                   settings.RecoveryPath.Name,
	"execution.savepoint.ignore-unclaimed-state": settings.SkipUnclaimed.Name,
}

func (c *Cluster) readConfig(ctx context.Context) (own map[string]string, err error) {
	if c.Kind == Session {
		var entries []struct{ Key, Value string }
		own = map[string]string{}
		err = c.rest.get(ctx, "/jobmanager/config", &entries)
		for _, e := range entries {
			own[e.Key] = e.Value
		}
	} else {
		own, err = installedConfig(c.Home)
	}
	return modern(own), err
}

// modern renames older keys. If both names are set, the newer one wins.
func modern(values map[string]string) map[string]string {
	renamed := map[string]string{}
	for key, value := range values {
		if _, both := values[olderKeys[key]]; !both {
			renamed[cmp.Or(olderKeys[key], key)] = value
		}
	}
	return renamed
}

// Epoch implements executor.Executor. A JobManager names its folder for uploads anew at each start.
func (c *Cluster) Epoch(ctx context.Context) (string, error) {
	own, err := c.ownConfig(ctx, true)
	if c.Kind != Session { // Each run has a JobManager of its own, of which the installation's settings say nothing.
		return "", err
	}
	return own["web.tmpdir"], err
}

// Settings gives what Sluice sets for a run, and all that is in force for it with the cluster's own.
func (c *Cluster) Settings(ctx context.Context, run *executor.Run) (set, inForce settings.Values, err error) {
	own, err := c.ownConfig(ctx, false)
	if err != nil {
		return nil, nil, err
	}
	set = modern(c.Config)
	inForce = settings.Values(maps.Clone(own))
	maps.Copy(set, jobSettings(run, run.Step))
	maps.Copy(inForce, set)
	fill := func(key, value string) {
		if _, given := inForce[key]; !given {
			set[key] = value
			inForce[key] = value
		}
	}
	local := func(name string) string {
		return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(c.LocalState, name))}).String()
	}
	address, _ := url.Parse(c.URLs[0])
	onLoopback := c.LocalState != "" && address != nil && hosts.IsLoopback(address.Hostname())
	if onLoopback {
		fill(settings.SavepointFolder.Name, local("savepoints"))
	}
	// A job that takes checkpoints means to recover from them, so they are retained unless a setting says otherwise.
	if settings.CheckpointInterval.Get(set) > 0 {
		if onLoopback {
			fill(settings.CheckpointFolder.Name, local("checkpoints"))
		}
		if settings.CheckpointFolder.Get(inForce) != "" {
			fill(settings.CheckpointRetention.Name, "RETAIN_ON_CANCELLATION")
			fill(settings.RetainedCheckpoints.Name, "3")
		}
	}
	return set, inForce, nil
}

// jobSettings are those of a step's script, with the run's name and parallelism.
func jobSettings(run *executor.Run, step int) settings.Values {
	values := settings.Values{}
	if run.Name != "" {
		values[settings.JobName.Name] = run.Name
	}
	if run.Parallelism > 0 {
		values[settings.Parallelism.Name] = strconv.Itoa(run.Parallelism)
	}
	if run.Script != nil && step < len(run.Script.Steps) {
		maps.Copy(values, modern(run.Script.Steps[step]))
	}
	// Only the run says what is restored: the script's savepoint would undo every later one.
	maps.DeleteFunc(values, func(key, _ string) bool {
		return key == settings.RecoveryPath.Name || key == settings.SkipUnclaimed.Name
	})
	if run.Rescale > 0 {
		values[settings.Parallelism.Name] = strconv.Itoa(run.Rescale)
		delete(values, settings.TableParallelism.Name)
	}
	return values
}

// Doubts lists what would keep a streaming job with these settings in force from coming back with its state.
func Doubts(inForce settings.Values) (doubts []string) {
	switch {
	case inForce.Batch():
		return nil
	case settings.CheckpointInterval.Get(inForce) == 0:
		doubts = append(doubts,
			"neither the job nor the cluster takes checkpoints, so a failure loses the job's state; set checkpointInterval")
	case !retains(inForce):
		keys := settings.CheckpointFolder.Name + " and " + settings.CheckpointRetention.Name
		doubts = append(doubts, "checkpoints are not retained, so they are lost with the cluster; set "+keys)
	}
	if settings.SavepointFolder.Get(inForce) == "" {
		doubts = append(doubts, "there is no folder for savepoints, which stopping and upgrading need; set "+settings.SavepointFolder.Name)
	}
	return doubts
}

func retains(inForce settings.Values) bool {
	hasFolder := settings.CheckpointFolder.Get(inForce) != ""
	return hasFolder && settings.CheckpointRetention.Get(inForce) != "NO_EXTERNALIZED_CHECKPOINTS"
}
