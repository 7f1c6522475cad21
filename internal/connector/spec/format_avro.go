package spec

import (
	"sluice/internal/base/jar"
	"sluice/internal/sql/types"
)

// Options of avro.
var (
	AvroEncoding     = Enum("encoding", "How a message is encoded.", []string{"binary", "json"}, Default("binary"), FlinkOnly)
	AvroLegacyStamps = Boolean("timestamp_mapping.legacy",
		"Give TIMESTAMP Avro's type for instants, which leaves none for TIMESTAMP_LTZ.", Default("true"))
	avroCodec = Text("codec", "Compression of files.", Default("snappy"), Only(Sink), NoEffect)
)

var avroFormat = &Format{
	Name:      "avro",
	Doc:       "Avro records, with the schema derived from the table.",
	Changelog: types.Insert,
	Options:   Declare(AvroEncoding, AvroLegacyStamps, avroCodec),
	Rules:     avroRules,
	Artifact:  jar.FlinkGroup + "flink-sql-avro",
}

func avroRules(c *Check, use FormatUse, columns []types.Field) {
	c.CheckTypes("format 'avro'", columns, func(t types.Type, depth int) string {
		switch {
		case t.Kind == types.KindTimestampLTZ && AvroLegacyStamps.Get(use.Options):
			return "TIMESTAMP_LTZ needs '" + use.Prefix + AvroLegacyStamps.Key + "' = 'false'"
		case t.IsTimestamp() && t.Precision > 6:
			return "a timestamp may have at most 6 fractional digits"
		case t.Kind == types.KindTime && t.Precision > 3:
			return "a time may have at most 3 fractional digits"
		case t.IsInterval(), t.Kind == types.KindOpaque:
			return "Avro has no such type"
		}
		return keysMustBeText(t, depth)
	})
}
