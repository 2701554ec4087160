package sectional

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/parallel"
)

const (
	maxLandmarks = 96
	maxTriangles = 1000
	// Triangles' sides are at most the distance that this share of pairs stays within.
	sideQuantile = 0.55
)

// chart holds the distances from the first points of a shuffled set, its landmarks, to all its points.
type chart struct {
	// rows are in units of scale, the longest side of a triangle.
	rows  [][]float64
	scale float64
}

// newChart calls fill for the distances from each landmark to all n points.
func newChart(ctx context.Context, n int, fill func(dst []float64, landmark int)) (chart, error) {
	c := chart{rows: make([][]float64, min(n, maxLandmarks))}
	err := parallel.For(ctx, len(c.rows), 1, func(_, i, _ int) {
		c.rows[i] = make([]float64, n)
		fill(c.rows[i], i)
	})
	if err != nil {
		return chart{}, err
	}
	var pairs []float64
	for i, row := range c.rows {
		pairs = append(pairs, row[:i]...)
	}
	slices.Sort(pairs)
	c.scale = quantile(pairs, sideQuantile)
	for _, row := range c.rows {
		floats.Scale(1/c.scale, row)
	}
	return c, nil
}

func quantile(sorted []float64, share float64) float64 {
	return sorted[int(math.Round(share*float64(len(sorted)-1)))]
}

// meanDistance is in the data's own units.
func (c chart) meanDistance() float64 {
	mean := 0.0
	for _, row := range c.rows {
		mean += floats.Sum(row) / float64(len(row)*len(c.rows))
	}
	return mean * c.scale
}

// triangles draws distinct triangles of landmarks that are large and far from collinear.
func (c chart) triangles(rng *rand.Rand) []triangle {
	var found []triangle
	seen := map[[3]int]bool{}
	for range 200 * maxTriangles {
		a, b, cc := rng.IntN(len(c.rows)), rng.IntN(len(c.rows)), rng.IntN(len(c.rows))
		t := triangle{a: a, b: b, c: cc, ab: c.rows[a][b], ac: c.rows[a][cc], bc: c.rows[b][cc]}
		key := [3]int{a, min(b, cc), max(b, cc)}
		longest := max(t.ab, t.ac, t.bc)
		if longest > 1+1e-9 || t.bc < 0.6 || t.ab+t.ac+t.bc < 2.3*longest || seen[key] {
			continue
		}
		seen[key] = true
		if m := c.between(a, b, cc); m >= 0 {
			t.am, t.bm, t.cm = c.rows[a][m], c.rows[b][m], c.rows[cc][m]
			found = append(found, t)
		}
		if len(found) == maxTriangles {
			break
		}
	}
	return found
}

// between finds the point other than a, in the middle part of the way from b to c, that lengthens
// the way least, or −1. Of several on the way it takes the most central.
func (c chart) between(a, b, cc int) int {
	best, least := -1, math.Inf(1)
	for m, fromB := range c.rows[b] {
		fromC := c.rows[cc][m]
		offCentre := math.Abs(fromB - fromC)
		if way := fromB + fromC + 1e-9*offCentre; way < least && offCentre <= 0.4*c.rows[b][cc] && c.rows[a][m] > 0 {
			best, least = m, way
		}
	}
	return best
}

// isTree tests the four-point condition: in a tree, the two largest of the three sums of opposite
// distances are equal. It holds even where only the leaves are given, so that no midpoints exist.
func (c chart) isTree(rng *rand.Rand) bool {
	var defect, spread float64
	for range maxTriangles {
		p, q, r, s := rng.IntN(len(c.rows)), rng.IntN(len(c.rows)), rng.IntN(len(c.rows)), rng.IntN(len(c.rows))
		sums := []float64{c.rows[p][q] + c.rows[r][s], c.rows[p][r] + c.rows[q][s], c.rows[p][s] + c.rows[q][r]}
		slices.Sort(sums)
		defect, spread = defect+sums[2]-sums[1], spread+sums[1]-sums[0]
	}
	return defect < 0.005*spread
}
