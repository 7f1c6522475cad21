package spec

import (
	"strings"

	"sluice/internal/sql/types"
)

var escapedCharacter = Custom("character", parseEscapedCharacter)

// Options of csv.
var (
	CSVDelimiter      = escapedCharacter("field-delimiter", `Separates fields; Java escapes such as \t are read.`, Default(","))
	CSVQuote          = Character("quote-character", "Encloses a field.", Default(`"`))
	CSVDisableQuote   = Boolean("disable-quote-character", "Treat quotes as ordinary text.", Default("false"))
	CSVComments       = Boolean("allow-comments", "Skip lines that start with #.", Default("false"), Only(Reading))
	CSVArrayDelimiter = Character("array-element-delimiter", "Separates the elements of an array or a row.", Default(";"))
	CSVEscape         = Character("escape-character", "Takes the next character literally.")
	CSVNullLiteral    = Text("null-literal", "The text that stands for NULL.")
	CSVScientific     = Boolean("write-bigdecimal-in-scientific-notation", "Write the DECIMAL 1000 as 1E+3.", Default("true"), Only(Sink))
)

var csvFormat = &Format{
	Name:      "csv",
	Doc:       "Separated values, without a header.",
	Changelog: types.Insert,
	Options: Declare(
		CSVDelimiter, CSVQuote, CSVDisableQuote, CSVComments, IgnoreParseErrors,
		CSVArrayDelimiter, CSVEscape, CSVNullLiteral, CSVScientific,
	),
	Rules:      csvRules,
	ExplainKey: explainCSVKey,
}

func csvRules(c *Check, use FormatUse, columns []types.Field) {
	if CSVDisableQuote.Get(use.Options) && CSVQuote.IsSet(use.Options) {
		c.Conflict(use.Prefix+CSVQuote.Key, use.Prefix+CSVDisableQuote.Key)
	}
	c.CheckTypes("format 'csv'", columns, func(t types.Type, depth int) string {
		switch {
		case t.Kind == types.KindMap, t.Kind == types.KindMultiset, t.IsInterval(), t.Kind == types.KindOpaque:
			return "it has no way to write a " + t.Kind.String()
		case t.IsNested() && depth > 0:
			return "arrays and rows may hold only simple values"
		}
		return ""
	})
}

func explainCSVKey(key string) string {
	if strings.Contains(key, "header") || strings.Contains(key, "first-line") {
		return "Flink's csv format cannot skip a header; remove that line from the files, or set 'csv.ignore-parse-errors' = 'true'"
	}
	return ""
}
