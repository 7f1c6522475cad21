package reconciler

import (
	"slices"
	"testing"
	"time"

	"sluice/control/store"
)

func TestAWeekOfSamplesIsBoundedAndKeepsItsStartAndItsPeak(t *testing.T) {
	const every, peak = 30 * time.Second, 5000
	var history []store.Sample
	var now store.Time
	for i := range int64(7 * 24 * time.Hour / every) {
		now = now.Add(every)
		sample := store.Sample{Time: now, RowsRead: i}
		if i == 1234 {
			sample.Lag = peak
		}
		history = addSample(history, sample)
	}
	hasPeak := slices.ContainsFunc(history, func(s store.Sample) bool { return s.Lag == peak })
	if len(history) != maxSamples || history[0].RowsRead != 0 || !hasPeak {
		t.Fatalf("%d samples, from %+v", len(history), history[0])
	}
	for i, s := range history[1:] {
		gap := s.Time - history[i].Time
		age := now - s.Time
		if gap > max(store.Time(every.Milliseconds()), age/10) {
			t.Errorf("a gap of %d ms at the age of %d ms", gap, age)
		}
	}
}
