package imagefile

import (
	"bytes"
	"fmt"
	"image"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

// Pixels counts the pixels that a PNG or JPEG file declares.
func Pixels(file []byte) (int, error) {
	config, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err == nil && min(config.Width, config.Height) < 1 {
		err = fmt.Errorf("it is %d×%d", config.Height, config.Width)
	}
	return config.Width * config.Height, err
}

// Decode fits one PNG or JPEG file to a size, as Read does. Check its Pixels first.
func Decode(file []byte, size schema.Image) (cloud.Cloud, error) {
	row := cloud.New(1, size.Size())
	return row, decode(row.Coords, bytes.NewReader(file), size)
}
