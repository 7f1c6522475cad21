package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/sql/diag"
)

const legacyType = "connector.type"

// legacyKeys gives, for each connector, the modern name of a key that follows "connector.".
var legacyKeys = map[string]map[string]string{
	"filesystem": {"path": FilePath.Key},
	"kafka": {
		"topic": KafkaTopics.Key, "startup-mode": KafkaStartMode.Key, "startup-timestamp-millis": KafkaStartTime.Key,
		"specific-offsets": KafkaStartOffsets.Key, "sink-partitioner": KafkaPartitioner.Key,
	},
	"jdbc": {
		"url": JDBCURL.Key, "driver": "driver", "username": JDBCUser.Key, "password": JDBCPassword.Key, "table": JDBCTable.Key,
		"read.partition.column": JDBCSplitColumn.Key, "read.partition.num": JDBCSplitCount.Key,
		"read.partition.lower-bound": JDBCSplitLow.Key, "read.partition.upper-bound": JDBCSplitHigh.Key,
		"read.fetch-size": "scan.fetch-size", "lookup.cache.max-rows": cacheRows.Key, "lookup.cache.ttl": cacheAfterWrite.Key,
		"lookup.max-retries": JDBCLookupRetries.Key, "write.flush.max-rows": JDBCFlushRows.Key,
		"write.flush.interval": JDBCFlushInterval.Key, "write.max-retries": JDBCWriteRetries.Key,
	},
}

// droppedLegacyKey matches the keys that have no modern form and need none.
var droppedLegacyKey = regexp.MustCompile(`^(connector\.(version|property-version|properties\.zookeeper\.connect)|` +
	`format\.(property-version|derive-schema|schema|json-schema|line-delimiter|fields\.\d+\.(name|type|data-type)))$`)

// translation moves a table's keys, one by one, from their legacy form to the modern one.
type translation struct {
	*check
	left, modern Options
}

func (t *translation) take(key string) (string, bool) {
	value, set := t.left[key]
	delete(t.left, key)
	return value, set
}

func (t *translation) put(key, value, from string) { t.modern[key], t.written[key] = value, from }

func (t *translation) move(from, to string) {
	if value, set := t.take(from); set {
		t.put(to, value, from)
	}
}

func (c *check) translateLegacy() {
	kind, legacy := c.Options[legacyType]
	if !legacy {
		return
	}
	if modern, both := c.Options[ConnectorName.Key]; both && modern != kind {
		c.fail(diag.AmbiguousConnector, AtKey, legacyType, "'connector.type' = '%s' and 'connector' = '%s' select different connectors", kind, modern).
			hint("keep 'connector'")
		return
	}
	if legacyKeys[kind] == nil {
		p := c.fail(diag.UnknownConnector, AtValue, legacyType, "'connector.type' = '%s' is a legacy descriptor that Flink 2 no longer reads", kind)
		if !p.suggest(kind, sortedKeys(legacyKeys)) {
			p.hint("only %s are translated; write this table with the 'connector' option", quoteAll(sortedKeys(legacyKeys)))
		}
		return
	}
	c.written = map[string]string{}
	t := &translation{check: c, left: maps.Clone(c.Options), modern: Options{}}
	t.translate(kind)
	c.Options = t.modern
	c.match.Legacy = true
	if !c.failed() {
		advice := "the modern form is " + withClause(Mask(t.modern))
		c.warn(diag.LegacyOptions, AtKey, legacyType, "these are legacy descriptor options, which Sluice translates for Flink 2").hint("%s", advice)
	}
}

