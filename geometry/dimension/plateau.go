package dimension

import (
	"math"
	"slices"
)

// The ways in which a dimension is found, as Result.Method names them.
const (
	// ByTangents counts the directions of the neighbourhoods, before a gap in their variances.
	ByTangents = "tangent planes"
	// ByUnbending counts them once a quadratic fit has taken the curvature out.
	ByUnbending = "curved patches"
	// ByEquations takes from the span one dimension for each quadratic that vanishes on the points.
	ByEquations = "quadratic equations"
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
	// The truth is within a factor of calibrationError of the estimate, but for strongly curved manifolds of many dimensions.
	calibrationError = 1.21
)

// A finding is the dimension that a curve of readings shows.
type finding struct {
	method    string
	dimension float64
	interval  Interval
	// The readings from first to last−1 show it, and are a plateau or only the finest.
	first, last int
	plateau     bool
	// clarity is the greatest of a plateau of gaps.
	clarity float64
}

// tangentPlateau finds the finest run of scales with the same gap. Finer scales show only noise.
func tangentPlateau(readings []reading) (best finding, ok bool) {
	clearest := loneClarity
	for first, last := 0, 0; first < len(readings); first = last {
		tangent := readings[first].tangent
		for last = first + 1; last < len(readings) && readings[last].tangent.dim == tangent.dim; last++ {
			tangent.clarity = max(tangent.clarity, readings[last].tangent.clarity)
		}
		// What shows only from afar, though few points could have shown it, is the outline of the whole.
		outline := readings[first].depth < shallowest && readings[first].members > 32*tangent.dim
		if tangent.dim == 0 || outline {
			continue
		}
		found := finding{ByTangents, float64(tangent.dim), tangent.interval(), first, last, true, tangent.clarity}
		if last-first > 1 {
			return found, true
		}
		if tangent.clarity > clearest {
			best, ok, clearest = found, true, tangent.clarity
		}
	}
	return best, ok
}

// unlessFleeting takes the plateau from a gap that only the finest scale shows, as rounded columns can leave one.
// Its interval then holds the calibrated one too.
func (f finding) unlessFleeting(readings []reading, rank int) finding {
	if f.method != ByTangents || f.last > 1 || len(readings) < plateauScales {
		return f
	}
	rough := calibratedPlateau(readings, rank).interval
	f.plateau, f.interval = false, Interval{min(f.interval[0], rough[0]), max(f.interval[1], rough[1])}
	return f
}

// calibratedPlateau finds the finest run of level estimates, or else takes the finest scales.
func calibratedPlateau(readings []reading, rank int) finding {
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
			level := estimates[first:last]
			// Noise raises the finer scales' estimates. Where they are lower, curvature has raised these.
			if slices.Max(level) < plateauWidth*slices.Min(level) && slices.Max(level) < plateauWidth*estimates[0] {
				found.first, found.last, found.plateau = first, last, true
			}
		}
	}
	// The finest scales are the least bent.
	used := readings[found.first:min(found.last, found.first+plateauScales)]
	found.dimension = medianOf(used, func(r reading) float64 { return r.estimate })
	factor := math.Exp(math.Hypot(math.Log(calibrationError), used[0].stderr/used[0].estimate))
	found.interval = Interval{found.dimension / factor, min(float64(rank), found.dimension*factor)}
	return found
}
