package kafka

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/internal/sql/types"
)

// maxDepth bounds the nesting that inference follows. What lies deeper is text.
const maxDepth = 16

// valueKind is what one JSON value looks like. Warnings show it.
type valueKind string

const (
	objectValue      valueKind = "ROW"
	arrayValue       valueKind = "ARRAY"
	textValue        valueKind = "STRING"
	booleanValue     valueKind = "BOOLEAN"
	integerValue     valueKind = "BIGINT"
	wideIntegerValue valueKind = "long BIGINT" // It has more digits than a DOUBLE keeps.
	floatValue       valueKind = "DOUBLE"
	dateValue        valueKind = "DATE"
	timeValue        valueKind = "TIMESTAMP(3)"
	fineTimeValue    valueKind = "TIMESTAMP(9)"
	instantValue     valueKind = "TIMESTAMP_LTZ(3)"
	fineInstantValue valueKind = "TIMESTAMP_LTZ(9)"
)

// scalarTypes lists the kinds of value that each type reads without loss. The narrower types come first.
var scalarTypes = []struct {
	sqlType types.Type
	reads   []valueKind
}{
	{types.String, []valueKind{textValue}},
	{types.Boolean, []valueKind{booleanValue}},
	{types.BigInt, []valueKind{integerValue, wideIntegerValue}},
	{types.Double, []valueKind{integerValue, floatValue}},
	{types.Date, []valueKind{dateValue}},
	{types.Timestamp(3), []valueKind{timeValue}},
	{types.Timestamp(9), []valueKind{timeValue, fineTimeValue}},
	{types.TimestampLTZ(3), []valueKind{instantValue}},
	{types.TimestampLTZ(9), []valueKind{instantValue, fineInstantValue}},
}

// shape is all that has been seen in one place of the messages.
type shape struct {
	kinds []valueKind
	// names are those of the members, in the order in which they were met.
	names   []string
	members map[string]*shape
	element *shape
}

// add takes in a value of valid JSON.
func (s *shape) add(value json.RawMessage, depth int) {
	switch first := value[0]; {
	case first == 'n': // null fits every type.
	case depth > maxDepth:
		s.addKind(textValue)
	case first == '{':
		s.addObject(value, depth)
	case first == '[':
		s.addArray(value, depth)
	default:
		s.addKind(scalarKind(string(value)))
	}
}

func (s *shape) addKind(kind valueKind) {
	if !slices.Contains(s.kinds, kind) {
		s.kinds = append(s.kinds, kind)
	}
}

// addObject reads tokens, because a map would lose the order of the members.
func (s *shape) addObject(object json.RawMessage, depth int) {
	s.addKind(objectValue)
	decoder := json.NewDecoder(bytes.NewReader(object))
	_, _ = decoder.Token() // The opening brace. Valid JSON gives no errors.
	for decoder.More() {
		name, _ := decoder.Token()
		var value json.RawMessage
		_ = decoder.Decode(&value)
		s.member(name.(string)).add(value, depth+1)
	}
}

func (s *shape) member(name string) *shape {
	if s.members == nil {
		s.members = map[string]*shape{}
	}
	if s.members[name] == nil {
		s.members[name] = &shape{}
		s.names = append(s.names, name)
	}
	return s.members[name]
}

func (s *shape) addArray(array json.RawMessage, depth int) {
	s.addKind(arrayValue)
	if s.element == nil {
		s.element = &shape{}
	}
	var elements []json.RawMessage
	_ = json.Unmarshal(array, &elements) // It is valid.
	for _, element := range elements {
		s.element.add(element, depth+1)
	}
}

func scalarKind(value string) valueKind {
	switch n, err := strconv.ParseInt(value, 10, 64); {
	case value[0] == '"':
		return stringKind(value)
	case value == "true" || value == "false":
		return booleanValue
	case err == nil && (n > 1<<53 || n < -1<<53):
		return wideIntegerValue
	case err == nil:
		return integerValue
	case strings.ContainsAny(value, ".eE"):
		return floatValue
	}
	return textValue // A DOUBLE would lose digits of so long an integer.
}

// sqlTime matches the times that Flink's json format reads unless it is told otherwise.
var sqlTime = regexp.MustCompile(`^"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{1,9})?(Z?))?"$`)

func stringKind(quoted string) valueKind {
	parts := sqlTime.FindStringSubmatch(quoted)
	if parts == nil {
		return textValue
	}
	hasTime := parts[1] != ""
	isFine := len(parts[2]) > len(".000")
	hasZone := parts[3] != ""
	switch {
	case !hasTime:
		return dateValue
	case hasZone && isFine:
		return fineInstantValue
	case hasZone:
		return instantValue
	case isFine:
		return fineTimeValue
	}
	return timeValue
}

// sqlType gives the narrowest type that reads all that was seen at path.
func (s *shape) sqlType(path string, warnf func(format string, args ...any)) types.Type {
	switch {
	case len(s.kinds) == 0:
		warnf("%s has had no value, so it is a STRING", path)
		return types.String
	case s.hasOnly(arrayValue):
		return types.Array(s.element.sqlType(path+"[]", warnf))
	case s.hasOnly(objectValue) && len(s.names) == 0:
		return types.Map(types.String, types.String)
	case s.hasOnly(objectValue):
		fields := make([]types.Field, len(s.names))
		for i, name := range s.names {
			fields[i] = types.Field{Name: name, Type: s.members[name].sqlType(path+"."+name, warnf)}
		}
		return types.Row(fields...)
	}

	for _, candidate := range scalarTypes {
		if s.hasOnly(candidate.reads...) {
			return candidate.sqlType
		}
	}
	var seen []string
	for _, kind := range slices.Sorted(slices.Values(s.kinds)) {
		seen = append(seen, string(kind))
	}
	warnf("%s has values of %s, so it is a STRING", path, strings.Join(seen, " and "))
	return types.String
}

func (s *shape) hasOnly(kinds ...valueKind) bool {
	return !slices.ContainsFunc(s.kinds, func(kind valueKind) bool { return !slices.Contains(kinds, kind) })
}
