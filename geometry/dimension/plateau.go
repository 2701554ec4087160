package dimension

import (
	"math"
	"slices"
)

// The ways in which a dimension is found, as Result.Method names them.
const (
	// ByTangents counts the directions of the neighbourhoods, before a gap in their variances.
	ByTangents = "tangent planes"
	// BySpan is the dimension of the flat space that the points fill.
	BySpan = "flat span"
	// ByCalibration corrects distances and angles by those of simulated manifolds.
	ByCalibration = "calibrated neighbours"
)

const (
	// Estimates on a plateau lie within a factor of plateauWidth, over at least plateauScales.
	plateauWidth, plateauScales = 1.12, 3
	// A gap at a single scale counts from a clarity of loneClarity.
	loneClarity = 1.3
	// The calibration holds from a depth of shallowest: neighbourhoods of under a quarter of the points.
	shallowest = 1.35
	// The points fill their span if their chords take fillingShare of its directions.
	fillingShare = 0.88
	// The truth lies within a factor of calibrationError of nine in ten simulated manifolds' estimates.
	calibrationError = 1.19
)

// A finding is the dimension that a curve of readings shows.
type finding struct {
	method    string
	dimension float64
	interval  Interval
	// The readings from first to last−1 show it, and are a plateau or only the finest.
	first, last int
	plateau     bool
}

// conclude takes the finest plateau. Finer scales than one of tangent planes show only noise.
func (v *survey) conclude(readings []reading) finding {
	if found, ok := tangentPlateau(readings); ok {
		return found
	}
	found := calibratedPlateau(readings)
	rank := float64(v.rank)
	found.interval[1] = min(found.interval[1], rank)
	on := readings[found.first:found.last]
	spread := medianOf(on, func(r reading) float64 { return r.spread })
	// A flat space among far more columns is no accident of theirs, and takes less evidence.
	embedded := 2*v.held.Dim >= 3*v.rank && mostShortfall*found.dimension > rank && spread < 1.15*found.dimension
	if embedded || min(spread, 1.05*found.dimension) > fillingShare*rank {
		found.method, found.dimension = BySpan, rank
		// Too few points cannot tell a solid from its surface.
		found.interval = Interval{max(found.interval[0], 0.9*rank-0.3), rank}
	}
	return found
}

// tangentMargin is the half-width of the interval round a count of tangents.
func tangentMargin(dim float64) float64 { return max(0.25, 0.03*dim) }

// tangentPlateau finds the finest run of scales with the same gap.
func tangentPlateau(readings []reading) (best finding, ok bool) {
	clearest := loneClarity
	for first, last := 0, 0; first < len(readings); first = last {
		tangent := readings[first].tangent
		for last = first + 1; last < len(readings) && readings[last].tangent.dim == tangent.dim; {
			last++
		}
		// What shows only from afar, though few points could have shown it, is the outline of the whole.
		outline := readings[first].depth < shallowest && readings[first].members > 32*tangent.dim
		if tangent.dim == 0 || outline {
			continue
		}
		dim := float64(tangent.dim)
		margin := tangentMargin(dim)
		found := finding{ByTangents, dim, Interval{dim - margin, dim + margin}, first, last, true}
		if last-first > 1 {
			return found, true
		}
		if tangent.clarity > clearest {
			best, ok, clearest = found, true, tangent.clarity
		}
	}
	return best, ok
}

// calibratedPlateau finds the finest run of level estimates, or else takes the finest scales.
func calibratedPlateau(readings []reading) finding {
	deep := 1
	for deep < len(readings) && readings[deep].depth >= shallowest {
		deep++
	}
	estimates := make([]float64, deep)
	for i := range estimates {
		estimates[i] = readings[i].estimate
	}
	found := finding{method: ByCalibration, last: min(deep, 2)}
	for first := 0; first+plateauScales <= deep && !found.plateau; first++ {
		for last := first + plateauScales; last <= deep; last++ {
			if slices.Max(estimates[first:last]) < plateauWidth*slices.Min(estimates[first:last]) {
				found.first, found.last, found.plateau = first, last, true
			}
		}
	}
	// The finest scales are the least bent.
	finest := readings[found.first:min(found.last, found.first+plateauScales)]
	found.dimension = medianOf(finest, func(r reading) float64 { return r.estimate })
	factor := math.Exp(math.Hypot(math.Log(calibrationError), finest[0].stderr/finest[0].estimate))
	found.interval = Interval{found.dimension / factor, found.dimension * factor}
	return found
}
