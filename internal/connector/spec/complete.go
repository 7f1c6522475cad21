package spec

import (
	"slices"

	"sluice/internal/sql/types"
)

// CompleteKeys lists the options that a table could still set, the required ones first.
func CompleteKeys(options Options, columns []types.Field) []Option {
	var required, optional []Option
	for _, o := range supportedBy(options, columns) {
		switch {
		case o.IsSet(options), o.Deprecated, o.isWildcard():
		case o.Required:
			required = append(required, o)
		default:
			optional = append(optional, o)
		}
	}
	return append(required, optional...)
}

// Describe returns the declaration of one of a table's keys.
func Describe(options Options, columns []types.Field, key string) (Option, bool) {
	return find(supportedBy(options, columns), key)
}

// CompleteValues lists the values that key can take, where they can be listed.
func CompleteValues(options Options, key string) []string {
	o, found := Describe(options, nil, key)
	if !found { // It may be the key of a column.
		o, _ = find(declarationOf(options).Options, key)
	}
	switch {
	case key == ConnectorName.Key:
		return slices.Concat(connectorNames(), uncheckedConnectorNames())
	case o.Type == formatType:
		return slices.Concat(formatNames(), uncheckedFormatNames())
	case o.Type == "boolean":
		return []string{"true", "false"}
	}
	return o.Values
}

func supportedBy(options Options, columns []types.Field) []Option {
	if c := publicConnector(ConnectorName.Get(options)); c != nil {
		return c.supported(options, columns)
	}
	return Declare(ConnectorName)
}
