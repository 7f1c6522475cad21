package debug

import (
	"context"
	"encoding/json"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func TestOutputsThatWaitTogetherShareTheRowLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := Start(Limits{Rows: 3, Replay: 1 << 20, Wait: time.Hour}, func() {}, func(ctx context.Context, s *Session) *Event {
			s.Pause(true)
			var outputs sync.WaitGroup
			for _, name := range []string{"a", "b"} {
				outputs.Go(func() { _ = s.TextRows(ctx, name, []Row{{Kind: "+I"}, {Kind: "+I"}}) })
			}
			outputs.Wait()
			return nil
		})
		defer s.Close()
		synctest.Wait()
		s.Pause(false)
		rows := 0
		last := Event{}
		err := s.Follow(t.Context(), 0, func(raw []byte) error {
			last = Event{}
			err := json.Unmarshal(raw, &last)
			rows += len(last.Rows)
			return err
		})
		if err != nil || rows != 3 || last.Reason != RowLimit {
			t.Fatalf("%d rows, the reason %q and the error %v; want 3 rows and %q", rows, last.Reason, err, RowLimit)
		}
	})
}
