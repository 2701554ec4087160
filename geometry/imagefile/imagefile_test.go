package imagefile

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/schema"
)

func folderOf(t *testing.T, pictures map[string]image.Image) string {
	t.Helper()
	dir := t.TempDir()
	for name, picture := range pictures {
		path := filepath.Join(dir, name)
		var file bytes.Buffer
		switch {
		case picture == nil:
			file.WriteString("no image")
		case strings.EqualFold(filepath.Ext(name), ".png"):
			_ = png.Encode(&file, picture)
		default:
			_ = jpeg.Encode(&file, picture, &jpeg.Options{Quality: 95})
		}
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, file.Bytes(), 0o666) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return dir
}

func plain(width, height int, colour color.Color) *image.NRGBA {
	picture := image.NewNRGBA(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Rect, image.NewUniform(colour), image.Point{}, draw.Src)
	return picture
}

func TestFoldersAsPeopleKeepThem(t *testing.T) {
	wide := plain(24, 8, color.Black)
	draw.Draw(wide, image.Rect(8, 0, 16, 8), image.NewUniform(color.Gray{Y: 102}), image.Point{}, draw.Src)
	dir := folderOf(t, map[string]image.Image{
		"cats/1.JPG": plain(4, 4, color.Gray{Y: 51}), "cats/2.png": plain(4, 4, color.Transparent), "dogs/wide.png": wide,
		"notes.txt": nil, "cats/._1.JPG": nil, ".thumbnails/1.png": nil,
	})
	set, err := Read(t.Context(), dir, schema.Image{})
	if err != nil {
		t.Fatal(err)
	}
	want := slices.Concat(slices.Repeat([]float64{0.2}, 16), slices.Repeat([]float64{1}, 16), slices.Repeat([]float64{0.4}, 16))
	if !floats.EqualApprox(set.Rows.Coords, want, 0.005) || set.Resized != 1 || set.Skipped != 1 || !slices.Equal(set.Folders, []string{"cats", "cats", "dogs"}) {
		t.Errorf("read %+v", set)
	}
	photo, err := Read(t.Context(), folderOf(t, map[string]image.Image{"a.jpeg": plain(640, 480, color.NRGBA{R: 255, A: 255})}), schema.Image{})
	if err != nil || photo.Size != (schema.Image{Height: 48, Width: 64, Channels: 3}) {
		t.Errorf("a photograph gave %v", err)
	}
	if _, err := Read(t.Context(), folderOf(t, map[string]image.Image{"a.png": wide, "b.png": nil}), schema.Image{}); err == nil || !strings.Contains(err.Error(), "b.png") {
		t.Errorf("a damaged file gave %v", err)
	}
}

func TestLinksAreFollowedOnce(t *testing.T) {
	dot := plain(2, 2, color.Black)
	root, elsewhere := folderOf(t, map[string]image.Image{"cats/a.png": dot}), folderOf(t, map[string]image.Image{"b.png": dot, "c.png": dot})
	for link, target := range map[string]string{"dogs": elsewhere, "hounds": elsewhere, "cats/circle": root, "d.png": filepath.Join(elsewhere, "b.png")} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Fatal(err)
		}
	}
	set, err := Read(t.Context(), root, schema.Image{})
	if err != nil || !slices.Equal(set.Folders, []string{"cats", ".", "dogs", "dogs"}) || set.Skipped != 0 {
		t.Errorf("read as %+v, %v", set, err)
	}
}
