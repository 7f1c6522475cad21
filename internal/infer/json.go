package infer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sluice/catalog"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/syntax/ast"
)

// maxDepth bounds the nesting that is followed. What lies deeper is text.
const maxDepth = 16

// shape is all that has been seen in one place of the messages.
type shape struct {
	kinds []string
	// names are those of members, in the order in which they were met.
	names   []string
	members map[string]*shape
	element *shape
}

func (s *shape) member(name string) *shape {
	if s.members == nil {
		s.members = map[string]*shape{}
	}
	if s.members[name] == nil {
		s.members[name], s.names = &shape{}, append(s.names, name)
	}
	return s.members[name]
}

func (s *shape) note(kind string) {
	if !slices.Contains(s.kinds, kind) {
		s.kinds = append(s.kinds, kind)
	}
}

// see takes in a value of valid JSON.
func (s *shape) see(value json.RawMessage, depth int) {
	switch first := value[0]; {
	case first == 'n':
	case depth > maxDepth:
		s.note("STRING")
	case first == '{':
		s.note("ROW")
		members := json.NewDecoder(bytes.NewReader(value))
		for _, _ = members.Token(); members.More(); {
			var member json.RawMessage
			if name, _ := members.Token(); members.Decode(&member) == nil {
				s.member(name.(string)).see(member, depth+1)
			}
		}
	case first == '[':
		var elements []json.RawMessage
		s.note("ARRAY")
		s.element, _ = cmp.Or(s.element, &shape{}), json.Unmarshal(value, &elements)
		for _, element := range elements {
			s.element.see(element, depth+1)
		}
	default:
		s.note(scalarType(string(value)))
	}
}

// sqlTime matches the times that Flink's json format reads unless it is told otherwise.
var sqlTime = regexp.MustCompile(`^"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d{1,9})?(Z?))?"$`)

const (
	fineTime, fineInstant = "TIMESTAMP(9)", "TIMESTAMP_LTZ(9)"
	// wideInteger has more digits than a DOUBLE keeps.
	wideInteger = "long BIGINT"
)

func scalarType(value string) string {
	if parts := sqlTime.FindStringSubmatch(value); parts != nil && parts[1] == "" {
		return "DATE"
	} else if parts != nil {
		return "TIMESTAMP" + map[string]string{"Z": "_LTZ"}[parts[3]] + map[bool]string{true: "(9)", false: "(3)"}[len(parts[2]) > len(".000")]
	}
	switch n, err := strconv.ParseInt(value, 10, 64); {
	case value[0] == '"':
	case value == "true" || value == "false":
		return "BOOLEAN"
	case err == nil && (n > 1<<53 || n < -1<<53):
		return wideInteger
	case err == nil:
		return "BIGINT"
	case strings.ContainsAny(value, ".eE"):
		return "DOUBLE"
	}
	return "STRING" // A DOUBLE would lose digits of so long an integer.
}

func (t *Table) typeOf(s *shape, path string) string {
	slices.Sort(s.kinds)
	switch strings.Join(s.kinds, ",") {
	case "":
		t.warnf("%s has had no value, so it is a STRING", path)
	case wideInteger, "BIGINT," + wideInteger:
		return "BIGINT"
	case "TIMESTAMP(3)," + fineTime, "TIMESTAMP_LTZ(3)," + fineInstant:
		return s.kinds[1]
	case "BIGINT,DOUBLE":
		return "DOUBLE"
	case "ARRAY":
		return "ARRAY<" + t.typeOf(s.element, path+"[]") + ">"
	case "ROW":
		var fields []string
		for _, name := range s.names {
			fields = append(fields, ast.Backtick(name)+" "+t.typeOf(s.members[name], path+"."+name))
		}
		if fields == nil {
			return "MAP<STRING, STRING>"
		}
		return "ROW<" + strings.Join(fields, ", ") + ">"
	default:
		if len(s.kinds) == 1 {
			return s.kinds[0]
		}
		t.warnf("%s has values of %s, so it is a STRING", path, strings.Join(s.kinds, " and "))
	}
	return "STRING"
}

// FromJSON gives a kafka table that can read all of some messages.
func FromJSON(name string, messages [][]byte, options spec.Options) (*Table, error) {
	t := newTable(name, options, spec.Options{spec.ConnectorName.Key: "kafka", "format": "json", spec.KafkaStartMode.Key: "earliest-offset"})
	all := &shape{}
	skipped := 0
	for _, message := range messages {
		message = bytes.TrimSpace(message)
		if json.Valid(message) && message[0] == '{' {
			all.see(message, 0)
		} else {
			skipped++
		}
	}
	if len(all.names) == 0 {
		return nil, fmt.Errorf("none of the topic's %d latest messages is a JSON object with members", len(messages))
	} else if skipped > 0 {
		t.warnf("%d of the %d latest messages are no JSON objects; to pass over such, set 'json.ignore-parse-errors'", skipped, len(messages))
	}
	for _, member := range all.names {
		t.Table.Columns = append(t.Table.Columns, catalog.Column{Name: member, Type: t.typeOf(all.members[member], member)})
	}
	return t, nil
}
