//go:build !services

package store_test

import (
	"testing"

	"sluice/control/store"
)

func newPlace(t *testing.T) store.Place { return store.Place{Dir: t.TempDir()} }
