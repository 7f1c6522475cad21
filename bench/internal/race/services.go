package race

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice/test/support/testservice"
)

// Services owns the servers that a benchmark starts with package testservice.
type Services struct{ cleanups []func() }

func (s *Services) Helper()                  {}
func (s *Services) Fatal(args ...any)        { Check(errors.New(fmt.Sprint(args...))) }
func (s *Services) Cleanup(cleanup func())   { s.cleanups = append(s.cleanups, cleanup) }
func (s *Services) Context() context.Context { return context.Background() }

// Stop ends the servers and deletes their data.
func (s *Services) Stop() {
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	testservice.StopAll()
}
