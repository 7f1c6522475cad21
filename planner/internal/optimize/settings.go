package optimize

import (
	"cmp"
	"strings"

	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
)

// engineSettings picks what the embedded engine obeys.
func engineSettings(values settings.Values) plan.Settings {
	s := plan.Settings{
		Batch:              values.Batch(),
		TimeZone:           settings.TimeZone.Get(values),
		WatermarkInterval:  settings.WatermarkInterval.Get(values).Milliseconds(),
		CheckpointInterval: settings.CheckpointInterval.Get(values).Milliseconds(),
		Restart:            restartStrategy(values),
		MiniBatch:          settings.MiniBatch.Get(values),
	}
	if _, set := values[settings.Parallelism.Name]; set {
		s.Parallelism = max(settings.Parallelism.Get(values), 0)
	}
	if n := settings.TableParallelism.Get(values); n > 0 {
		s.Parallelism = n
	}
	if _, set := values[settings.RetainedCheckpoints.Name]; set {
		s.Retained = max(settings.RetainedCheckpoints.Get(values), 1)
	}
	if _, set := values[settings.OutageTimeout.Name]; set {
		s.OutageTimeout = new(settings.OutageTimeout.Get(values).Milliseconds())
	}
	return s
}

func restartStrategy(v settings.Values) *plan.Restart {
	name := cmp.Or(settings.RestartStrategy.Get(v), v["restart-strategy"]) // That is its older key.
	switch strings.ReplaceAll(strings.ToLower(name), "-", "") {
	case "none", "off", "disable":
		return &plan.Restart{}
	case "fixeddelay":
		return &plan.Restart{Attempts: settings.RestartAttempts.Get(v), Delay: settings.RestartDelay.Get(v).Milliseconds()}
	case "failurerate":
		return &plan.Restart{
			Attempts: settings.RestartRate.Get(v),
			Window:   settings.RestartRateInterval.Get(v).Milliseconds(),
			Delay:    settings.RestartRateDelay.Get(v).Milliseconds(),
		}
	case "exponentialdelay":
		return &plan.Restart{
			Attempts: settings.BackoffAttempts.Get(v), Window: settings.BackoffReset.Get(v).Milliseconds(),
			Delay:    settings.BackoffFirst.Get(v).Milliseconds(),
			MaxDelay: settings.BackoffMost.Get(v).Milliseconds(),
			Factor:   settings.BackoffFactor.Get(v),
		}
	}
	return nil
}
