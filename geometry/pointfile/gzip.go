//go:build !js

package pointfile

import (
	"io"

	"github.com/klauspost/compress/gzip"
)

func newUnzipper(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }

func newZipper(w io.Writer) io.WriteCloser {
	// Digits hardly repeat, so searching for matches costs time and saves nothing. Only a false level is an error.
	zipper, _ := gzip.NewWriterLevel(w, gzip.HuffmanOnly)
	return zipper
}
