package jobs

import (
	"sluice/control/reconciler"
	"sluice/control/store"
)

// newerObservation gives what this server has seen of a run since it was stored, or nil. A server with many runs
// stores their figures seldom.
func (s *Service) newerObservation(runID string, stored store.Outcome) *reconciler.Observation {
	if s.Observed == nil || stored.State.Ended() {
		return nil
	}
	if seen := s.Observed(runID); seen != nil && seen.Seen > stored.Seen {
		return seen
	}
	return nil
}

// freshen brings the figures of a stored run up to date.
func (s *Service) freshen(runID string, outcome *store.Outcome) {
	if seen := s.newerObservation(runID, *outcome); seen != nil {
		outcome.Seen = seen.Seen
		outcome.Report = seen.Report
	}
}

func (s *Service) freshJobOf(row *store.Job) *Job {
	s.freshen(row.RunID, &row.Outcome)
	return jobOf(row)
}

func (s *Service) freshRunOf(row *store.Run) *Run {
	s.freshen(row.ID, &row.Outcome)
	return runOf(row)
}
