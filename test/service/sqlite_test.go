//go:build !services

package service

import "testing"

// newStore gives the setting for an empty store that several servers can share.
func newStore(t *testing.T) string { return "data: " + t.TempDir() }
