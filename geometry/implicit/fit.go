package implicit

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	// fitPoints at most enter a fit, and testPoints at most the tests that compare all pairs.
	fitPoints  = 20000
	testPoints = 4000
	// fewestPoints and mostCoordinates bound the clouds that FitCloud tries.
	fewestPoints    = 60
	mostCoordinates = 256
)

// ErrNoFit says that no simple equation explains a cloud.
var ErrNoFit = errors.New("no simple equation describes the points to within noise")

// Fit is an equation that explains a whole cloud. Lengths and points are in the cloud's own coordinates.
// It is a shape.Shape, and its methods are safe for concurrent use.
type Fit struct {
	// Model names the equation: "sphere", "quadric", "quadrics" (several at once), "cubic", "quartic" or "network".
	Model     string
	Dimension int
	// Noise is the standard deviation of the points along each normal.
	Noise float64
	// Radii are those of the part of the zero set that the points cover. R1 or R2 may be +Inf, but not both.
	Radii
	// Interval holds the true radius at least nine times in ten, and is at most a fifth of it wide.
	Interval [2]float64
	// Edges says that the points cover only part of the zero set, such as an arc or a cap.
	Edges bool
	// Strays counts the scattered outliers that were left out.
	Strays int

	span     span
	manifold *manifold
	// sites are the feet of some of the points, index finds them, and landmarks are a few, well spread out.
	sites, landmarks []*site
	index            *neighbours.Index
	// centre is set for a sphere, whose nearest points need no search.
	centre []float64
}

// FitCloud looks for the simplest equation that the points satisfy up to noise, within their affine span:
// a sphere, one or more quadrics, a cubic or a quartic. It accepts one only if
//
//   - it fits held-out points as well as those that it was fitted to;
//   - the residuals are bell-shaped and uncorrelated at every scale;
//   - outliers are under 2% of the cloud and scattered;
//   - the points spread in all of its tangent directions;
//   - the part that they cover is smooth, not flat, and has a radius well above the noise and known to 20%.
//
// Otherwise it returns ErrNoFit, as a rule after a few milliseconds and one sort of the points. The only other
// error is the context's. The coordinates must be finite; duplicates do no harm, and the order does not matter.
func FitCloud(ctx context.Context, points cloud.Cloud) (*Fit, error) {
	return inLikelySpans(ctx, points, func(t *trial) (*Fit, error) {
		for model := range t.candidates() {
			if fit, err := t.confirm(ctx, model); !errors.Is(err, ErrNoFit) {
				return fit, err
			}
		}
		return nil, ErrNoFit
	})
}

// inLikelySpans tries each span that may hold the cloud, until the outcome is other than ErrNoFit.
func inLikelySpans(ctx context.Context, points cloud.Cloud, try func(*trial) (*Fit, error)) (*Fit, error) {
	if points.Len() < fewestPoints || points.Dim < 2 || points.Dim > mostCoordinates {
		return nil, ErrNoFit
	}
	sample := withoutFarPoints(shuffled(points, fitPoints))
	if sample.Len() < fewestPoints {
		return nil, ErrNoFit
	}
	for _, s := range likelySpans(sample.Head(testPoints)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if fit, err := try(newTrial(points, sample, s)); !errors.Is(err, ErrNoFit) {
			return fit, err
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return nil, ErrNoFit
}

// Dim is the number of coordinates of the cloud.
func (f *Fit) Dim() int { return len(f.span.origin) }

// Nearest sets dst to the point of the fitted shape nearest to x, and returns the distance between them.
// Where the shape has edges, it ends at the outermost points of the cloud, give or take their spacing.
func (f *Fit) Nearest(dst, x []float64) float64 {
	nearest := f.span.lift(f.foot(x))
	distance := floats.Distance(x, nearest, 2)
	copy(dst, nearest)
	return distance
}

// Local describes the fitted shape at the point nearest to x. curvature is the norm of the second fundamental
// form, and radius is that of the largest ball which touches the shape there, from any side, and holds none of it.
func (f *Fit) Local(x []float64) (curvature, radius float64) {
	if f.centre != nil {
		return 1 / f.R1, f.R1
	}
	s := f.manifold.newProbe().measure(f.foot(x))
	if s == nil {
		return 1 / f.R1, f.Radius()
	}
	ball := largestBall(s, f.landmarks)
	return s.curvature / f.span.unit, max(f.span.unit*min(1/s.curvature, ball), f.Radius())
}

// foot is the point of the manifold nearest to x, in the span's coordinates.
func (f *Fit) foot(x []float64) []float64 {
	target := vector(f.span.dim)
	f.span.split(target, vector(len(x)), x)
	if f.centre != nil && !f.Edges {
		if length := floats.Distance(target, f.centre, 2); length > 0 {
			floats.Sub(target, f.centre)
			return floats.AddScaledTo(target, f.centre, f.R1/f.span.unit/length, target)
		}
	}
	searcher := f.index.NewSearcher()
	start := f.sites[searcher.Nearest(target, 1)[0].Index]
	foot := f.manifold.newProbe().descend(start, target)
	if f.Edges {
		near := searcher.Nearest(start.x, 5)
		if spacing := near[len(near)-1].Distance; searcher.Nearest(foot, 1)[0].Distance > spacing {
			return start.x
		}
	}
	return foot
}
