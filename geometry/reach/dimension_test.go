package reach

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/geometry/pointfile"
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

func TestUnlikeUnitsMakeNoLineAndThinScansStayFlat(t *testing.T) {
	body := func(size float64, noise func() float64) []float64 {
		return []float64{4200 + 800*size, 44 + 3*size + 4*noise(), 200 + 12*size + 7*noise(), 17 - size + 2*noise()}
	}
	floor := func(along float64, noise func() float64) []float64 {
		return []float64{50 * along, 30 * noise(), 0.01 * noise()}
	}
	for _, c := range []struct {
		columns   []string
		row       func(float64, func() float64) []float64
		isUnlike  bool
		dimension int
	}{
		{[]string{"mass", "bill", "flipper", "depth"}, body, true, 4},
		{[]string{"mass_g", "bill_mm", "flipper_mm"}, body, true, 3},
		{[]string{"easting", "northing", "height"}, floor, false, 2},
		{[]string{"X (m)", "Y (m)", "Z (m)"}, floor, false, 2},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		table := &pointfile.Table{Columns: c.columns, Points: cloud.New(350, len(c.columns))}
		for _, row := range table.Points.Rows() {
			copy(row, c.row(random.NormFloat64(), random.NormFloat64))
		}
		r, err := Measure(t.Context(), table.Points, Options{UnlikeUnits: table.HasUnlikeUnits()})
		if err != nil {
			t.Fatal(err)
		}
		if r.UnlikeUnits != c.isUnlike || (r.Verdict == Flat) == c.isUnlike || r.Dimension != c.dimension {
			t.Errorf("%v: %s in dimension %d: %s", c.columns, r.Verdict, r.Dimension, r.Reason)
		}
	}
}
