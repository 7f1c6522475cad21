package testservice

import (
	"os/exec"
	"syscall"
)

// DieWithParent makes a command end when the test binary does, even if that
// panics or is killed.
func DieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
