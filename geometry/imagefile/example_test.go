package imagefile_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"

	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/geometry/schema"
)

func ExampleDecode() {
	var file bytes.Buffer
	_ = png.Encode(&file, &image.Gray{Pix: []uint8{0, 51, 255}, Stride: 3, Rect: image.Rect(0, 0, 3, 1)})
	row, _ := imagefile.Decode(file.Bytes(), schema.Image{Height: 1, Width: 3, Channels: 1})
	fmt.Println(row.Coords)
	// Output: [0 0.2 1]
}
