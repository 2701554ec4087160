package reach

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/reach/internal/atlas"
)

const (
	// loudestNoise is the noise, as a share of the radius, beyond which no radius is given.
	loudestNoise = 0.1
	// mostOutliers is the share of the points that may lie on no chart.
	mostOutliers = 0.1
	// A feature stands out as a singularity if it is this many times tighter than the typical local radius.
	singularContrast = 3
	// A pair of points shows a kink if it is this many times tighter than all else allows.
	kinkContrast = 1.2
	// Noise blunts a peak, so one that may be mostUnderrated times higher than it reads gives no radius.
	mostUnderrated = 1.24
	// boundMargin widens a bound that comes from charts which are in doubt.
	boundMargin = 1.25
	// An interval wider than widestInterval, as a share of the radius, gives no radius. Where a peak can lie
	// between the points its errors are understated, and the limit is narrowInterval.
	widestInterval, narrowInterval = 0.4, 0.1
	// With under fewestPerDimension points a dimension, their gaps can pass for noise or corners.
	fewestPerDimension = 130
	// In up to two directions even uniform noise leaves a tenth of the residuals small. Two sheets leave
	// under fewestSmallResiduals.
	fewestSmallResiduals = 0.04
	// A tip is unresolved once the widest gap between points is about its radius: the gap times
	// curveGapWeight on a curve, where the widest is rarely at the tip, or surfaceGapWeight above.
	curveGapWeight, surfaceGapWeight = 0.6, 1.25
	// A corner's curvature is read with a relative error of at least cornerError, or noisyCornerError under
	// noise, and falls to cornerFlank of its peak within the noise's reach. A smooth tip does better.
	cornerError, noisyCornerError, cornerFlank = 0.012, 0.03, 0.65
)

// survey is all that an atlas shows of a sample.
type survey struct {
	*atlas.Atlas
	pairs  atlas.Pairs
	limits limits
	// loops holds, by component, the readings of a series that replace those of the charts.
	loops  map[int][]reading
	walker *atlas.Walker
	// uncovered counts the points on no chart, and holes lists some that are not outliers.
	uncovered int
	holes     []int
	// radii holds the local radii of some points, in order, and typicalRadius is their median.
	radii         []float64
	typicalRadius float64
}

// localRadius is a quantile of the local radii.
func (v *survey) localRadius(share float64) float64 { return v.radii[int(share*float64(len(v.radii)))] }

// judge gives the verdict, in the sample's units.
func (v *survey) judge() *Result {
	r := &Result{Method: "local patches", Dimension: v.Dim, Components: v.Components, Interval: Interval{High: v.upperBound()}}
	if len(v.Charts) > 0 {
		r.SetNoise(v.Noise)
	}
	if len(v.loops) > 0 {
		r.Method += " and a Fourier series"
	}
	r.Outliers = v.uncovered - len(v.holes)
	r.Edges = len(v.Edges()) > 0
	if r.Edges {
		r.EdgeGap = Finite(v.NarrowestGap())
	}
	binding, limit := v.limits.binding()
	kinks := v.kinks(binding)
	if len(v.pairs.Contacts) > 0 {
		binding.high = max(binding.high, v.pairs.Contacts[0].Strength)
	}
	switch {
	// Where sheets cross, a few points fit neither.
	case float64(v.uncovered) > mostOutliers*float64(v.Points.Len()) || len(v.holes) > len(v.pairs.Crossings):
		v.refuseUncovered(r)
	case v.bimodalResiduals():
		r.refuseSparse(v.Points.Len(), math.Pow(leastMorePoints, float64(v.Dim)),
			"the scatter is no noise, but sheets or a tube finer than the points' spacing")
	case len(v.pairs.Crossings) > 0 && !v.undersampled():
		r.refuseSingular(v.pairs.Crossings, "two sheets of the shape cross")
	case len(v.pairs.Junctions) > 0 && !v.undersampled():
		r.refuseSingular(v.pairs.Junctions, "the shape has a corner or a crease, or it branches")
	case len(v.holes) > 0:
		v.refuseUncovered(r)
	case len(kinks) > 0:
		v.refuseAt(r, kinks, v.pairs.Contacts[0].Strength)
	case binding.value == 0:
		r.refuseFlat()
	case binding.width() > v.allowedWidth() || binding.high > mostUnderrated*binding.value ||
		v.walker.NoiseNear(binding.places[0])*binding.value > loudestNoise ||
		v.peakUnresolved(binding) || v.besideLonePoint(binding.places[0], 1/binding.value):
		v.refuseAt(r, binding.places, binding.value)
	default:
		r.Verdict, r.LimitedBy, r.Witness = Resolved, limit, binding.places
		r.Radius, r.R2 = Finite(1/binding.value), Finite(1/v.limits.bottleneck.value)
		if limit == Curvature || v.fixesPeak() {
			r.R1 = Finite(1 / v.limits.curvature.value)
		}
		r.Interval = Interval{1 / binding.high, 1 / binding.low}
	}
	return r
}

