// Package sqltest reads, writes and judges SQL tests: a script, the rows of its sources, and the tables that it
// is to leave.
package sqltest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	yaml "go.yaml.in/yaml/v3"

	"sluice/internal/sql/fn"
)

// File is a test.
type File struct {
	// Script is the path of the script, from the test's folder. SQL is the script itself. One of them is given.
	Script string `yaml:"script,omitempty"`
	SQL    string `yaml:"sql,omitempty"`
	// Catalog is DDL for what the script uses and does not define.
	Catalog   string            `yaml:"catalog,omitempty"`
	Variables map[string]string `yaml:"variables,omitempty"`
	Config    map[string]string `yaml:"config,omitempty"`
	Watch     []string          `yaml:"watch,omitempty"`
	Inputs    map[string][]Row  `yaml:"inputs"`
	// Expect has the final table of each output, in any order.
	Expect map[string][]Row `yaml:"expect"`
}

// Row is a JSON object. It keeps the order of its members, and the digits of its numbers.
type Row json.RawMessage

// MarshalYAML puts the row on one line.
func (r Row) MarshalYAML() (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(r))
	decoder.UseNumber()
	return nodeOf(decoder)
}

func nodeOf(decoder *json.Decoder) (*yaml.Node, error) {
	token, err := decoder.Token()
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}
	switch token := token.(type) {
	case nil:
		node.Value = "null"
	case string:
		node.Tag = "!!str"
	case json.Delim:
		node = &yaml.Node{Kind: map[json.Delim]yaml.Kind{'{': yaml.MappingNode, '[': yaml.SequenceNode}[token], Style: yaml.FlowStyle}
		for decoder.More() {
			child, err := nodeOf(decoder)
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = decoder.Token()
	}
	return node, err
}

// UnmarshalYAML implements yaml.Unmarshaler.
func (r *Row) UnmarshalYAML(node *yaml.Node) (err error) {
	if node.Kind != yaml.MappingNode {
		return fmt.Errorf("line %d: a row is written {column: value}", node.Line)
	}
	*r, err = appendJSON(nil, node)
	return err
}

func appendJSON(dst []byte, node *yaml.Node) (_ []byte, err error) {
	switch tag := node.ShortTag(); {
	case node.Kind == yaml.AliasNode:
		return nil, fmt.Errorf("line %d: a row cannot hold an alias", node.Line)
	case node.Kind == yaml.ScalarNode && tag == "!!null":
		return append(dst, "null"...), nil
	case node.Kind == yaml.ScalarNode && tag != "!!str" && json.Valid([]byte(node.Value)):
		return append(dst, node.Value...), nil
	case node.Kind == yaml.ScalarNode:
		return fn.AppendJSONString(dst, node.Value), nil
	}
	brackets := map[bool]string{true: "{}", false: "[]"}[node.Kind == yaml.MappingNode]
	dst = append(dst, brackets[0])
	for i, child := range node.Content {
		if brackets == "{}" && i%2 == 0 {
			dst = append(fn.AppendJSONString(dst, child.Value), ':')
			continue
		}
		dst, err = appendJSON(dst, child)
		if err != nil {
			return nil, err
		}
		dst = append(dst, ',')
	}
	return append(bytes.TrimSuffix(dst, []byte(",")), brackets[1]), nil
}

// Parse reads a test.
func Parse(text []byte) (*File, error) {
	var f File
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	switch err := decoder.Decode(&f); {
	case errors.Is(err, io.EOF):
		return nil, errors.New("the file is empty")
	case err != nil:
		return nil, errors.New(strings.NewReplacer("yaml: ", "", "unmarshal errors:\n  ", "", "\n ", ";", " in type sqltest.File",
			"").Replace(err.Error()))
	case !errors.Is(decoder.Decode(new(any)), io.EOF):
		return nil, errors.New("a file holds one test, and this one goes on after ---")
	case (f.SQL == "") == (f.Script == ""):
		return nil, errors.New("a test has either script, with the path of one, or sql")
	case len(f.Expect) == 0:
		return nil, errors.New("the test expects nothing")
	}
	return &f, nil
}

// Text writes the test.
func (f *File) Text() (string, error) {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(f), encoder.Close())
	return text.String(), err
}
