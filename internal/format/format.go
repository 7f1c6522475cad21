// Package format turns messages and files into rows, and rows back into them,
// as Flink's formats do. Decoders write straight into vectors, pass over the
// fields that nobody reads, and allocate nothing for a well-formed record.
package format

import (
	"bytes"
	"fmt"
	"strings"

	"sluice/internal/connector/spec"
	"sluice/internal/data/vec"
	"sluice/internal/sql/types"
)

// Config says what to decode or encode.
type Config struct {
	Name string
	// Options are the format's own, without their prefix.
	Options spec.Options
	// Columns are all the fields of a record.
	Columns []types.Field

	// The rest concerns decoders only.

	// Read indexes the columns to decode. They are the first columns of a batch.
	Read []int
	// Midway says that a file's first records have been read before, so none is a header.
	Midway bool
	// Pads promises a call of the batch's Pad before it is read, so that a column's last NULLs may be left out.
	Pads bool
	// Warn receives the first case of each kind of doubtful input. The caller
	// knows the place, since it comes while that record is being decoded.
	Warn func(message string)
	// Count adds to the counter of a spec.Loss.
	Count func(name string, delta int64)
}

func (c Config) read() []types.Field {
	fields := make([]types.Field, len(c.Read))
	for i, index := range c.Read {
		fields[i] = c.Columns[index]
	}
	return fields
}

// Decoder reads messages. It is called from one goroutine.
type Decoder interface {
	// Decode appends a message's rows, which may be none or several. After an
	// error the batch is as it was.
	Decode(message []byte, out *vec.Batch) error
	// Cut finds the first record in a file's data. It gives the record's length without its line break, and with it.
	// It gives zeros if the record may go on after data.
	Cut(data []byte) (length, used int)
	// Lines counts the lines that a record takes up in a file.
	Lines(record []byte) int
}

// Encoder writes messages. It is called from one goroutine.
type Encoder interface {
	// Encode appends one row as a message, with no line break.
	Encode(dst []byte, cols []*vec.Vector, row int, kind vec.RowKind) ([]byte, error)
}

// NewDecoder returns a decoder of single messages.
func NewDecoder(c Config) (Decoder, error) {
	switch c.Name {
	case "json":
		d := newJSONRows(c)
		if c.Pads {
			d.allowLag()
		}
		return d, nil
	case "csv":
		return newCSVDecoder(c), nil
	case "avro":
		return newAvro(c), nil
	case "raw":
		return newRaw(c)
	}
	if e, ok := envelopes[c.Name]; ok {
		return newChangeDecoder(c, e)
	}
	return nil, unknown(c.Name)
}

// NewEncoder returns an encoder of all the columns.
func NewEncoder(c Config) (Encoder, error) {
	switch c.Name {
	case "json":
		return newJSONEncoder(c), nil
	case "csv":
		return newCSVEncoder(c), nil
	case "avro":
		return newAvro(c), nil
	case "raw":
		return newRaw(c)
	}
	if e, ok := envelopes[c.Name]; ok {
		return changeEncoder{newJSONEncoder(c), e}, nil
	}
	return nil, unknown(c.Name)
}

// CarriesChanges reports whether a format is one that wraps its rows in a kind of change.
func CarriesChanges(name string) bool {
	_, wraps := envelopes[name]
	return wraps
}

// DecodesCharset reports whether a format reads a character set of its own, or bytes, and not UTF-8.
func DecodesCharset(c Config) bool {
	isText := len(c.Columns) == 1 && c.Columns[0].Type.IsText()
	return c.Name == "raw" && (!isText || !strings.EqualFold(spec.RawCharset.Get(c.Options), "UTF-8"))
}

func unknown(name string) error { return fmt.Errorf("the embedded engine has no format '%s'", name) }

// lines serves the formats that have one record on each line.
type lines struct{}

func (lines) Lines([]byte) int { return 1 }

func (lines) Cut(data []byte) (length, used int) {
	end := bytes.IndexByte(data, '\n')
	if end > 0 && data[end-1] == '\r' {
		return end - 1, end + 1
	}
	return max(end, 0), end + 1
}
