package reach

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/reach/internal/atlas"
)

const (
	// A refusal names up to mostWitnesses places, witnessGap apart in a cloud of radius 1.
	mostWitnesses, witnessGap = 8, 0.15
	// These counts of points are ample for a majority and for a median.
	examinedPlaces, spacingProbes = 200, 64
	// Fewer points of another dimension than fewestOtherDimension may be outliers.
	fewestOtherDimension = 5
	// Where the spacing is over spacingsPerNoise times the noise, more points help more than less noise would.
	spacingsPerNoise = 8
	// Clean points resolve a shape at about spacingsPerRadius. Past harmlessNoise, as a share of the radius,
	// the points needed grow with its square.
	spacingsPerRadius, harmlessNoise = 5, 0.02
	// The advice is too rough to name less than leastMorePoints times the points, or more than mostPointsNeeded.
	leastMorePoints, mostPointsNeeded = 3, 1e9
)

// refuseUncovered gives the verdict where part of the cloud lies on no chart.
func (v *survey) refuseUncovered(r *Result) {
	r.Outliers = 0
	var places, otherDimension [][]float64
	for _, point := range v.holes[:min(len(v.holes), examinedPlaces)] {
		places = append(places, v.Points.At(point))
		if v.walker.ClearlyOtherDimension(point) {
			otherDimension = append(otherDimension, v.Points.At(point))
		}
	}
	switch {
	case 2*len(otherDimension) > len(places) && len(otherDimension) >= fewestOtherDimension && !v.undersampled():
		r.refuseSingular(otherDimension, fmt.Sprintf("parts of the cloud have a dimension other than %d", v.Dim))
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
	finest := max(v.WidestGap()*atlas.Median(spacings), v.walker.NoiseNear(places[0])/(2*loudestNoise))
	if radius := max(1/tightness, finest); v.typicalRadius < singularContrast*radius || v.undersampled() {
		v.refuseOverall(r, min(radius, v.typicalRadius))
		return
	}
	r.refuseSingular(places,
		"the shape has a corner, a crease or a crossing, or a feature too fine for the points to tell from one")
}

// refuseOverall blames the noise or the number of points, for a shape whose radius is of the given order.
func (v *survey) refuseOverall(r *Result, radius float64) {
	var spacings []float64
	for point := range min(v.Points.Len(), spacingProbes) {
		spacings = append(spacings, v.walker.Spacing(v.Points.At(point)))
	}
	spacing := atlas.Median(spacings)
	if v.Noise > loudestNoise/2*radius && v.Noise > spacing/spacingsPerNoise && !v.undersampled() {
		r.Verdict, r.Reason = Noisy, "the noise is too near the radius for the shape to be told from it"
		return
	}
	factor := max(math.Pow(spacingsPerRadius*spacing/radius, float64(v.Dim)), leastMorePoints)
	factor *= max(1, square(v.Noise/(harmlessNoise*radius)))
	r.refuseSparse(v.Points.Len(), factor, "the points are too far apart to fix the tightest part of the shape")
}

// spreadOut picks a few of the places, the first among them, that lie well apart.
func spreadOut(places [][]float64, gap float64) [][]float64 {
	var picked [][]float64
	for _, place := range places {
		near := func(other []float64) bool { return floats.Distance(place, other, 2) < gap }
		if len(picked) < mostWitnesses && !slices.ContainsFunc(picked, near) {
			picked = append(picked, place)
		}
	}
	return picked
}

// refuseSparse says that about factor times the points would do.
func (r *Result) refuseSparse(points int, factor float64, cause string) {
	needed := min(float64(points)*factor, mostPointsNeeded)
	step := math.Pow(10, math.Floor(math.Log10(needed)))
	r.Verdict, r.PointsNeeded = Sparse, int(math.Ceil(needed/step)*step)
	r.Reason = fmt.Sprintf("%s; roughly %d points would do", cause, r.PointsNeeded)
	if needed == mostPointsNeeded {
		r.Reason = cause + "; it would take a billion points or more"
	}
}

func (r *Result) refuseFlat() {
	r.Verdict, r.Interval = Flat, Interval{0, math.Inf(1)}
	r.Reason = fmt.Sprintf("the points lie in a flat space of dimension %d", r.Dimension)
}

func (r *Result) refuseSingular(places [][]float64, reason string) {
	r.Verdict, r.Witness, r.Reason = Singular, spreadOut(places, witnessGap), reason
}
