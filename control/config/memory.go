package config

import "github.com/KimMachineGun/automemlimit/memlimit"

// defaultMemory follows the container's limit, if there is one. The process may take half as much again, and a base.
func defaultMemory(containerLimit memlimit.Provider) Size {
	const base = 100 * MiB
	limit, err := containerLimit()
	if err != nil { // There is none.
		return 4 * GiB
	}
	return max((Size(limit)-base)*2/3, Size(limit)/4)
}