// kinks returns the places where Federer's formula proves a smaller radius than the curvature and
// the bottlenecks explain: there the charts do not join smoothly.
func (v *survey) kinks(binding extreme) [][]float64 {
	var places [][]float64
	for _, pair := range v.pairs.Contacts {
		if pair.Strength > kinkContrast*binding.high {
			middle := floats.AddTo(make([]float64, len(pair.X)), pair.X, pair.Y)
			floats.Scale(0.5, middle)
			places = append(places, middle)
		}
	}
	return places
}

// upperBound is the least radius that the evidence proves with a wide margin, since it is used
// where the charts are in doubt.
func (v *survey) upperBound() float64 {
	binding, _ := v.limits.binding()
	tightest := binding.low - 2*binding.deviation
	for _, pair := range v.pairs.Contacts {
		tightest = max(tightest, pair.Strength-2*pair.Error)
	}
	if tightest <= 0 {
		return looseBound
	}
	// No feature finer than the points' spacing is proven. Noise that the charts fail to explain makes a
	// feature of any size in a few places, so only the local radius of many points is then evidence.
	bound := max(1/tightest, v.TypicalSpacing)
	if v.Noise > 0 {
		bound = max(bound, min(v.localRadius(0.25), looseBound))
	}
	return max(min(boundMargin*bound, looseBound), bound)
}

// bimodalResiduals reports points that shun the fitted shape, as noise in one or two directions does not.
func (v *survey) bimodalResiduals() bool {
	var shares []float64
	for _, chart := range v.Charts {
		shares = append(shares, chart.SmallResiduals)
	}
	return v.Normals < 2.5 && atlas.Median(shares) < fewestSmallResiduals
}

// peakUnresolved reports a peak of curvature at the limit of what the points resolve, so that the shape
// may bend far more than they show. A cone's tip always reads so.
func (v *survey) peakUnresolved(binding extreme) bool {
	peak := v.limits.curvature
	if peak.value <= binding.value/2 {
		return false
	}
	if v.fitsCornerToo(peak) {
		return true
	}
	gap := v.WidestGap() * v.walker.Spacing(peak.places[0])
	// No corner is fitted as closely as a smooth tip that has points all over it.
	if v.Dim == 1 && curveGapWeight*gap*peak.value > 1 && peak.deviation > cornerError*peak.value {
		return true
	}
	standsOut := v.typicalRadius*peak.value > singularContrast
	blurred := v.walker.NoiseNear(peak.places[0])*peak.value > loudestNoise/singularContrast
	return standsOut && (blurred || v.Dim > 1 && surfaceGapWeight*gap*peak.value > 1)
}

// fitsCornerToo reports a vague peak so narrow that a corner would fit the points as well. An arc of
// curvature κ and half-length s passes κs²/2 from the corner that it rounds off, so one that ends
// within √(2σ/κ) stays within the noise σ of it.
func (v *survey) fitsCornerToo(peak extreme) bool {
	noise := v.walker.NoiseNear(peak.places[0])
	return noise > 0 && peak.deviation > noisyCornerError*peak.value &&
		v.walker.FlankCurvature(peak.places[0], math.Sqrt(2*noise/peak.value)) < cornerFlank*peak.value
}

// fixesPeak reports whether R1 is sure enough to be given where a bottleneck sets the radius, and so no
// interval goes with it. Without noise, a wide interval means that the peak lies between the points.
func (v *survey) fixesPeak() bool {
	peak := v.limits.curvature
	return peak.width() <= v.allowedWidth() && (v.Noise*peak.value >= leastError || peak.width() <= narrowInterval)
}

// besideLonePoint reports a radius of about the points' spacing, at a place next to a point on no
// chart. On a grid that point is the very tip of a cone or a cusp, and no outlier.
func (v *survey) besideLonePoint(place []float64, radius float64) bool {
	return radius < 2*v.TypicalSpacing && v.walker.UncoveredWithin(place, 2*v.TypicalSpacing)
}

// allowedWidth is that of the widest interval that gives a radius. A few points can step over a whole tip.
func (v *survey) allowedWidth() float64 {
	if v.undersampled() {
		return narrowInterval
	}
	return widestInterval
}

// undersampled reports so few points that their gaps could pass for noise or corners.
func (v *survey) undersampled() bool { return v.Points.Len() < fewestPerDimension*v.Dim }
