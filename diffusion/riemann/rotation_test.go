package riemann

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

func TestRotationsOfEitherSignAreFittedWithMassOne(t *testing.T) {
	s, random := must(space.Parse("so3")), diffusion.Stream(5, 0)
	chart, halfTurn, volume := plainChart(s), []float64{0, 1.2, 0, 1.6}, 8*math.Pi*math.Pi
	uniform := cloud.New(20000, s.Width())
	for _, point := range uniform.Rows() {
		s.SamplePrior(point, 1, random)
	}
	for _, deviation := range []float64{1e-3, 0.4, 0.8, math.Inf(1)} {
		points, truth := uniform.Slice(0, 2000).Clone(), -math.Log(volume)
		if !math.IsInf(deviation, 1) {
			truth = 0
			for i, point := range points.Rows() {
				s.SampleWrappedNormal(point, halfTurn, deviation, random)
				floats.Scale(math.Copysign(1, random.NormFloat64()), point)
				if i < 500 {
					truth += s.LogWrappedNormal(point, halfTurn, deviation) / 500
				}
			}
		}
		x, _ := chart.ToStandard(points)
		fitted := must(Fit(t.Context(), chart.Standard(), x.Slice(500, 2000), x.Slice(0, 500), FitOptions{Components: 2}))
		o := oracle{Model: Model{Chart: chart, Field: fitted.Mixture, Finest: fitted.Finest}, mixture: fitted.Mixture}
		// One component keeps heavier tails than a normal law has, as it does on any space.
		near(t, "held-out log-density", mean(o.truth(points.Slice(0, 500))), truth, 0.1)
		if deviation > 0.1 {
			near(t, "mass", math.Exp(floats.LogSumExp(o.truth(uniform)))*volume/float64(uniform.Len()), 1, 0.05)
		}
		some := uniform.Slice(0, 20).Clone()
		plain := must(o.LogLikelihood(t.Context(), some, Tolerance, nil))
		floats.Scale(-1, some.Coords)
		near(t, "opposite signs", floats.Distance(must(o.LogLikelihood(t.Context(), some, Tolerance, nil)), plain, 1), 0, 1e-9)
	}
}
