package jdbc

import (
	"context"
	"time"

	"sluice/internal/connector"
	"sluice/internal/connector/spec"
)

// retry repeats work that meets an outage. A patient run waits that out, unless the table sets a number of retries.
// Those come a second later each time, as Flink's do.
func (t *table) retry(ctx context.Context, retries spec.Typed[int64], work func() error) error {
	attempt := func() error {
		err := work()
		if err == nil || t.judge(err) == (Failure{}) { // It is not the driver's.
			return err
		}
		t.dropIdleSessions()
		return t.explain(err)
	}
	if _, chosen := t.Options[retries.Key]; t.env.Patient && !chosen {
		return t.env.WaitOut(ctx, attempt)
	}

	for retried := int64(0); ; retried++ {
		err := attempt()
		if connector.AsOutage(err) == nil || retried >= retries.Get(t.Options) {
			return err
		}
		select {
		case <-time.After(time.Duration(retried) * time.Second):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
