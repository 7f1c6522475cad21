package format

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// csvDialect is the options that reading and writing share. An empty quote or escape is none.
type csvDialect struct {
	delimiter, quote, escape, arrayDelimiter []byte
	null                                     []byte
	hasNull                                  bool
}

var sqlTimes = timeStyle{separator: ' '}

func newCSVDialect(o spec.Options) csvDialect {
	d := csvDialect{
		delimiter:      utf8.AppendRune(nil, spec.CSVDelimiter.Get(o)),
		arrayDelimiter: utf8.AppendRune(nil, spec.CSVArrayDelimiter.Get(o)),
	}
	if !spec.CSVDisableQuote.Get(o) {
		d.quote = utf8.AppendRune(nil, spec.CSVQuote.Get(o))
	}
	if escape, set := spec.CSVEscape.Lookup(o); set {
		d.escape = utf8.AppendRune(nil, escape)
	}
	null, set := spec.CSVNullLiteral.Lookup(o)
	d.null = []byte(null)
	d.hasNull = set
	return d
}

func startsWith(s, mark []byte) bool {
	return len(mark) > 0 && len(s) > 0 && s[0] == mark[0] && bytes.HasPrefix(s, mark)
}

type csvDecoder struct {
	csvDialect
	*reporter
	comments bool
	// marks are the bytes that may be more than a part of a field.
	marks   [256]bool
	names   []string
	read    []int
	columns []csvColumn
	// fields are those of the current record; some lie in unescaped.
	fields    [][]byte
	unescaped []byte
	records   int
	// header is the first row, if that was skipped.
	header []byte
}

type csvColumn struct {
	column
	parts []csvColumn
}

func newCSVDecoder(c Config) *csvDecoder {
	d := &csvDecoder{
		csvDialect: newCSVDialect(c.Options),
		reporter:   newReporter(c),
		comments:   spec.CSVComments.Get(c.Options),
		names:      types.Names(c.Columns),
		read:       c.Read,
	}
	d.columns = d.newColumns("", c.read())
	if c.Midway {
		d.records = 1
	}
	for _, mark := range [][]byte{d.delimiter, d.quote, d.escape, {'\n'}, {'\r'}} {
		if len(mark) > 0 {
			d.marks[mark[0]] = true
		}
	}
	return d
}

func (d *csvDecoder) newColumns(path string, fields []types.Field) (columns []csvColumn) {
	for _, f := range fields {
		name := strings.Trim(path+"."+f.Name, ".")
		columns = append(columns, csvColumn{
			column: column{reporter: d.reporter, path: name, typ: f.Type},
			parts:  d.newColumns(name, f.Type.Fields),
		})
	}
	return columns
}

// plain reports whether text has no quote and no escape.
func (d *csvDialect) plain(text []byte) bool {
	return (d.quote == nil || bytes.IndexByte(text, d.quote[0]) < 0) &&
		(d.escape == nil || bytes.IndexByte(text, d.escape[0]) < 0)
}

func (d *csvDecoder) isComment(record []byte) bool {
	return d.comments && bytes.HasPrefix(bytes.TrimLeft(record, " \t"), []byte("#"))
}

func (*csvDecoder) Lines(record []byte) int { return 1 + bytes.Count(record, []byte("\n")) }

func (d *csvDecoder) Cut(data []byte) (length, used int) {
	length = bytes.IndexByte(data, '\n')
	if length < 0 {
		length = len(data)
	}
	if cr := bytes.IndexByte(data[:length], '\r'); cr >= 0 {
		length = cr
	}
	if !d.plain(data[:length]) && !d.isComment(data[:length]) {
		length, _ = d.scan(data)
	}
	switch rest := data[length:]; {
	case bytes.HasPrefix(rest, []byte("\r\n")):
		return length, length + 2
	case len(rest) > 1 || len(rest) == 1 && rest[0] == '\n':
		return length, length + 1
	}
	return 0, 0
}

var (
	errOpenQuote  = errors.New("a quote is not closed")
	errAfterQuote = errors.New("a closing quote is followed by more than the delimiter; write two quotes for one inside a field")
)

// scan splits the record at the start of data into fields, and returns where it ends.
func (d *csvDecoder) scan(data []byte) (end int, err error) {
	d.fields = d.fields[:0]
	d.unescaped = d.unescaped[:0]
	start := 0      // Where the current field starts in unescaped.
	fresh := true   // Nothing of the field has been read.
	quoted := false // The field's quote is open.
	closed := false // The field's quote has been closed.
	for end < len(data) && (quoted || data[end] != '\n' && data[end] != '\r') {
		switch rest := data[end:]; {
		case quoted && startsWith(rest, d.quote) && startsWith(rest[len(d.quote):], d.quote):
			d.unescaped = append(d.unescaped, d.quote...)
			end += 2 * len(d.quote)
		case (quoted || fresh) && startsWith(rest, d.quote):
			closed = quoted
			quoted = !quoted
			end += len(d.quote)
		case !quoted && startsWith(rest, d.delimiter):
			d.fields = append(d.fields, d.unescaped[start:])
			start = len(d.unescaped)
			end += len(d.delimiter)
			fresh = true
			closed = false
			continue
		case closed:
			end++
			if rest[0] > ' ' {
				err = errAfterQuote
			}
		case startsWith(rest, d.escape) && len(rest) > len(d.escape):
			c := rest[len(d.escape)]
			if at := strings.IndexByte("0nrt", c); at >= 0 {
				c = "\x00\n\r\t"[at]
			}
			d.unescaped = append(d.unescaped, c)
			end += len(d.escape) + 1
		default:
			run := 1
			for run < len(rest) && !d.marks[rest[run]] {
				run++
			}
			d.unescaped = append(d.unescaped, rest[:run]...)
			end += run
		}
		fresh = false
	}
	d.fields = append(d.fields, d.unescaped[start:])
	if quoted {
		err = errOpenQuote
	}
	return end, err
}

