package connector

import (
	"context"
	"time"
)

// Backoff is the pause in an outage after so many attempts have failed.
func Backoff(failed int) time.Duration {
	const first, longest = 500 * time.Millisecond, 15 * time.Second
	return min(first<<min(failed, 8), longest)
}

// ReportOutage makes it visible that a waiter, such as a reader whose client reconnects, is held up by err. An error that
// is no outage, or nil, says that its wait is over.
func (e Env) ReportOutage(waiter any, err error) {
	if e.OnOutage != nil {
		e.OnOutage(waiter, AsOutage(err))
	}
}

// WaitOut does work, and in a patient run does it again for as long as it meets an outage.
func (e Env) WaitOut(ctx context.Context, work func() error) error {
	err := work()
	if !e.Patient || AsOutage(err) == nil {
		return err
	}

	waiter := new(int)
	defer e.ReportOutage(waiter, nil)
	for failed := 1; AsOutage(err) != nil; failed++ {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		e.ReportOutage(waiter, err)
		select {
		case <-time.After(Backoff(failed)):
			err = work()
		case <-ctx.Done():
		}
	}
	return err
}
