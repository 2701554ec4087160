package pointfile

import (
	"compress/gzip"
	"io"
)

// The page takes the smaller decompressor, and no compressor.

func newUnzipper(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }

func newZipper(io.Writer) io.WriteCloser { return nil }
