package pointfile

import (
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/atomicfile"
)

func BenchmarkRead(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	decimals, pixels := cloud.New(1_000_000, 3), cloud.New(4000, 784)
	for i := range decimals.Coords {
		decimals.Coords[i] = math.Round(1e6*random.NormFloat64()) / 1e6
	}
	for i := range pixels.Coords {
		pixels.Coords[i] = float64(max(0, random.IntN(1024)-768))
	}
	for _, name := range []string{"a.csv", "pixels.csv", "a.csv.gz", "a.json", "a.npy", "a.ply"} {
		b.Run(name, func(b *testing.B) {
			points, path := decimals, filepath.Join(b.TempDir(), name)
			if name == "pixels.csv" {
				points = pixels
			}
			if err := atomicfile.Write(path, func(w io.Writer) error { return Write(w, name, nil, points) }); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				file, _ := os.Open(path)
				if _, err := Read(file, Options{}); err != nil {
					b.Fatal(err)
				}
				file.Close()
			}
		})
	}
}
