//go:build services

package store_test

import (
	"testing"

	"sluice/control/store"
	"sluice/test/support/testservice"
)

func TestMain(m *testing.M) {
	defer testservice.StopAll()
	m.Run()
}

func newPlace(t *testing.T) store.Place {
	return store.Place{DSN: testservice.MySQL(t).NewDatabase(t).StoreURL()}
}
