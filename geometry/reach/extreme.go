package reach

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	// The low end of an interval holds with lowConfidence, and a peak is proven with proofConfidence.
	lowConfidence, proofConfidence = 0.98, 0.999
	// The deviation of the largest of N standard normals is about 1/√(1 + maximumNarrowing·ln N). Overlapping
	// charts are not independent, so it is kept above leastSpread.
	maximumNarrowing, leastSpread = 0.75, 0.65
	// marginErrors is the normal quantile for 95%, with a little for the error of the errors.
	marginErrors = 2.1
	// Many points make the errors small, but not a patch's bias: up to biasErrors of them, or mostBias of the value.
	biasErrors, mostBias = 4, 0.055
	// A reading up to comparableError times vaguer than the deciding one may be the true peak.
	comparableError = 1.5
)

// reading is a noisy measurement of a curvature, or of one over half a bottleneck.
type reading struct {
	value, deviation float64
	// independent is the share of an independent measurement that it is worth.
	independent float64
	places      [][]float64
	// open says that the true peak may lie beyond it, however sharp other readings are.
	open bool
	// centred says that a chart centred on it could do no better.
	centred bool
	// noise is that of its chart.
	noise float64
}

// extreme estimates the largest of the true values behind some readings.
type extreme struct {
	value, low, high float64
	// proven says that some reading is clearly above zero.
	proven bool
	// deviation and places are those of the reading that decides it.
	deviation float64
	places    [][]float64
	// lowering is the number of standard errors taken off each reading to pick that one.
	lowering float64
}

// width is that of the interval for the radius, 1/value, as a share of it.
func (e extreme) width() float64 {
	if e.low <= 0 {
		return math.Inf(1)
	}
	return e.value/e.low - e.value/e.high
}

// largest allows for the largest of many noisy readings being too large. Each reading is lowered by
// its own standard error times the median of the largest of N standard normals, where N counts the
// independent readings that could be at the top: one at a sharp peak, and many on a plateau
// (Chernozhukov, Lee and Rosen 2013, "Intersection Bounds"). Other quantiles give the interval.
func largest(readings []reading) extreme {
	if len(readings) == 0 {
		return extreme{}
	}
	contenders := 0.0
	for _, r := range readings {
		contenders += r.independent
	}
	_, bar := lowered(readings, maximumQuantile(0.5, contenders))
	contenders = 0
	for _, r := range readings {
		contenders += r.independent * math.Exp(-square(max(bar-r.value, 0)/r.deviation)/4)
	}
	// Of readings about level, the sharper decides.
	lowering := maximumQuantile(0.5, contenders)
	top, _ := lowered(readings, lowering+1)
	value := top.value - lowering*top.deviation
	_, low := lowered(readings, maximumQuantile(lowConfidence, contenders+1))
	_, floor := lowered(readings, maximumQuantile(proofConfidence, 2*contenders+1)+1)
	// The largest of several readings varies less than any one of them.
	spread := top.deviation * max(1/math.Sqrt(1+maximumNarrowing*math.Log(max(contenders, 1))), leastSpread)
	margin := max(marginErrors*spread, min(biasErrors*top.deviation, mostBias*value))
	low = min(low, value-margin)
	// A peak may hide where the readings are vague, so the readings near the top count in full.
	high := value + margin
	for _, r := range readings {
		if r.deviation < comparableError*top.deviation {
			high = max(high, r.value)
		}
		if r.open {
			high = max(high, r.value+min(r.deviation, r.value/20))
		}
	}
	return extreme{
		proven: floor > 0, value: value, low: low, high: high,
		deviation: top.deviation, places: top.places, lowering: lowering + 1,
	}
}

// lowered returns the reading that is largest once each is lowered by some standard errors, and that value.
func lowered(readings []reading, errors float64) (top reading, value float64) {
	value = math.Inf(-1)
	for _, r := range readings {
		if v := r.value - errors*r.deviation; v > value {
			top, value = r, v
		}
	}
	return top, value
}

// maximumQuantile is the quantile p of the largest of count independent standard normals.
func maximumQuantile(p, count float64) float64 {
	return distuv.UnitNormal.Quantile(math.Pow(p, 1/max(count, 1)))
}

func square(x float64) float64 { return x * x }
