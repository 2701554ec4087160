package conditional

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

func TestTheMeanOfOneModeIsSeldomEmpty(t *testing.T) {
	const trials = 200
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func() float64{"normal": random.NormFloat64, "uniform": random.Float64, "skewed": random.ExpFloat64} {
		for _, dim := range []int{1, 2, 5} {
			refused := 0
			for range trials {
				points := cloud.New(meanDraws, dim)
				for k := range points.Coords {
					points.Coords[k] = draw()
				}
				mean := points.Mean()
				for _, point := range points.Rows() {
					floats.Sub(point, mean)
				}
				refused += len(emptyColumns(points))
			}
			if refused > trials*dim/50 {
				t.Errorf("%s, in %d columns: %d of %d means were refused", name, dim, refused, trials*dim)
			}
		}
	}
}
