package filesystem

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"sluice/internal/connector"
	"sluice/internal/diag"
	"sluice/internal/format"
	"sluice/internal/vec"
)

const (
	// MaxRecordBytes is the longest line, or quoted CSV record, that is read.
	MaxRecordBytes = 64 << 20
	readSize       = 256 << 10
	// maxBatchInput cuts short a batch of long records.
	maxBatchInput = 8 << 20
)

// records decodes one file.
type records struct {
	file    *os.File
	input   io.Reader
	name    string
	decoder format.Decoder
	// buffer holds rest, the data that is read and not yet decoded.
	buffer, rest []byte
	ended        bool
	// line is where the current record starts.
	line int
}

func openRecords(path, name string, config format.Config, env connector.Env, buffer []byte) (_ *records, err error) {
	r := &records{name: name, buffer: buffer, line: 1}
	warn := func(message string) { env.Warn(fmt.Sprintf("%s, line %d: %s", name, r.line, message)) }
	config.Warn, config.Count = warn, env.Count
	if r.decoder, err = format.NewDecoder(config); err != nil {
		return nil, err
	}
	if r.file, err = os.Open(path); err != nil {
		return nil, err
	}
	switch r.input = r.file; filepath.Ext(path) {
	case ".gz", ".gzip":
		r.input, err = gzip.NewReader(r.file)
	case ".bz2", ".xz", ".zst", ".deflate", ".snappy":
		err = errors.New("the embedded engine reads no compressed files but gzip")
	}
	if err == nil {
		err = r.fill()
	}
	switch rest, marked := bytes.CutPrefix(r.rest, []byte(diag.BOM)); {
	case marked:
		r.rest = rest
		warn("the file starts with a byte order mark, which is skipped; Flink may read it as part of the first value")
	case config.Name != "raw" && (bytes.HasPrefix(rest, []byte("\xff\xfe")) || bytes.HasPrefix(rest, []byte("\xfe\xff"))):
		err = errors.New("the file is in UTF-16; save it as UTF-8")
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), r.file.Close())
	}
	return r, nil
}

func (r *records) fill() error {
	if len(r.rest) >= MaxRecordBytes {
		return fmt.Errorf("a record is longer than the limit of %d MiB; is a quote not closed?", MaxRecordBytes>>20)
	}
	if size := max(readSize, 2*len(r.rest)); size > len(r.buffer) {
		r.buffer = make([]byte, size)
	}
	kept := copy(r.buffer, r.rest)
	for kept < len(r.buffer) && !r.ended {
		n, err := r.input.Read(r.buffer[kept:])
		if kept, r.ended = kept+n, errors.Is(err, io.EOF); err != nil && !r.ended {
			return err
		}
	}
	r.rest = r.buffer[:kept]
	return nil
}

// read appends about limit rows, and returns io.EOF after the last.
func (r *records) read(b *vec.Batch, limit int) (err error) {
	for consumed := 0; b.Len() < limit && consumed < maxBatchInput && err == nil; {
		length, used := r.decoder.Cut(r.rest)
		switch {
		case used > 0:
		case !r.ended:
			err = r.fill()
			continue
		case len(r.rest) == 0:
			return io.EOF
		default:
			length, used = len(bytes.TrimSuffix(r.rest, []byte("\r"))), len(r.rest)
		}
		if err = r.decoder.Decode(r.rest[:length], b); err == nil {
			r.line += 1 + bytes.Count(r.rest[:length], []byte("\n"))
			r.rest, consumed = r.rest[used:], consumed+used
		}
	}
	if err != nil {
		return fmt.Errorf("%s, line %d: %w", r.name, r.line, err)
	}
	return nil
}
