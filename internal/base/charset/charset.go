// Package charset turns the bytes of a file, a pipe or a request into text.
//
// Input is UTF-8, unless a byte order mark says that it is UTF-16. The mark is dropped.
// Bytes that are not UTF-8 are an error, and are never replaced.
package charset

import (
	"errors"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrInvalid is the error for bytes that are not UTF-8.
var ErrInvalid = encoding.ErrInvalidUTF8

func newDecoder() transform.Transformer {
	return transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
}

// Decode returns data as text. With ErrInvalid it returns the text before the first bad byte.
func Decode(data []byte) (string, error) {
	text, _, err := transform.Bytes(newDecoder(), data)
	return string(text), err
}

// NewReader decodes a stream. It yields the text before the first bad byte, and then ErrInvalid.
func NewReader(r io.Reader) io.Reader {
	return transform.NewReader(r, newDecoder())
}

// MarkLength counts the bytes of the byte order mark at the start of a file, which may be none. It serves readers
// that keep offsets into the file, and so cannot decode it. For them, a file in UTF-16 is an error.
func MarkLength(head []byte) (int, error) {
	// With no room for output, the decoder consumes only the mark.
	_, length, _ := unicode.BOMOverride(transform.Nop).Transform(nil, head, true)
	if length == 2 {
		return 0, errors.New("the file is in UTF-16; save it as UTF-8")
	}
	return length, nil
}
