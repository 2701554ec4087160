package plots

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/imagefile"
	"github.com/tubular/tubular/geometry/schema"
)

func TestAGridReadsBackPixelForPixel(t *testing.T) {
	for _, size := range []schema.Image{{Height: 3, Width: 5, Channels: 1}, {Height: 4, Width: 2, Channels: 3}} {
		rows := cloud.New(1, size.Size())
		for k := range rows.Coords {
			rows.Coords[k] = float64(k*37%256) / 255
		}
		file, err := Images("a.png", rows, size, 1)
		path := filepath.Join(t.TempDir(), "a.png")
		if err := errors.Join(err, os.WriteFile(path, file, 0o666)); err != nil {
			t.Fatal(err)
		}
		set, err := imagefile.Read(t.Context(), path, schema.Image{})
		if err != nil || set.Size != size || !floats.EqualApprox(set.Rows.Coords, rows.Coords, 1e-9) {
			t.Errorf("%s read back as %+v, %v", size, set, err)
		}
	}
}
