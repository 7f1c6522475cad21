package editor

import (
	"maps"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/settings"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/types"
	"sluice/planner/internal/schema"
)

// valueOf gives the key whose value the word is, if it is one.
func (c *cursor) valueOf() (key string, isValue bool) {
	return c.last(1).Value(), c.last(0).Key == "="
}

func (c *cursor) addSettings() {
	if key, isValue := c.valueOf(); isValue {
		if info := settings.Lookup(key); info != nil {
			c.addNames("value", info.Choices...)
		}
		return
	}
	for _, name := range settings.Names() {
		info := settings.Lookup(name)
		c.add(Completion{Kind: "setting", Label: name, Detail: info.Type, Doc: info.Doc})
	}
}

func (c *cursor) addOptions() {
	options, columns := c.optionsAround()
	if options == nil {
		return
	}
	if key, isValue := c.valueOf(); isValue {
		c.addNames("value", spec.CompleteValues(options, key)...)
		return
	}
	for _, o := range spec.CompleteKeys(options, columns) {
		c.add(Completion{Kind: "option", Label: o.Key, Detail: o.Type, Doc: o.Doc})
	}
}

// optionsAround gives the options and columns of the table whose WITH clause, SET or hint holds the cursor.
func (c *cursor) optionsAround() (options spec.Options, columns []types.Field) {
	open := len(c.before) - 1
	for open > 0 && !isAny(c.before[open], "(", ")") {
		open--
	}
	if open < 1 || c.before[open].Key != "(" || !isAny(c.before[open-1], "WITH", "OPTIONS", "SET") {
		return nil, nil
	}
	clause := c.before[open-1].Key
	ending := ")"
	if clause == "OPTIONS" {
		ending = "'' = '') */"
	}
	c.analyze(c.request.SQL[:c.before[open].End] + ending)

	// The table is the nearest that is named before the list. Before WITH, a name that begins an item is a column.
	options = spec.Options{}
	for i := open - 1; i >= 0 && columns == nil; i-- {
		isColumn := clause == "WITH" && (i == 0 || isAny(c.before[i-1], "(", ","))
		if isColumn || c.before[i].Kind == syntax.String {
			continue
		}
		id := c.localTable(c.before[i].Value())
		if table := c.analysis.Schema(id); table != nil {
			maps.Copy(options, c.analysis.Catalog().Get(id).Options)
			columns = table.Fields(schema.Column.Physical)
		}
	}

	for _, tokens := range [][]syntax.Token{c.before[open:], c.after} {
		for i := 2; i < len(tokens); i++ {
			if tokens[i-1].Key == "=" && tokens[i].Kind == syntax.String {
				options[tokens[i-2].Value()] = tokens[i].Value()
			}
		}
	}
	return options, columns
}
