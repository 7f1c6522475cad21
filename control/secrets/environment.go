package secrets

import (
	"context"
	"os"
	"strings"

	"sluice/internal/base/fault"
)

// Environment is the Source of a command that runs without a server: the secret shop.password is the
// variable SLUICE_SECRET_SHOP_PASSWORD.
type Environment struct{}

// Hosts implements Source. It finds no fault, so that a script can be validated where its secrets are not.
func (Environment) Hosts(context.Context, string) ([]string, error) { return nil, nil }

// Value implements Source.
func (Environment) Value(_ context.Context, name string) (string, []string, error) {
	variable := "SLUICE_SECRET_" + strings.ToUpper(strings.NewReplacer(".", "_", "-", "_").Replace(name))
	if value := os.Getenv(variable); value != "" {
		return value, nil, nil
	}
	return "", nil, fault.NotFound.New("there is no secret %q; without a server, set %s", name, variable)
}
