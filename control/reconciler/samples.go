package reconciler

import (
	"math"
	"slices"

	"sluice/control/store"
	"sluice/executor"
)

// maxSamples bounds a run's history, however long it runs.
const maxSamples = 240

func sampleOf(rows executor.RowCounts, vertices []executor.Vertex) store.Sample {
	figures := executor.Figures{Vertices: vertices}
	s := store.Sample{Time: store.Now(), RowsRead: rows.Read, RowsWritten: rows.Written}
	s.Lag, _ = figures.Lag()
	if watermark, known := figures.Watermark(); known {
		s.Watermark = store.Time(watermark.UnixMilli())
	}
	return s
}

// addSample makes room by dropping the sample whose gap would be the smallest for its age, so that the history
// is fine near the present and still reaches back to the start. Row counts are totals, so rates stay true; the
// lag of a dropped sample lives on in the next, so that a peak does not vanish.
func addSample(history []store.Sample, latest store.Sample) []store.Sample {
	history = append(history, latest)
	if len(history) <= maxSamples {
		return history
	}
	drop := 1
	least := math.Inf(1)
	for i := 1; i < len(history)-2; i++ {
		gap := float64(history[i+1].Time - history[i-1].Time)
		age := float64(max(latest.Time-history[i].Time, 1))
		if gap/age < least {
			drop = i
			least = gap / age
		}
	}
	history[drop+1].Lag = max(history[drop+1].Lag, history[drop].Lag)
	return slices.Delete(history, drop, drop+1)
}
