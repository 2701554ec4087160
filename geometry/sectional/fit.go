package sectional

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

const (
	// A space of constant curvature fits if its misfit is below goodFit.
	goodFit = 0.035
	// A misfit below exactFit is rounding error.
	exactFit = 1e-9
	// The search strays no further than searchReach from its start.
	searchReach = 16.0
)

// spectrum draws the count landmarks nearest to the most central one at curvature k, and gives the
// ascending eigenvalues of their directions' Gram matrix. They lie in a space of that curvature just
// if none is negative, and the positive ones count its dimensions.
func (c chart) spectrum(k float64, count int) []float64 {
	centre := slices.MinFunc(c.rows, func(p, q []float64) int { return cmp.Compare(floats.Sum(p), floats.Sum(q)) })
	near := make([]int, len(c.rows))
	floats.Argsort(slices.Clone(centre[:len(near)]), near)
	squaredChord := func(d float64) float64 { return 4 * sine(k, d/2) * sine(k, d/2) }
	gram := mat.NewSymDense(count, nil)
	for i, p := range near[:count] {
		for j, q := range near[:i+1] {
			// The law of cosines, scaled so that far hyperbolic points do not outweigh the rest.
			x, y := squaredChord(centre[p]), squaredChord(centre[q])
			product := (x+y-squaredChord(c.rows[p][q]))/2 - k*x*y/4
			gram.SetSym(i, j, product/(1-min(k, 0)*x/2)/(1-min(k, 0)*y/2))
		}
	}
	var eigen mat.EigenSym
	if math.IsNaN(mat.Sum(gram)) || !eigen.Factorize(gram, false) {
		return slices.Repeat([]float64{-1}, count)
	}
	return eigen.Values(nil)
}

// misfit is the share of the spectrum, by norm, that is negative.
func (c chart) misfit(k float64) float64 {
	values := c.spectrum(k, len(c.rows))
	negative, _ := slices.BinarySearch(values, 0)
	return floats.Norm(values[:negative], 2) / floats.Norm(values, 2)
}

// roundingHelps says whether a sphere of curvature near k, or a gentler one, explains the distances better than flat space does.
// Triangles that wrap round a cylinder or a flat torus are fat, but those shapes fit a gentle sphere even worse.
func (c chart) roundingHelps(k float64) bool {
	flat := c.misfit(0)
	return c.misfit(k/2) < flat || min(c.misfit(0.85*k), c.misfit(k), c.misfit(1.15*k), c.misfit(1.3*k)) < 0.7*flat
}

// fit seeks, from start, the range of constant curvatures that explain all the landmarks' distances
// at once. It needs no midpoints, so where it succeeds it is far sharper than the triangles are.
func (c chart) fit(start float64) (best, low, high float64, ok bool) {
	best, least := start, c.misfit(start)
	for step := 0.5; step > 1e-7 && math.Abs(best-start) < searchReach; {
		if up := c.misfit(best + step); up < least {
			best, least = best+step, up
		} else if down := c.misfit(best - step); down < least {
			best, least = best-step, down
		} else if max(up, down) < 1.01*least {
			break
		} else {
			step /= 4
		}
	}
	if least > goodFit {
		return 0, 0, 0, false
	}
	// Curvatures that miss by a little more fit as well; the fewer the landmarks, the more.
	tolerated := max(least*(1+8/float64(len(c.rows))), exactFit)
	edge := func(side float64) float64 {
		step := max(least, 1e-6)
		for step < searchReach && c.misfit(best+side*step) <= tolerated {
			step *= 1.5
		}
		return best + side*step
	}
	low, high = edge(-1), edge(1)
	return best, low, high, high-low < searchReach
}

// dimension counts the eigenvalues that stand above the noise, which the negative
// ones reveal, or else those before the widest gap.
func (e estimate) dimension() int {
	count := len(e.chart.rows)
	if !e.fitted {
		// Varying curvature passes for extra dimensions, except in a small patch.
		count = max(count/4, minPoints)
	}
	values := e.chart.spectrum(e.curvature, count)
	noise := max(-values[0], 1e-3*values[len(values)-1])
	slices.Reverse(values)
	dim, widest := 2, 0.0
	for i := 2; i < len(values); i++ {
		if gap := values[i-1] / max(values[i], noise); gap > widest || values[i-1] > 5*noise {
			dim, widest = i, max(gap, widest)
		}
	}
	return dim
}
