package flat

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

// gaussian is the exact denoiser of independent columns with these spreads.
type gaussian []float64

func (g gaussian) Dim() int { return len(g) }

func (g gaussian) Denoise(denoised, x cloud.Cloud, sigma float64) error {
	for k, value := range x.Coords {
		spread := g[k%len(g)]
		denoised.Coords[k] = value * spread * spread / (spread*spread + sigma*sigma)
	}
	return nil
}

func withFinest(dim int, finest float64) *model {
	return &model{Folder: &models.Folder{Manifest: models.Manifest{Dimension: dim}}, own: Details{Sampler: &tube.Schedule{Finest: finest}}}
}

func TestEverySamplerKeepsANarrowColumn(t *testing.T) {
	for _, narrow := range []float64{0.02, 1e-3, 1e-5} {
		spreads := gaussian{1, math.Sqrt(narrow), narrow}
		for _, name := range []string{"ddpm", "ddim", "dpmpp"} {
			sampler, err := withFinest(len(spreads), 0.15*narrow).choose(name, 0, 0)
			if err != nil {
				t.Fatal(err)
			}
			samples, err := sampler.Sample(t.Context(), spreads, 1, 0, 3000)
			if err != nil {
				t.Fatal(err)
			}
			for j, want := range spreads {
				var column []float64
				for _, row := range samples.Rows() {
					column = append(column, row[j])
				}
				if got := stat.StdDev(column, nil); math.Abs(got/want-1) > 0.08 {
					t.Errorf("%s turns a spread of %g into %.3g", name, want, got)
				}
			}
		}
	}
}

func TestThePapersScheduleStaysWhereItIsFineEnough(t *testing.T) {
	sampler, err := withFinest(2, 0.007).choose("ddpm", 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	for i, update := range sampler.Plan {
		if update.Sigma != diffusion.SigmaAt(diffusion.Steps-i) {
			t.Fatalf("call %d is at %g", i, update.Sigma)
		}
	}
	if sampler, _ = withFinest(2, 1e-6).choose("ddim", 7, 0); len(sampler.Plan) != 7 {
		t.Errorf("7 steps made %d calls", len(sampler.Plan))
	}
}
