package sectional

import (
	"fmt"
	"math"
	"strconv"

	"github.com/tubular/tubular/geometry/space"
)

// Verdict is what the triangles say about the sign of the curvature.
type Verdict string

// The verdicts. Mixed data has triangles of both signs in plenty.
const (
	Positive Verdict = "positive"
	Flat     Verdict = "flat"
	Negative Verdict = "negative"
	Mixed    Verdict = "mixed"
	Unclear  Verdict = "unclear"
)

// Thresholds on K·scale², which is about 2.8 for a whole sphere.
const (
	// A curvature below negligible counts as none, however exact the distances.
	negligible = 1e-3
	// Data is flat only if its whole interval lies within flatLimit of 0.
	flatLimit = 1.0
	// Data is mixed if a fifth of the triangles lie beyond mixedLimit on each side.
	mixedLimit = 1.0
	// treeCurvature is suggested for trees: lower ones crowd a Poincaré ball's rim beyond float32.
	treeCurvature = -100.0
)

// Result is in the data's own units: curvatures in 1/length².
type Result struct {
	Verdict Verdict `json:"verdict"`
	// Curvature is that of the median triangle. It is nil for unclear and mixed data, and for trees.
	Curvature *float64 `json:"curvature"`
	// Interval bounds the median curvature. An end is nil where there is no bound.
	Interval [2]*float64 `json:"interval"`
	// Signature names a space that suits the data, as space.Parse reads it, or is empty.
	Signature string `json:"signature,omitempty"`
	Dimension int    `json:"dimension,omitempty"`
	// Scale is the longest side of a triangle.
	Scale      float64 `json:"scale,omitempty"`
	Triangles  int     `json:"triangles"`
	PointsUsed int     `json:"points_used"`
	// Note explains a missing number.
	Note string `json:"note,omitempty"`

	fitted bool
}

func unclear(points int, format string, args ...any) Result {
	return Result{Verdict: Unclear, PointsUsed: points, Note: fmt.Sprintf(format, args...)}
}

func inPieces(what string, largest, points int) Result {
	return unclear(points, "the %s falls into pieces, the largest with %d%% of the points; measure each piece by itself", what, 100*largest/points)
}

// judge turns an estimate into a verdict. tree says that the distances are those of a tree.
func (e estimate) judge(tree bool) Result {
	r := Result{Verdict: Unclear, Scale: e.chart.scale, Triangles: e.triangles, PointsUsed: len(e.chart.rows[0]), fitted: e.fitted}
	switch {
	case tree && e.triangles > 0, e.curvature == floor && e.high < 0:
		r.Verdict, r.Note = Negative, "the data branches like a tree, which is more curved than any hyperbolic space"
		r.Signature, r.Interval[1] = e.factor(space.Hyperboloid, 2, treeCurvature), new(0.0)
		return r
	case e.triangles < minTriangles:
		r.Note = "hardly any three points span a triangle: the data lies along a curve, which has no sectional curvature, or in a few tight clusters"
		return r
	}
	if r.Interval[1] = e.inOwnUnits(e.high); e.low > floor {
		r.Interval[0] = e.inOwnUnits(e.low)
	}
	r.Verdict = e.verdict()
	switch r.Verdict {
	case Mixed:
		r.Note = fmt.Sprintf("a fifth of the triangles have a curvature below %.2g, and a fifth above %.2g: no one sphere or hyperbolic space fits, though a product of both may",
			*e.inOwnUnits(e.lowest), *e.inOwnUnits(e.highest))
		return r
	case Unclear:
		r.Note = "the triangles show no clear sign, nor clear flatness; more points may help, and distances must run along the shape, not through the space round it"
		if e.wraps {
			r.Note = "the triangles look positively curved but no sphere fits the distances, as when they wrap round a cylinder or a flat torus"
		}
		return r
	}
	r.Curvature, r.Dimension = e.inOwnUnits(e.curvature), e.dimension()
	switch r.Verdict {
	case Positive:
		r.Signature = e.factor(space.Sphere, r.Dimension, e.curvature)
	case Negative:
		r.Signature = e.factor(space.Hyperboloid, r.Dimension, e.curvature)
	default:
		r.Signature = e.factor(space.Euclidean, r.Dimension, 0)
		// A negligible curvature counts as none, so the interval must not rule 0 out.
		r.Interval = [2]*float64{e.inOwnUnits(min(e.low, 0)), e.inOwnUnits(max(e.high, 0))}
	}
	return r
}

func (e estimate) verdict() Verdict {
	// A sign is claimed only by an interval that clears 0 with room to spare. Without a fit it takes
	// more, as triangles that wrap round a flat cylinder or torus tilt the median a little.
	room := negligible + min((e.high-e.low)/4, flatLimit/2)
	strong := e.fitted || math.Abs(e.curvature) > flatLimit
	switch {
	case e.lowest < -mixedLimit && e.highest > mixedLimit:
		return Mixed
	case strong && e.low > room && !e.wraps:
		return Positive
	case strong && e.high < -room:
		return Negative
	case -flatLimit < e.low && e.low <= negligible && -negligible <= e.high && e.high < flatLimit:
		return Flat
	}
	return Unclear
}

func (e estimate) inOwnUnits(curvature float64) *float64 {
	return new(curvature / e.chart.scale / e.chart.scale)
}

// factor writes a signature, with the curvature to two digits, or as ±1 where that is as good.
// It is empty where the units make the curvature too large or too small for a space.
func (e estimate) factor(kind space.Kind, dim int, curvature float64) string {
	k, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", *e.inOwnUnits(curvature)), 64)
	unit := math.Copysign(1, k)
	if math.Abs(k-unit) < 0.15 && *e.inOwnUnits(e.low) <= unit && unit <= *e.inOwnUnits(e.high) {
		k = unit
	}
	suited, err := space.New(space.Factor{Kind: kind, Dim: dim, Curvature: k})
	if err != nil {
		return ""
	}
	return suited.String()
}
