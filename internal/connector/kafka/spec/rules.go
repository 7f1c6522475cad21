package kafkaspec

import (
	"cmp"
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/types"
)

const plainRowsWanted = "a format of plain rows, such as 'json'"

func plainRules(c *spec.Check) {
	checkPlainOptions(c)
	if len(c.PrimaryKey) > 0 && c.Match.Changelog == types.Insert && !c.Match.Unverified && !c.Failed() {
		format := ValueFormat(c.Options).Get(c.Options)
		c.Fail(diag.ConnectorSchema, spec.AtUse, "",
			"table %q cannot have a PRIMARY KEY: connector 'kafka' with format '%s' carries only inserts", c.Name, format).
			WithHint("remove the key, or use connector 'upsert-kafka'")
	}
}

func legacyUpsertRules(c *spec.Check) {
	checkPlainOptions(c)
	if c.Role == spec.Sink {
		c.Match.Changelog = types.AllChanges
	}
}

func upsertRules(c *spec.Check) {
	if len(c.PrimaryKey) == 0 {
		c.Fail(diag.ConnectorSchema, spec.AtUse, "",
			"table %q needs a PRIMARY KEY, which connector 'upsert-kafka' uses as the message's key", c.Name).
			WithHint("add PRIMARY KEY (...) NOT ENFORCED")
		return
	}

	checkSharedOptions(c)
	valueChanges := checkFormats(c)
	if valueChanges != types.Insert && !c.Match.Unverified {
		c.BadValue(valueFormat.Key, plainRowsWanted)
	}
	c.Match.Changelog = types.UpdateAfter | types.Delete
	if c.Role == spec.Sink {
		c.Match.Changelog |= types.Insert
	}

	if (FlushRows.Get(c.Options) > 0) != (FlushInterval.Get(c.Options) > 0) {
		c.Fail(diag.ConflictingOptions, spec.AtOptions, "",
			"'%s' and '%s' must both be above zero, or neither", FlushRows.Key, FlushInterval.Key)
	}
}

func checkPlainOptions(c *spec.Check) {
	switch {
	case !Format.IsSet(c.Options) && !valueFormat.IsSet(c.Options):
		c.Missing(Format.Option, "connector 'kafka'")
		return
	case Format.IsSet(c.Options) && valueFormat.IsSet(c.Options):
		c.Warn(diag.IgnoredOption, spec.AtKey, valueFormat.Key, "option 'value.format' is ignored, since 'format' is set")
	}

	checkKeyFields(c)
	checkSharedOptions(c)
	c.Match.Changelog = checkFormats(c)
	if c.Role == spec.Sink {
		checkPartitioner(c)
	} else {
		checkPosition(c, StartMode, StartTime.Option, StartOffsets.Option)
	}
}

func checkKeyFields(c *spec.Check) {
	c.Together(KeyFormat.Option, keyFields.Option)
	for _, name := range keyFields.Get(c.Options) {
		if columnIndex(c.Columns, name) >= 0 {
			continue
		}
		p := c.Fail(diag.InvalidOptionValue, spec.AtValue, keyFields.Key, "'key.fields' names %q, which is not a physical column", name)
		if strings.Contains(name, ",") {
			p.ReplaceWith(strings.ReplaceAll(c.Options[keyFields.Key], ",", ";"))
		}
	}
}

func checkPartitioner(c *spec.Check) {
	switch name := Partitioner.Get(c.Options); {
	case name == "round-robin" && keyFields.IsSet(c.Options):
		c.Conflict(Partitioner.Key, keyFields.Key).WithHint("'round-robin' would scatter the messages of one key")
	case slices.Contains(Partitioner.Values, name):
	case strings.Contains(name, "."):
		c.NeedsFlink("a partitioner class works only on Flink")
	default:
		c.BadValue(Partitioner.Key, "one of %s, or a class", spec.QuoteAll(Partitioner.Values)).Suggest(name, Partitioner.Values)
	}
}

