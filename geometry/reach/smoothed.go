package reach

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach/internal/smooth"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// No radius is given if over mostSparse of the points are too far apart for the scale, or if under leastCovered
	// lie in the interior of a shape whose curvature they fix.
	mostSparse, leastCovered = 0.05, 0.5
	// widestSmoothed is that of the widest interval that gives a radius, as a share of it.
	widestSmoothed = 0.6
	// Pooling points in cells, and reading a peak from a quadric, leave an error of up to about smoothingError.
	smoothingError = 0.015
	// Patches a scale apart overlap, and each is worth about independentShare of a measurement along each tangent.
	independentShare = 0.8
	// climbedPeaks of the highest readings are followed to their tops, and necks are sought from up to neckProbes patches.
	climbedPeaks, neckProbes = 6, 400
	// A patch whose error is over vagueError of the largest curvature could hide a higher peak.
	vagueError = 0.25
	// Patches that are smoothedKink times tighter between them than any curvature or neck do not join smoothly.
	smoothedKink = 1.5
	// A right-angled crease has a smoothed radius of 1.1 scales, and one of 45° about creaseScales.
	creaseScales = 2.5
	// It takes fewestLevel readings at the top to show that their errors are overstated. Those are chosen for being
	// high, so even true errors leave them a scatter of only honestScatter.
	fewestLevel, honestScatter = 20, 0.6
)

// Smoothed is the radius of a cloud's shape once it is blurred with a Gaussian, and the shrinkage of that is
// undone. It describes features larger than the scale, and is not the radius of the shape itself.
type Smoothed struct {
	// Scale is the Gaussian's standard deviation.
	Scale float64 `json:"scale"`
	// Radius and Interval are nil where the points cannot support a number at this scale, and Reason says why.
	Radius   *float64  `json:"smoothed_radius"`
	Interval *Interval `json:"interval"`
	Reason   string    `json:"reason,omitempty"`
	// LimitedBy and Witness are as in Result.
	LimitedBy Limit       `json:"limited_by"`
	Witness   [][]float64 `json:"witness"`
	// Dimension is that which the cloud shows at this scale, or 0 for none.
	Dimension int `json:"dimension"`
	// Covered is the share of the points that the radius speaks for. The rest lie on edges, or on no shape.
	Covered float64 `json:"covered"`

	sample  *sample
	surface *smooth.Surface
}

// smoothAt measures the fit's points at a scale in the input's units.
func (f *fit) smoothAt(ctx context.Context, scale float64, mostCells int) (*Smoothed, error) {
	s := &Smoothed{Scale: scale, Witness: [][]float64{}, sample: f.sample}
	switch {
	case f.points.Dim > mostSmoothedAxes:
		s.Reason = fmt.Sprintf("the points spread in over %d directions, which is too many to smooth", mostSmoothedAxes)
		return s, nil
	case scale > f.unit:
		s.Reason = "the scale is as large as the whole shape"
		return s, nil
	}
	surface, err := smooth.New(ctx, f.points, f.index, scale/f.unit, mostCells)
	if err != nil {
		return nil, err
	}
	s.surface, s.Dimension = surface, surface.Dim
	s.Covered = max(1-surface.Sparse-surface.Shapeless-surface.Rim, 0)
	switch {
	case surface.Sparse > mostSparse:
		s.Reason = "the points are too far apart for this scale"
	case s.Covered < leastCovered && surface.Rim > surface.Shapeless:
		s.Reason = "too much of the shape is within this scale of an edge"
	case s.Covered < leastCovered:
		s.Reason = "the points show no curve or surface at this scale"
	default:
		err = s.measure(ctx)
	}
	return s, err
}

// measure sets the radius from the patches of the interior, or the reason why there is none.
func (s *Smoothed) measure(ctx context.Context) error {
	interior := slices.DeleteFunc(slices.Clone(s.surface.Patches), func(p *smooth.Patch) bool { return p.OnRim })
	slices.SortStableFunc(interior, func(a, b *smooth.Patch) int { return cmp.Compare(b.Curvature-2*b.Error, a.Curvature-2*a.Error) })
	trust := errorShare(interior)
	binding, limit := s.peak(interior, trust), Curvature
	neck, err := s.neck(ctx, interior, binding)
	if err != nil {
		return err
	}
	high, low := max(binding.high, neck.high), max(binding.low, neck.low)
	if neck.value > binding.value {
		binding, limit = neck, Bottleneck
	}
	binding.low, binding.high = low*(1-smoothingError), high*(1+smoothingError)
	for _, p := range interior {
		if trust*p.Error > vagueError*binding.value {
			s.Covered = max(s.Covered-p.Share, 0)
		}
	}
	if !binding.proven || binding.width() > widestSmoothed || s.Covered < leastCovered || binding.value*widestRadius < 1 {
		s.Reason = "any bending at this scale is too faint to tell from the scatter of the points"
		return nil
	}
	for _, p := range interior {
		if s.surface.Kink(p) > smoothedKink*binding.high {
			s.Reason, s.Witness = "the smoothed shape branches or crosses itself", [][]float64{s.sample.toInput(p.Point)}
			return nil
		}
	}
	unit := s.sample.unit
	s.Radius, s.Interval, s.LimitedBy = new(unit/binding.value), &Interval{unit / binding.high, unit / binding.low}, limit
	for _, place := range binding.places {
		s.Witness = append(s.Witness, s.sample.toInput(place))
	}
	return nil
}