func (t *translation) translate(kind string) {
	t.move(legacyType, ConnectorName.Key)
	maps.DeleteFunc(t.left, func(key, _ string) bool { return droppedLegacyKey.MatchString(key) })
	for from, to := range legacyKeys[kind] {
		t.move("connector."+from, to)
	}
	switch kind {
	case "kafka":
		t.kafka()
	case "jdbc":
		t.jdbc()
	}
	t.updateMode(kind)
	format := t.left["format.type"]
	t.move("format.type", FileFormat.Key)
	for _, key := range sortedKeys(t.left) {
		if suffix, ok := strings.CutPrefix(key, "format."); ok && format != "" {
			t.move(key, format+"."+suffix)
		} else if suffix, ok := strings.CutPrefix(key, "connector."); ok {
			p := t.fail(diag.UnknownOption, AtKey, key, "legacy connector '%s' has no option '%s'", kind, key)
			if p.suggest(suffix, sortedKeys(legacyKeys[kind])) {
				p.replaceWith("connector." + p.Fix)
			}
		} else {
			t.modern[key] = t.left[key] // A modern key, as a hint adds them.
			delete(t.written, key)
		}
	}
}

func (t *translation) updateMode(kind string) {
	const key = "update-mode"
	switch mode, set := t.take(key); {
	case mode == "upsert" && kind == "kafka":
		t.modern[ConnectorName.Key] = LegacyUpsertKafka
		delete(t.left, ConnectorName.Key)
	case set && mode != "append" && kind != "jdbc":
		t.badValue(key, "'append', or 'upsert' for Kafka").suggest(mode, []string{"append", "upsert"})
	}
}

// indexed takes the pairs prefix.0.first and prefix.0.second, prefix.1.first and so on.
func (t *translation) indexed(prefix, first, second string, use func(a, b, from string)) {
	for i := 0; ; i++ {
		stem := prefix + "." + strconv.Itoa(i) + "."
		a, hasFirst := t.take(stem + first)
		b, hasSecond := t.take(stem + second)
		switch {
		case hasFirst && hasSecond:
			use(a, b, stem+second)
		case hasFirst:
			t.fail(diag.MissingOption, AtKey, stem+first, "option '%s' needs option '%s' as well", stem+first, stem+second)
		case hasSecond:
			t.fail(diag.MissingOption, AtKey, stem+second, "option '%s' needs option '%s' as well", stem+second, stem+first)
		default:
			return
		}
	}
}

var indexedProperty = regexp.MustCompile(`^connector\.properties\.\d+\.(key|value)$`)

func (t *translation) kafka() {
	t.indexed("connector.properties", "key", "value", func(name, value, from string) {
		if name != "zookeeper.connect" {
			t.put("properties."+name, value, from)
		}
	})
	for _, key := range sortedKeys(t.left) {
		if indexedProperty.MatchString(key) {
			delete(t.left, key)
			t.fail(diag.UnknownOption, AtKey, key, "option '%s' is out of sequence", key).hint("properties are numbered from 0, without gaps")
		} else if strings.HasPrefix(key, "connector.properties.") {
			t.move(key, strings.TrimPrefix(key, "connector."))
		}
	}
	var pairs []string
	t.indexed("connector.specific-offsets", "partition", "offset", func(partition, offset, from string) {
		pairs = append(pairs, fmt.Sprintf("partition:%s,offset:%s", partition, offset))
		t.put(KafkaStartOffsets.Key, strings.Join(pairs, ";"), from)
	})
	if t.modern[KafkaPartitioner.Key] == "custom" {
		t.move("connector.sink-partitioner-class", KafkaPartitioner.Key)
	}
}

func (t *translation) jdbc() {
	if JDBCUser.isSet(t.modern) && !JDBCPassword.isSet(t.modern) {
		t.modern[JDBCPassword.Key] = ""
	}
	// The legacy cache needed both limits, and -1 turned either off.
	if cacheRows.isSet(t.modern) && cacheAfterWrite.isSet(t.modern) && t.modern[cacheRows.Key] != "-1" {
		t.modern[lookupCache.Key] = "PARTIAL"
	} else {
		delete(t.modern, cacheRows.Key)
		delete(t.modern, cacheAfterWrite.Key)
	}
	for key, legacyDefault := range map[string]string{JDBCFlushRows.Key: "5000", JDBCFlushInterval.Key: "0s"} {
		if _, set := t.modern[key]; !set {
			t.modern[key] = legacyDefault
		}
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
