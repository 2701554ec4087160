package reach

import "slices"

const (
	// A series is fitted to a closed curve whose peak of curvature has a relative error above vaguePeak.
	vaguePeak = 0.004
	// mostLoops is the number of components, largest first, that may get a series.
	mostLoops = 8
	// A series agrees with the charts down to seriesErrors of their errors. Charts blunt a tip, so it may
	// reach seriesRise times their bound.
	seriesErrors, seriesRise = 1.5, 1.2
)

// fitLoops reads the noisy peaks that may set the radius from a series through their whole curve, where
// that is sharper than the charts and they do not contradict it.
func (v *survey) fitLoops() {
	if v.Dim != 1 || v.Noise == 0 || len(v.holes) > 0 || len(v.pairs.Junctions) > 0 {
		return
	}
	binding, _ := v.limits.binding()
	v.loops = map[int][]reading{}
	for component := range min(v.Components, mostLoops) {
		local := largest(curvatureReadings(v.Atlas, component))
		if local.high < binding.low || local.deviation < vaguePeak*local.value {
			continue
		}
		var readings []reading
		for _, peak := range v.LoopPeaks(component) {
			readings = append(readings, reading{value: peak.Curvature, deviation: peak.Error, independent: 1, places: [][]float64{peak.Point}})
		}
		whole := largest(readings)
		agrees := local.value-seriesErrors*local.deviation < whole.value && whole.value < seriesRise*local.high
		if agrees && whole.deviation < local.deviation {
			v.loops[component] = readings
		}
	}
	v.limits = v.findLimits(wholeShape)
}

// curvatures returns the best readings of one component, or of wholeShape.
func (v *survey) curvatures(component int) []reading {
	if readings, found := v.loops[component]; found {
		return readings
	}
	if component != wholeShape || len(v.loops) == 0 {
		return curvatureReadings(v.Atlas, component)
	}
	parts := make([][]reading, v.Components)
	for i := range parts {
		parts[i] = v.curvatures(i)
	}
	return slices.Concat(parts...)
}