// peak estimates the largest curvature of some patches, whose highest come first, from a share of their errors.
func (s *Smoothed) peak(patches []*smooth.Patch, trust float64) extreme {
	readings := make([]reading, len(patches))
	for i, p := range patches {
		if i < climbedPeaks {
			p = s.surface.Climb(p)
		}
		readings[i] = reading{
			value: p.Curvature, deviation: max(trust*p.Error, leastError*p.Curvature, 1/widestRadius),
			// Each is the largest over the directions too.
			independent: square(float64(s.Dimension)) * math.Pow(independentShare, float64(s.Dimension)), places: [][]float64{p.Point},
		}
	}
	return largest(readings)
}

// errorShare is the share of the patches' errors that their readings bear out. The errors count fine detail as noise,
// which is right for random points. Evenly spaced ones average it out, and then the readings agree too well for them.
func errorShare(sorted []*smooth.Patch) float64 {
	var level []*smooth.Patch
	mean := 0.0
	for _, p := range sorted {
		if p.Curvature+4*p.Error > sorted[0].Curvature {
			level, mean = append(level, p), mean+p.Curvature
		}
	}
	if len(level) < fewestLevel {
		return 1
	}
	scores := make([]float64, len(level))
	for i, p := range level {
		scores[i] = (p.Curvature - mean/float64(len(level))) / p.Error
	}
	return min(floats.Norm(scores, 2)/math.Sqrt(float64(len(level)-1))/honestScatter, 1)
}

// neck estimates one over the radius of the tightest neck, if that could matter beside the peak of curvature.
func (s *Smoothed) neck(ctx context.Context, patches []*smooth.Patch, peak extreme) (extreme, error) {
	limit := min(1/max(peak.low, 0), looseBound)
	// A few patches show how far the search need go, and where the necks are.
	tightest := limit
	for i := 0; i < len(patches) && ctx.Err() == nil; i += 1 + len(patches)/neckProbes {
		if neck, found := s.surface.NeckAt(patches[i], tightest); found {
			tightest = neck.Radius
		}
	}
	readings := make([]reading, len(patches))
	stride := max(1, int(float64(len(patches))*s.patchesWithin(2*tightest)/mostNeckPairs))
	err := parallel.For(ctx, (len(patches)+stride-1)/stride, 64, func(_, from, to int) {
		for i := from; i < to; i++ {
			neck, found := s.surface.NeckAt(patches[i*stride], min(neckMargin*tightest, limit))
			if found {
				readings[i] = reading{
					value: 1 / neck.Radius, deviation: max(neck.Error/neck.Radius, leastError) / neck.Radius,
					independent: math.Pow(independentShare, float64(s.Dimension)) / 2, places: [][]float64{neck.From, neck.To},
				}
			}
		}
	})
	return largest(slices.DeleteFunc(readings, func(r reading) bool { return r.places == nil })), err
}

// The search for necks takes in those within neckMargin of the tightest, and thins its patches to about mostNeckPairs.
const neckMargin, mostNeckPairs = 1.1, 1e6

// patchesWithin is roughly the number of patches in a ball.
func (s *Smoothed) patchesWithin(radius float64) float64 {
	return min(2*math.Pow(radius/s.surface.Scale, float64(s.Dimension)), float64(len(s.surface.Patches)))
}

// Shape is the smoothed shape, in the cloud's coordinates. It is nil where there is no Radius.
func (s *Smoothed) Shape() shape.Shape {
	if s.Radius == nil || s.surface == nil {
		return nil
	}
	return smoothedShape{s.sample, s.surface}
}

type smoothedShape struct {
	*sample
	surface *smooth.Surface
}

func (s smoothedShape) Dim() int { return len(s.origin) }

func (s smoothedShape) Nearest(dst, x []float64) float64 {
	nearest := make([]float64, s.points.Dim)
	s.surface.Project(nearest, s.fromInput(x))
	copy(dst, s.toInput(nearest))
	return floats.Distance(dst, x, 2)
}

// FollowsScale reports a radius so near the scale that the smoothing sets it, and not the shape.
func (s *Smoothed) FollowsScale() bool {
	return s.LimitedBy == Curvature && *s.Radius < creaseScales*s.Scale
}

// Refusal is the error for a use that needs the Radius, or nil if there is one.
func (s *Smoothed) Refusal() error {
	if s.Radius != nil {
		return nil
	}
	return fmt.Errorf("there is no smoothed radius at scale %.4g: %s; try another scale", s.Scale, s.Reason)
}

// At describes the smoothed shape at its nearest place to each point. Their Component is 0, or −1 on an edge.
func (s *Smoothed) At(ctx context.Context, points cloud.Cloud) ([]Local, error) {
	if s.Radius == nil {
		return nil, s.Refusal()
	}
	unit, patches := s.sample.unit, s.surface.Patches
	described := make([]Local, len(patches))
	err := parallel.For(ctx, len(patches), 64, func(_, from, to int) {
		for i, p := range patches[from:to] {
			radius := min(s.surface.WidestBall(p, looseBound), widestRadius)
			described[from+i] = Local{Radius: max(unit*radius, *s.Radius), Curvature: p.Curvature / unit, Dimension: s.Dimension}
			if p.OnRim {
				described[from+i].Component = -1
			}
		}
	})
	locals := make([]Local, points.Len())
	for i := 0; i < points.Len() && err == nil; i++ {
		locals[i] = described[s.surface.PatchAt(s.sample.fromInput(points.At(i)))]
	}
	return locals, err
}
