package spec

import (
	"fmt"
	"maps"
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
	// Unverified says that part of the rules is not modelled, so the fields above are the most
	// permissive guess.
	Unverified bool
	// Unsupported says why the embedded engine cannot serve this use, if it cannot.
	Unsupported string
	// Metadata is what the table offers, in the type that the connector delivers.
	Metadata []Metadata
}

// Place says which part of a script a problem is about.
type Place uint8

const (
	AtOptions Place = iota // the WITH clause
	AtKey                  // the key Problem.Key
	AtValue                // the value of Problem.Key
	AtColumn               // the column Problem.Key
	AtUse                  // the table's name where it is used
)

// Problem is a diagnostic that still lacks its span.
type Problem struct {
	Severity      diag.Severity
	Code          diag.Code
	Message, Hint string
	At            Place
	// Key is an option's key as the user wrote it, or a column's name.
	Key string
	// Fix replaces the key or the value, and is not quoted.
	Fix string
}

func (p *Problem) hint(format string, args ...any) *Problem {
	p.Hint = fmt.Sprintf(format, args...)
	return p
}

// suggest offers the candidate nearest to what was written, and reports whether there was one.
func (p *Problem) suggest(written string, candidates []string) bool {
	near, found := suggest.Closest(written, candidates)
	if found {
		p.replaceWith(near)
	}
	return found
}

func (p *Problem) replaceWith(text string) { p.hint("did you mean '%s'?", text).Fix = text }

// check is one run of discovery.
type check struct {
	Table
	Context
	role      Role
	connector *Connector
	match     Match
	problems  []*Problem
	// written maps a translated key back to the legacy key that it came from.
	written map[string]string
	// formats are the formats in use, by the key that selects each.
	formats map[string]formatUse
}

// Discover selects the connector and formats that t's options ask for, and checks that they can
// serve role, which is Scan or Sink. The match is nil if any problem is an error.
func Discover(t Table, role Role, ctx Context) (*Match, []Problem) {
	c := &check{Table: t, Context: ctx, role: role}
	c.run()
	problems := make([]Problem, len(c.problems))
	for i, p := range c.problems {
		if legacy, translated := c.written[p.Key]; translated && (p.At == AtKey || p.At == AtValue) {
			p.Key = legacy
			if p.At == AtKey {
				p.Fix = ""
			}
		}
		problems[i] = *p
	}
	if c.failed() {
		return nil, problems
	}
	c.match.Options = c.Options
	return &c.match, problems
}

func (c *check) run() {
	for _, step := range []func(){c.translateLegacy, c.selectConnector} {
		step()
		if c.failed() {
			return
		}
	}
	if c.connector == nil {
		return
	}
	for _, step := range []func(){c.checkRole, c.checkOptions, c.applyRules, c.checkMetadata} {
		step()
		if c.failed() {
			return
		}
	}
}

func (c *check) fail(code diag.Code, at Place, key, format string, args ...any) *Problem {
	p := &Problem{Severity: diag.Error, Code: code, At: at, Key: key, Message: fmt.Sprintf(format, args...)}
	c.problems = append(c.problems, p)
	return p
}

func (c *check) warn(code diag.Code, at Place, key, format string, args ...any) *Problem {
	p := c.fail(code, at, key, format, args...)
	p.Severity = diag.Warning
	return p
}

func (c *check) failed() bool {
	return slices.ContainsFunc(c.problems, func(p *Problem) bool { return p.Severity == diag.Error })
}

// needsFlink records the first reason why the embedded engine cannot serve the table.
func (c *check) needsFlink(format string, args ...any) {
	if c.match.Unsupported == "" {
		c.match.Unsupported = fmt.Sprintf(format, args...)
	}
}

func (c *check) selectConnector() {
	name, set := ConnectorName.Lookup(c.Options)
	key := ConnectorName.Key
	c.match.Connector = name
	c.connector = connectorNamed(name)
	switch {
	case !set:
		c.missingConnector()
	case c.connector != nil:
	case slices.Contains(wellKnownConnectors, name) || c.registered(name):
		c.warn(diag.Unverified, AtValue, key, "the options of connector '%s' are not checked; Flink will judge them", name)
		c.match.Unverified = true
		c.match.Bounded = c.Batch
		c.match.Lookup = true
		c.match.Overwrite = true
		c.match.Partitioning = true
		c.match.Changelog = c.permissiveChangelog()
		c.needsFlink("connector '%s' runs only on Flink", name)
	default:
		p := c.fail(diag.UnknownConnector, AtValue, key, "unknown connector '%s'", name)
		if meant, habit := connectorHabits[strings.ToLower(name)]; habit {
			p.replaceWith(meant)
		} else if !p.suggest(name, slices.Concat(connectorNames(), wellKnownConnectors)) {
			p.hint("use one of %s", quoteAll(connectorNames()))
		}
	}
}

