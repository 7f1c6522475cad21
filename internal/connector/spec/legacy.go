package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/base/suggest"
	"sluice/internal/mask"
	"sluice/internal/sql/diag"
)

// Keys of the legacy descriptors, which Flink 2 no longer reads.
const (
	legacyType   = "connector.type"
	legacyFormat = "format.type"
	legacyPrefix = "connector."
	// LegacyUpdateMode says which changes a table takes.
	LegacyUpdateMode = "update-mode"
)

// Legacy declares how a connector's legacy descriptors become modern options.
type Legacy struct {
	// Keys gives the modern name of each key that follows "connector.".
	Keys map[string]string
	// AnyUpdateMode ignores 'update-mode', which must otherwise be 'append' unless Translate takes it.
	AnyUpdateMode bool
	// Translate does what renaming cannot. It runs after Keys, and may be nil.
	Translate func(*Translation)
}

// droppedLegacyKey matches the keys that have no modern form and need none.
var droppedLegacyKey = regexp.MustCompile(`^(connector\.(version|property-version|properties\.zookeeper\.connect)|` +
	`format\.(property-version|derive-schema|schema|json-schema|line-delimiter|fields\.\d+\.(name|type|data-type)))$`)

// Translation moves a table's keys, one by one, from their legacy form to the modern one.
type Translation struct {
	*Check
	// Remaining has the keys that are still to be translated.
	Remaining Options
	Modern    Options
}

// Take removes a key from those that remain.
func (t *Translation) Take(key string) (string, bool) {
	value, set := t.Remaining[key]
	delete(t.Remaining, key)
	return value, set
}

// Put sets a modern key, whose problems are then reported at the legacy key from.
func (t *Translation) Put(key, value, from string) {
	t.Modern[key] = value
	t.legacyKeys[key] = from
}

// Move renames a key, if the table has it.
func (t *Translation) Move(from, to string) {
	if value, set := t.Take(from); set {
		t.Put(to, value, from)
	}
}

// TakePairs takes prefix.0.first and prefix.0.second, then prefix.1.first and so on, and gives each pair to use.
func (t *Translation) TakePairs(prefix, first, second string, use func(a, b, from string)) {
	for i := 0; ; i++ {
		stem := prefix + "." + strconv.Itoa(i) + "."
		a, hasFirst := t.Take(stem + first)
		b, hasSecond := t.Take(stem + second)
		switch {
		case hasFirst && hasSecond:
			use(a, b, stem+second)
		case hasFirst:
			t.missingCompanion(stem+first, stem+second)
		case hasSecond:
			t.missingCompanion(stem+second, stem+first)
		default:
			return
		}
	}
}

func (c *Check) translateLegacy() {
	name, isLegacy := c.Options[legacyType]
	if !isLegacy {
		return
	}
	if modern, both := c.Options[ConnectorName.Key]; both && modern != name {
		c.Fail(diag.AmbiguousConnector, AtKey, legacyType,
			"'connector.type' = '%s' and 'connector' = '%s' select different connectors", name, modern).
			WithHint("keep 'connector'")
		return
	}
	connector := publicConnector(name)
	if connector == nil || connector.Legacy == nil {
		c.unknownLegacyType(name)
		return
	}

	c.legacyKeys = map[string]string{}
	t := &Translation{Check: c, Remaining: maps.Clone(c.Options), Modern: Options{}}
	t.translate(connector)
	c.Options = t.Modern
	c.Match.Legacy = true
	if !c.Failed() {
		c.Warn(diag.LegacyOptions, AtKey, legacyType, "these are legacy descriptor options, which Sluice translates for Flink 2").
			WithHint("the modern form is %s", withClause(mask.Options(t.Modern)))
	}
}

func (c *Check) unknownLegacyType(name string) {
	var translated []string
	for _, connector := range connectors {
		if connector.Legacy != nil {
			translated = append(translated, connector.Name)
		}
	}
	slices.Sort(translated)

	p := c.Fail(diag.UnknownConnector, AtValue, legacyType,
		"'connector.type' = '%s' is a legacy descriptor that Flink 2 no longer reads", name)
	p.WithHint("only %s are translated; write this table with the 'connector' option", QuoteAll(translated))
	p.Suggest(name, translated)
}

func (t *Translation) translate(connector *Connector) {
	legacy := connector.Legacy
	t.Move(legacyType, ConnectorName.Key)
	maps.DeleteFunc(t.Remaining, func(key, _ string) bool { return droppedLegacyKey.MatchString(key) })
	for from, to := range legacy.Keys {
		t.Move(legacyPrefix+from, to)
	}
	if legacy.Translate != nil {
		legacy.Translate(t)
	}

	mode, set := t.Take(LegacyUpdateMode)
	if set && mode != "append" && !legacy.AnyUpdateMode {
		t.BadValue(LegacyUpdateMode, "'append', or 'upsert' for Kafka").Suggest(mode, []string{"append", "upsert"})
	}

	format := t.Remaining[legacyFormat]
	t.Move(legacyFormat, "format")
	for _, key := range sortedKeys(t.Remaining) {
		if suffix, ok := strings.CutPrefix(key, "format."); ok && format != "" {
			t.Move(key, format+"."+suffix)
		} else if suffix, ok := strings.CutPrefix(key, legacyPrefix); ok {
			t.unknownLegacyKey(connector, suffix)
		} else { // A modern key, as a hint adds them.
			t.Modern[key] = t.Remaining[key]
			delete(t.legacyKeys, key)
		}
	}
}

func (t *Translation) unknownLegacyKey(connector *Connector, suffix string) {
	key := legacyPrefix + suffix
	p := t.Fail(diag.UnknownOption, AtKey, key, "legacy connector '%s' has no option '%s'", connector.Name, key)
	if near, ok := suggest.Closest(suffix, sortedKeys(connector.Legacy.Keys)); ok {
		p.ReplaceWith(legacyPrefix + near)
	}
}

func withClause(options Options) string {
	keys := slices.DeleteFunc(sortedKeys(options), func(key string) bool { return key == ConnectorName.Key })
	pairs := make([]string, 0, len(options))
	for _, key := range slices.Insert(keys, 0, ConnectorName.Key) {
		pairs = append(pairs, fmt.Sprintf("'%s' = '%s'", key, strings.ReplaceAll(options[key], "'", "''")))
	}
	return "WITH (" + strings.Join(pairs, ", ") + ")"
}
