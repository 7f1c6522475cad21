package flinkx

import (
	"cmp"
	"math"
	"strings"

	datagenspec "sluice/internal/connector/datagen/spec"
	"sluice/internal/connector/spec"
)

const (
	// unlimitedRate is more rows a second than any engine makes.
	unlimitedRate = 1_000_000_000
	endlessRows   = math.MaxInt64 / 2
)

func (t *translator) streamReader(in *input, parameter *value) {
	in.set(spec.ConnectorName.Key, "datagen", in.at.get("name"))
	rate := parameter.get("permitsPerSecond")
	in.set(datagenspec.Rate.Key, itoa(cmp.Or(t.integer(rate, 0, 0), unlimitedRate)), rate)
	rows := t.streamRows(parameter.get("sliceRecordCount"))
	in.endless = rows == endlessRows
	if !in.endless {
		in.set(datagenspec.Rows.Key, itoa(rows), parameter.get("sliceRecordCount"))
	}
	for _, c := range distinct(t.listedColumns(parameter)) {
		in.fields = append(in.fields, t.field(c, func(c column) column {
			c.kind = cmp.Or(c.kind, text)
			switch {
			case strings.EqualFold(c.at.get("type").text, "id"):
				in.set(datagenspec.Kind.At(c.name).Key, "sequence", c.at)
				in.set(datagenspec.Start.At(c.name).Key, "1", c.at)
				in.set(datagenspec.End.At(c.name).Key, itoa(rows), c.at)
			case c.kind == text, c.kind == "BYTES":
				in.set(datagenspec.Length.At(c.name).Key, "10", c.at)
				// Small enough to add up.
			case c.kind == "INT", c.kind == "BIGINT", c.kind == "FLOAT", c.kind == "DOUBLE", c.kind == anyDecimal:
				in.set(datagenspec.Min.At(c.name).Key, "0", c.at)
				in.set(datagenspec.Max.At(c.name).Key, "1000000", c.at)
			}
			in.columns = append(in.columns, c)
			c.value = name(c.name)
			return t.formatted(c)
		}))
	}
	if in.columns == nil {
		in.columns = []column{{name: "unused", kind: "BOOLEAN", at: parameter}}
	}
}

// streamRows adds up the channels' counts, of which one that is missing or zero is endless.
func (t *translator) streamRows(v *value) (rows int64) {
	counts := t.list(v)
	if len(counts) > 0 && int64(len(counts)) < t.readers {
		t.ignored(v, "there are %d channels, and those without a count never end", t.readers)
	}
	if int64(len(counts)) > t.readers {
		t.ignored(counts[t.readers], "there are only %d channels, so this count is not used", t.readers)
	}
	for i := range int(t.readers) {
		var count int64
		if i < len(counts) && !counts[i].given() {
			t.bad(counts[i], "this must be a number of rows, or 0 for no end")
		} else if i < len(counts) {
			count = t.integer(counts[i], 0, 0)
		}
		rows = min(rows+min(cmp.Or(count, endlessRows), endlessRows), endlessRows)
	}
	return rows
}

// listedColumns reads the columns of a plugin that has nobody to ask for them.
func (t *translator) listedColumns(parameter *value) []column {
	at := t.require(parameter.get("column"))
	columns := t.columns(at)
	if columns == nil && at.given() {
		t.bad(at, "this plugin needs a list of the columns")
	}
	return columns
}

func (t *translator) streamWriter(out *output, parameter *value, in *input) {
	connector := "blackhole"
	if t.boolean(parameter.get("print"), true) {
		connector = "print"
	}
	out.set(spec.ConnectorName.Key, connector, out.at.get("name"))
	// It takes any row, so its columns only name what they fit. But to set rows aside, a transformer needs them.
	fields := distinct(t.columns(parameter.get("column")))
	if t.query.given() && t.limits != nil && t.faults != nil || !t.query.given() && len(fields) == len(in.fields) {
		out.fields = fields
	}
}
