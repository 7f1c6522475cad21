package spec

import (
	"slices"
	"strings"

	"sluice/internal/sql/types"
)

// Options of json, most of which the change formats share.
var (
	JSONFailOnMissing = Boolean("fail-on-missing-field", "Fail when a record lacks a column.", Default("false"), Only(Reading))
	JSONParser        = Boolean("decode.json-parser.enabled",
		"Use Flink's streaming decoder; its older tree decoder coerces a few values differently.", Default("true"), Only(Reading))
	JSONTimestamps = ExactEnum("timestamp-format.standard", "SQL puts a space between date and time, ISO-8601 a T.",
		[]string{"SQL", "ISO-8601"}, Default("SQL"))
	JSONNullKeyMode = Text("map-null-key.mode", "What to do with a map's NULL key.",
		Offering("FAIL", "DROP", "LITERAL"), Default("FAIL"), Only(Sink))
	JSONNullKeyLiteral = Text("map-null-key.literal", "The key written for NULL in mode LITERAL.", Default("null"), Only(Sink))
	JSONPlainDecimals  = Boolean("encode.decimal-as-plain-number", "Never write a DECIMAL in scientific notation.",
		Default("false"), Only(Sink))
	JSONIgnoreNulls = Boolean("encode.ignore-null-fields", "Leave out fields that are NULL.", Default("false"), Only(Sink))

	sharedJSONOptions = Declare(IgnoreParseErrors, JSONTimestamps, JSONNullKeyMode, JSONNullKeyLiteral, JSONPlainDecimals, JSONIgnoreNulls)
)

var jsonFormat = &Format{
	Name:      "json",
	Doc:       "One JSON object for each row.",
	Changelog: types.Insert,
	Options:   slices.Concat(Declare(JSONFailOnMissing, JSONParser), sharedJSONOptions),
	Rules: func(c *Check, use FormatUse, columns []types.Field) {
		if c.Role != Sink && JSONFailOnMissing.Get(use.Options) && IgnoreParseErrors.Get(use.Options) {
			c.Conflict(use.Prefix+IgnoreParseErrors.Key, use.Prefix+JSONFailOnMissing.Key)
		}
		if c.Role != Sink && !JSONParser.Get(use.Options) {
			c.FlinkDiffers(AtValue, use.Prefix+JSONParser.Key,
				"Flink's tree decoder coerces a few values otherwise than its streaming one, which the embedded engine follows")
		}
		sharedJSONRules(c, use, columns)
	},
}

func sharedJSONRules(c *Check, use FormatUse, columns []types.Field) {
	modes := JSONNullKeyMode.Values
	if mode := JSONNullKeyMode.Get(use.Options); c.Role == Sink && !slices.Contains(modes, strings.ToUpper(mode)) {
		c.BadValue(use.Prefix+JSONNullKeyMode.Key, "one of %s", QuoteAll(modes)).Suggest(mode, modes)
	}
	c.CheckTypes("format '"+use.Name+"'", columns, keysMustBeText)
}

func keysMustBeText(t types.Type, _ int) string {
	if (t.Kind == types.KindMap || t.Kind == types.KindMultiset) && !t.Key().IsText() {
		return "the keys of a map must be strings"
	}
	return ""
}
