package reach

import (
	"fmt"
	"math"
	"slices"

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
	kinkContrast  = 1.2
	mostWitnesses = 8
	// Noise blunts a peak, so one that may be mostUnderrated times higher than it reads gives no radius.
	mostUnderrated = 1.24
	// boundMargin widens a bound that comes from charts which are in doubt.
	boundMargin = 1.25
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
	if r.Edges = len(v.Edges()) > 0; r.Edges {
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
	case v.layered():
		r.refuseSparse(v.Points.Len(), math.Pow(3, float64(v.Dim)), "the scatter is no noise, but sheets or a tube finer than the points' spacing")
	case len(v.pairs.Crossings) > 0 && !v.scanty():
		r.Verdict, r.Witness, r.Reason = Singular, spreadOut(v.pairs.Crossings), "two sheets of the shape cross"
	case len(v.pairs.Junctions) > 0 && !v.scanty():
		r.Verdict, r.Witness, r.Reason = Singular, spreadOut(v.pairs.Junctions), "the shape has a corner or a crease, or it branches"
	case len(v.holes) > 0:
		v.refuseUncovered(r)
	case len(kinks) > 0:
		v.refuseAt(r, kinks, v.pairs.Contacts[0].Strength)
	case binding.value == 0:
		r.refuseFlat()
	case binding.width() > v.widestInterval() || binding.high > mostUnderrated*binding.value ||
		v.walker.NoiseNear(binding.places[0])*binding.value > loudestNoise ||
		v.tipMayHide(binding) || v.besideLonePoint(binding.places[0], 1/binding.value):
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

// layered reports points that shun the fitted shape, as noise does not. In one or two directions
// even uniform noise leaves a tenth of the residuals small.
func (v *survey) layered() bool {
	var shares []float64
	for _, chart := range v.Charts {
		shares = append(shares, chart.SmallResiduals)
	}
	return v.Normals < 2.5 && atlas.Median(shares) < 0.04
}

// refuseUncovered gives the verdict where part of the cloud lies on no chart.
func (v *survey) refuseUncovered(r *Result) {
	r.Outliers = 0
	var places, otherDimension [][]float64
	for _, point := range v.holes[:min(len(v.holes), 200)] {
		places = append(places, v.Points.At(point))
		if v.walker.ClearlyOtherDimension(point) {
			otherDimension = append(otherDimension, v.Points.At(point))
		}
	}
	switch {
	case 2*len(otherDimension) > len(places) && len(otherDimension) >= 5 && !v.scanty():
		r.Verdict, r.Witness = Singular, spreadOut(otherDimension)
		r.Reason = fmt.Sprintf("parts of the cloud have a dimension other than %d", v.Dim)
	case 3*v.uncovered > v.Points.Len() || len(places) == 0:
		v.refuseOverall(r, v.typicalRadius)
	default:
		v.refuseAt(r, places, math.Inf(1))
	}
}

// refuseAt gives the verdict where some places are tighter than the points can resolve. They are
// singular if they stand out from a shape that is well resolved elsewhere.
func (v *survey) refuseAt(r *Result, places [][]float64, tightness float64) {
	var spacings []float64
	for _, place := range places {
		spacings = append(spacings, v.walker.Spacing(place))
	}
	// The finest radius that the points could resolve there.
	finest := max(v.WidestGap()*atlas.Median(spacings), 5*v.walker.NoiseNear(places[0]))
	if radius := max(1/tightness, finest); v.typicalRadius < singularContrast*radius || v.scanty() {
		v.refuseOverall(r, min(radius, v.typicalRadius))
		return
	}
	r.Verdict, r.Witness = Singular, spreadOut(places)
	r.Reason = "the shape has a corner, a crease or a crossing, or a feature too fine for the points to tell from one"
}

// tipMayHide reports a peak of curvature at the limit of what the points resolve, so that the shape
// may bend far more than they show. A cone's tip always reads so.
func (v *survey) tipMayHide(binding extreme) bool {
	peak := v.limits.curvature
	if peak.value <= binding.value/2 {
		return false
	}
	if v.passesForCorner(peak) {
		return true
	}
	gap := v.WidestGap() * v.walker.Spacing(peak.places[0])
	// No corner is fitted as closely as a smooth tip that has points all over it.
	if v.Dim == 1 && 0.6*gap*peak.value > 1 && peak.deviation > 0.012*peak.value {
		return true
	}
	standsOut := v.typicalRadius*peak.value > singularContrast
	return standsOut && (v.walker.NoiseNear(peak.places[0])*peak.value > loudestNoise/3 || v.Dim > 1 && 1.25*gap*peak.value > 1)
}

// passesForCorner reports a vague peak so narrow that a corner would fit the points as well. An arc of
// curvature κ and half-length s passes κs²/2 from the corner that it rounds off, so one that ends
// within √(2σ/κ) stays within the noise σ of it.
func (v *survey) passesForCorner(peak extreme) bool {
	noise := v.walker.NoiseNear(peak.places[0])
	return noise > 0 && peak.deviation > 0.03*peak.value &&
		v.walker.FlankCurvature(peak.places[0], math.Sqrt(2*noise/peak.value)) < 0.65*peak.value
}

// fixesPeak reports whether R1 is sure enough to be given where a bottleneck sets the radius, and so no
// interval goes with it. Without noise, a wide interval means that the peak lies between the points.
func (v *survey) fixesPeak() bool {
	peak := v.limits.curvature
	return peak.width() <= v.widestInterval() && (v.Noise*peak.value >= leastError || peak.width() <= 0.1)
}

// besideLonePoint reports a radius of about the points' spacing, at a place next to a point on no
// chart. On a grid that point is the very tip of a cone or a cusp, and no outlier.
func (v *survey) besideLonePoint(place []float64, radius float64) bool {
	return radius < 2*v.TypicalSpacing && v.walker.UncoveredWithin(place, 2*v.TypicalSpacing)
}

// widestInterval is the width, as a share of the radius, beyond which no radius is given. A few
// points can step over a whole tip, unless they are seen to be ample everywhere.
func (v *survey) widestInterval() float64 {
	if v.scanty() {
		return 0.1
	}
	return 0.4
}

// scanty reports so few points that their gaps could pass for noise or corners.
func (v *survey) scanty() bool { return v.Points.Len() < 130*v.Dim }

// refuseOverall blames the noise or the number of points, for a shape whose radius is of the given order.
func (v *survey) refuseOverall(r *Result, radius float64) {
	var spacings []float64
	for point := range min(v.Points.Len(), 64) {
		spacings = append(spacings, v.walker.Spacing(v.Points.At(point)))
	}
	spacing := atlas.Median(spacings)
	if v.Noise > loudestNoise/2*radius && v.Noise > spacing/8 && !v.scanty() {
		r.Verdict, r.Reason = Noisy, "the noise is too near the radius for the shape to be told from it"
		return
	}
	// Clean points resolve a shape at about five spacings to its radius, and noisy ones need more.
	factor := max(math.Pow(5*spacing/radius, float64(v.Dim)), 3) * max(1, square(50*v.Noise/radius))
	r.refuseSparse(v.Points.Len(), factor, "the points are too far apart to fix the tightest part of the shape")
}

// spreadOut picks a few of the places, the first among them, that lie well apart.
func spreadOut(places [][]float64) [][]float64 {
	var picked [][]float64
	for _, place := range places {
		if len(picked) < mostWitnesses && !slices.ContainsFunc(picked, func(other []float64) bool { return floats.Distance(place, other, 2) < 0.15 }) {
			picked = append(picked, place)
		}
	}
	return picked
}

// refuseSparse says that about factor times the points would do.
func (r *Result) refuseSparse(points int, factor float64, cause string) {
	needed := min(float64(points)*factor, 1e9)
	step := math.Pow(10, math.Floor(math.Log10(needed)))
	r.Verdict, r.PointsNeeded = Sparse, int(math.Ceil(needed/step)*step)
	r.Reason = fmt.Sprintf("%s; roughly %d points would do", cause, r.PointsNeeded)
	if needed == 1e9 {
		r.Reason = cause + "; it would take a billion points or more"
	}
}

func (r *Result) refuseFlat() {
	r.Verdict, r.Interval = Flat, Interval{0, math.Inf(1)}
	r.Reason = fmt.Sprintf("the points lie in a flat space of dimension %d", r.Dimension)
}
