package filesystem

import (
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"time"
)

// part is a hidden file that is being written. It is open only while rows are added, so a writer can have any number.
type part struct {
	// name is the final one, from the root.
	name, hidden string
	codec        codec
	// waiting has the rows that are not in the file yet.
	waiting          []byte
	size             int64
	opened, lastUsed time.Time
}

// plain is the file that rows are added to. It is compressed only when it is finished, since a compressor takes much memory.
func (p *part) plain() string {
	if p.codec.newWriter == nil {
		return p.hidden
	}
	return p.hidden + ".plain" + hiddenSuffix
}

func appendTo(path string, durable bool, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, fileMode)
	if err != nil {
		return err
	}
	err = write(file)
	if err == nil && durable {
		err = file.Sync()
	}
	return cmp.Or(err, file.Close())
}

// spill adds the waiting rows to the file. What the disk does not take goes on waiting.
func (p *part) spill(durable bool) error {
	return appendTo(p.plain(), durable, func(file io.Writer) error {
		written, err := file.Write(p.waiting)
		p.waiting = slices.Delete(p.waiting, 0, written)
		return err
	})
}

// finish makes the hidden file whole and durable.
func (p *part) finish() error {
	compresses := p.codec.newWriter != nil
	err := p.spill(!compresses)
	p.waiting = nil
	if err != nil || !compresses {
		return err
	}

	plain, err := os.Open(p.plain())
	if err != nil {
		return err
	}
	err = appendTo(p.hidden, true, func(file io.Writer) error {
		compressor, err := p.codec.newWriter(file)
		if err != nil {
			return err
		}
		_, err = io.Copy(compressor, plain)
		return cmp.Or(err, compressor.Close())
	})
	return errors.Join(err, plain.Close(), os.Remove(p.plain()))
}
