package format

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// A warningKind is a kind of input that Flink reads silently, and perhaps not as it was meant.
type warningKind uint32

const (
	warnNulled warningKind = 1 << iota
	warnSkipped
	warnCoerced
	warnRounded
	warnOverflow
	warnEncoding
	warnDuplicate
	warnMisnamed
	warnTrailing
	warnShort
	warnBlank
	warnHeader
	warnHeaderRead
)

// warningSet holds the kinds that have been reported.
type warningSet warningKind

// first reports whether a kind is new, and remembers it.
func (s *warningSet) first(kind warningKind) bool {
	known := warningKind(*s)&kind != 0
	*s |= warningSet(kind)
	return !known
}

// reporter decides what becomes of bad input, and says so.
type reporter struct {
	warningSet
	format  string
	lenient bool
	warn    func(string)
	count   func(string, int64)
}

func newReporter(c Config) *reporter {
	r := &reporter{format: c.Name, lenient: spec.IgnoreParseErrors.Get(c.Options), warn: c.Warn, count: c.Count}
	if r.warn == nil {
		r.warn = func(string) {}
	}
	if r.count == nil {
		r.count = func(string, int64) {}
	}
	return r
}

// option spells one of the format's keys for a message.
func (r *reporter) option(key string) string { return "'" + r.format + "." + key + "'" }

// warnOnce warns of the first record of a kind.
func (r *reporter) warnOnce(kind warningKind, message string) {
	if r.first(kind) {
		r.warn(message)
	}
}

// badRecord returns err, unless bad records are to be skipped.
func (r *reporter) badRecord(err error) error {
	if !r.lenient {
		return err
	}
	r.count(spec.SkippedRecords.Counter, 1)
	if r.first(warnSkipped) {
		r.warn(fmt.Sprintf("%v; %s skips this record and others like it", err, r.option(spec.IgnoreParseErrors.Key)))
	}
	return nil
}

// column is a value's place in a record.
type column struct {
	*reporter
	// reported shadows the reporter's, so that each column is warned of on its own.
	reported warningSet
	path     string
	typ      types.Type
}

// bad handles text that is no value of the column: it appends NULL, or returns the error.
func (c *column) bad(v *vec.Vector, text []byte, reason error) error {
	if c.lenient {
		c.count(spec.NulledFields.Counter, 1)
		v.AppendNull()
		if !c.reported.first(warnNulled) {
			return nil
		}
	}
	err := fmt.Errorf("field %q: cannot read %s as %s: %w", c.path, excerpt(text), c.typ.WithNotNull(false), reason)
	if !c.lenient {
		return err
	}
	c.warn(fmt.Sprintf("%v; %s makes such values NULL", err, c.option(spec.IgnoreParseErrors.Key)))
	return nil
}

// warnValue warns of the column's first value of a kind, and says what became of it.
func (c *column) warnValue(kind warningKind, text []byte, fate string) {
	if c.reported.first(kind) {
		c.warn(fmt.Sprintf("field %q of type %s: %s %s", c.path, c.typ.WithNotNull(false), excerpt(text), fate))
	}
}

// excerpt quotes the start of some input.
func excerpt(text []byte) string {
	const shown = 60
	if len(text) <= shown {
		return strconv.Quote(string(text))
	}
	end := shown
	for end > shown-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return strconv.Quote(string(text[:end])) + "…"
}

// byteOrderMark may begin any message, since Flink's parsers pass over it.
var byteOrderMark = []byte("\uFEFF")

// markLength counts the bytes of such a mark.
func markLength(message []byte) int {
	if bytes.HasPrefix(message, byteOrderMark) {
		return len(byteOrderMark)
	}
	return 0
}

var errEncoding = errors.New("the text is not UTF-8; save it as UTF-8 (it may be in Windows-1252 or GBK)")

// looseName reduces a name to what survives a change of case or of word separator.
func looseName(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("_- \t\u00a0", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}
