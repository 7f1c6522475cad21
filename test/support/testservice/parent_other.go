//go:build !linux

package testservice

import "os/exec"

// DieWithParent has no effect here: only Linux can tie a child to its parent.
func DieWithParent(*exec.Cmd) {}
