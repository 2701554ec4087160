package reach

// Landmarks returns the point of highest curvature and the two ends of the narrowest bottleneck of a
// measured cloud, where Witness holds only whichever sets the radius. Each is nil where R1 or R2 is.
func (r *Result) Landmarks() (peak []float64, pair [][]float64) {
	var peaks, ends [][]float64
	switch f := r.fit; {
	case r.Verdict != Resolved:
	case f.equation != nil:
		peaks, ends = [][]float64{f.equation.Peak}, f.equation.Pair[:]
	case f.survey != nil:
		peaks, ends = f.survey.limits.curvature.places, f.survey.limits.bottleneck.places
	}
	if r.R1 != nil && len(peaks) > 0 {
		peak = r.fit.toInput(peaks[0])
	}
	if r.R2 != nil && len(ends) == 2 {
		pair = [][]float64{r.fit.toInput(ends[0]), r.fit.toInput(ends[1])}
	}
	return peak, pair
}
