package rdm_test

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/models"
	_ "github.com/tubular/tubular/models/kinds"
	"github.com/tubular/tubular/models/rdm"
)

func TestPruningDropsOnlyWhatIsNotAskedFor(t *testing.T) {
	testfiles.UseBuiltRuntime()
	model, err := models.Open("mnist")
	if err != nil {
		t.Fatal(err)
	}
	defer model.Close()
	const rows, width = 16, 33
	field, err := rdm.NewCorrection(model.Info().Store, width, 0.01)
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
