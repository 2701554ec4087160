package models

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

func readyCorrection(t testing.TB, name string) (*Model, []byte) {
	t.Helper()
	model, err := Open(name)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(model.Close)
	return model, model.File(CorrectionFile)
}

func TestPruningDropsOnlyWhatIsNotAskedFor(t *testing.T) {
	model, _ := readyCorrection(t, "mnist")
	const rows, width = 16, 33
	field, err := model.Correction(width, 0.01)
	if err != nil {
		t.Fatal(err)
	}
	x, with, without, random := cloud.New(rows, width), cloud.New(rows, width), cloud.New(rows, width), diffusion.Stream(1, 0)
	for i := range x.Coords {
		x.Coords[i] = random.NormFloat64() / 2
	}
	times := floats.Span(make([]float64, rows), 0, 1)
	if err := field.Score(with, make([]float64, rows), x, times); err != nil {
		t.Fatal(err)
	}
	if err := field.Score(without, nil, x, times); err != nil || floats.Norm(with.Coords, 2) == 0 || !floats.EqualApprox(with.Coords, without.Coords, 1e-5) {
		t.Errorf("the field changes without its divergence: %v", err)
	}
}
