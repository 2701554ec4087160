//go:build !js

package moreformats

import (
	"archive/zip"

	"github.com/klauspost/compress/flate"

	"github.com/tubular/tubular/geometry/pointfile"
)

func init() {
	pointfile.RegisterWriter(".parquet", newParquetWriter)
}

// inflateQuickly gives an archive a faster decompressor than the standard one.
func inflateQuickly(archive *zip.Reader) {
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
}
