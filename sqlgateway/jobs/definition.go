package jobs

import (
	"cmp"
	"fmt"
	"maps"
	"strconv"
	"time"

	"sluice/control/reconciler"
	"sluice/internal/mask"
	"sluice/internal/sql/settings"
	"sluice/sqlgateway/api"
)

// redefine gives a definition with what a request says in place of what it had.
func redefine(d reconciler.Definition, script api.Script, s api.JobSettings) reconciler.Definition {
	d.SQL = cmp.Or(script.SQL, d.SQL)
	d.Variables = api.Overlay(d.Variables, script.Variables)
	d.Config = api.Overlay(d.Config, mask.UnmaskOptions(script.Config, d.Config))
	maps.DeleteFunc(d.Config, func(_, value string) bool { return value == "" })
	maps.Copy(d.Config, configOf(s))
	if script.Tables != nil {
		d.Tables = script.Tables
	}
	if script.Jars != nil {
		d.Jars = script.Jars
	}

	d.Cluster = cmp.Or(s.Cluster, d.Cluster)
	d.Parallelism = cmp.Or(s.Parallelism, d.Parallelism)
	d.Recovery = cmp.Or(reconciler.Recovery(s.Recovery), d.Recovery)
	d.Overlap = *cmp.Or(s.Overlap, &d.Overlap)
	d.TrustFlink = *cmp.Or(s.TrustFlink, &d.TrustFlink)
	return d
}

// restartKeys are the last parts of the keys under which each strategy has its attempts and its delay.
var restartKeys = map[string]struct{ attempts, delay string }{
	"fixed-delay":       {"attempts", "delay"},
	"failure-rate":      {"max-failures-per-interval", "delay"},
	"exponential-delay": {"attempts-before-reset-backoff", "initial-backoff"},
}

// configOf gives the settings that are Flink configuration under another name.
func configOf(s api.JobSettings) map[string]string {
	config := map[string]string{}
	setDuration := func(key string, value api.Duration) {
		if value > 0 {
			config[key] = fmt.Sprintf("%d ms", max(time.Duration(value).Milliseconds(), 1))
		}
	}
	setDuration(settings.CheckpointInterval.Name, s.CheckpointInterval)
	setDuration(settings.StateTTL.Name, s.StateTTL)
	if s.StateBackend != "" {
		config[settings.StateBackend.Name] = s.StateBackend
	}
	if s.Restart == nil {
		return config
	}

	config[settings.RestartStrategy.Name] = s.Restart.Type
	if keys, restarts := restartKeys[s.Restart.Type]; restarts {
		prefix := "restart-strategy." + s.Restart.Type + "."
		setDuration(prefix+keys.delay, s.Restart.Delay)
		if s.Restart.Attempts > 0 {
			config[prefix+keys.attempts] = strconv.Itoa(s.Restart.Attempts)
		}
	}
	return config
}

func scriptOf(d reconciler.Definition) api.Script {
	return api.Script{SQL: d.SQL, Variables: d.Variables, Config: d.Config, Jars: d.Jars, Tables: d.Tables}
}
