package spec

import (
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// Options of raw.
var (
	RawCharset    = Text("charset", "The encoding of a string.", Default("UTF-8"))
	RawEndianness = Enum("endianness", "The byte order of a number.", []string{"big-endian", "little-endian"}, Default("big-endian"))
)

var rawFormat = &Format{
	Name:      "raw",
	Doc:       "A message or a line as the value of the only column.",
	Changelog: types.Insert,
	Options:   Declare(RawCharset, RawEndianness),
	Rules:     rawRules,
}

func rawRules(c *Check, _ FormatUse, columns []types.Field) {
	if len(columns) != 1 {
		c.Fail(diag.ConnectorSchema, AtUse, "",
			"format 'raw' needs exactly one physical column, but table %q gives it %d", c.Name, len(columns))
		return
	}
	c.CheckTypes("format 'raw'", columns, func(t types.Type, _ int) string {
		switch {
		case t.IsText(), t.IsBinary(), t.IsInteger(), t.IsApproximate(), t.Kind == types.KindBoolean, t.Kind == types.KindOpaque:
			return ""
		}
		return "it takes a string, bytes, a boolean, an integer or a floating-point number"
	})
}
