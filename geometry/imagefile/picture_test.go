package imagefile

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/schema"
)

// tagged is a JPEG whose EXIF block holds one tag, the orientation.
func tagged(picture image.Image, value byte) []byte {
	var file bytes.Buffer
	_ = jpeg.Encode(&file, picture, &jpeg.Options{Quality: 100})
	block := "Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00" + string(value) + "\x00\x00\x00\x00\x00\x00"
	return slices.Concat(file.Bytes()[:2], []byte{0xff, 0xe1, 0, byte(len(block) + 2)}, []byte(block), file.Bytes()[2:])
}

// The standard defines each orientation by the sides on which the stored first row and first column appear.
func TestEveryOrientationComesOutUpright(t *testing.T) {
	const firstRow, firstColumn = 0.4, 0.8
	stored := plain(40, 24, color.Black)
	draw.Draw(stored, image.Rect(0, 0, 40, 8), image.NewUniform(color.Gray{Y: 255 * firstRow}), image.Point{}, draw.Src)
	draw.Draw(stored, image.Rect(0, 0, 8, 24), image.NewUniform(color.Gray{Y: 255 * firstColumn}), image.Point{}, draw.Src)
	for value, sides := range map[byte][2]string{
		1: {"top", "left"}, 2: {"top", "right"}, 3: {"bottom", "right"}, 4: {"bottom", "left"},
		5: {"left", "top"}, 6: {"right", "top"}, 7: {"right", "bottom"}, 8: {"left", "bottom"},
		0: {"top", "left"}, 9: {"top", "left"},
	} {
		path, file := filepath.Join(t.TempDir(), "photo.jpg"), tagged(stored, value)
		if err := os.WriteFile(path, file, 0o666); err != nil {
			t.Fatal(err)
		}
		set, err := Read(t.Context(), path, schema.Image{})
		if err != nil {
			t.Fatal(err)
		}
		width, height := set.Size.Width, set.Size.Height
		middles := map[string]int{
			"top": width / 2, "bottom": (height-1)*width + width/2, "left": height / 2 * width, "right": height/2*width + width - 1,
		}
		got := []float64{set.Rows.Coords[middles[sides[0]]], set.Rows.Coords[middles[sides[1]]]}
		if !floats.EqualApprox(got, []float64{firstRow, firstColumn}, 0.02) || set.Resized != 0 {
			t.Errorf("orientation %d gives %v at the %v of %s", value, got, sides, set.Size)
		}
		uploaded, err := Decode(file, set.Size)
		if err != nil || !slices.Equal(uploaded.Coords, set.Rows.Coords) {
			t.Errorf("orientation %d: Decode differs from Read (%v)", value, err)
		}
	}
}

// Both files are 16×16: one lossy, of the colour (250, 10, 60), and one lossless, white above black.
const (
	lossyWebP    = "UklGRj4AAABXRUJQVlA4IDIAAADQAQCdASoQABAAAIAIJaACdLoB+AADsAD++/Bv/52DYl2vcD//Vzn+rnP9XOf/VmgAAA=="
	losslessWebP = "UklGRiYAAABXRUJQVlA4TBoAAAAvD8ADAA8w//M///MfeBALJvlLd04hov85Iw=="
)

func TestWebPKeepsItsColours(t *testing.T) {
	for text, want := range map[string][]float64{lossyWebP: {250. / 255, 10. / 255, 60. / 255}, losslessWebP: {1, 1, 1}} {
		file, _ := base64.StdEncoding.DecodeString(text)
		row, err := Decode(file, schema.Image{Height: 16, Width: 16, Channels: 3})
		if err != nil || !Is(file) || !floats.EqualApprox(row.Coords[:3], want, 0.01) {
			t.Errorf("read %v for %v (%v)", row.Coords[:3], want, err)
		}
	}
}

func TestNoIconOnTransparencyIsBlank(t *testing.T) {
	for _, paint := range []color.NRGBA{
		{255, 255, 255, 255}, {250, 250, 245, 255}, {255, 255, 255, 128}, {200, 200, 200, 255}, {255, 255, 0, 255}, {0, 0, 0, 255},
	} {
		icon := plain(8, 8, color.Transparent)
		draw.Draw(icon, image.Rect(2, 2, 6, 6), image.NewUniform(paint), image.Point{}, draw.Src)
		set, err := Read(t.Context(), folderOf(t, map[string]image.Image{"icon.png": icon, "page.png": plain(8, 8, color.White)}), schema.Image{})
		if err != nil {
			t.Fatal(err)
		}
		pixels, page := set.Rows.At(0), set.Rows.At(1)
		if floats.Max(pixels)-floats.Min(pixels) < faintestInk || floats.Min(page) != 1 || set.OverBlack != int(1-pixels[0]) {
			t.Errorf("an icon of %v runs from %g to %g, and %d lie over black", paint, floats.Min(pixels), floats.Max(pixels), set.OverBlack)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(tagged(plain(8, 8, color.White), 6))
	for _, text := range []string{lossyWebP, losslessWebP} {
		file, _ := base64.StdEncoding.DecodeString(text)
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		pixels, err := Pixels(file)
		if err != nil || pixels > 1<<16 {
			return
		}
		row, err := Decode(file, schema.Image{Height: 3, Width: 5, Channels: 3})
		if err == nil && (floats.Min(row.Coords) < 0 || floats.Max(row.Coords) > 1) {
			t.Errorf("pixels leave [0, 1]: %v", row.Coords)
		}
	})
}
