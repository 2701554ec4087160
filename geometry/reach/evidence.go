package reach

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/reach/internal/atlas"
)

const (
	// readingsAcross is about how many independent curvatures fit across one chart.
	readingsAcross = 3.4
	// leastError is a relative error that no reading is trusted to beat.
	leastError = 5e-4
	// mostRecentrings bounds the rounds of settlePeaks.
	mostRecentrings = 16
	// wholeShape stands for every component.
	wholeShape = -1
	// A reading under distinctRise times the peak is the same peak.
	distinctRise = 1.02
	// mostEdgeRise bounds a trend that is carried to a noisy edge, as a multiple of the peak that was read.
	mostEdgeRise = 1.25
	// A curvature ties with a bottleneck within tieErrors standard errors and tieShare of its value. On a
	// tube, whose readings are all equal, it ties within tubeTieShare whatever its error says.
	tieErrors, tieShare, tubeTieShare = 1.5, 0.03, 0.015
	// A patch averages over a peak that is narrowPeak times the median curvature. The prior then shrinks it
	// by about bluntingPerError times the relative error beyond harmlessError, counted up to mostBlunting.
	narrowPeak, bluntingPerError, harmlessError, mostBlunting = 1.1, 1.3, 0.015, 0.05
	// Noise along the shape blurs it by up to blurFactor·(noise/radius)² of the radius.
	blurFactor = 5
)

// readingsPerChart is about how many independent curvatures fit in the area of one chart.
func readingsPerChart(dim int) float64 { return math.Pow(readingsAcross, float64(min(dim, 2))) }

// limits are the largest curvature and the tightest bottleneck of a shape, both as one over a radius.
// One that the points do not show is zero.
type limits struct{ curvature, bottleneck extreme }

// binding returns the tighter limit.
func (l limits) binding() (extreme, Limit) {
	binding, other, limit := l.curvature, l.bottleneck, Curvature
	if l.bottleneck.value >= l.curvature.value {
		binding, other, limit = other, binding, Bottleneck
	}
	binding.low, binding.high = max(binding.low, other.low), max(binding.high, other.high)
	return binding, limit
}

// settlePeaks recentres charts on the highest curvatures, until the highest is one that was so read.
func settlePeaks(ctx context.Context, a *atlas.Atlas) error {
	for range mostRecentrings {
		peak := largest(curvatureReadings(a, wholeShape))
		if peak.deviation < 2*leastError*peak.value || !peak.proven {
			break
		}
		more, err := a.Recentre(ctx, peak.lowering, 0)
		if err != nil {
			return err
		}
		if !more {
			break
		}
	}
	// Without noise, a high but vague reading is either askew in its chart or a peak between the points.
	peak := largest(curvatureReadings(a, wholeShape)).value
	if a.Dim == 1 || a.Noise*peak >= leastError {
		return nil
	}
	_, err := a.Recentre(ctx, 0.5, distinctRise*peak)
	return err
}

// findLimits sums up the evidence on one component, or on wholeShape.
func (v *survey) findLimits(component int) limits {
	a, pairs, curvatures := v.Atlas, v.pairs, v.curvatures(component)
	l := limits{curvature: largest(curvatures)}
	if len(v.loops) == 0 && a.Noise*l.curvature.value >= leastError && len(a.Edges()) == 0 {
		l.curvature.sharpen(curvatures, a.Dim)
	}
	l.curvature.high = max(l.curvature.high, peakBound(a, l.curvature, curvatures))
	if a.Uneven() && l.curvature.proven {
		l.curvature.high = max(l.curvature.high, peakUnderLouderNoise(v.walker.NoiseNear(l.curvature.places[0]), curvatures))
	}
	if !l.curvature.proven {
		l.curvature = extreme{high: l.curvature.high}
	}
	var readings []reading
	add := func(pair atlas.Pair, deviation float64) {
		if component == wholeShape || pair.Components == [2]int{component, component} {
			readings = append(readings, reading{
				value: pair.Tightness, deviation: deviation, independent: readingsPerChart(a.Dim) * pair.Share,
				places: [][]float64{pair.X, pair.Y},
			})
		}
	}
	for _, pair := range pairs.Bottlenecks {
		add(pair, pair.Error)
	}
	l.bottleneck = largest(readings)
	// A ball may also be stopped by an edge, which lies up to a spacing beyond its last point.
	closed, _ := l.binding()
	for _, pair := range pairs.Contacts {
		if pair.AtEdge && pair.Tightness-2*pair.Error > closed.value {
			add(pair, math.Hypot(pair.Error, square(pair.Tightness)*pair.Spacing/8))
		}
	}
	l.bottleneck = largest(readings)
	l.preferBottleneck(curvatures)
	l.curvature.widen(a.Noise)
	l.bottleneck.widen(a.Noise)
	return l
}

