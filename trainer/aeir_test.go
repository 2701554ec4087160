package trainer_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/trainer"
)

// fitCurve runs the paper's algorithm on 1,500 noisy points of a closed curve.
func fitCurve(t *testing.T, noise float64, at func(angle float64) []float64) (*implicit.Fit, error) {
	device, err := trainer.OpenDevice("cpu")
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	random, points := rand.New(rand.NewPCG(1, 1)), cloud.Cloud{Dim: len(at(0))}
	for range 1500 {
		for _, v := range at(2 * math.Pi * random.Float64()) {
			points.Coords = append(points.Coords, v+noise*random.NormFloat64())
		}
	}
	return implicit.FitNetwork(t.Context(), points, 1, trainer.ZeroSetTrainer(device, 1, nil))
}

func TestAEIRMeasuresACurveOfCodimensionTwo(t *testing.T) {
	fit, err := fitCurve(t, 0.004, func(a float64) []float64 { return []float64{math.Cos(a), math.Sin(a), 0.5 * math.Cos(2*a)} })
	if err != nil {
		t.Fatal(err)
	}
	if want := 1 / math.Sqrt(5); math.Abs(fit.R1/want-1) > 0.03 || want < fit.Interval[0] || want > fit.Interval[1] {
		t.Errorf("R1 is %g in %g, want %g", fit.R1, fit.Interval, want)
	}
}

func TestAEIRGivesNoNumberForASquare(t *testing.T) {
	fit, err := fitCurve(t, 0.001, func(a float64) []float64 {
		y, x := math.Sincos(a)
		side := max(math.Abs(x), math.Abs(y))
		return []float64{x / side, y / side}
	})
	if !errors.Is(err, implicit.ErrNoFit) {
		t.Errorf("got %+v, error %v", fit, err)
	}
}
