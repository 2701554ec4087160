package imagefile

import (
	"bytes"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

// Is reports whether a file begins as a PNG, JPEG or WebP file does.
func Is(file []byte) bool {
	isWebP := len(file) >= 12 && string(file[:4]) == "RIFF" && string(file[8:12]) == "WEBP"
	return isWebP || bytes.HasPrefix(file, []byte("\x89PNG")) || bytes.HasPrefix(file, []byte("\xff\xd8\xff"))
}

// Pixels counts the pixels that an image file declares.
func Pixels(file []byte) (int, error) {
	found, err := readHeader(bytes.NewReader(file))
	return found.pixels(), err
}

// Decode fits one image file to a size, as Read does. Check its Pixels first.
func Decode(file []byte, size schema.Image) (cloud.Cloud, error) {
	reader := bytes.NewReader(file)
	found, err := readHeader(reader)
	if err != nil {
		return cloud.Cloud{}, err
	}
	row := cloud.New(1, size.Size())
	_, err = decode(row.Coords, reader, found.orientation, size)
	return row, err
}
