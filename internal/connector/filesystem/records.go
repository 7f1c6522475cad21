package filesystem

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"sluice/internal/base/charset"
	"sluice/internal/connector"
	"sluice/internal/data/vec"
	"sluice/internal/format"
)

const (
	// MaxRecordBytes is the longest line, or quoted CSV record, that is read.
	MaxRecordBytes = 64 << 20
	readSize       = 256 << 10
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

	// progress is where the current record starts.
	progress
}

func openRecords(path, name string, from progress, config format.Config, env connector.Env, buffer []byte) (_ *records, err error) {
	r := &records{name: name, buffer: buffer, progress: progress{Offset: from.Offset, Line: max(from.Line, 1)}}
	warn := func(message string) { env.Warn(fmt.Sprintf("%s, line %d: %s", name, r.Line, message)) }
	config.Warn = warn
	config.Count = env.Count
	config.Midway = from.Offset > 0
	config.Pads = true
	r.decoder, err = format.NewDecoder(config)
	if err != nil {
		return nil, err
	}
	r.file, err = os.Open(path)
	if err != nil {
		return nil, err
	}
	r.input, err = decompressed(path, r.file)
	if err == nil && config.Midway {
		err = r.skip()
	}
	if err == nil {
		err = r.fill()
	}
	if err == nil && !config.Midway && !format.DecodesCharset(config) {
		err = r.skipMark(warn)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", name, err), r.file.Close())
	}
	return r, nil
}

func (r *records) skipMark(warn func(string)) error {
	length, err := charset.MarkLength(r.rest)
	if length > 0 {
		r.rest = r.rest[length:]
		r.Offset = int64(length)
		warn("the file starts with a byte order mark, which is skipped; Flink may read it as part of the first value")
	}
	return err
}

// skip passes over what was read before a checkpoint. It reads the last byte of that, to know that it is there.
func (r *records) skip() (err error) {
	left := r.Offset
	if r.input == io.Reader(r.file) {
		_, err = r.file.Seek(left-1, io.SeekStart)
		left = 1
	}
	if err == nil {
		_, err = io.CopyN(io.Discard, r.input, left)
	}
	if errors.Is(err, io.EOF) {
		cause := fmt.Errorf("the file has become shorter than the %d bytes that were read of it before the checkpoint", r.Offset)
		return connector.Final{Cause: cause}
	}
	return err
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
		kept += n
		r.ended = errors.Is(err, io.EOF)
		if err != nil && !r.ended {
			return err
		}
	}
	r.rest = r.buffer[:kept]
	return nil
}

// read appends about limit rows, and returns io.EOF after the last.
func (r *records) read(b *vec.Batch, limit int) (err error) {
	defer b.Pad()
	for consumed := 0; b.Len() < limit && consumed < connector.MaxBatchBytes && err == nil; {
		length, used := r.decoder.Cut(r.rest)
		switch {
		case used > 0:
		case !r.ended:
			err = r.fill()
			continue
		case len(r.rest) == 0:
			return io.EOF
		default:
			length = len(bytes.TrimSuffix(r.rest, []byte("\r")))
			used = len(r.rest)
		}
		err = r.decoder.Decode(r.rest[:length], b)
		if err == nil {
			r.Line += r.decoder.Lines(r.rest[:length])
			r.rest = r.rest[used:]
			r.Offset += int64(used)
			consumed += used
		}
	}
	if err != nil {
		return fmt.Errorf("%s, line %d: %w", r.name, r.Line, err)
	}
	return nil
}