// connectorHabits are names that people bring from other systems.
var connectorHabits = map[string]string{
	"mysql": "jdbc", "postgres": "jdbc", "postgresql": "jdbc", "file": "filesystem", "hdfs": "filesystem",
	"s3": "filesystem", "csv": "filesystem", "console": "print", "stdout": "print", "elasticsearch": "elasticsearch-7",
	"hbase": "hbase-2.2",
}

func (c *check) missingConnector() {
	if near, ok := suggest.Closest(ConnectorName.Key, sortedKeys(c.Options)); ok {
		c.fail(diag.MissingOption, AtKey, near, "table %q has no 'connector' option", c.Name).replaceWith(ConnectorName.Key)
		return
	}
	c.fail(diag.MissingOption, AtOptions, "", "table %q has no 'connector' option, so it can be neither read nor written", c.Name).
		hint("add 'connector' = one of %s", quoteAll(connectorNames()))
}

// permissiveChangelog is the guess that lets the most queries through.
func (c *check) permissiveChangelog() types.Changelog {
	if c.role == Sink {
		return types.AllChanges
	}
	return types.Insert
}

func (c *check) checkRole() {
	name, roles := c.connector.Name, c.connector.Roles
	switch {
	case roles&c.role != 0:
	case c.role == Sink:
		c.fail(diag.ConnectorMisuse, AtUse, "", "table %q cannot be written: connector '%s' is only a source", c.Name, name)
	default:
		c.fail(diag.ConnectorMisuse, AtUse, "", "table %q cannot be read: connector '%s' is only a sink", c.Name, name)
	}
}

func (c *check) applyRules() {
	c.match.Changelog = types.Insert
	c.match.Lookup = c.connector.Roles&Lookup != 0
	c.match.Metadata = c.connector.Metadata
	if !c.connector.Embedded {
		c.needsFlink("connector '%s' runs only on Flink", c.connector.Name)
	}
	c.connector.rules(c)
	if c.Batch && c.role == Scan && !c.failed() && c.match.Changelog != types.Insert {
		c.fail(diag.ConnectorMisuse, AtUse, "", "table %q produces updates, which batch mode cannot read", c.Name).
			hint("SET 'execution.runtime-mode' = 'streaming'")
	}
}

// setBounded records whether a scan ends, which batch mode insists on; cure says how to end it.
func (c *check) setBounded(bounded bool, cure string) {
	c.match.Bounded = bounded
	if c.Batch && c.role == Scan && !bounded {
		c.fail(diag.ConnectorMisuse, AtUse, "", "table %q is unbounded, which batch mode cannot read", c.Name).hint("%s", cure)
	}
}

func (c *check) checkMetadata() {
	var keys []string
	for _, m := range c.match.Metadata {
		keys = append(keys, m.Key)
	}
	for _, column := range c.Metadata {
		i := slices.Index(keys, column.Key)
		switch {
		case c.role == Sink && column.Virtual:
		case i >= 0 && c.role == Sink && !c.match.Metadata[i].Writable:
			c.fail(diag.InvalidMetadata, AtColumn, column.Name, "metadata '%s' of column %q cannot be written", column.Key, column.Name).
				hint("declare the column VIRTUAL")
		case i >= 0, c.match.Unverified && strings.HasPrefix(column.Key, valuePrefix):
		case len(keys) == 0:
			c.fail(diag.InvalidMetadata, AtColumn, column.Name, "column %q is declared as metadata, but connector '%s' has none", column.Name, c.connector.Name)
		default:
			p := c.fail(diag.InvalidMetadata, AtColumn, column.Name, "column %q asks for metadata '%s', which connector '%s' does not have", column.Name, column.Key, c.connector.Name)
			p.hint("it has %s", quoteAll(keys))
			if near, ok := suggest.Closest(column.Key, keys); ok {
				p.hint("did you mean METADATA FROM '%s'?", near)
			}
		}
	}
}

func connectorNames() []string {
	var names []string
	for _, c := range Connectors() {
		names = append(names, c.Name)
	}
	return names
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func (c Context) registered(name string) bool { return c.Registered != nil && c.Registered(name) }
