package diffusion_test

import (
	"math"
	"slices"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// unitNormal is the denoiser of N(0, 1), whose flow keeps x/√(1 + σ²).
type unitNormal struct{}

func (unitNormal) Dim() int { return 1 }

func (unitNormal) Denoise(dst, x cloud.Cloud, sigma float64) error {
	dst.Coords[0] = x.Coords[0] / (1 + sigma*sigma)
	return nil
}

func TestAdamsGainsAnOrderFromItsCorrector(t *testing.T) {
	const top, bottom = 100, 0.01
	missAt := func(calls, order int) float64 {
		start := cloud.Cloud{Dim: 1, Coords: []float64{math.Hypot(1, top)}}
		end, err := diffusion.Adams(diffusion.LogLevels(top, bottom, calls), order).Run(t.Context(), unitNormal{}, start, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		return math.Abs(end.Coords[0] - 1/math.Hypot(1, bottom))
	}
	for order := 1; order <= 3; order++ {
		if gained := math.Log2(missAt(60, order) / missAt(120, order)); gained < float64(order)+0.7 {
			t.Errorf("order %d converges as the power %.2f", order, gained)
		}
	}
	if miss := missAt(30, 3); miss > 0.005 {
		t.Errorf("30 calls miss by %.2g", miss)
	}
}

func TestSnappedLevelsAreDistinctStepsInOrder(t *testing.T) {
	random, schedule := diffusion.Stream(1, 0), diffusion.DDPMSchedule()[:40]
	for range 200 {
		levels := diffusion.LogLevels(math.Exp(2*random.NormFloat64()), 1e-3, 1+random.IntN(len(schedule)))
		snapped := schedule.Snap(levels)
		for i, level := range snapped {
			if !slices.Contains(schedule, level) || i > 0 && level >= snapped[i-1] {
				t.Fatalf("%v became %v", levels, snapped)
			}
		}
		if !slices.Equal(schedule.Snap(snapped), snapped) {
			t.Fatalf("%v moved again", snapped)
		}
	}
}
