package connector

import (
	"context"
	"errors"
	"fmt"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
)

// Connector joins a declaration to its implementation. What a connector lacks is nil, and one that runs only on Flink
// has nothing but its Spec.
type Connector struct {
	Spec *spec.Connector

	// NewSource prepares a scan. It reads nothing before Open.
	NewSource func(*plan.Scan, Env) (Source, error)
	// NewSink prepares a write. It changes nothing before Open or Commit.
	NewSink func(*plan.Sink, Env) (Sink, error)
	// NewLookup opens a table for lookups by some of a scan's columns.
	NewLookup func(ctx context.Context, scan *plan.Scan, keys []int, env Env) (Lookup, error)

	// Check tests the connection: it says why a table cannot be reached, if it cannot. It changes nothing.
	Check func(context.Context, *plan.Table, Env) error
	// Describe asks the outside system for a table's columns.
	Describe func(context.Context, spec.Options, Env) (*spec.Description, error)
	// Twins creates and fills the twins that Spec.Twin names.
	Twins *Twins
	// Importer writes the definitions of tables from what the outside system says of them.
	Importer *Importer
}

// ErrNotFound is the cause of a failed Check when the system answers, but has no such topic or table.
var ErrNotFound = errors.New("not found")

// registered is filled while the program starts, and only read afterwards.
var registered []Connector

// Register adds connectors. Package all calls it for each. It panics if one is incomplete, so that such a program never runs.
func Register(connectors ...Connector) {
	for _, c := range connectors {
		if err := register(c); err != nil {
			panic(err)
		}
	}
}

func register(c Connector) error {
	implemented := c.implementedRoles()
	switch {
	case implemented != 0 && implemented != c.Spec.Roles:
		return fmt.Errorf("connector '%s' declares the roles %v, but implements %v", c.Spec.Name, c.Spec.Roles.Names(), implemented.Names())
	case (c.Spec.Twin == nil) != (c.Twins == nil):
		return fmt.Errorf("connector '%s' must have both Spec.Twin and Twins, or neither", c.Spec.Name)
	}

	c.Spec.Embedded = implemented != 0
	if err := spec.Register(c.Spec); err != nil {
		return err
	}
	registered = append(registered, c)
	return nil
}

func (c Connector) implementedRoles() (roles spec.Role) {
	if c.NewSource != nil {
		roles |= spec.Scan
	}
	if c.NewLookup != nil {
		roles |= spec.Lookup
	}
	if c.NewSink != nil {
		roles |= spec.Sink
	}
	return roles
}

// Registered lists every connector. The caller must not change the list.
func Registered() []Connector { return registered }

// named gives a connector, or one that lacks everything.
func named(name string) Connector {
	for _, c := range registered {
		if c.Spec.Name == name {
			return c
		}
	}
	return Connector{}
}

// NewSource prepares a scan with its table's connector.
func NewSource(scan *plan.Scan, env Env) (Source, error) {
	if open := named(scan.Table.Connector).NewSource; open != nil {
		return open(scan, env)
	}
	return nil, unsupported(scan.Table, "read")
}

// NewSink prepares a write with its table's connector.
func NewSink(sink *plan.Sink, env Env) (Sink, error) {
	if open := named(sink.Table.Connector).NewSink; open != nil {
		return open(sink, env)
	}
	return nil, unsupported(sink.Table, "write")
}

// NewLookup opens a table for lookups by some of a scan's columns.
func NewLookup(ctx context.Context, scan *plan.Scan, keys []int, env Env) (Lookup, error) {
	if open := named(scan.Table.Connector).NewLookup; open != nil {
		return open(ctx, scan, keys, env)
	}
	return nil, unsupported(scan.Table, "look up")
}

// Check says why a table cannot be reached, if it cannot. It changes nothing.
func Check(ctx context.Context, table *plan.Table, env Env) error {
	switch c := named(table.Connector); {
	case c.Check != nil:
		return c.Check(ctx, table, env)
	case c.implementedRoles() == 0:
		return unsupported(table, "reach")
	}
	return nil
}

// CheckPaths reports a table that names a file or a folder which env does not allow.
func CheckPaths(table *plan.Table, env Env) error {
	c := spec.Named(table.Connector)
	if c == nil {
		return nil
	}
	for _, o := range c.Options {
		if !o.LocalPath || !o.IsSet(table.Options) {
			continue
		}
		if _, err := env.Files.ResolveOption(table.Options[o.Key]); err != nil {
			return err
		}
	}
	return nil
}

// Describe asks the system that options lead to for a table's columns.
func Describe(ctx context.Context, options spec.Options, env Env) (*spec.Description, error) {
	name := spec.ConnectorName.Get(options)
	if describe := named(name).Describe; describe != nil {
		return describe(ctx, options, env)
	}
	return nil, fmt.Errorf("connector '%s' cannot tell a table's columns", name)
}

func unsupported(table *plan.Table, verb string) error {
	return fmt.Errorf("the embedded engine cannot %s table %s with connector '%s'", verb, table.Path(), table.Connector)
}