// peakBound is the most that the curvature may reach where the readings are too vague to count.
func peakBound(a *atlas.Atlas, peak extreme, curvatures []reading) (high float64) {
	if a.Noise*peak.value >= leastError {
		return min(a.EdgeCurvature(), mostEdgeRise*peak.value)
	}
	// Without noise a reading is vague where the points leave a gap, and a tip may hide in it.
	sharpest := peak.value * (1 + min(square(a.WidestGap()*a.TypicalSpacing*peak.value), 0.5))
	for _, r := range curvatures {
		switch {
		case a.Dim == 1 && r.value > peak.value/2:
			high = max(high, min(r.value+r.deviation, sharpest))
		case r.centred && r.value > distinctRise*peak.value && r.deviation < r.value/3:
			high = max(high, r.value+r.deviation)
		}
	}
	return high
}

// peakUnderLouderNoise is the most that the curvature may reach where the noise is over twice as loud
// as given. Readings there are vaguer, and lose to lower ones from quiet parts.
func peakUnderLouderNoise(noise float64, curvatures []reading) float64 {
	return largest(slices.DeleteFunc(slices.Clone(curvatures), func(r reading) bool { return r.noise <= 2*noise })).high
}

// preferBottleneck lowers a curvature that only just tops the bottleneck. On any tube or sphere the
// two are equal, and the bottleneck is far the better measured.
func (l *limits) preferBottleneck(curvatures []reading) {
	peak, neck := &l.curvature, l.bottleneck.value
	withinError := peak.low < neck && peak.value-neck < min(tieErrors*peak.deviation, tieShare*peak.value)
	// The worst of a tube's thousands of equal readings can be further off than its error says.
	level := math.Abs(medianValue(curvatures)-neck) < 2*leastError*neck && peak.value < (1+tubeTieShare)*neck
	if neck < peak.value && (withinError || level) {
		peak.value, peak.low = neck, min(peak.low, l.bottleneck.low)
	}
}

func curvatureReadings(a *atlas.Atlas, component int) []reading {
	var readings []reading
	otherNormals := a.Normals - 1
	for _, chart := range a.Charts {
		if component != wholeShape && chart.Component != component {
			continue
		}
		for _, site := range chart.Sites {
			if site.Superseded {
				continue
			}
			// Errors in the other normal directions only ever lengthen the curvature vector.
			curvature := math.Sqrt(max(square(site.Curvature)-otherNormals*square(site.Errors.Curvature), 0))
			readings = append(readings, reading{
				value: curvature, deviation: site.Errors.Curvature, independent: readingsPerChart(a.Dim) * site.Share,
				places: [][]float64{site.Point}, open: site.AtEdge, centred: site.Centred && chart.Share == 0, noise: chart.Noise,
			})
		}
	}
	return readings
}

func medianValue(readings []reading) float64 {
	values := make([]float64, len(readings))
	for i, r := range readings {
		values[i] = r.value
	}
	return atlas.Median(values)
}

// sharpen allows for patches blunting a narrow peak that noise makes vague. On surfaces the stretched
// prior takes that out of all but the sharpest ridges, so only the interval grows.
func (e *extreme) sharpen(readings []reading, dim int) {
	if e.value > narrowPeak*medianValue(readings) {
		blunting := bluntingPerError * min(max(e.deviation-harmlessError*e.value, 0), mostBlunting*e.value)
		e.high += 2 * blunting
		if dim == 1 {
			e.value, e.low, e.high = e.value+blunting, e.low+blunting, e.high+blunting
		}
	}
}

// widen adds the errors that no number of points removes.
func (e *extreme) widen(noise float64) {
	margin := leastError + min(blurFactor*square(noise*e.value), 0.5)
	e.low, e.high = e.low*(1-margin), e.high*(1+margin)
}
