// Package printer is the print connector, which writes each change on a line, as in +I[7, pear].
package printer

import (
	"bytes"
	"context"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"sluice/internal/connector"
	printerspec "sluice/internal/connector/printer/spec"
	"sluice/internal/data/calendar"
	"sluice/internal/data/vec"
	"sluice/internal/sql/fn"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/types"
)

// Connector is the registration.
var Connector = connector.Connector{Spec: printerspec.Connector, NewSink: NewSink}

type sink struct {
	table *plan.Table
	out   io.Writer
}

// NewSink returns the sink.
func NewSink(op *plan.Sink, env connector.Env) (connector.Sink, error) {
	if printerspec.ToStderr.Get(op.Table.Options) {
		return sink{op.Table, os.Stderr}, nil
	}
	return sink{op.Table, env.Stdout}, nil
}

type writer struct {
	sink
	prefix string
	lines  []byte
}

func (s sink) Open(_ context.Context, task connector.Task) (connector.Writer, error) {
	prefix := printerspec.Identifier.Get(s.table.Options)
	if task.Count > 1 {
		prefix = strings.TrimPrefix(prefix+":"+strconv.Itoa(task.Index+1), ":")
	}
	if prefix != "" {
		prefix += "> "
	}
	return &writer{sink: s, prefix: prefix}, nil
}

func (w *writer) Write(_ context.Context, b *vec.Batch) error {
	w.lines = w.lines[:0]
	for i, kind := range b.Kinds {
		w.lines = append(appendRow(append(w.lines, w.prefix...), kind, b.Cols, w.table.Columns, i), '\n')
	}
	_, err := w.out.Write(w.lines)
	return err
}

func (w *writer) Flush(context.Context, bool) error { return nil }

func appendRow(dst []byte, kind vec.RowKind, cols []*vec.Vector, fields []types.Field, i int) []byte {
	dst = append(append(dst, kind.String()...), '[')
	for k := range fields {
		dst = append(AppendJava(dst, cols[k], fields[k].Type, i), ", "...)
	}
	return append(bytes.TrimSuffix(dst, []byte(", ")), ']')
}

// AppendJava writes a value as the toString of its Java object does.
func AppendJava(dst []byte, v *vec.Vector, t types.Type, i int) []byte {
	switch {
	case v.IsNull(i):
		return append(dst, "null"...)
	case t.Kind == types.KindBoolean:
		return strconv.AppendBool(dst, v.Bools()[i])
	case t.IsBinary():
		dst = append(dst, '[')
		for _, b := range v.BytesAt(i) {
			dst = append(strconv.AppendInt(dst, int64(int8(b)), 10), ", "...)
		}
		return append(bytes.TrimSuffix(dst, []byte(", ")), ']')
	case t.Kind == types.KindTime:
		return appendClock(dst, vec.Timestamp{Millis: v.Int64s()[i]}, true)
	case t.IsTimestamp():
		stamp := v.Timestamps()[i]
		dst = append(calendar.AppendDate(dst, calendar.FloorDiv(stamp.Millis, calendar.Day)), 'T')
		dst = appendClock(dst, stamp, t.Kind == types.KindTimestamp)
		if t.Kind == types.KindTimestampLTZ {
			dst = append(dst, 'Z')
		}
		return dst
	case t.Kind == types.KindRow:
		return appendRow(dst, vec.Insert, v.Children(), t.Fields, i)
	case t.IsNested():
		brackets := map[bool]string{true: "[]", false: "{}"}[t.Kind == types.KindArray]
		dst = append(dst, brackets[0])
		for e, end := v.Range(i); e < end; e++ {
			dst = AppendJava(dst, v.Child(0), t.Key(), e)
			if t.Kind != types.KindArray {
				dst = AppendJava(append(dst, '='), v.Child(1), t.Value(), e)
			}
			dst = append(dst, ", "...)
		}
		return append(bytes.TrimSuffix(dst, []byte(", ")), brackets[1])
	}
	return fn.AppendText(dst, v, t, i, time.UTC)
}

// appendClock writes a time of day with its fraction in threes, and if short, without seconds that are zero.
func appendClock(dst []byte, t vec.Timestamp, short bool) []byte {
	nanos := calendar.FloorMod(t.Millis, calendar.Second)*1e6 + t.Nanos
	digits := 0
	for unit := int64(1e9); nanos%unit != 0; unit /= 1000 {
		digits += 3
	}
	dst = calendar.AppendFraction(calendar.AppendTime(dst, t.Millis), nanos, digits)
	if short && digits == 0 {
		return bytes.TrimSuffix(dst, []byte(":00"))
	}
	return dst
}
