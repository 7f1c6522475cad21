// Package spec is the framework in which connectors and formats declare their options, rules, metadata and abilities.
// Validation, completion, masking, the console's forms and the reference all read those declarations, and so do the
// implementations. It knows no connector by name: each has its declaration in internal/connector/NAME/spec.
// Neither it nor they may import a client library.
package spec

import (
	"encoding/json"

	"sluice/internal/base/jar"
	"sluice/internal/sql/types"
)

// Role is a set of ways to use a table.
type Role uint8

// The roles.
const (
	Scan Role = 1 << iota
	Lookup
	Sink

	Reading = Scan | Lookup
)

// Names lists the roles in the set.
func (r Role) Names() []string {
	names := []string{}
	for i, name := range []string{"source", "lookup", "sink"} {
		if r&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// MarshalJSON lists the roles by name.
func (r Role) MarshalJSON() ([]byte, error) { return json.Marshal(r.Names()) }

// Metadata is something that a METADATA column can read, and perhaps write.
type Metadata struct {
	Key      string
	Type     types.Type
	Writable bool
	Doc      string
}

// ValueMetadataPrefix starts the metadata keys that the format of a message's value answers.
const ValueMetadataPrefix = "value."

// Connector declares a value of the 'connector' option. Name, Doc, Roles and DebugInput are compulsory.
type Connector struct {
	Name     string
	Doc      string
	Roles    Role
	Options  []Option
	Metadata []Metadata
	// Aliases are names that people bring from other systems. They are refused, with this connector as the suggestion.
	Aliases []string
	// Starter has the options with which the console begins a new table. One connector has it.
	Starter Options
	// Internal connectors are chosen by Sluice. A script cannot name them, and no list shows them.
	Internal bool
	// Embedded says that the embedded engine has the connector. Registration sets it.
	Embedded bool

	// Rules checks what single options cannot say, and fills in the match. It runs only when every option is known
	// and well formed.
	Rules func(*Check)
	// ColumnOptions lists the keys that exist because of the columns, with every # filled in.
	ColumnOptions func(Options, []types.Field) []Option
	// ExplainKey says why a table cannot have a key, or gives "". unset lists the keys that it could still have.
	ExplainKey func(key string, columns []types.Field, unset []string) string
	// NoCommonOptions refuses even the keys that all other connectors take.
	NoCommonOptions bool
	// IgnoresUnknownFormatKeys lets unknown keys under the format's prefix pass with a warning.
	IgnoresUnknownFormatKeys bool
	// OpenEnded connectors have more keys in some releases, so an unknown one is only a warning.
	OpenEnded bool
	// Legacy translates 'connector.type' descriptors.
	Legacy *Legacy

	// DebugInput is what a debug run reads when the user has chosen nothing.
	DebugInput DebugInput
	// Sampled says that the source obeys plan.Table.Part, so that a sample can be taken.
	Sampled bool
	// Twin gives the table's twin, or nil if these options allow none. It may change the options, which are a copy.
	Twin func(Options, TwinRequest) *TwinTable
	// TwinDoc says in a message which tables have a twin, such as "a MySQL table".
	TwinDoc string
	// ReadOnly changes a copy of a source's options so that reading it on Flink disturbs no other reader.
	ReadOnly func(Options)

	// Location says for lineage where the data lies. Two definitions of one place give the same text, with no login.
	Location func(Options) string
	// Place names that place in a message, such as "topic orders".
	Place func(Options) string
	// DefaultPort is the port of a host that the options give without one.
	DefaultPort string
	// Increment is set if a saved job's next run can begin where its last one ended.
	Increment *Increment
	// DiscardsRows says that the sink keeps nothing.
	DiscardsRows bool

	// Pushdown gives what Flink does with the filters of a table, or nil if it applies them itself.
	Pushdown func(Options) *Pushdown
	// Shipped says that every Flink has the connector.
	Shipped bool
	// Jars lists what a table needs on Flink's class path, besides its formats. By default that is a factory of this name.
	Jars func(Options) []jar.Need
	// Artifact names the Maven artifact that meets one of those needs, or gives "" for a need that it does not know.
	Artifact func(jar.Need, jar.Release) string
}

// Format declares a value of a format option.
type Format struct {
	Name      string
	Doc       string
	Changelog types.Changelog
	Options   []Option
	Metadata  []Metadata
	// Unchecked formats are known only by their name, their changelog and their jar. Flink judges their options.
	Unchecked bool

	// Rules checks the options together, and that the format can carry the columns.
	Rules func(c *Check, use FormatUse, columns []types.Field)
	// ExplainKey says why the format has no such key, or gives "".
	ExplainKey func(key string) string

	// Artifact names the Maven artifact that has the format, without a version. It is empty if every Flink has it.
	Artifact string
	// ThirdParty formats are neither in Flink nor among its artifacts.
	ThirdParty bool
}
