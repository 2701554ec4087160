package patch

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

func TestSystemMatchesGonum(t *testing.T) {
	const size = 21
	random := rand.New(rand.NewPCG(1, 1))
	root, side := mat.NewDense(size, 2*size, nil), mat.NewVecDense(size, nil)
	root.Apply(func(int, int, float64) float64 { return random.NormFloat64() }, root)
	var matrix mat.SymDense
	matrix.SymOuterK(1, root)
	s, column := newSystem(size, 1), make([]float64, panels(size)*kernel.Panel*kernel.Lanes)
	for i := range size {
		side.SetVec(i, random.NormFloat64())
		mat.Row(s.row(i)[:size], i, &matrix)
		s.row(i)[size], column[i*kernel.Lanes] = side.AtVec(i), side.AtVec(i)
	}
	var want mat.VecDense
	if err := want.SolveVec(&matrix, side); err != nil {
		t.Fatal(err)
	}
	logDet, got, form := s.factorise(), make([]float64, size), make([]float64, kernel.Lanes)
	s.solve(got, 0)
	s.quadraticForms(form, column)
	if !floats.EqualApprox(got, want.RawVector().Data, 1e-10) || math.Abs(logDet-math.Log(mat.Det(&matrix))) > 1e-9 || math.Abs(form[0]-mat.Dot(side, &want)) > 1e-10 {
		t.Errorf("solution %v, log det %g, form %g", got, logDet, form[0])
	}
}

func TestRoundTermsAreTheSeriesOfASphere(t *testing.T) {
	basis, u := NewBasis(2, 8), []float64{0.15, -0.2}
	heights, round, values := cloud.New(1, len(basis.terms)), cloud.New(1, len(basis.terms)), make([]float64, len(basis.terms))
	heights.Coords[3], heights.Coords[5] = 0.5, 0.5
	basis.roundTerms(round, heights, 1)
	basis.evaluate(values, u)
	if got, want := floats.Dot(values, heights.Coords)+floats.Dot(values, round.Coords), 1-math.Sqrt(1-floats.Dot(u, u)); math.Abs(got-want) > 1e-7 {
		t.Errorf("height %g, want %g", got, want)
	}
}

// flatTorusPatch fits the product of circles of radii 1 and 2 about a point, whose curvature is 1.
func flatTorusPatch(noise float64, seed uint64) (*Fitter, *Patch) {
	random := rand.New(rand.NewPCG(seed, 1))
	points, members := cloud.New(300, 4), make([]int, 300)
	for i := range members {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		r := 0.7 * math.Sqrt(random.Float64())
		copy(points.At(i), []float64{math.Cos(r * cos), math.Sin(r * cos), 2 * math.Cos(r*sin/2), 2 * math.Sin(r*sin/2)})
		for j := range 4 {
			points.At(i)[j] += noise * random.NormFloat64()
		}
		members[i] = i
	}
	fitter := NewFitter(NewBasis(2, 8), points)
	frame := NewFrame([]float64{1, 0, 2, 0}, cloud.Cloud{Dim: 4, Coords: []float64{0, 1, 0, 1, 0, -1, 0, 2}})
	return fitter, fitter.Fit(frame, members, noise, 1)
}

func TestCurvatureAwayFromTheOrigin(t *testing.T) {
	fitter, p := flatTorusPatch(0, 1)
	x := []float64{math.Cos(0.3), math.Sin(0.3), 2 * math.Cos(0.1), 2 * math.Sin(0.1)}
	jet := NewJet(fitter.basis, 4).Under(p, x).Bend()
	if curvature := jet.Curvature(nil); math.Abs(curvature-1) > 1e-3 || floats.Distance(jet.Point, x, 2) > 1e-5 {
		t.Errorf("curvature %g at %v, want 1 at %v", curvature, jet.Point, x)
	}
}

func TestErrorsMatchTheScatterOfRepeatedFits(t *testing.T) {
	const fits = 100
	sum := 0.0
	for seed := range uint64(fits) {
		fitter, p := flatTorusPatch(0.005, seed)
		jet, direction := NewJet(fitter.basis, 4).Under(p, p.Origin).Bend(), make([]float64, 2)
		miss := jet.Curvature(direction) - 1
		sum += square(miss / fitter.ErrorsAt(p, [][]float64{jet.U}, [][]float64{direction})[0].Curvature)
	}
	if ratio := math.Sqrt(sum / fits); ratio < 0.6 || ratio > 1.25 {
		t.Errorf("the misses are %.2f of the stated errors", ratio)
	}
}
