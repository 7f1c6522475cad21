package config

import (
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestTheDefaultBudgetFitsTheContainer(t *testing.T) {
	for limit, want := range map[Size]Size{1000 * MiB: 600 * MiB, 128 * MiB: 32 * MiB} {
		if got := defaultMemory(memlimit.Limit(uint64(limit))); got != want {
			t.Errorf("a container of %d bytes gives a budget of %d, want %d", limit, got, want)
		}
	}
	if got := defaultMemory(func() (uint64, error) { return 0, memlimit.ErrNoLimit }); got != 4*GiB {
		t.Errorf("without a container the budget is %d", got)
	}
}
