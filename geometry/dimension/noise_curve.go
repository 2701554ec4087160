package dimension

import (
	"math"
	"slices"
)

// OfNoiseCurve concludes from the dimensions that a denoiser shows at noise levels which rise by factors of 2.
// It takes the longest plateau, where a cloud's neighbourhoods take the finest: a denoiser has no gap by which
// to tell noise from tangents, so the data's own noise makes a plateau of all the coordinates below the true one.
// The result has no PerRow.
func OfNoiseCurve(method string, scales []Scale, coordinates int) *Result {
	dimensions := make([]float64, len(scales))
	for i, scale := range scales {
		dimensions[i] = scale.Dimension
	}
	r := &Result{
		Method: method, Scales: scales, Span: coordinates,
		Dimension: dimensions[0], Range: Interval{slices.Min(dimensions), slices.Max(dimensions)},
	}
	on := scales
	first, last := longestPlateau(dimensions)
	if first < last {
		on = scales[first:last]
		r.Plateau = &Interval{scales[first].Scale, scales[last-1].Scale}
		r.Dimension = medianOf(on, func(s Scale) float64 { return s.Dimension })
	}
	// A network errs by a few hundredths in each direction, which no standard error shows.
	margin := tangentMargin(r.Dimension)
	r.Interval = Interval{r.Dimension - margin, r.Dimension + margin}
	for i, scale := range on {
		on[i].OnPlateau = r.Plateau != nil
		r.Interval[0] = min(r.Interval[0], scale.Dimension-2*scale.Stderr)
		r.Interval[1] = max(r.Interval[1], scale.Dimension+2*scale.Stderr)
	}
	within := func(dimension float64) float64 { return min(max(dimension, 0), float64(coordinates)) }
	r.Dimension, r.Interval = within(r.Dimension), Interval{within(r.Interval[0]), within(r.Interval[1])}
	return r
}

// longestPlateau gives the finest of the longest level runs, from first to last−1, or an empty run.
func longestPlateau(dimensions []float64) (first, last int) {
	for from := range dimensions {
		for to := from + max(plateauScales, last-first+1); to <= len(dimensions); to++ {
			low, high := slices.Min(dimensions[from:to]), slices.Max(dimensions[from:to])
			// Below 1 the width is absolute, so that separate points have a plateau at 0.
			if high-low < (plateauWidth-1)*math.Max(low, 1) {
				first, last = from, to
			}
		}
	}
	return first, last
}

// SteadiestScale is the lower middle of the plateau, or the finest scale where there is none.
func (r *Result) SteadiestScale() float64 {
	on := slices.DeleteFunc(slices.Clone(r.Scales), func(s Scale) bool { return !s.OnPlateau })
	if len(on) == 0 {
		return r.Scales[0].Scale
	}
	return on[(len(on)-1)/2].Scale
}

// tangentMargin is the half-width of the interval round a count that holds from one noise level to the next.
func tangentMargin(dim float64) float64 { return max(leastMargin, 0.03*dim) }
