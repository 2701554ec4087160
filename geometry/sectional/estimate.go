package sectional

import (
	"math"
	"slices"
)

const (
	minTriangles = 40
	// floor is the lowest curvature sought. A tree's is lower than any.
	floor = -1600.0
	// An error δ in the distances moves ξ by about δ, and so the curvature by sensitivity·δ, as
	// ξ ≈ K·am²·bc²/12 and am·bc is near ½.
	sensitivity = 48
)

// estimate is the curvature of a chart, in the chart's units.
type estimate struct {
	chart                chart
	triangles            int
	curvature, low, high float64
	// A fifth of the triangles need a curvature of at most lowest, and a fifth of at least highest.
	lowest, highest float64
	// fitted says that one constant curvature explains all the distances.
	fitted bool
	// wraps says that the triangles are positively curved but the distances as a whole are not.
	wraps bool
}

// estimateOn pools the ends of the triangles' ranges. Their median is the curvature that misses the
// ranges least. In a space of constant curvature every low end lies below it and every high end above.
// Where shortest paths fan out, it pools the midlines' curvatures instead.
func estimateOn(c chart, triangles []triangle, fanned bool) estimate {
	e := estimate{chart: c, triangles: len(triangles)}
	if e.triangles < minTriangles {
		return e
	}
	var lows, highs []float64
	impossible := 0.0
	for _, t := range triangles {
		low, high := t.curvatures()
		lows, highs = append(lows, low), append(highs, high)
		impossible += max(t.bc-t.bm-t.cm, 0) / float64(e.triangles)
	}
	ends := slices.Concat(lows, highs)
	if fanned {
		ends, lows, highs = c.byMidlines(triangles)
	}
	for _, list := range [][]float64{lows, highs, ends} {
		slices.Sort(list)
	}
	// Triangles share corners, so the median's error follows the number of landmarks.
	margin := 0.65 / math.Sqrt(float64(len(c.rows)))
	e.curvature, e.low, e.high = quantile(ends, 0.5), quantile(ends, 0.5-margin), quantile(ends, 0.5+margin)
	e.lowest, e.highest = quantile(highs, 0.2), quantile(lows, 0.8)
	// A detour shorter than the direct way reveals errors in the distances.
	e.widen(sensitivity * impossible)
	if fanned {
		rounding := roundingPerStep * c.step()
		e.low, e.lowest, e.highest = e.low-rounding, e.lowest+rounding, e.highest-rounding
	}
	if best, low, high, ok := c.fit(e.curvature); ok {
		return estimate{chart: c, triangles: e.triangles, curvature: best, low: low, high: high, lowest: best, highest: best, fitted: true}
	}
	// A lattice's norm fits a sphere better than a plane, so that test says nothing of one.
	e.wraps = e.low > 0 && (fanned || !c.roundingHelps(e.curvature))
	return e
}

// widen allows for an error common to all the triangles.
func (e *estimate) widen(by float64) {
	e.low, e.high = e.low-by, e.high+by
	e.lowest, e.highest = e.lowest+by, e.highest-by
}
