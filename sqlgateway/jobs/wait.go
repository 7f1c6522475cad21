package jobs

import (
	"context"
	"time"

	"sluice/sqlgateway/api"
)

const (
	// MaxWait is the longest that one request waits.
	MaxWait  = api.Duration(10 * time.Minute)
	waitPoll = 50 * time.Millisecond
	// savepointWait is how long a request waits for a savepoint, unless it says.
	savepointWait = api.Duration(30 * time.Second)
)

// Waiting holds an answer back.
type Waiting struct {
	Wait  api.Duration `json:"-" query:"wait" doc:"Hold the answer until it has ended, for at most this long, such as 30s; never more than 10m."`
	Until string       `json:"-" query:"until" enum:"ended,running" doc:"With running, the wait also ends once its start is confirmed."`
}

func (w Waiting) satisfied(state api.State) bool {
	return state.Ended() || w.Until == "running" && state == api.Running
}

// Query asks for a job or a run.
type Query struct {
	ID string `json:"-" path:"id"`
	Waiting
}

// await reads something until it is done, the wait is over, or the server shuts down.
func await[T any](ctx context.Context, draining <-chan struct{}, wait api.Duration, read func() (T, error), done func(T) bool) (T, error) {
	deadline := time.Now().Add(time.Duration(min(wait, MaxWait)))
	for {
		value, err := read()
		if err != nil || done(value) || !time.Now().Before(deadline) {
			return value, err
		}
		select {
		case <-time.After(min(waitPoll, time.Until(deadline))):
		case <-draining:
			return value, nil
		case <-ctx.Done():
			return value, ctx.Err()
		}
	}
}
