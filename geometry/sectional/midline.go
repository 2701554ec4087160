package sectional

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// In a lattice's graph, many paths between two points are equally short, and they fan out widely. The
// median of a triangle then depends on how it is turned, and ξ takes both signs though the lattice is
// flat. The midline, between the central midpoints of two sides, is half the third side in any flat
// space, whatever its norm: longer on a sphere, and shorter in hyperbolic space.

const (
	// tie is the difference, in the chart's units, within which two ways are equally long.
	tie = 1e-9
	// Paths fan out if the bases of this share of the triangles have several midpoints.
	fannedShare = 0.25
	// Moving a midpoint to the nearest node lengthens a midline by about a third of a step, and a
	// length δ adds about 24δ to the curvature.
	roundingPerStep = 8
)

// step is the usual distance from a landmark to the nearest other point.
func (c chart) step() float64 {
	steps := slices.Repeat([]float64{math.Inf(1)}, len(c.rows))
	for i, row := range c.rows {
		for _, d := range row {
			if d > 0 {
				steps[i] = min(steps[i], d)
			}
		}
	}
	slices.Sort(steps)
	return quantile(steps, 0.5)
}

// midpoints lists the points on shortest paths between two landmarks that are nearest to halfway.
func (c chart) midpoints(a, b int) (found []int) {
	least := math.Inf(1)
	for m, fromA := range c.rows[a] {
		offCentre := math.Abs(fromA - c.rows[b][m])
		if fromA+c.rows[b][m] > c.rows[a][b]+tie || offCentre > least+tie {
			continue
		}
		if offCentre < least-tie {
			found, least = found[:0], offCentre
		}
		found = append(found, m)
	}
	return found
}

// fansOut reports whether shortest paths are as a rule far from unique.
func (c chart) fansOut(triangles []triangle) bool {
	fanned := 0
	for _, t := range triangles {
		// An odd number of steps leaves two midpoints even on one path, but on either side of halfway.
		nearer := slices.DeleteFunc(c.midpoints(t.b, t.c), func(m int) bool { return c.rows[t.b][m] > c.rows[t.c][m]+tie })
		if len(nearer) > 1 {
			fanned++
		}
	}
	return float64(fanned) > fannedShare*float64(len(triangles))
}

// place gives a point's distances from the landmarks.
func (c chart) place(point int) []float64 {
	distances := make([]float64, len(c.rows))
	for i, row := range c.rows {
		distances[i] = row[point]
	}
	return distances
}

// centralMidpoint gives the place of the midpoint that is nearest to the mean of them all.
func (c chart) centralMidpoint(a, b int) (central []float64) {
	var places [][]float64
	mean := make([]float64, len(c.rows))
	for _, m := range c.midpoints(a, b) {
		places = append(places, c.place(m))
		floats.Add(mean, places[len(places)-1])
	}
	floats.Scale(1/float64(len(places)), mean)
	least := math.Inf(1)
	for _, place := range places {
		if d := floats.Distance(place, mean, 2); d < least {
			central, least = place, d
		}
	}
	return central
}

// byMidlines gives, for each triangle, the curvature at which the corner a has the same angle in the
// triangle as in the half that its midline cuts off, and the range that a step's error allows.
func (c chart) byMidlines(triangles []triangle) (curvatures, lows, highs []float64) {
	step := c.step()
	for _, t := range triangles {
		p, q := c.centralMidpoint(t.a, t.b), c.centralMidpoint(t.a, t.c)
		// Some landmark lies in line with the two, and its distances from them differ by theirs.
		midline := floats.Distance(p, q, math.Inf(1))
		solve := func(length float64) float64 {
			return bisect(t.ab+t.ac+t.bc, func(k float64) bool {
				return angle(k, p[t.a], q[t.a], length) > angle(k, t.ab, t.ac, t.bc)
			})
		}
		curvatures = append(curvatures, solve(midline))
		lows, highs = append(lows, solve(midline-step)), append(highs, solve(midline+step))
	}
	return curvatures, lows, highs
}
