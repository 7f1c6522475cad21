package spec

import (
	"strings"

	"sluice/internal/base/jar"
	"sluice/internal/sql/types"
)

// formats is the one list of formats. Each that is checked has its declaration in a file format_NAME.go.
var formats = []*Format{
	csvFormat,
	jsonFormat,
	rawFormat,
	avroFormat,
	debeziumFormat,
	canalFormat,
	maxwellFormat,

	{Name: "avro-confluent", Unchecked: true, Changelog: types.Insert, Artifact: confluentArtifact},
	{Name: "changelog-json", Unchecked: true, Changelog: types.AllChanges, ThirdParty: true},
	{Name: "debezium-avro-confluent", Unchecked: true, Changelog: types.AllChanges, Artifact: confluentArtifact},
	{Name: "ogg-json", Unchecked: true, Changelog: types.AllChanges},
	{Name: "orc", Unchecked: true, Changelog: types.Insert, Artifact: jar.FlinkGroup + "flink-sql-orc"},
	{Name: "parquet", Unchecked: true, Changelog: types.Insert, Artifact: jar.FlinkGroup + "flink-sql-parquet"},
	{Name: "protobuf", Unchecked: true, Changelog: types.Insert, Artifact: jar.FlinkGroup + "flink-sql-protobuf"},
}

const confluentArtifact = jar.FlinkGroup + "flink-sql-avro-confluent-registry"

// IgnoreParseErrors belongs to csv, json and the formats built on json.
var IgnoreParseErrors = Boolean("ignore-parse-errors",
	"Read a bad field as NULL and skip a bad record, instead of failing.", Default("false"), Only(Reading))

// Formats lists the formats whose options are checked.
func Formats() (checked []*Format) {
	for _, f := range formats {
		if !f.Unchecked {
			checked = append(checked, f)
		}
	}
	return checked
}

func formatNamed(name string) *Format {
	for _, f := range formats {
		if f.Name == name {
			return f
		}
	}
	return nil
}

func formatNames() (names []string) {
	for _, f := range Formats() {
		names = append(names, f.Name)
	}
	return names
}

func uncheckedFormatNames() (names []string) {
	for _, f := range formats {
		if f.Unchecked {
			names = append(names, f.Name)
		}
	}
	return names
}

// FormatUse is a format as one option of a table selects it.
type FormatUse struct {
	Name string
	// Format is nil if it has no declaration.
	Format *Format
	// Prefix starts the keys of its options, such as "value.csv.".
	Prefix string
	// Options are without that prefix.
	Options Options
}

// FormatOf returns the format that selector names, and its options without their prefix.
func FormatOf(options Options, selector Typed[string]) (string, Options) {
	use := useFormat(options, selector.Key)
	return use.Name, use.Options
}

// RecordFormatOf is FormatOf for a table's records, or for their values if they also have keys. The name is "" if it has none.
func RecordFormatOf(options Options) (string, Options) {
	for _, selector := range []string{"format", "value.format"} {
		if options[selector] != "" {
			use := useFormat(options, selector)
			return use.Name, use.Options
		}
	}
	return "", nil
}

func useFormat(options Options, selector string) FormatUse {
	name := options[selector]
	prefix := formatPrefix(selector, name)
	return FormatUse{Name: name, Format: formatNamed(name), Prefix: prefix, Options: underPrefix(options, prefix)}
}

func formatPrefix(selector, name string) string {
	return strings.TrimSuffix(selector, "format") + name + "."
}

func (use FormatUse) checked() bool { return use.Format != nil && !use.Format.Unchecked }

// supported lists the format's options as a table spells them.
func (use FormatUse) supported() (options []Option) {
	if use.Format == nil {
		return nil
	}
	for _, o := range use.Format.Options {
		o.Key = use.Prefix + o.Key
		options = append(options, o)
	}
	return options
}
