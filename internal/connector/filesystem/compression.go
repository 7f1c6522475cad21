package filesystem

import (
	"compress/gzip"
	"compress/zlib"
	"fmt"
	"io"
	"path/filepath"

	"github.com/dsnet/compress/bzip2"
	"github.com/klauspost/compress/zstd"
)

// decompressed gives what a file holds. As in Flink, its extension says how it is compressed.
func decompressed(path string, file io.Reader) (io.Reader, error) {
	switch extension := filepath.Ext(path); extension {
	case ".gz", ".gzip":
		return gzip.NewReader(file)
	case ".bz2":
		return bzip2.NewReader(file, nil)
	case ".deflate":
		return zlib.NewReader(file)
	case ".zst":
		return zstd.NewReader(file, zstd.WithDecoderConcurrency(1)) // So it starts no goroutine, and needs no closing.
	case ".xz", ".snappy":
		return nil, fmt.Errorf("the embedded engine cannot read %s files", extension)
	}
	return file, nil
}

// codec is a value of filesystemspec.Compression.
type codec struct {
	extension string
	// newWriter is nil for none. Its result must be closed before its file.
	newWriter func(io.Writer) (io.WriteCloser, error)
}

var codecs = map[string]codec{
	"gzip":    {".gz", func(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }},
	"bzip2":   {".bz2", func(w io.Writer) (io.WriteCloser, error) { return bzip2.NewWriter(w, nil) }},
	"deflate": {".deflate", func(w io.Writer) (io.WriteCloser, error) { return zlib.NewWriter(w), nil }},
}
