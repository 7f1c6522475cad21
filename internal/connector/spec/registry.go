package spec

import (
	"errors"
	"fmt"
	"slices"

	"sluice/internal/mask"
)

// Unchecked is a connector that exists for Flink, and whose options Sluice does not check.
type Unchecked struct {
	Name    string
	Aliases []string
	// Artifact names the Maven artifact that has it, if that is known.
	Artifact string
}

// The registry is filled while the program starts, and only read afterwards.
var (
	connectors []*Connector
	unchecked  []Unchecked
)

// Register adds a declaration. It is for connector.Register, which adds the implementation as well.
func Register(c *Connector) error {
	if err := c.validate(); err != nil {
		return fmt.Errorf("connector '%s' cannot be registered: %w", c.Name, err)
	}
	connectors = append(connectors, c)
	if !c.Internal {
		for _, o := range c.Options {
			mask.Declare(o.Key, o.Secret)
		}
	}
	return nil
}

func (c *Connector) validate() error {
	switch {
	case c.Name == "" || c.Doc == "" || c.Roles == 0:
		return errors.New("it needs a Name, a Doc and Roles")
	case Named(c.Name) != nil:
		return errors.New("that name is taken")
	case c.DebugInput == 0:
		return errors.New("it must declare its DebugInput, so that a debug run does not read production by accident")
	case (c.DebugInput == DebugNotRead) != (c.Roles&Reading == 0):
		return errors.New("its DebugInput must be DebugNotRead if it is only a sink, and not otherwise")
	case (c.DebugInput == DebugFirstRows || c.DebugInput == DebugLatestRows) && !c.Sampled:
		return errors.New("its DebugInput is a part of the table, so it must be Sampled")
	case c.Sampled && c.Place == nil, c.Twin != nil && c.Place == nil:
		return errors.New("it has samples or twins, so it needs a Place to name in messages")
	}
	return nil
}

// RegisterUnchecked adds connectors that are known only by name. A full declaration of the same name takes precedence.
func RegisterUnchecked(more ...Unchecked) { unchecked = append(unchecked, more...) }

// Named gives the declaration of a connector, or nil if there is none.
func Named(name string) *Connector {
	for _, c := range connectors {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// declarationOf gives the declaration of a table's connector. If there is none, it gives one with no abilities.
func declarationOf(options Options) *Connector {
	if c := Named(ConnectorName.Get(options)); c != nil {
		return c
	}
	return &Connector{}
}

// publicConnector is Named for a name that a script gives.
func publicConnector(name string) *Connector {
	if c := Named(name); c != nil && !c.Internal {
		return c
	}
	return nil
}

// Connectors lists the declarations that a script can use, in the order of their registration.
func Connectors() []*Connector {
	return slices.DeleteFunc(slices.Clone(connectors), func(c *Connector) bool { return c.Internal })
}

// Unmodelled lists the connectors and formats that are known only by name.
func Unmodelled() (connectors, formats []string) {
	return uncheckedConnectorNames(), uncheckedFormatNames()
}

func connectorNames() (names []string) {
	for _, c := range Connectors() {
		names = append(names, c.Name)
	}
	return names
}

func uncheckedConnectorNames() (names []string) {
	for _, c := range unchecked {
		if Named(c.Name) == nil {
			names = append(names, c.Name)
		}
	}
	return names
}

// connectorWithAlias gives the name of the connector that an alias stands for.
func connectorWithAlias(alias string) (string, bool) {
	for _, c := range connectors {
		if slices.Contains(c.Aliases, alias) {
			return c.Name, true
		}
	}
	for _, c := range unchecked {
		if slices.Contains(c.Aliases, alias) {
			return c.Name, true
		}
	}
	return "", false
}
