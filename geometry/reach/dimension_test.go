package reach

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
)

func TestATableHasItsIntrinsicDimensionInAnyColumns(t *testing.T) {
	const rows, columns = 400, 14
	random := rand.New(rand.NewPCG(1, 2))
	var plain, copied, rescaled []float64
	for range rows {
		row, v := make([]float64, columns), random.NormFloat64()
		for j := range row {
			v = 0.9*v + 0.44*random.NormFloat64()
			row[j] = math.Exp(v / 2)
		}
		plain, copied = append(plain, row...), append(append(copied, row...), row[2])
		rescaled = append(append(rescaled, 1e4*row[0]), row[1:]...)
	}
	want, err := dimension.Measure(t.Context(), dimension.InMemory(cloud.Cloud{Dim: columns, Coords: plain}), dimension.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, coords := range map[string][]float64{"plain": plain, "copied": copied, "rescaled": rescaled} {
		r, err := Measure(t.Context(), cloud.Cloud{Dim: len(coords) / rows, Coords: coords}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if float64(r.Dimension) != math.Round(want.Dimension) {
			t.Errorf("%s: %s in dimension %d, and not %g", name, r.Verdict, r.Dimension, want.Dimension)
		}
	}
}
