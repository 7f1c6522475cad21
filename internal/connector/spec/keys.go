package spec

import (
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// supported lists the keys that a table with these options and columns may have.
func (c *Connector) supported(options Options, columns []types.Field) []Option {
	all := Declare(ConnectorName)
	for _, o := range c.Options {
		if strings.Contains(o.Key, "#") {
			continue
		}
		all = append(all, o)
		if o.Type == formatType {
			all = append(all, useFormat(options, o.Key).supported()...)
		}
	}
	if c.ColumnOptions != nil {
		all = append(all, c.ColumnOptions(options, columns)...)
	}
	if !c.NoCommonOptions {
		all = append(all, commonOptions...)
	}
	return all
}

// find prefers a key's own declaration to a wildcard that covers it.
func find(options []Option, key string) (Option, bool) {
	i := slices.IndexFunc(options, func(o Option) bool { return o.Key == key })
	if i < 0 {
		i = slices.IndexFunc(options, func(o Option) bool { return o.matches(key) })
	}
	if i < 0 {
		return Option{}, false
	}
	return options[i], true
}

// checkOptions checks each key and value on its own.
func (c *Check) checkOptions() {
	c.selectFormats()
	supported := c.connector.supported(c.Options, c.Columns)

	// A required key that is misspelt is not reported as missing too.
	misspelt := map[string]bool{}
	for _, key := range sortedKeys(c.Options) {
		if o, known := find(supported, key); known {
			c.checkValue(o, key)
			continue
		}
		meant := c.unknownKey(key, supported)
		misspelt[meant] = true
	}

	for _, o := range supported {
		if o.Required && !o.IsSet(c.Options) && !misspelt[o.Key] {
			c.Missing(o, "connector '"+c.connector.Name+"'")
		}
	}
}

func (c *Check) selectFormats() {
	c.formats = map[string]FormatUse{}
	for _, o := range c.connector.Options {
		if o.Type != formatType || !o.IsSet(c.Options) {
			continue
		}
		use := useFormat(c.Options, o.Key)
		c.formats[o.Key] = use
		switch {
		case use.checked():
		case use.Format != nil || c.inUserJar(use.Name):
			c.Warn(diag.Unverified, AtValue, o.Key, "the options of format '%s' are not checked; Flink will judge them", use.Name)
			c.Match.Unverified = true
			c.NeedsFlink("format '%s' runs only on Flink", use.Name)
		default:
			p := c.Fail(diag.UnknownFormat, AtValue, o.Key, "unknown format '%s'", use.Name)
			p.WithHint("use one of %s", QuoteAll(formatNames()))
			p.Suggest(use.Name, slices.Concat(formatNames(), uncheckedFormatNames()))
		}
	}
}

func (c *Check) checkValue(o Option, key string) {
	raw := c.Options[key]
	if err := o.validate(raw); err != nil {
		c.BadValue(key, "%v", err).Suggest(raw, o.Values)
	} else if o.FlinkOnly && o.AppliesTo(c.Role) && !strings.EqualFold(raw, o.Default) {
		c.NeedsFlink("option '%s' works only on Flink", key)
	}
}

// unknownKey reports a key that nothing declares. If that is an error, it returns the key that was probably meant.
func (c *Check) unknownKey(key string, supported []Option) string {
	var p *Problem
	use, ofFormat := c.formatOwning(key)
	switch {
	case ofFormat && !use.checked(), c.belongsToMisspeltFormat(key):
		return ""
	case ofFormat && c.connector.IgnoresUnknownFormatKeys:
		p = c.Warn(diag.IgnoredOption, AtKey, key, "format '%s' has no option '%s'; it is ignored", use.Name, key)
	case c.connector.OpenEnded:
		p = c.Warn(diag.Unverified, AtKey, key, "option '%s' is not one that every release of connector '%s' has", key, c.connector.Name)
	default:
		p = c.Fail(diag.UnknownOption, AtKey, key, "connector '%s' has no option '%s'", c.connector.Name, key)
	}

	var unset []string
	for _, o := range supported {
		if !o.IsSet(c.Options) && !o.Deprecated && strings.HasPrefix(o.Key, use.Prefix) {
			unset = append(unset, o.Key)
		}
	}
	if meant, ok := probableKey(key, unset); ok {
		p.ReplaceWith(meant)
	} else {
		p.WithHint("%s", c.explainKey(key, unset))
	}

	if p.Severity != diag.Error {
		return ""
	}
	return p.Fix
}

func (c *Check) formatOwning(key string) (FormatUse, bool) {
	for _, use := range c.formats {
		if strings.HasPrefix(key, use.Prefix) {
			return use, true
		}
	}
	return FormatUse{}, false
}

// belongsToMisspeltFormat keeps the options of a misspelt format from being reported as well.
func (c *Check) belongsToMisspeltFormat(key string) bool {
	return slices.ContainsFunc(c.problems, func(p *Problem) bool {
		return p.Code == diag.UnknownFormat && strings.HasPrefix(key, formatPrefix(p.Key, p.Fix))
	})
}

// probableKey finds a typing error, or else a key that differs only by a prefix.
func probableKey(key string, candidates []string) (string, bool) {
	exact := slices.DeleteFunc(slices.Clone(candidates), func(k string) bool { return strings.HasSuffix(k, "*") })
	if near, ok := suggest.Closest(key, exact); ok {
		return near, true
	}
	for _, candidate := range exact {
		lacksPrefix := strings.HasSuffix(candidate, "."+key)
		hasExtraPrefix := strings.HasSuffix(key, "."+candidate) && strings.Contains(candidate, ".")
		if lacksPrefix || hasExtraPrefix {
			return candidate, true
		}
	}
	return "", false
}

// explainKey gives the hint for an unknown key that is near no other.
func (c *Check) explainKey(key string, unset []string) string {
	if reason := c.explainFormatKey(key); reason != "" {
		return reason
	}
	if explain := c.connector.ExplainKey; explain != nil {
		if reason := explain(key, c.Columns, unset); reason != "" {
			return reason
		}
	}

	const shown = 12
	switch {
	case len(unset) == 0:
		return "remove it"
	case len(unset) > shown:
		return "its options include " + QuoteAll(unset[:shown])
	}
	return "its other options are " + QuoteAll(unset)
}

func (c *Check) explainFormatKey(key string) string {
	name, rest, _ := strings.Cut(key, ".")
	format := formatNamed(name)
	if format == nil || format.Unchecked {
		return ""
	}
	if format.ExplainKey != nil {
		if reason := format.ExplainKey(rest); reason != "" {
			return reason
		}
	}
	if _, used := c.formatOwning(key); !used {
		return "it is an option of format '" + name + "', which this table does not use"
	}
	return ""
}
