package spec

import (
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// Table is what discovery needs to know of a table.
type Table struct {
	Name    string
	Options Options
	// Columns are the physical columns.
	Columns       []types.Field
	PrimaryKey    []string
	PartitionKeys []string
	Metadata      []MetadataColumn
}

// MetadataColumn is a column declared with METADATA.
type MetadataColumn struct {
	Name, Key string
	Type      types.Type
	Virtual   bool
}

// Context is what discovery needs to know of the request.
type Context struct {
	Batch bool
	// ForFlink says that the script is to run on a cluster.
	ForFlink bool
	// Registered reports whether a user's jar has a connector or a format.
	Registered func(name string) bool
}

// Match is a connector's answer for one use of one table.
type Match struct {
	Connector string
	// Options are the table's options, with legacy descriptors translated.
	Options Options
	Legacy  bool
	// Changelog is what a source produces, or what a sink accepts.
	Changelog types.Changelog
	Bounded   bool
	// Lookup says whether the table can also be looked up by key.
	Lookup bool
	// Overwrite and Partitioning say whether a sink takes INSERT OVERWRITE and PARTITIONED BY.
	Overwrite, Partitioning bool
	// Bucketing says whether a sink takes DISTRIBUTED BY.
	Bucketing bool
	// Unverified says that part of the rules is not modelled, so the fields above are the most
	// permissive guess.
	Unverified bool
	// Unsupported says why the embedded engine cannot serve this use, if it cannot.
	Unsupported string
	// Metadata is what the table offers, in the type that the connector delivers.
	Metadata []Metadata
}

// Discover selects the connector and formats that t's options ask for, and checks that they can
// serve role, which is Scan or Sink. The match is nil if any problem is an error.
func Discover(t Table, role Role, ctx Context) (*Match, []Problem) {
	c := &Check{Table: t, Context: ctx, Role: role}
	c.run()

	problems := make([]Problem, len(c.problems))
	for i, p := range c.problems {
		problems[i] = c.asWritten(*p)
	}
	if c.Failed() {
		return nil, problems
	}
	c.Match.Options = c.Options
	return &c.Match, problems
}

// asWritten moves a problem from a translated key to the legacy key that the user wrote.
func (c *Check) asWritten(p Problem) Problem {
	legacy, translated := c.legacyKeys[p.Key]
	switch {
	case translated && p.At == AtKey:
		p.Key = legacy
		p.Fix = ""
	case translated && p.At == AtValue:
		p.Key = legacy
	}
	return p
}

func (c *Check) run() {
	c.runSteps(c.translateLegacy, c.selectConnector)
	if c.connector != nil {
		c.runSteps(c.checkRole, c.checkOptions, c.applyRules, c.checkMetadata)
	}
}

// runSteps stops at the first error, since later steps would only report its consequences.
func (c *Check) runSteps(steps ...func()) {
	for _, step := range steps {
		if c.Failed() {
			return
		}
		step()
	}
}

func (c *Check) selectConnector() {
	name, set := ConnectorName.Lookup(c.Options)
	c.Match.Connector = name
	c.connector = publicConnector(name)
	switch {
	case !set:
		c.missingConnector()
	case c.connector != nil:
	case slices.Contains(uncheckedConnectorNames(), name) || c.inUserJar(name):
		c.leaveToFlink(name)
	default:
		c.unknownConnector(name)
	}
}

func (c Context) inUserJar(name string) bool { return c.Registered != nil && c.Registered(name) }

func (c *Check) missingConnector() {
	if near, ok := suggest.Closest(ConnectorName.Key, sortedKeys(c.Options)); ok {
		c.Fail(diag.MissingOption, AtKey, near, "table %q has no 'connector' option", c.Name).ReplaceWith(ConnectorName.Key)
		return
	}
	c.Fail(diag.MissingOption, AtOptions, "", "table %q has no 'connector' option, so it can be neither read nor written", c.Name).
		WithHint("add 'connector' = one of %s", QuoteAll(connectorNames()))
}

// leaveToFlink gives a connector with no declaration every ability.
func (c *Check) leaveToFlink(name string) {
	c.Warn(diag.Unverified, AtValue, ConnectorName.Key, "the options of connector '%s' are not checked; Flink will judge them", name)
	c.Match.Unverified = true
	c.Match.Bounded = c.Batch
	c.Match.Lookup = true
	c.Match.Overwrite = true
	c.Match.Partitioning = true
	c.Match.Changelog = c.permissiveChangelog()
	c.NeedsFlink("connector '%s' runs only on Flink", name)
}

func (c *Check) unknownConnector(name string) {
	p := c.Fail(diag.UnknownConnector, AtValue, ConnectorName.Key, "unknown connector '%s'", name)
	if meant, isAlias := connectorWithAlias(strings.ToLower(name)); isAlias {
		p.ReplaceWith(meant)
		return
	}
	p.WithHint("use one of %s", QuoteAll(connectorNames()))
	p.Suggest(name, slices.Concat(connectorNames(), uncheckedConnectorNames()))
}

// permissiveChangelog is the guess that lets the most queries through.
func (c *Check) permissiveChangelog() types.Changelog {
	if c.Role == Sink {
		return types.AllChanges
	}
	return types.Insert
}

func (c *Check) checkRole() {
	name := c.connector.Name
	switch {
	case c.connector.Roles&c.Role != 0:
	case c.Role == Sink:
		c.Fail(diag.ConnectorMisuse, AtUse, "", "table %q cannot be written: connector '%s' is only a source", c.Name, name)
	default:
		c.Fail(diag.ConnectorMisuse, AtUse, "", "table %q cannot be read: connector '%s' is only a sink", c.Name, name)
	}
}

func (c *Check) applyRules() {
	c.Match.Changelog = types.Insert
	c.Match.Lookup = c.connector.Roles&Lookup != 0
	c.Match.Metadata = c.connector.Metadata
	if !c.connector.Embedded {
		c.NeedsFlink("connector '%s' runs only on Flink", c.connector.Name)
	}
	if c.connector.Rules != nil {
		c.connector.Rules(c)
	}

	if c.Batch && c.Role == Scan && !c.Failed() && c.Match.Changelog != types.Insert {
		c.Fail(diag.ConnectorMisuse, AtUse, "", "table %q produces updates, which batch mode cannot read", c.Name).
			WithHint("SET 'execution.runtime-mode' = 'streaming'")
	}
}

func (c *Check) checkMetadata() {
	var keys []string
	for _, m := range c.Match.Metadata {
		keys = append(keys, m.Key)
	}
	for _, column := range c.Metadata {
		i := slices.Index(keys, column.Key)
		switch {
		case c.Role == Sink && column.Virtual:
		case i >= 0 && c.Role == Sink && !c.Match.Metadata[i].Writable:
			c.Fail(diag.InvalidMetadata, AtColumn, column.Name, "metadata '%s' of column %q cannot be written", column.Key, column.Name).
				WithHint("declare the column VIRTUAL")
		case i >= 0, c.Match.Unverified && strings.HasPrefix(column.Key, ValueMetadataPrefix):
		default:
			c.unknownMetadata(column, keys)
		}
	}
}

func (c *Check) unknownMetadata(column MetadataColumn, keys []string) {
	if len(keys) == 0 {
		c.Fail(diag.InvalidMetadata, AtColumn, column.Name,
			"column %q is declared as metadata, but connector '%s' has none", column.Name, c.connector.Name)
		return
	}
	p := c.Fail(diag.InvalidMetadata, AtColumn, column.Name,
		"column %q asks for metadata '%s', which connector '%s' does not have", column.Name, column.Key, c.connector.Name)
	p.WithHint("it has %s", QuoteAll(keys))
	if near, ok := suggest.Closest(column.Key, keys); ok {
		p.WithHint("did you mean METADATA FROM '%s'?", near)
	}
}
