package format

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/data/vec"
)

// metadataMembers gives, by format, the members of an envelope that a metadata key does not simply name.
var metadataMembers = map[string]map[string]string{
	"debezium-json": {
		"ingestion-timestamp": "ts_ms",
		"source.timestamp":    "source.ts_ms",
		"source.database":     "source.db",
		"source.properties":   "source",
	},
	"canal-json":   {"ingestion-timestamp": "ts", "event-timestamp": "es", "sql-type": "sqlType", "pk-names": "pkNames"},
	"maxwell-json": {"ingestion-timestamp": "ts", "primary-key-columns": "primary_key_columns"},
}

// AppendMetadata adds what a change-data message says under a metadata key, or NULL.
func AppendMetadata(v *vec.Vector, format, key string, message []byte) {
	member := func(object json.RawMessage, name string) json.RawMessage {
		var members map[string]json.RawMessage
		_ = json.Unmarshal(object, &members) // What is no object has no members.
		return members[name]
	}
	value := json.RawMessage(message)
	if payload := member(value, "payload"); payload != nil && key != "schema" {
		value = payload
	}
	for name := range strings.SplitSeq(cmp.Or(metadataMembers[format][key], key), ".") {
		value = member(value, name)
	}
	appendJSON(v, value)
	if v.Layout() == vec.Time && format == "maxwell-json" { // It counts seconds.
		v.Timestamps()[v.Len()-1].Millis *= 1000
	}
}

func appendJSON(v *vec.Vector, value json.RawMessage) {
	var text string
	var list []json.RawMessage
	var members map[string]json.RawMessage
	number, err := strconv.ParseInt(string(value), 10, 64)
	switch layout := v.Layout(); {
	case value == nil || string(value) == "null":
		v.AppendNull()
	case layout == vec.Bytes && json.Unmarshal(value, &text) == nil:
		v.AppendString(text)
	case layout == vec.Bytes:
		v.AppendBytes(value)
	case layout == vec.Int64 && err == nil:
		vec.Append(v, number)
	case layout == vec.Time && err == nil:
		vec.Append(v, vec.Timestamp{Millis: number})
	case len(v.Children()) == 1 && json.Unmarshal(value, &list) == nil:
		for _, element := range list {
			appendJSON(v.Child(0), element)
		}
		v.EndNested()
	case len(v.Children()) == 2 && json.Unmarshal(value, &members) == nil:
		for _, name := range slices.Sorted(maps.Keys(members)) {
			v.Child(0).AppendString(name)
			appendJSON(v.Child(1), members[name])
		}
		v.EndNested()
	default:
		v.AppendNull()
	}
}
