package spec

import (
	"slices"
	"strings"

	"sluice/internal/sql/types"
)

// CompleteKeys lists the options that a table could still set, the required ones first.
func CompleteKeys(options Options, columns []types.Field) []Option {
	var needed, optional []Option
	for _, o := range supportedBy(options, columns) {
		switch {
		case o.isSet(options), o.Deprecated, strings.HasSuffix(o.Key, "*"):
		case o.Required:
			needed = append(needed, o)
		default:
			optional = append(optional, o)
		}
	}
	return append(needed, optional...)
}

// Describe returns the declaration of one of a table's keys.
func Describe(options Options, columns []types.Field, key string) (Option, bool) {
	return find(supportedBy(options, columns), key)
}

// CompleteValues lists the values that key can take, where they can be listed.
func CompleteValues(options Options, key string) []string {
	o, _ := Describe(options, nil, key)
	switch {
	case key == ConnectorName.Key:
		return slices.Concat(connectorNames(), wellKnownConnectors)
	case o.Type == formatType:
		return slices.Concat(formatNames(), sortedKeys(wellKnownFormats))
	case o.Type == "boolean", strings.HasPrefix(key, "fields.") && strings.HasSuffix(key, ".var-len"):
		return []string{"true", "false"}
	case strings.HasPrefix(key, "fields.") && strings.HasSuffix(key, ".kind"):
		return GenKind.Values
	}
	return o.Values
}

func supportedBy(options Options, columns []types.Field) []Option {
	if c := connectorNamed(ConnectorName.Get(options)); c != nil {
		return c.supported(options, columns)
	}
	return declare(ConnectorName)
}
