package sectional

import "math"

// triangle is three points a, b, c and a fourth, m, near the middle of a shortest path from b to c.
type triangle struct {
	// a, b and c are landmarks of a chart.
	a, b, c                int
	ab, ac, bc, am, bm, cm float64
}

// xi is π less the angles amb and amc, when each is drawn from its three distances in the plane of
// curvature k. For the exact midpoint and k = 0, cos amb + cos amc = 2ξ/(am·bc), with
//
//	ξ = am² + bc²/4 − (ab² + ac²)/2,
//
// so the two have the same sign. At the true curvature xi is 0, give or take bend: the angle by which
// the path b, m, c turns.
func (t triangle) xi(k float64) (xi, bend float64) {
	xi = math.Pi - angle(k, t.am, t.bm, t.ab) - angle(k, t.am, t.cm, t.ac)
	return xi, math.Pi - angle(k, t.bm, t.cm, t.bc)
}

// curvatures is the range of k in whose space the four points can lie.
func (t triangle) curvatures() (low, high float64) {
	perimeter := max(t.ab+t.am+t.bm, t.ac+t.am+t.cm, t.bc+t.bm+t.cm)
	root := func(side float64) float64 {
		return bisect(perimeter, func(k float64) bool {
			xi, bend := t.xi(k)
			return xi > side*bend
		})
	}
	return root(1), root(-1)
}

// bisect finds the curvature, from floor up, at which tooLow stops holding for a triangle.
func bisect(perimeter float64, tooLow func(k float64) bool) float64 {
	// No triangle on a sphere is longer than its equator.
	below, above := floor, 4*math.Pi*math.Pi/(perimeter*perimeter)
	for range 40 {
		k := (below + above) / 2
		if tooLow(k) {
			below = k
		} else {
			above = k
		}
	}
	return below
}

// angle lies between sides p and q, opposite r, in the plane of curvature k. The half-angle formula
// keeps its digits in thin triangles. Sides that break the triangle inequality give 0 or π.
func angle(k, p, q, r float64) float64 {
	s := (p + q + r) / 2
	return 2 * math.Atan2(math.Sqrt(sine(k, s-p)*sine(k, s-q)), math.Sqrt(sine(k, s)*sine(k, s-r)))
}

// sine is sin(√k·x)/√k, continued through k = 0, and never negative.
func sine(k, x float64) float64 {
	switch root := math.Sqrt(math.Abs(k)); {
	case k > 0:
		x = math.Sin(root*x) / root
	case k < 0:
		x = math.Sinh(root*x) / root
	}
	return max(x, 0)
}