func (d *csvDecoder) split(record []byte) (err error) {
	if !d.plain(record) || len(d.delimiter) > 1 {
		_, err = d.scan(record)
		return err
	}
	d.fields = d.fields[:0]
	start := 0
	delimiter := d.delimiter[0]
	for i, c := range record {
		if c == delimiter {
			d.fields = append(d.fields, record[start:i])
			start = i + 1
		}
	}
	d.fields = append(d.fields, record[start:])
	return nil
}

func (d *csvDecoder) Decode(record []byte, out *vec.Batch) error {
	record = record[markLength(record):]
	if len(record) == 0 || len(d.names) > 1 && len(bytes.Trim(record, " ")) == 0 && d.delimiter[0] != ' ' {
		if !d.lenient {
			d.warnOnce(warnBlank, "blank lines are skipped; Flink would read each as a row, or fail on it")
			return nil
		}
		d.warnOnce(warnBlank, "a blank line is read as a row of NULLs, as Flink does when it ignores parse errors")
	}
	if d.isComment(record) {
		return nil
	}
	if !utf8.Valid(record) {
		d.warnOnce(warnEncoding, errEncoding.Error()+"; the bytes that are not become \uFFFD")
		record = []byte(string(bytes.Runes(record)))
	}
	err := d.split(record)
	d.records++
	if d.records == 1 && d.isHeader() {
		d.warnOnce(warnHeader, "the first row repeats the column names, and is skipped; Flink would read it as a row, or fail on it")
		d.header = bytes.Clone(record)
		return nil
	}
	if err == nil {
		err = d.checkCount(record)
	}
	for k := 0; k < len(d.read) && err == nil; k++ {
		if d.read[k] < len(d.fields) {
			err = d.value(&d.columns[k], out.Cols[k], d.fields[d.read[k]])
		} else {
			out.Cols[k].AppendNull()
		}
	}
	if err != nil {
		truncate(out, len(d.read), out.Len())
		return d.badRecord(fmt.Errorf("%w%s", err, d.diagnosis(record)))
	}
	switch {
	case d.records == 1 && d.onlyNames():
		d.warnOnce(warnHeaderRead, "the first row is read as data"+d.diagnosis(record))
	case d.header != nil && bytes.Equal(record, d.header):
		d.warnOnce(warnHeaderRead, "the header comes again, and is read as data; if files were joined, keep only the first header")
	}
	out.EndRow(vec.Insert)
	return nil
}

// onlyNames reports whether the record is made of column names, in any order.
func (d *csvDecoder) onlyNames() bool {
	for _, field := range d.fields {
		if !slices.ContainsFunc(d.names, func(name string) bool { return looksLike(field, name) }) {
			return false
		}
	}
	return len(d.fields) > 1
}

func looksLike(field []byte, name string) bool { return looseName(string(field)) == looseName(name) }

func (d *csvDecoder) isHeader() bool {
	fields := d.fields
	if n := len(d.names); len(fields) == n+1 && len(fields[n]) == 0 {
		fields = fields[:n]
	}
	return slices.EqualFunc(fields, d.names, looksLike)
}

func (d *csvDecoder) checkCount(record []byte) error {
	switch n, want := len(d.fields), len(d.names); {
	case n == want+1 && len(bytes.TrimSpace(d.fields[want])) == 0: // A delimiter may end the line.
	case n > want:
		return fmt.Errorf("the row has %d fields, and the table has %d columns; put a field that holds %q in quotes",
			n, want, d.delimiter)
	case n < want && !d.lenient:
		return fmt.Errorf("the row has %d fields, and the table has %d columns", n, want)
	case n < want && d.first(warnShort):
		d.warn(fmt.Sprintf("the row has %d fields for %d columns, so the last are NULL%s", n, want, d.diagnosis(record)))
	}
	return nil
}

// diagnosis guesses why a record does not fit the table.
func (d *csvDecoder) diagnosis(record []byte) string {
	if d.records == 1 && d.onlyNames() {
		return "; CSV is read by position, so declare the columns as this header has them: " + excerpt(record)
	}
	for _, other := range []string{",", ";", "\t", "|"} {
		if len(d.fields) < len(d.names) && other != string(d.delimiter) && bytes.Count(record, []byte(other)) >= len(d.names)-1 {
			return fmt.Sprintf("; the file seems to be separated by %q, so set %s = '%s'",
				other, d.option(spec.CSVDelimiter.Key), strings.ReplaceAll(other, "\t", `\t`))
		}
	}
	if d.records == 1 {
		return "; if this first line is a title, or a header with other names than the columns, remove it"
	}
	return ""
}

func (d *csvDecoder) value(c *csvColumn, v *vec.Vector, text []byte) error {
	if d.hasNull && bytes.Equal(text, d.null) {
		v.AppendNull()
		return nil
	}
	if c.parts == nil {
		return c.fromText(v, text, sqlTimes)
	}
	var pieces [][]byte
	if len(text) > 0 {
		pieces = bytes.Split(text, d.arrayDelimiter)
	}
	if c.typ.Kind == types.KindRow && len(pieces) != len(c.parts) {
		if len(pieces) == 0 {
			v.AppendNull()
			return nil
		}
		return c.bad(v, text, fmt.Errorf("it has %d parts, separated by %q", len(pieces), d.arrayDelimiter))
	}
	for i, piece := range pieces {
		if err := d.value(&c.parts[i%len(c.parts)], v.Child(i%len(c.parts)), piece); err != nil {
			return err
		}
	}
	v.EndNested()
	return nil
}
