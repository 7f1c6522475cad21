package spec

import (
	"slices"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// formatUse is a format as one option of a table selects it.
type formatUse struct {
	name string
	// format is nil if its rules are not modelled.
	format *Format
	// prefix starts the keys of its options, such as "value.csv.".
	prefix  string
	options Options
}

func useFormat(options Options, selector string) formatUse {
	name := options[selector]
	prefix := strings.TrimSuffix(selector, "format") + name + "."
	return formatUse{name: name, format: formatNamed(name), prefix: prefix, options: withoutPrefix(options, prefix)}
}

// FormatOf returns the format that selector names, and its options without their prefix.
func FormatOf(options Options, selector Typed[string]) (string, Options) {
	use := useFormat(options, selector.Key)
	return use.name, use.options
}

// supported lists the keys that a table with these options and columns may have.
func (k *Connector) supported(options Options, columns []types.Field) []Option {
	all := declare(ConnectorName)
	for _, o := range k.Options {
		if strings.Contains(o.Key, "#") {
			continue
		}
		all = append(all, o)
		if use := useFormat(options, o.Key); o.Type == formatType && use.format != nil {
			for _, inner := range use.format.Options {
				inner.Key = use.prefix + inner.Key
				all = append(all, inner)
			}
		}
	}
	if k.schemaOptions != nil {
		all = append(all, k.schemaOptions(options, columns)...)
	}
	if !k.strict {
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
func (c *check) checkOptions() {
	c.selectFormats()
	supported := c.connector.supported(c.Options, c.Columns)
	meant := map[string]bool{}
	for _, key := range sortedKeys(c.Options) {
		if o, known := find(supported, key); known {
			c.checkValue(o, key)
		} else {
			meant[c.unknownKey(key, supported)] = true
		}
	}
	for _, o := range supported {
		if o.Required && !o.isSet(c.Options) && !meant[o.Key] {
			c.missing(o, "connector '"+c.connector.Name+"'")
		}
	}
}

func (c *check) selectFormats() {
	c.formats = map[string]formatUse{}
	for _, o := range c.connector.Options {
		if o.Type != formatType || !o.isSet(c.Options) {
			continue
		}
		use := useFormat(c.Options, o.Key)
		c.formats[o.Key] = use
		_, wellKnown := wellKnownFormats[use.name]
		switch {
		case use.format != nil:
		case wellKnown || c.registered(use.name):
			c.warn(diag.Unverified, AtValue, o.Key, "the options of format '%s' are not checked; Flink will judge them", use.name)
			c.match.Unverified = true
			c.needsFlink("format '%s' runs only on Flink", use.name)
		default:
			p := c.fail(diag.UnknownFormat, AtValue, o.Key, "unknown format '%s'", use.name)
			if !p.suggest(use.name, slices.Concat(formatNames(), sortedKeys(wellKnownFormats))) {
				p.hint("use one of %s", quoteAll(formatNames()))
			}
		}
	}
}

func formatNames() []string {
	var names []string
	for _, f := range Formats() {
		names = append(names, f.Name)
	}
	return names
}

func (c *check) checkValue(o Option, key string) {
	raw := c.Options[key]
	if err := o.valid(raw); err != nil {
		c.badValue(key, "%v", err).suggest(raw, o.Values)
	} else if o.FlinkOnly && o.appliesTo(c.role) && !strings.EqualFold(raw, o.Default) {
		c.needsFlink("option '%s' works only on Flink", key)
	}
}

// badValue reports that key's value is not what the format string describes.
func (c *check) badValue(key, format string, args ...any) *Problem {
	args = slices.Concat([]any{key}, args, []any{MaskValue(key, c.Options[key])})
	return c.fail(diag.InvalidOptionValue, AtValue, key, "option '%s' must be "+format+", not '%s'", args...)
}

func (c *check) missing(o Option, who string) *Problem {
	return c.fail(diag.MissingOption, AtOptions, "", "%s needs option '%s'", who, o.Key).hint("'%s': %s", o.Key, o.Doc)
}

// unknownKey reports a key that nothing declares, and returns the key that was probably meant.
func (c *check) unknownKey(key string, supported []Option) string {
	var p *Problem
	use, ofFormat := c.formatOwning(key)
	switch {
	case ofFormat && use.format == nil, c.belongsToMisspeltFormat(key):
		return ""
	case ofFormat && c.connector.laxFormatKeys:
		p = c.warn(diag.IgnoredOption, AtKey, key, "format '%s' has no option '%s'; it is ignored", use.name, key)
	case c.connector.openEnded:
		p = c.warn(diag.Unverified, AtKey, key, "option '%s' is not one that every release of connector '%s' has", key, c.connector.Name)
	default:
		p = c.fail(diag.UnknownOption, AtKey, key, "connector '%s' has no option '%s'", c.connector.Name, key)
	}
	var unset []string
	for _, o := range supported {
		if !o.isSet(c.Options) && !o.Deprecated && (!ofFormat || strings.HasPrefix(o.Key, use.prefix)) {
			unset = append(unset, o.Key)
		}
	}
	if meant, ok := probableKey(key, unset); ok {
		p.replaceWith(meant)
	} else {
		p.hint("%s", c.adviceOnKey(key, unset))
	}
	if p.Severity != diag.Error {
		return ""
	}
	return p.Fix
}

func (c *check) formatOwning(key string) (formatUse, bool) {
	for _, use := range c.formats {
		if strings.HasPrefix(key, use.prefix) {
			return use, true
		}
	}
	return formatUse{}, false
}

// belongsToMisspeltFormat keeps the options of a misspelt format from being reported as well.
func (c *check) belongsToMisspeltFormat(key string) bool {
	return slices.ContainsFunc(c.problems, func(p *Problem) bool {
		return p.Code == diag.UnknownFormat && strings.HasPrefix(key, strings.TrimSuffix(p.Key, "format")+p.Fix+".")
	})
}

// probableKey finds a slip of the fingers, or else a key that differs only by a prefix.
func probableKey(key string, candidates []string) (string, bool) {
	exact := slices.DeleteFunc(slices.Clone(candidates), func(k string) bool { return strings.HasSuffix(k, "*") })
	if near, ok := suggest.Closest(key, exact); ok {
		return near, true
	}
	for _, candidate := range exact {
		if strings.HasSuffix(candidate, "."+key) || strings.HasSuffix(key, "."+candidate) && strings.Contains(candidate, ".") {
			return candidate, true
		}
	}
	return "", false
}

func (c *check) adviceOnKey(key string, others []string) string {
	if strings.HasPrefix(key, "csv.") && (strings.Contains(key, "header") || strings.Contains(key, "first-line")) {
		return "Flink's csv format cannot skip a header; remove that line from the files, or set 'csv.ignore-parse-errors' = 'true'"
	}
	if owner, _, _ := strings.Cut(key, "."); formatNamed(owner) != nil {
		if _, used := c.formatOwning(key); !used {
			return "it is an option of format '" + owner + "', which this table does not use"
		}
	}
	if rest, ok := strings.CutPrefix(key, "fields."); ok && c.connector.schemaOptions != nil {
		return adviceOnFieldKey(rest, c.Columns, others)
	}
	if len(others) == 0 {
		return "remove it"
	}
	const shown = 12
	if len(others) > shown {
		return "its options include " + quoteAll(others[:shown])
	}
	return "its other options are " + quoteAll(others)
}

// together insists on all of the options or none.
func (c *check) together(options ...Option) {
	i := slices.IndexFunc(options, func(o Option) bool { return o.isSet(c.Options) })
	for _, o := range options {
		if i >= 0 && !o.isSet(c.Options) {
			c.fail(diag.MissingOption, AtKey, options[i].Key, "option '%s' needs option '%s' as well", options[i].Key, o.Key)
		}
	}
}

// needs insists on other because of the value that o has.
func (c *check) needs(o Typed[string], other Option) {
	if !other.isSet(c.Options) {
		c.fail(diag.MissingOption, AtValue, o.Key, "'%s' = '%s' needs option '%s'", o.Key, o.Get(c.Options), other.Key)
	}
}

func (c *check) conflict(key, other string) *Problem {
	return c.fail(diag.ConflictingOptions, AtKey, key, "options '%s' and '%s' cannot be used together", key, other)
}

func (c *check) atLeast(o Typed[int64], least int64) {
	if n, set := o.Lookup(c.Options); set && n < least {
		c.badValue(o.Key, "at least %d", least)
	}
}

// checkPattern sends to Flink a regular expression that only Java reads, and refuses one that nobody does.
func (c *check) checkPattern(key string) {
	pattern, set := c.Options[key]
	if _, err := WholeMatch(pattern); set && err != nil {
		if message := err.Error(); strings.Contains(message, "missing") || strings.Contains(message, "unexpected") {
			c.badValue(key, "a regular expression")
		} else {
			c.needsFlink("the regular expression in '%s' uses syntax that only Java has", key)
		}
	}
}

// formatOf applies the rules of the format that selector chose, and returns the changes it carries.
func (c *check) formatOf(selector Typed[string], columns []types.Field) types.Changelog {
	use := c.formats[selector.Key]
	if use.format != nil {
		use.format.rules(c, use, columns)
		return use.format.Changelog
	}
	if kinds, ok := wellKnownFormats[use.name]; ok {
		return kinds
	}
	return c.permissiveChangelog()
}
