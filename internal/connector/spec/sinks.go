package spec

import "sluice/internal/sql/types"

// Options of print.
var (
	PrintIdentifier = text("print-identifier", "Text put before each row.")
	PrintToStderr   = boolean("standard-error", "Print to standard error.", byDefault("false"))
)

var printer = Connector{
	Name: "print", Doc: "Prints each change, as in +I[7, pear].", Roles: Sink, Embedded: true,
	Options: declare(PrintIdentifier, PrintToStderr, sinkParallelism),
	rules: func(c *check) {
		c.match.Changelog = types.AllChanges
		c.match.Partitioning = true
		c.atLeast(sinkParallelism, 1)
	},
}

var blackhole = Connector{
	Name: "blackhole", Roles: Sink, Embedded: true, Options: declare(MaxErrors, MaxErrorPercent),
	Doc: "Discards every row. With an error limit each is a dirty record, and has two strings: its text and its error.",
	rules: func(c *check) {
		c.match.Changelog = types.Upserts
		c.match.Partitioning = true
	},
}
