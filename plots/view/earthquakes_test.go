package view

import (
	"math"
	"os"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/models"
	_ "github.com/tubular/tubular/models/rdm"
)

func TestTheEarthquakeMapsFollowTheExactLikelihood(t *testing.T) {
	if os.Getenv("TUBULAR_ONNXRUNTIME") == "" {
		t.Skip("TUBULAR_ONNXRUNTIME does not name the library")
	}
	m := must(models.OpenReady("earthquakes"))
	defer m.Close()
	whole, _, err := m.(models.Curved).Diffusion()
	if err != nil {
		t.Fatal(err)
	}
	for _, region := range []string{"", "30:46,128:148"} {
		d := densityOf(t, m, Choice{Region: must(ParseRegion(region))}, DefaultRows)
		masses := make([]float64, len(d.Values))
		for cell, value := range d.Values {
			masses[cell] = math.Exp(value) * d.area(cell/len(d.X)) / d.Mass
		}
		// The first half of the cells are drawn evenly, and the second by their mass.
		const each = 100
		random, cells := diffusion.Stream(7, 0), make([]int, 2*each)
		for i := range each {
			cells[i], cells[each+i] = random.IntN(len(masses)), kernel.Pick(masses, random)
		}
		blurred := whole.Blurred(d.Blur * degree * d.Blur * degree)
		var means, worst [2]float64
		for i, want := range must(blurred.LogLikelihood(t.Context(), d.Points.Pick(cells), riemann.Tolerance, nil)) {
			miss := math.Abs(d.Values[cells[i]] - want)
			means[i/each], worst[i/each] = means[i/each]+miss/each, max(worst[i/each], miss)
		}
		t.Logf("region %q: mass %.4f, mean errors %.3f, worst %.2f", region, d.Mass, means, worst)
		if !(means[0] < 0.08 && means[1] < 0.05 && max(worst[0], worst[1]) < 1) {
			t.Errorf("region %q is too far off", region)
		}
	}
}
