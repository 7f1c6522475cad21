package kafkaspec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
)

var legacy = &spec.Legacy{
	Keys: map[string]string{
		"topic":                    Topics.Key,
		"startup-mode":             StartMode.Key,
		"startup-timestamp-millis": StartTime.Key,
		"specific-offsets":         StartOffsets.Key,
		"sink-partitioner":         Partitioner.Key,
	},
	Translate: translateLegacy,
}

func translateLegacy(t *spec.Translation) {
	translateProperties(t)

	var pairs []string
	t.TakePairs("connector.specific-offsets", "partition", "offset", func(partition, offset, from string) {
		pairs = append(pairs, fmt.Sprintf("partition:%s,offset:%s", partition, offset))
		t.Put(StartOffsets.Key, strings.Join(pairs, ";"), from)
	})

	if t.Modern[Partitioner.Key] == "custom" {
		t.Move("connector.sink-partitioner-class", Partitioner.Key)
	}
	if t.Remaining[spec.LegacyUpdateMode] == "upsert" {
		t.Take(spec.LegacyUpdateMode)
		t.Take(spec.ConnectorName.Key)
		t.Modern[spec.ConnectorName.Key] = LegacyUpsertName
	}
}

var numberedProperty = regexp.MustCompile(`^connector\.properties\.\d+\.(key|value)$`)

// translateProperties reads both spellings: numbered pairs of a key and a value, and connector.properties.NAME.
func translateProperties(t *spec.Translation) {
	t.TakePairs("connector.properties", "key", "value", func(name, value, from string) {
		if name != "zookeeper.connect" {
			t.Put("properties."+name, value, from)
		}
	})
	for _, key := range slices.Sorted(maps.Keys(t.Remaining)) {
		if numberedProperty.MatchString(key) {
			t.Take(key)
			t.Fail(diag.UnknownOption, spec.AtKey, key, "option '%s' is out of sequence", key).
				WithHint("properties are numbered from 0, without gaps")
		} else if strings.HasPrefix(key, "connector.properties.") {
			t.Move(key, strings.TrimPrefix(key, "connector."))
		}
	}
}
