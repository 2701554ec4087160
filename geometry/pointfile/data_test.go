package pointfile

import (
	"os"
	"slices"
	"testing"

	"github.com/tubular/tubular/internal/testfiles"
)

func TestPublicFiles(t *testing.T) {
	for _, file := range []struct {
		name        string
		points, dim int
		first       float64
		columns     []string
	}{
		{"clouds/tore3D_1307.off", 1307, 3, -1.081352, nil},
		{"clouds/Kl.off", 10000, 5, 0.5, nil},
		{"clouds/o3_4096.txt", 4096, 9, 0.5590688801286003, nil},
		{"clouds/gilbert_4_1_512.xyz", 512, 3, -0.503352, nil},
		{"clouds/cyclooctane_6040x24.csv", 6040, 24, 1.7191, nil},
		{"clouds/bunny_8171.ply", 8171, 3, -0.036872, []string{"x", "y", "z"}},
		{"clouds/activities_p1_left_leg.csv", 30000, 3, 0.80032, nil},
		{"curved/quakes_all.csv", 6120, 2, 31.1, []string{"LATITUDE", "LONGITUDE"}},
		{"curved/flood.csv", 4875, 2, 35.8142, []string{"lat", "long"}},
		{"curved/volerup.csv", 827, 2, -30.2, []string{"Latitude", "Longitude"}},
		{"curved/rna.tsv", 9478, 7, -69.168933, nil},
	} {
		t.Run(file.name, func(t *testing.T) {
			in, err := os.Open(testfiles.Data(t, file.name))
			if err != nil {
				t.Fatal(err)
			}
			defer in.Close()
			table, err := Read(in, Options{})
			if err != nil {
				t.Fatal(err)
			}
			if p := table.Points; p.Len() != file.points || p.Dim != file.dim || p.Coords[0] != file.first || !slices.Equal(table.Columns, file.columns) {
				t.Errorf("read %s, starting %v", table.Summary(), p.At(0))
			}
		})
	}
}
