package riemann

import (
	"math"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// Half of each mixture is joint, and half a product of the factors' own.
func TestAMarginalIsTheIntegralOverTheLastLine(t *testing.T) {
	for _, signature := range []string{"s2,e1", "t2,e1", "t1,e2", "e3", "s1,t1,e1"} {
		chart, random := plainChart(must(space.Parse(signature))), diffusion.Stream(1, 0)
		standard := chart.Standard()
		var components []Component
		for _, c := range randomMixture(standard, random, 0.2, 0.8).Components() {
			c.Weights[1] /= 2
			components = append(components, c)
		}
		for k, part := range standard.Parts() {
			for _, c := range randomMixture(part.Alone(), random, 0.15, 0.5).Components() {
				c.Factor = k + 1
				components = append(components, c)
			}
		}
		mixture, last := must(NewMixture(standard, components)), standard.Width()-1
		marginal := must(Model{Chart: chart, Field: mixture}.Marginal([]int{0, 1, 2}[:last]))
		for _, point := range mixture.Draw(20, random).Rows() {
			const steps, step = 400, 0.05
			line := cloud.New(steps, len(point))
			for i, x := range line.Rows() {
				copy(x, point)
				x[last] = step * float64(i-steps/2)
			}
			var integral float64
			for _, logDensity := range mixture.LogDensity(line) {
				integral += step * math.Exp(logDensity)
			}
			got := marginal.Field.(*Mixture).LogDensity(cloud.Cloud{Dim: last, Coords: point[:last]})
			near(t, signature, got[0], math.Log(integral), 0.002)
		}
	}
}
