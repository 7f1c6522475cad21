package spec

import (
	"fmt"
	"slices"
	"strings"

	"sluice/internal/mask"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

// Check is the checking of one use of one table. A connector's rules read the table from it, report problems to it,
// and fill in its Match.
type Check struct {
	Table
	Context
	// Role is Scan or Sink.
	Role  Role
	Match Match

	connector *Connector
	problems  []*Problem
	// legacyKeys maps a translated key back to the legacy key that it came from.
	legacyKeys map[string]string
	// formats are the formats in use, by the key that selects each.
	formats map[string]FormatUse
}

// Fail reports an error.
func (c *Check) Fail(code diag.Code, at Place, key, format string, args ...any) *Problem {
	p := &Problem{Severity: diag.Error, Code: code, At: at, Key: key, Message: fmt.Sprintf(format, args...)}
	c.problems = append(c.problems, p)
	return p
}

// Warn reports a warning.
func (c *Check) Warn(code diag.Code, at Place, key, format string, args ...any) *Problem {
	p := c.Fail(code, at, key, format, args...)
	p.Severity = diag.Warning
	return p
}

// FlinkDiffers warns that the two engines give different results. The message says what each does.
func (c *Check) FlinkDiffers(at Place, key, format string, args ...any) *Problem {
	return c.Warn(diag.FlinkDiffers, at, key, format, args...)
}

// FlinkRefuses reports what only the embedded engine runs. For a cluster that is an error.
func (c *Check) FlinkRefuses(at Place, key, format string, args ...any) *Problem {
	p := c.FlinkDiffers(at, key, "Flink refuses table %q: %s", c.Name, fmt.Sprintf(format, args...))
	if c.ForFlink {
		p.Severity = diag.Error
	}
	return p
}

// Failed reports whether there has been an error.
func (c *Check) Failed() bool {
	return slices.ContainsFunc(c.problems, func(p *Problem) bool { return p.Severity == diag.Error })
}

// NeedsFlink records why the embedded engine cannot serve the table. Only the first reason is kept.
func (c *Check) NeedsFlink(format string, args ...any) {
	if c.Match.Unsupported == "" {
		c.Match.Unsupported = fmt.Sprintf(format, args...)
	}
}

// SetBounded records whether a scan ends, which batch mode insists on. The hint says how to make it end.
func (c *Check) SetBounded(bounded bool, hint string) {
	c.Match.Bounded = bounded
	if c.Batch && c.Role == Scan && !bounded {
		c.Fail(diag.ConnectorMisuse, AtUse, "", "table %q is unbounded, which batch mode cannot read", c.Name).WithHint("%s", hint)
	}
}

// BadValue reports that key's value is not what the format string describes.
func (c *Check) BadValue(key, format string, args ...any) *Problem {
	wanted := fmt.Sprintf(format, args...)
	shown := mask.Value(key, c.Options[key])
	return c.Fail(diag.InvalidOptionValue, AtValue, key, "option '%s' must be %s, not '%s'", key, wanted, shown)
}

// Missing reports that who needs an option which the table lacks.
func (c *Check) Missing(o Option, who string) *Problem {
	return c.Fail(diag.MissingOption, AtOptions, "", "%s needs option '%s'", who, o.Key).WithHint("'%s': %s", o.Key, o.Doc)
}

// Together insists on all of the options or none.
func (c *Check) Together(options ...Option) {
	first := slices.IndexFunc(options, func(o Option) bool { return o.IsSet(c.Options) })
	if first < 0 {
		return
	}
	for _, o := range options {
		if !o.IsSet(c.Options) {
			c.missingCompanion(options[first].Key, o.Key)
		}
	}
}

func (c *Check) missingCompanion(key, companion string) {
	c.Fail(diag.MissingOption, AtKey, key, "option '%s' needs option '%s' as well", key, companion)
}

// Requires insists on other because of the value that o has.
func (c *Check) Requires(o Typed[string], other Option) {
	if !other.IsSet(c.Options) {
		c.Fail(diag.MissingOption, AtValue, o.Key, "'%s' = '%s' needs option '%s'", o.Key, o.Get(c.Options), other.Key)
	}
}

// Conflict reports two keys that exclude each other.
func (c *Check) Conflict(key, other string) *Problem {
	return c.Fail(diag.ConflictingOptions, AtKey, key, "options '%s' and '%s' cannot be used together", key, other)
}

// AtLeast refuses a number below least.
func (c *Check) AtLeast(o Typed[int64], least int64) {
	if n, set := o.Lookup(c.Options); set && n < least {
		c.BadValue(o.Key, "at least %d", least)
	}
}

// CheckPattern sends to Flink a regular expression that only Java reads, and refuses one that nobody does.
func (c *Check) CheckPattern(key string) {
	_, err := WholeMatch(c.Options[key])
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "missing"), strings.Contains(err.Error(), "unexpected"):
		c.BadValue(key, "a regular expression")
	default:
		c.NeedsFlink("the regular expression in '%s' uses syntax that only Java has", key)
	}
}

// CheckFormat applies the rules of the format that selector chose, and returns the changes that it carries.
func (c *Check) CheckFormat(selector Typed[string], columns []types.Field) types.Changelog {
	use := c.formats[selector.Key]
	if use.Format == nil {
		return c.permissiveChangelog()
	}
	if use.Format.Rules != nil {
		use.Format.Rules(c, use, columns)
	}
	return use.Format.Changelog
}

// FormatMetadata lists the metadata of the format that selector chose.
func (c *Check) FormatMetadata(selector Typed[string]) []Metadata {
	if format := c.formats[selector.Key].Format; format != nil {
		return format.Metadata
	}
	return nil
}

// CheckTypes reports each column in which objection finds fault with a type, at any depth.
func (c *Check) CheckTypes(who string, columns []types.Field, objection func(t types.Type, depth int) string) {
	for _, column := range columns {
		if reason := firstObjection(column.Type, 0, objection); reason != "" {
			c.Fail(diag.ConnectorSchema, AtColumn, column.Name,
				"%s cannot carry column %q of type %s: %s", who, column.Name, column.Type, reason)
		}
	}
}

func firstObjection(t types.Type, depth int, objection func(t types.Type, depth int) string) string {
	if t.IsUnchecked() {
		return ""
	}
	if reason := objection(t, depth); reason != "" {
		return reason
	}
	for _, field := range t.Fields {
		if reason := firstObjection(field.Type, depth+1, objection); reason != "" {
			return reason
		}
	}
	return ""
}