func checkSharedOptions(c *spec.Check) {
	checkTopics(c)
	checkProperties(c)
	if c.Role == spec.Scan {
		checkPosition(c, EndMode, EndTime.Option, EndOffsets.Option)
		c.SetBounded(EndMode.Get(c.Options) != "unbounded", "set '"+EndMode.Key+"' = 'latest-offset'")
	} else if ExactlyOnce(c.Options) {
		c.Requires(guaranteeOption(c.Options), TransactionPrefix.Option)
	}

	usesSASL := strings.HasPrefix(strings.ToUpper(protocol.Get(c.Options)), "SASL")
	chosen := cmp.Or(mechanism.Get(c.Options), "GSSAPI")
	if usesSASL && !slices.Contains(Mechanisms, strings.ToUpper(chosen)) {
		c.NeedsFlink("the SASL mechanism %s works only on Flink", chosen)
	}
}

func checkTopics(c *spec.Check) {
	hasTopics := Topics.IsSet(c.Options)
	hasPattern := TopicPattern.IsSet(c.Options)
	switch {
	case hasTopics && hasPattern:
		c.Conflict(TopicPattern.Key, Topics.Key)
	case hasPattern:
		c.CheckPattern(TopicPattern.Key)
	case !hasTopics:
		c.Missing(Topics.Option, "connector '"+c.Match.Connector+"'")
	case len(Topics.Get(c.Options)) == 0:
		c.BadValue(Topics.Key, "the name of a topic")
	}
}

// checkFormats checks the formats of the key and the value, and returns the changes that the value's carries.
func checkFormats(c *spec.Check) types.Changelog {
	key, value := Layout(c.Options, c.Columns, c.PrimaryKey)
	checkKeyPrefix(c, key)
	if KeyFormat.IsSet(c.Options) && len(key) > 0 {
		keyChanges := c.CheckFormat(KeyFormat, pick(c.Columns, key))
		if keyChanges != types.Insert && !c.Match.Unverified {
			c.BadValue(KeyFormat.Key, plainRowsWanted)
		}
	}

	selector := ValueFormat(c.Options)
	c.Match.Metadata = slices.Clip(c.Match.Metadata)
	for _, m := range c.FormatMetadata(selector) {
		m.Key = spec.ValueMetadataPrefix + m.Key
		c.Match.Metadata = append(c.Match.Metadata, m)
	}
	return c.CheckFormat(selector, pick(c.Columns, value))
}

func pick(columns []types.Field, indexes []int) []types.Field {
	picked := make([]types.Field, len(indexes))
	for i, index := range indexes {
		picked[i] = columns[index]
	}
	return picked
}

func checkKeyPrefix(c *spec.Check, key []int) {
	prefix := KeyPrefix.Get(c.Options)
	if prefix == "" {
		return
	}
	if valueFields.Get(c.Options) == "ALL" {
		c.Fail(diag.ConflictingOptions, spec.AtKey, KeyPrefix.Key, "option '%s' needs '%s' = 'EXCEPT_KEY'", KeyPrefix.Key, valueFields.Key)
	}
	for _, column := range pick(c.Columns, key) {
		if !strings.HasPrefix(column.Name, prefix) {
			c.Fail(diag.ConflictingOptions, spec.AtValue, KeyPrefix.Key,
				"key column %q does not start with '%s', as '%s' demands", column.Name, prefix, KeyPrefix.Key)
		}
	}
}

// checkPosition checks the options that say where reading begins, or those that say where it ends.
func checkPosition(c *spec.Check, mode spec.Typed[string], timestamp, specific spec.Option) {
	switch mode.Get(c.Options) {
	case "timestamp":
		c.Requires(mode, timestamp)
	case "specific-offsets":
		c.Requires(mode, specific)
		if len(Topics.Get(c.Options)) != 1 {
			c.Fail(diag.ConflictingOptions, spec.AtValue, mode.Key, "'%s' = 'specific-offsets' needs a single 'topic'", mode.Key)
		}
	case "group-offsets":
		if !Group.IsSet(c.Options) {
			c.Missing(Group.Option, "'"+mode.Key+"' = 'group-offsets'").
				WithHint("name a consumer group, or set '%s' to another mode, such as '%s'", mode.Key, mode.Values[1])
		}
	}
}
