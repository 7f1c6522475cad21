package flinkx

import (
	"strconv"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/diag"
)

// hiveNull is how text files spell NULL.
const hiveNull = `'\N'`

// textFiles declares a table of lines, since a field may be picked from any line, and a delimiter has no quoting.
// It gives the delimiter.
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
	switch {
	case strings.Contains(path, "://") || system == "":
	case t.Flink:
		path = strings.TrimSuffix(system, "/") + "/" + strings.TrimPrefix(path, "/")
	case !strings.HasPrefix(system, "file:"):
		t.ignored(parameter.get("defaultFS"), "the embedded engine takes the path as a local one; on Flink it is in this file system")
	}
	if at := parameter.get("hadoopConfig"); t.Flink && len(at.items) > 0 {
		t.ignored(at, "Flink takes Hadoop's configuration from its cluster")
	}
	side.set(spec.FilePath.Key, path, at)
	side.set(spec.FileFormat.Key, "raw", parameter)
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
	return literal(delimiter)
}

func (t *translator) hdfsReader(in *input, parameter *value) {
	delimiter := t.textFiles(&in.table, parameter)
	if at := parameter.get("filterRegex"); at.given() {
		in.set(spec.FilePathPattern.Key, ".*/(?:"+t.text(at)+")", at)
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
	for i, c := range distinct(columns) {
		in.fields = append(in.fields, t.field(c, func(c column) column {
			index := c.at.get("index")
			if _, err := strconv.Atoi(c.at.text); err == nil { // A list of numbers is one of indexes.
				index = c.at
			}
			sql := "NULLIF(SPLIT_INDEX(`line`, " + delimiter + ", " + itoa(t.integer(index, int64(i), 0)) + "), " + hiveNull + ")"
			if c.kind != text && c.kind != "" {
				sql = "NULLIF(" + sql + ", '')"
			}
			return t.fromText(c, sql)
		}))
	}
}

func (t *translator) hdfsWriter(out *output, parameter *value, _ *input) {
	delimiter := t.textFiles(&out.table, parameter)
	out.overwrite = t.choice(parameter.get("writeMode"), "append", "overwrite") == "overwrite"
	if at := parameter.get("maxFileSize"); at.given() {
		out.set(spec.FileRollSize.Key, itoa(t.integer(at, 1, 1)), at)
	}
	if at := parameter.get("compress"); at.given() && !strings.EqualFold(at.text, "none") {
		t.bad(at, "Sluice writes text files without compression")
	}
	out.fields = distinct(t.columns(parameter.get("column")))
	if out.fields == nil && t.query.given() {
		t.listedColumns(parameter)
	}
	full := t.texts(parameter.get("fullColumnName"))
	out.store = func(fields []column) []column {
		var parts []string
		for _, c := range fields {
			parts = append(parts, "COALESCE("+asText(c.value, c.kind)+", "+hiveNull+")")
		}
		if listed := parts; full != nil {
			parts = make([]string, len(full))
			for i, wanted := range full {
				parts[i] = hiveNull
				if find(fields, wanted) >= 0 {
					parts[i] = listed[find(fields, wanted)]
				}
			}
		}
		return []column{{name: "line", kind: text, value: "CONCAT_WS(" + delimiter + ",\n    " + strings.Join(parts, ",\n    ") + ")", at: parameter}}
	}
}
