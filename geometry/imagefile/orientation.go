package imagefile

import (
	"image"
	"io"

	"github.com/bep/imagemeta"
)

// An orientation is the value of EXIF's tag of that name: 1 is upright, 2 to 4 are mirrored or upside down,
// and 5 to 8 have their rows and columns swapped too.
type orientation uint16

var metadataFormats = map[string]imagemeta.ImageFormat{"jpeg": imagemeta.JPEG, "png": imagemeta.PNG, "webp": imagemeta.WebP}

// readOrientation takes a picture with no or damaged metadata as upright, as viewers do.
func readOrientation(file io.ReadSeeker, format string) orientation {
	found := orientation(1)
	_, _ = imagemeta.Decode(imagemeta.Options{
		R:               file,
		ImageFormat:     metadataFormats[format],
		Sources:         imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool { return tag.Namespace == "IFD0" && tag.Tag == "Orientation" },
		HandleTag: func(tag imagemeta.TagInfo) error {
			value, _ := tag.Value.(uint16)
			if value >= 1 && value <= 8 {
				found = orientation(value)
			}
			return imagemeta.ErrStopWalking
		},
	})
	return found
}

// size takes a stored size to the upright one, and back.
func (o orientation) size(p image.Point) image.Point {
	if o >= 5 {
		return image.Pt(p.Y, p.X)
	}
	return p
}

// stored finds a pixel of the upright picture in the stored one, which has the given size.
func (o orientation) stored(pixel, size image.Point) image.Point {
	pixel = o.size(pixel)
	if o == 2 || o == 3 || o == 7 || o == 8 {
		pixel.X = size.X - 1 - pixel.X
	}
	if o == 3 || o == 4 || o == 6 || o == 7 {
		pixel.Y = size.Y - 1 - pixel.Y
	}
	return pixel
}
