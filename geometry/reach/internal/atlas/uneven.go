package atlas

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// The noise of a chart of even noise is within ownNoiseRatio of the cloud's.
	ownNoiseRatio = 1.3
	// Independent residuals have a dispersion just under 1. Over mostDispersion, the pilot allows for
	// pilotSharing points to a draw of the noise.
	mostDispersion, pilotSharing = 1.15, 4
	// Sharing over mostLocalSharing, in the loud parts alone, is the misfit of a crease or a tip.
	mostLocalSharing = 2
	// Levels within a factor of evenRatio are one level. Estimates of one level differ by less.
	evenRatio = 1.5
	// Noise has heavy tails if over tailShare of the points are strays. Without noise, the points along a
	// crease can pass for strays, so it takes scatteredShare. Over mostStrays, the charts are at fault.
	tailShare, scatteredShare, mostStrays = 0.003, 0.03, 0.6
	// quietestLevel, as a share of the loudest, keeps the weights of a fit within its precision.
	quietestLevel = 0.01
	// A level over loudestLevel times another is of another kind: an offset from the next sheet, or a misfit.
	loudestLevel = 4
)

// NoiseMap describes noise that is uneven, or has heavy tails, point by point.
type NoiseMap struct {
	// Levels holds the deviation along each normal near each point. It is nil if only the strays have noise.
	Levels []float64
	// Noise is the root mean square of the levels, before they allow for Sharing.
	Noise float64
	// Sharing is the number of near points that share one draw of the noise, as repeats do. Levels are
	// its square root too high, which gives a fit its true errors (Kish's design effect).
	Sharing float64
	// Strays marks the points in the tails of the noise.
	Strays []bool
}

// MapNoise examines the residuals of a covered atlas. It returns nil if one normal law explains them,
// or they are too few to show another.
func (a *Atlas) MapNoise(ctx context.Context) (*NoiseMap, error) {
	if a.Points.Len() < 2*levelNeighbours {
		return nil, nil
	}
	misfits := a.poorlyFitted()
	shared := a.Noise > 0 && medianOf(a.Charts, func(chart *Chart) float64 { return chart.dispersion }) > mostDispersion
	if !shared && float64(len(misfits)) <= max(fewPoints, tailShare/2*float64(a.Points.Len())) {
		return nil, nil
	}
	pilot, err := a.loudPilot(ctx, misfits, shared)
	if err != nil || len(pilot.Charts) == 0 {
		return nil, err
	}
	// Exact rows that the charts hold have no noise to map. Their charts are vague only for the gaps between them.
	if a.sighted.DenseRows && pilot.Noise == 0 && float64(a.Uncovered()) < tailShare*float64(a.Points.Len()) {
		return nil, nil
	}
	r, err := pilot.residuals(ctx)
	if err != nil {
		return nil, err
	}
	m, err := r.noiseMap(ctx, a.explainedNoise())
	if err != nil {
		return nil, err
	}
	strays := 0.0
	for _, stray := range m.Strays {
		if stray {
			strays += 1 / float64(len(m.Strays))
		}
	}
	if strays > mostStrays {
		return nil, nil
	}
	sorted := slices.Sorted(slices.Values(m.Levels))
	quiet, loud := sorted[len(sorted)/10], sorted[len(sorted)*98/100]
	m.Sharing, err = r.sharing(ctx, m, loud/2)
	if err != nil {
		return nil, err
	}
	misfit := m.Sharing > mostLocalSharing && loud > loudestLevel*a.Noise
	confirmed := pilot.Noise > 0 && loudestLevel*loud > pilot.Noise
	switch white := confirmed && !misfit && r.white(m, loud/2); {
	case white && (m.Sharing > 1 || strays > tailShare || loud > evenRatio*quiet || loud > evenRatio*a.Noise):
		m.Noise = floats.Norm(m.Levels, 2) / math.Sqrt(float64(len(m.Levels)))
		for i, level := range m.Levels {
			m.Levels[i] = max(level, quietestLevel*loud) * math.Sqrt(m.Sharing)
		}
		return m, nil
	case !white && strays > scatteredShare:
		return &NoiseMap{Strays: m.Strays, Sharing: 1}, nil
	}
	return nil, nil
}

// poorlyFitted lists the points that no chart holds, or one that is small or has a noise of its own.
func (a *Atlas) poorlyFitted() []int {
	var misfits []int
	for point := range a.owner {
		chart := a.ChartOf(point)
		if chart == nil || chart.Error > suspectError*a.typicalError || chart.Noise > ownNoiseRatio*a.Noise || ownNoiseRatio*chart.Noise < a.Noise {
			misfits = append(misfits, point)
		}
	}
	return misfits
}

// explainedNoise gives each point's noise by its chart, or NaN where chance may have lined up its
// points: it holds few, and is vague.
func (a *Atlas) explainedNoise() []float64 {
	noise := slices.Repeat([]float64{math.NaN()}, len(a.owner))
	for point := range noise {
		chart := a.ChartOf(point)
		if chart == nil {
			continue
		}
		ample := float64(chart.Count) > 2*chart.Parameters && chart.Count >= 2*a.startSize()
		if ample || chart.Error*chart.Radius < vaguestPatch/10 {
			noise[point] = chart.Scatter()
		}
	}
	return noise
}

// loudPilot covers the cloud as if it were everywhere as noisy as round the misfits. Such charts
// blunt fine features, but do not thread their way through noise.
func (a *Atlas) loudPilot(ctx context.Context, misfits []int, shared bool) (*Atlas, error) {
	misfits = slices.DeleteFunc(misfits, func(point int) bool {
		chart := a.ChartOf(point)
		return chart != nil && ownNoiseRatio*chart.Noise < a.Noise
	})
	pilot := a.blank(a.Points, a.index)
	pilot.probes = nil
	for _, point := range misfits[:min(len(misfits), noiseProbes)] {
		// The point itself may be an outlier.
		near := a.growers[0].search.Nearest(a.Points.At(point), fewPoints)
		pilot.probes = append(pilot.probes, near[len(near)-1].Index)
	}
	if len(misfits) > 0 {
		if err := pilot.estimateNoise(ctx); err != nil {
			return nil, err
		}
	}
	level := max(pilot.Noise, a.Noise)
	if level == 0 {
		return a, nil
	}
	if shared {
		level *= math.Sqrt(pilotSharing)
	}
	pilot, err := a.WithLevels(ctx, a.Points, a.index, slices.Repeat([]float64{level}, a.Points.Len()))
	if err != nil {
		return nil, err
	}
	return pilot, pilot.Cover(ctx, func(float64) {})
}
