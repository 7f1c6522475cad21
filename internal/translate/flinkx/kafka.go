package flinkx

import (
	"regexp"
	"slices"
	"strings"

	kafkaspec "sluice/internal/connector/kafka/spec"
	"sluice/internal/connector/spec"
)

// Of a client's settings, these are the connector's to make.
var ownSettings = []string{"key.serializer", "value.serializer", "key.deserializer", "value.deserializer"}

func (t *translator) topic(side *table, topics, settings *value) {
	list := t.texts(t.require(topics))
	side.name = strings.Join(list[:min(len(list), 1)], "")
	side.set(spec.ConnectorName.Key, "kafka", side.at.get("name"))
	side.set(kafkaspec.Topics.Key, strings.Join(list, ";"), topics)
	settings = t.object(t.require(settings))
	t.require(settings.get("bootstrap.servers"))
	for _, item := range t.members(settings) {
		if item.kind != absent && !slices.Contains(ownSettings, item.key) {
			side.set("properties."+item.key, t.text(item), item)
		}
	}
}

func (t *translator) kafkaReader(in *input, parameter *value) {
	t.topic(&in.table, parameter.get("topic", "topics"), parameter.get("consumerSettings"))
	t.startOffsets(in, parameter)
	in.endless = true
	in.filter = "`message` IS NOT NULL" // A tombstone has no row.
	// A message is read as text, so that one which is no JSON can be set aside.
	in.set("format", "raw", parameter.get("codec"))
	message := column{name: "message", kind: text, value: "`message`", at: parameter}
	isJSON := t.choice(parameter.get("codec"), "text", "json", "plain") == "json"
	columns := distinct(t.columns(parameter.get("column")))
	in.columns = []column{message}
	if columns == nil {
		in.fields = in.columns
		in.whole = isJSON
	}
	addsMessage := t.boolean(parameter.get("addMessage"), true)
	// A job that takes the message's text as well has asked for the others too, and loses nothing of them.
	if isJSON && columns != nil && (!addsMessage || find(columns, message.name) < 0) {
		const when = "`message` IS NOT JSON OBJECT"
		t.faults = append(t.faults, fault{at: parameter.get("codec"), when: when, why: "the message is no JSON object", silent: true})
	}
	for _, c := range columns {
		in.fields = append(in.fields, t.field(c, func(c column) column {
			path := literal("$." + c.name)
			if !simpleName.MatchString(c.name) {
				path = literal("$['" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(c.name) + "']")
			}
			var choices []string
			if isJSON {
				choices = append(choices, "JSON_VALUE(`message`, "+path+")")
				choices = append(choices, "JSON_QUERY(`message`, "+path+")") // An object or an array is text, or else dirty.
			}
			if c.name == message.name && (!isJSON || addsMessage) {
				choices = append(choices, message.value)
			}
			switch len(choices) {
			case 0:
				t.ignored(c.at, `the codec text gives only the column "message", so this one is NULL`)
				return t.fromText(c, cast("NULL", text))
			case 1:
				return t.fromText(c, choices[0])
			}
			return t.fromText(c, "COALESCE("+strings.Join(choices, ", ")+")")
		}))
	}
}

var simpleName = regexp.MustCompile(`^\w+$`)

func (t *translator) startOffsets(in *input, parameter *value) {
	const resetKey = "properties.auto.offset.reset"
	if at := parameter.get("groupId"); at.given() {
		in.set(kafkaspec.Group.Key, t.text(at), at)
	}
	at := parameter.get("mode")
	options := in.optionMap()
	mode := t.choice(at, kafkaspec.StartMode.Values...)
	switch {
	case mode == "timestamp":
		at := t.require(parameter.get("timestamp"))
		in.set(kafkaspec.StartTime.Key, itoa(t.integer(at, 0, 0)), at)
	case mode == "specific-offsets":
		at := t.require(parameter.get("offset"))
		in.set(kafkaspec.StartOffsets.Key, t.text(at), at)
	case mode != "group-offsets":
	case options[kafkaspec.Group.Key] == "" && options[resetKey] == "earliest": // A group of its own has no offsets.
		mode = "earliest-offset"
	case options[kafkaspec.Group.Key] == "":
		mode = "latest-offset"
	case options[resetKey] == "":
		in.set(resetKey, "latest", at)
	}
	in.set(kafkaspec.StartMode.Key, mode, at)
}

func (t *translator) kafkaWriter(out *output, parameter *value, in *input) {
	t.topic(&out.table, parameter.get("topic"), parameter.get("producerSettings"))
	out.fields = distinct(t.columns(parameter.get("tableFields")))
	if out.fields != nil {
		out.store = func(fields []column) []column {
			for i, c := range fields {
				fields[i].value = asText(c.value, c.kind)
				fields[i].kind = text
			}
			return fields
		}
	} else {
		out.fields = distinct(t.columns(parameter.get("column")))
	}
	if in.whole && out.fields == nil && !t.query.given() {
		out.set("format", "raw", parameter)
	} else {
		out.set("format", "json", parameter)
		out.set("json."+spec.JSONPlainDecimals.Key, "true", parameter)
	}
	if at := parameter.get("partitionAssignColumns"); len(t.list(at)) > 0 {
		for _, item := range t.list(at) {
			if !slices.ContainsFunc(out.fields, func(c column) bool { return c.name == item.text }) {
				t.bad(item, "this must be one of tableFields")
			}
		}
		out.set(kafkaspec.KeyFormat.Key, "json", at)
		out.set("key.fields", strings.Join(t.texts(at), ";"), at)
	}
	if at := parameter.get("semantic"); t.choice(at, "at-least-once", "exactly-once") == "exactly-once" {
		t.bad(at, "a sync job writes to Kafka at least once").Hint = "convert the job, and set 'sink.delivery-guarantee' in its script"
	}
	if at := parameter.get("dataCompelOrder"); t.boolean(at, false) {
		out.set(kafkaspec.Partitioner.Key, "fixed", at)
		if max(t.readers, t.writers) > 1 {
			t.bad(at, "rows keep their order only with one channel")
		}
	}
}
