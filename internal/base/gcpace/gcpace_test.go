package gcpace

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func awaitPercent(t *testing.T, wanted func(uint64) bool) {
	t.Helper()
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		runtime.GC()
		metrics.Read(sample)
		if wanted(sample[0].Value.Uint64()) {
			return
		}
	}
	t.Fatalf("the pace stays at %d%%", sample[0].Value.Uint64())
}

func TestOnlyPointersEarnRoom(t *testing.T) {
	t.Setenv("GOGC", "")
	Start()
	state := make([]byte, 256<<20)
	awaitPercent(t, func(p uint64) bool { return p == leastPercent })
	runtime.KeepAlive(state)

	pointers := make([]*byte, 16<<20)
	awaitPercent(t, func(p uint64) bool { return p == 100 })
	runtime.KeepAlive(pointers)
}
