// Package sqlgateway wires Sluice's use cases together, each of which is a package below this one.
// Open wires them for a server, and InProcess for a user's own process.
package sqlgateway

import (
	"context"
	"io"
	"math"

	"sluice/catalog"
	"sluice/control/config"
	"sluice/sqlgateway/api"
	"sluice/sqlgateway/clients"
	"sluice/sqlgateway/debugging"
	"sluice/sqlgateway/debugging/sqltest"
	"sluice/sqlgateway/internal/planning"
	"sluice/sqlgateway/internal/sandbox"
	"sluice/sqlgateway/jobs"
	"sluice/sqlgateway/scripts"
	"sluice/sqlgateway/tables"

	_ "sluice/internal/connector/all" // Whoever plans or runs a script needs the connectors.
)

// Common has the use cases that work with a server and without one.
type Common struct {
	Scripts   *scripts.Service
	Tables    *tables.Service
	Debugging *debugging.Service
	Recorder  *debugging.Recorder
	Clients   *clients.Service
}

func newCommon(planner *planning.Planner, sessions *debugging.Service, clientSessions *clients.Service) Common {
	return Common{
		Scripts:   &scripts.Service{Planner: planner},
		Tables:    &tables.Service{Catalogs: planner.Store, Planner: planner, Sandbox: planner.Sandbox},
		Debugging: sessions,
		Recorder:  &debugging.Recorder{Sessions: sessions, RunAlone: runTestAlone},
		Clients:   clientSessions,
	}
}

func homeOf(cfg config.Config) catalog.ID {
	return catalog.DatabaseID(cfg.Catalog.Name, cfg.Catalog.Database)
}

// Local is Sluice in a user's own process. Its caller is api.LocalCaller.
type Local struct {
	Common
	Attached jobs.Attached
}

// InProcess starts with an empty catalog, and stores nothing. It reaches any file, and bounds neither rows,
// time nor memory. The print connector writes to stdout.
func InProcess(stdout io.Writer) *Local {
	cfg := config.Default()
	cfg.Limits.Script = math.MaxInt64
	cfg.Debug.Rows = 0
	cfg.Debug.Time = 0
	cfg.Debug.Memory = 0

	box := sandbox.Unconfined{Stdout: stdout}
	planner := &planning.Planner{
		Store:      planning.NewMemory(),
		Clusters:   planning.NoClusters{},
		Sandbox:    box,
		SavedTable: planning.NoSavedTables,
		Home:       homeOf(cfg),
		Limits:     cfg.Limits,
	}
	attached := jobs.Attached{Builder: jobs.Builder{Planner: planner, Sandbox: box}}
	sessions := &debugging.Service{Planner: planner, Sandbox: box, Config: cfg.Debug, Host: debugging.Standalone{}}
	host := clients.Standalone{Attached: attached}
	clientSessions := &clients.Service{Planner: planner, Queries: sessions, Jobs: host, Host: host, Config: cfg.Sessions}
	return &Local{Common: newCommon(planner, sessions, clientSessions), Attached: attached}
}

// Close ends everything that runs.
func (l *Local) Close() {
	l.Clients.Close()
	l.Debugging.Close()
}

func runTestAlone(ctx context.Context, test *sqltest.File) (difference string, err error) {
	alone := InProcess(io.Discard)
	defer alone.Close()
	return alone.Debugging.RunTest(ctx, api.LocalCaller(), test)
}
