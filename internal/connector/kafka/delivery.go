package kafka

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

// delivery times the records of one batch. The client's own timeout counts from a record's timestamp, which a row may
// set to any time, and spares records that were in flight when a broker went down.
type delivery struct {
	writer    *writer
	unsettled atomic.Int64
	settled   chan struct{}
	overdue   *time.Timer
}

// beginDelivery counts the batch itself as unsettled, until all its records are handed over.
func (w *writer) beginDelivery() *delivery {
	d := &delivery{writer: w, settled: make(chan struct{})}
	d.unsettled.Store(1)
	d.overdue = time.AfterFunc(min(answerTimeout, w.patience), d.await)
	return d
}

func (d *delivery) settleOne() {
	if d.unsettled.Add(-1) == 0 {
		d.overdue.Stop()
		close(d.settled)
	}
}

// await shows that the records are overdue until they are settled, or the writer's patience is at an end.
func (d *delivery) await() {
	w := d.writer
	w.env.ReportOutage(d, w.explain(silence("messages are waiting to be written")))
	defer w.env.ReportOutage(d, nil)

	var limit <-chan time.Time
	if !w.waitsOut {
		limit = time.After(w.patience - answerTimeout)
	}
	select {
	case <-d.settled:
	case <-limit:
		w.fail(w.explain(silence(fmt.Sprintf("messages have waited for %v ('properties.delivery.timeout.ms')", w.patience))))
		_ = w.Close() // That frees a Write or a Flush that waits for the client.
	}
}

// silence is a deadline that has passed, in words of its own.
type silence string

func (s silence) Error() string { return string(s) }
func (silence) Unwrap() error   { return context.DeadlineExceeded }
