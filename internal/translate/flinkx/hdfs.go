package flinkx

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	filesystemspec "sluice/internal/connector/filesystem/spec"
	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
)

// hiveNull is how text files spell NULL.
const hiveNull = `'\N'`

// textFiles declares a table of lines, since a field may be picked from any line, and a delimiter has no quoting.
// It gives the delimiter itself.
func (t *translator) textFiles(side *table, parameter *value) string {
	side.set(spec.ConnectorName.Key, "filesystem", side.at.get("name"))
	if at := parameter.get("fileType"); at.given() && !strings.EqualFold(at.text, "text") {
		t.report(diag.Error, diag.UnknownFormat, at, "Sluice reads and writes only the fileType text")
	}
	at := t.require(parameter.get("path"))
	path := t.text(at)
	system := t.text(parameter.get("defaultFS"))
	if folder := t.text(parameter.get("fileName")); folder != "" {
		path = strings.TrimSuffix(path, "/") + "/" + folder
	}
	if system != "" && !strings.Contains(path, "://") && (t.Flink || !strings.HasPrefix(system, "file:")) {
		path = strings.TrimSuffix(system, "/") + "/" + strings.TrimPrefix(path, "/")
	}
	if at := parameter.get("hadoopConfig"); len(t.members(at)) > 0 && strings.Contains(path, "://") {
		t.ignored(at, "Flink takes Hadoop's configuration from its cluster")
	}
	side.set(filesystemspec.Path.Key, path, at)
	side.set(filesystemspec.Format.Key, "raw", parameter)
	if at := parameter.get("encoding"); at.given() && !strings.EqualFold(at.text, "UTF-8") {
		side.set("raw.charset", t.text(at), at)
	}
	delimiter := t.text(parameter.get("fieldDelimiter"))
	if delimiter == "" {
		delimiter = "\x01"
	} else if delimiter[0] == '\\' { // Job files often escape it twice.
		if r, size := unescape(delimiter); size == len(delimiter) {
			delimiter = string(r)
		} else if delimiter == `\001` {
			delimiter = "\x01"
		}
	}
	return delimiter
}

func (t *translator) hdfsReader(in *input, parameter *value) {
	delimiter := literal(t.textFiles(&in.table, parameter))
	if at := parameter.get("filterRegex"); at.given() {
		in.set(filesystemspec.PathPattern.Key, ".*/(?:"+t.text(at)+")", at)
	}
	in.columns = []column{{name: "line", kind: text, at: parameter}}
	in.filter = "`line` <> ''"
	columns := t.columns(parameter.get("column"))
	if columns == nil && parameter.get("column").given() {
		columns = t.writersColumns(parameter.get("column"))
	}
	if columns == nil {
		columns = t.listedColumns(parameter)
	}
	field := func(index int64) string { return "SPLIT_INDEX(`line`, " + delimiter + ", " + itoa(index) + ")" }
	var last int64
	for i, c := range distinct(columns) {
		if at := c.at.get("isPart"); t.boolean(at, false) {
			t.bad(at, "Sluice cannot take a column from a partition's folder").Hint = `give it as a constant "value"`
		}
		in.fields = append(in.fields, t.field(c, func(c column) column {
			at := c.at.get("index")
			if _, err := strconv.Atoi(c.at.text); err == nil { // A list of numbers is one of indexes.
				at = c.at
			}
			index := t.integer(at, int64(i), 0)
			last = max(last, index)
			sql := "NULLIF(" + field(index) + ", " + hiveNull + ")"
			if c.kind != text && c.kind != "" && c.kind != "BYTES" {
				sql = "NULLIF(" + sql + ", '')"
			}
			return t.fromText(c, sql)
		}))
	}
	if last > 0 {
		short := fault{at: parameter.get("column"), when: field(last) + " IS NULL", silent: true}
		short.why = "the line has fewer than " + itoa(last+1) + " fields"
		t.faults = slices.Insert(t.faults, 0, short)
	}
}

// unwritableText says when a field would break its line, since neither a delimiter nor a line's end can be escaped.
func unwritableText(delimiter string) func(column) (when, why string) {
	mayBeInAnyValue := regexp.MustCompile(`^[\w .:+/=-]+$`).MatchString(delimiter)
	return func(c column) (string, string) {
		value := asText(c.value, c.kind)
		when := "POSITION(" + literal(delimiter) + " IN " + value + ") > 0"
		switch {
		case c.kind == text || strings.HasPrefix(c.kind, "ARRAY"):
			when += " OR " + matches(value, `[\r\n]`) + " OR " + value + " = " + hiveNull
		case !mayBeInAnyValue:
			return "", ""
		}
		return when, fmt.Sprintf("column %q has the delimiter, a line break or the text of NULL", c.name)
	}
}

func (t *translator) hdfsWriter(out *output, parameter *value, _ *input) {
	delimiter := t.textFiles(&out.table, parameter)
	out.overwrite = t.choice(parameter.get("writeMode"), "append", "overwrite") == "overwrite"
	if at := parameter.get("maxFileSize"); at.given() {
		out.set(filesystemspec.RollSize.Key, itoa(t.integer(at, 1, 1)), at)
	}
	compress := parameter.get("compress")
	if codec := t.choice(compress, filesystemspec.Compression.Values...); codec != filesystemspec.Compression.Default {
		out.set(filesystemspec.Compression.Key, codec, compress)
	}
	out.fields = distinct(t.columns(parameter.get("column")))
	if out.fields == nil && t.query.given() {
		t.listedColumns(parameter)
	}
	full := t.texts(parameter.get("fullColumnName"))
	for _, c := range out.fields {
		if full != nil && !slices.ContainsFunc(full, func(name string) bool { return strings.EqualFold(name, c.name) }) {
			t.bad(c.at, "this column is not in fullColumnName, so it would not be written")
		}
	}

	out.unwritable = unwritableText(delimiter)
	out.store = func(fields []column) []column {
		parts := make([]string, len(fields))
		for i, c := range fields {
			parts[i] = "COALESCE(" + asText(c.value, c.kind) + ", " + hiveNull + ")"
			if when, why := out.unwritable(c); when != "" && t.query.given() { // Such a row is no longer the reader's to set aside.
				parts[i] = "CASE WHEN " + when + " THEN " + cast(failing(why, asText(c.value, c.kind)), text) + " ELSE " + parts[i] + " END"
			}
		}
		if full != nil {
			parts = inOrderOf(full, fields, parts)
		}
		line := "CONCAT_WS(" + literal(delimiter) + ",\n    " + strings.Join(parts, ",\n    ") + ")"
		return []column{{name: "line", kind: text, value: line, at: parameter}}
	}
}

// inOrderOf gives the part of each of a file's columns, which is NULL for one that is no field.
func inOrderOf(names []string, fields []column, parts []string) (ordered []string) {
	for _, wanted := range names {
		part := hiveNull
		if k := find(fields, wanted); k >= 0 {
			part = parts[k]
		}
		ordered = append(ordered, part)
	}
	return ordered
}
