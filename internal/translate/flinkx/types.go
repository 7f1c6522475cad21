package flinkx

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/sql/types"
)

var typeName = regexp.MustCompile(`^(?:unsigned )?(\w+)\s*(?:\(\s*(\d{1,9})\s*(?:,\s*(\d{1,9})\s*)?\))?`)

// anyDecimal stands for a decimal whose digits are not given.
const anyDecimal = "DECIMAL(38, 18)"

// kinds gives the Flink type for each name that plugins use, where its arguments do not matter.
var kinds = func() map[string]string {
	byName := map[string]string{}
	for kind, names := range map[string]string{
		"BOOLEAN":  "boolean bool",
		"TINYINT":  "tinyint byte",
		"SMALLINT": "smallint short year int2 smallserial",
		"INT":      "int integer mediumint int4 serial",
		"BIGINT":   "bigint long id int8 bigserial",
		"FLOAT":    "float float4",
		"DOUBLE":   "double real float8",
		"DATE":     "date",
		"TIME(0)":  "time",
		"BYTES": "bit binary varbinary bytes bytea blob tinyblob mediumblob longblob geometry point linestring polygon " +
			"multipoint multilinestring multipolygon geomcollection geometrycollection",
	} {
		for _, name := range strings.Fields(names) {
			byName[name] = kind
		}
	}
	return byName
}()

// unsignedKinds hold the unsigned form of each integer.
var unsignedKinds = map[string]string{"TINYINT": "SMALLINT", "SMALLINT": "INT", "INT": "BIGINT", "BIGINT": "DECIMAL(20, 0)"}

// flinkType gives the type that holds one which a job names, or nothing if it names none. What is unknown is text.
func flinkType(declared string) string {
	declared = strings.ToLower(strings.TrimSpace(declared))
	if declared == "" {
		return ""
	}
	m := typeName.FindStringSubmatch(declared)
	if m == nil {
		return text
	}
	base, precision, scale := m[1], m[2], m[3]
	digits, _ := strconv.Atoi(precision) // No digits are zero.

	switch isDecimal := slices.Contains([]string{"decimal", "numeric", "bigdecimal"}, base); {
	case base == "datetime" || base == "timestamp" || base == "timestamptz":
		return "TIMESTAMP(" + cmp.Or(precision, "6") + ")"
	case isDecimal && precision == "":
		return anyDecimal
	case isDecimal && digits <= types.MaxDecimalPrecision:
		return "DECIMAL(" + precision + ", " + cmp.Or(scale, "0") + ")"
	case base == "bit" && digits == 1:
		return "BOOLEAN"
	case strings.Contains(declared, "unsigned"):
		return cmp.Or(unsignedKinds[kinds[base]], kinds[base], text)
	}
	return cmp.Or(kinds[base], text)
}

func family(kind string) string {
	base, _, _ := strings.Cut(kind, "(")
	return base
}

func isDated(kind string) bool { return kind == "DATE" || strings.HasPrefix(kind, "TIMESTAMP") }

func isInteger(kind string) bool { return strings.HasSuffix(kind, "INT") }

func isNumeric(kind string) bool {
	return isInteger(kind) || slices.Contains([]string{"FLOAT", "DOUBLE", "DECIMAL"}, family(kind))
}
