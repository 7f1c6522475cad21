package format

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

type csvEncoder struct {
	csvDialect
	columns       []types.Field
	plainDecimals bool
	field         []byte
}

func newCSVEncoder(c Config) *csvEncoder {
	return &csvEncoder{
		csvDialect:    newCSVDialect(c.Options),
		columns:       c.Columns,
		plainDecimals: !spec.CSVScientific.Get(c.Options),
	}
}

func (e *csvEncoder) Encode(dst []byte, cols []*vec.Vector, row int, _ vec.RowKind) ([]byte, error) {
	for k := range e.columns {
		if k > 0 {
			dst = append(dst, e.delimiter...)
		}
		var text bool
		e.field, text = e.value(e.field[:0], cols[k], &e.columns[k].Type, row)
		if text && e.needsQuotes(e.field) {
			dst = e.quoted(dst, e.field)
		} else {
			dst = append(dst, e.field...)
		}
	}
	return dst, nil
}

// value writes a field, and reports whether it is of a kind that may need quotes.
func (e *csvEncoder) value(dst []byte, v *vec.Vector, t *types.Type, i int) (_ []byte, text bool) {
	switch {
	case v.IsNull(i):
		return append(dst, e.null...), false
	case t.Kind == types.KindChar || t.Kind == types.KindVarChar:
		return append(dst, v.BytesAt(i)...), true
	case t.Kind == types.KindRow:
		for f := range t.Fields {
			dst, _ = e.value(dst, v.Child(f), &t.Fields[f].Type, i)
			dst = append(dst, e.arrayDelimiter...)
		}
	case t.Kind == types.KindArray:
		for at, end := v.Range(i); at < end; at++ {
			dst, _ = e.value(dst, v.Child(0), &t.Fields[0].Type, at)
			dst = append(dst, e.arrayDelimiter...)
		}
	default:
		return appendScalar(dst, v, t, i, sqlTimes, e.plainDecimals)
	}
	return bytes.TrimSuffix(dst, e.arrayDelimiter), true
}

// needsQuotes is Jackson's quick test, which Flink's files show: a long text, or any character up to
// the delimiter and the quote.
func (e *csvEncoder) needsQuotes(text []byte) bool {
	const longestUnquoted = 24
	if e.quote == nil {
		return false
	}
	if len(text) > longestUnquoted*utf8.UTFMax || utf8.RuneCount(text) > longestUnquoted {
		return true
	}
	highest := max(e.delimiter[0], e.quote[0], '\r')
	return !e.plain(text) || slices.ContainsFunc(text, func(c byte) bool { return c <= highest })
}

func (e *csvEncoder) quoted(dst, text []byte) []byte {
	dst = append(dst, e.quote...)
	if e.plain(text) {
		return append(append(dst, text...), e.quote...)
	}
	for i, c := range text {
		if startsWith(text[i:], e.quote) {
			dst = append(dst, e.quote...)
		} else if startsWith(text[i:], e.escape) {
			dst = append(dst, e.escape...)
		}
		dst = append(dst, c)
	}
	return append(dst, e.quote...)
}
