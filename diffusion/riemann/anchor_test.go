package riemann

import (
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
)

// A field that hides its mixture is integrated whole, which checks the closed form, the defect and the slack.
func TestTheAnchorLeavesTheLikelihoodAsItIs(t *testing.T) {
	const n = 20
	for _, signature := range []string{"s1", "t2", "s2:0.25", "d2:3", "t1,s1"} {
		o := newOracle(signature, n)
		other := randomMixture(o.mixture.Space, diffusion.Stream(2, 0), 0.5, 1)
		for _, model := range []Model{o.Model, o.Corrected(scaled{other, 0.1})} {
			plain := model
			plain.Field = scaled{model.Field, 1}
			want := must(plain.LogLikelihood(t.Context(), o.points, 1e-6, nil))
			got := must(model.LogLikelihood(t.Context(), o.points, Tolerance, nil))
			near(t, signature+": the mean miss", floats.Distance(got, want, 1)/n, 0, 0.005)
		}
	}
}
