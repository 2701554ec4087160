package atlas

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// levelNeighbours residuals fix a point's noise level to about 11%.
	levelNeighbours = 40
	// A residual is a stray if it is strayDeviations longer than a typical one: one normal draw in 1,000.
	strayDeviations = 2.3
	// A residual is contrasted with that of its contrastNeighbour, since nearer ones may be its repeats.
	contrastNeighbour = 7
	// Independent residuals have a dispersion just under 1.
	mostDispersion = 1.15
	// Levels within a factor of evenRatio are one level. Estimates of one level differ by less.
	evenRatio = 1.5
	// Noise has heavy tails if over tailShare of the points are strays. Without noise, the points along a
	// crease can pass for strays, so it takes scatteredShare.
	tailShare, scatteredShare = 0.003, 0.03
	// quietestLevel, as a share of the loudest, keeps the weights of a fit within its precision.
	quietestLevel = 0.01
	// No level is over loudestLevel times the pilot's. Such offsets are from a chart of another sheet.
	loudestLevel = 4
	// Where finer charts hold explainedShare of the points, what the pilot takes for noise is two sheets or a crease.
	explainedShare = 0.8
	// Strays are a part of the shape if at least alikeStrays of the nearest strayNeighbours lie as far to the same side.
	alikeStrays, strayNeighbours = 6, 8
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

// MapNoise examines the residuals of a covered atlas. It returns nil if one normal law explains them.
func (a *Atlas) MapNoise(ctx context.Context) (*NoiseMap, error) {
	troubled := a.troubledPoints()
	shared := a.Noise > 0 && medianOf(a.Charts, func(chart *Chart) float64 { return chart.dispersion }) > mostDispersion
	if !shared && float64(len(troubled)) <= max(fewPoints, tailShare/2*float64(a.Points.Len())) {
		return nil, nil
	}
	pilot, err := a.loudPilot(ctx, troubled, shared)
	if err != nil || len(pilot.Charts) == 0 {
		return nil, err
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
	sorted := slices.Sorted(slices.Values(m.Levels))
	quiet, loud := sorted[len(sorted)/10], sorted[len(sorted)*98/100]
	m.Sharing, err = r.sharing(ctx, m, loud/2)
	if err != nil {
		return nil, err
	}
	// Residuals that are alike, and only in some places, are the misfit of a crease or a tip.
	misfit := m.Sharing > 2 && loud > loudestLevel*a.Noise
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

// troubledPoints lists the points that no chart holds, or one that is small or has a noise of its own.
func (a *Atlas) troubledPoints() []int {
	var troubled []int
	for point := range a.owner {
		chart := a.ChartOf(point)
		if chart == nil || chart.Error > suspectError*a.typicalError || chart.Noise > 1.3*a.Noise || 1.3*chart.Noise < a.Noise {
			troubled = append(troubled, point)
		}
	}
	return troubled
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

// mostlyExplained reports whether explainedShare of the near points have a noise, and its mean square.
func mostlyExplained(explained []float64, near []int) (variance float64, most bool) {
	count := 0.0
	for _, point := range near {
		if !math.IsNaN(explained[point]) {
			variance, count = variance+square(explained[point]), count+1
		}
	}
	return variance / count, count > explainedShare*float64(len(near))
}

// loudPilot covers the cloud as if it were everywhere as noisy as round the troubled points. Such charts
// blunt fine features, but do not thread their way through noise.
func (a *Atlas) loudPilot(ctx context.Context, troubled []int, shared bool) (*Atlas, error) {
	troubled = slices.DeleteFunc(troubled, func(point int) bool {
		chart := a.ChartOf(point)
		return chart != nil && 1.3*chart.Noise < a.Noise
	})
	pilot := a.blank(a.Points, a.index)
	pilot.probes = nil
	for _, point := range troubled[:min(len(troubled), noiseProbes)] {
		// The point itself may be an outlier.
		near := a.growers[0].search.Nearest(a.Points.At(point), fewPoints)
		pilot.probes = append(pilot.probes, near[len(near)-1].Index)
	}
	if len(troubled) > 0 {
		if err := pilot.estimateNoise(ctx); err != nil {
			return nil, err
		}
	}
	if pilot.Noise <= evenRatio*a.Noise && a.Noise == 0 {
		return a, nil
	}
	level := max(pilot.Noise, a.Noise)
	if shared {
		level *= 2
	}
	pilot, err := a.WithLevels(ctx, a.Points, a.index, slices.Repeat([]float64{level}, a.Points.Len()))
	if err != nil {
		return nil, err
	}
	return pilot, pilot.Cover(ctx, func(float64) {})
}

// residuals split the points into feet on the charts and offsets from them.
type residuals struct {
	*Atlas
	feet, offsets cloud.Cloud
	// squares holds each offset's squared length, or NaN where no chart is near. contrasts holds half that of
	// its difference from the next foot's, which is as large for noise, and small where a chart misses the shape.
	squares, contrasts []float64
	feetIndex          *neighbours.Index
}

func (a *Atlas) residuals(ctx context.Context) (*residuals, error) {
	n := a.Points.Len()
	r := &residuals{
		Atlas: a, feet: a.Points.Clone(), offsets: cloud.New(n, a.Points.Dim),
		squares: slices.Repeat([]float64{math.NaN()}, n), contrasts: make([]float64, n),
	}
	err := parallel.For(ctx, n, 256, func(_, from, to int) {
		w := a.NewWalker()
		for point := from; point < to; point++ {
			if chart := w.nearestChart(point); chart != nil {
				offset := r.offsets.At(point)
				floats.SubTo(offset, a.Points.At(point), w.x.under(chart, a.Points.At(point)).Orient().Point)
				w.x.Reject(offset)
				floats.Sub(r.feet.At(point), offset)
				r.squares[point] = kernel.Dot(offset, offset)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	r.feetIndex = neighbours.New(r.feet)
	return r, r.eachNeighbourhood(ctx, contrastNeighbour, func(point int, near []int) {
		if len(near) > 0 {
			r.contrasts[point] = kernel.SquaredDistance(r.offsets.At(point), r.offsets.At(near[len(near)-1])) / 2
		}
	})
}

// nearestChart is a point's own chart, or else that of a neighbour which passes closest to it, or nil.
func (w *Walker) nearestChart(point int) *Chart {
	nearest, least, x := w.ChartOf(point), math.Inf(1), w.Points.At(point)
	if nearest != nil {
		return nearest
	}
	for _, neighbour := range w.search.Nearest(x, 2*w.startSize()) {
		chart := w.ChartOf(neighbour.Index)
		if chart == nil || chart == nearest {
			continue
		}
		if offset := w.offset(chart, x); offset < least && chart.Centrality(w.spare.U) < overrulingCore {
			nearest, least = chart, offset
		}
	}
	return nearest
}

// eachNeighbourhood visits every point with those of the k nearest feet that have a residual.
func (r *residuals) eachNeighbourhood(ctx context.Context, k int, visit func(point int, near []int)) error {
	return parallel.For(ctx, r.feet.Len(), 256, func(_, from, to int) {
		search, near := r.feetIndex.NewSearcher(), make([]int, 0, k)
		for _, point := range r.feetIndex.Order()[from:to] {
			near = near[:0]
			for _, neighbour := range search.Nearest(r.feet.At(point), k) {
				if !math.IsNaN(r.squares[neighbour.Index]) {
					near = append(near, neighbour.Index)
				}
			}
			visit(point, near)
		}
	})
}

// noiseMap finds the level round each point by sigma clipping, unless it is explained, and then smooths the levels.
func (r *residuals) noiseMap(ctx context.Context, explained []float64) (*NoiseMap, error) {
	n := r.feet.Len()
	m, variances := &NoiseMap{Levels: make([]float64, n), Strays: make([]bool, n)}, make([]float64, n)
	clip := square(1 + strayDeviations/math.Sqrt(r.Normals))
	err := r.eachNeighbourhood(ctx, levelNeighbours, func(point int, near []int) {
		if variance, most := mostlyExplained(explained, near); most && loudestLevel*math.Sqrt(variance) < r.Noise {
			variances[point] = variance
			m.Strays[point] = math.IsNaN(explained[point]) && r.squares[point] > clip*r.Normals*square(r.Noise)
			return
		}
		limit, variance := math.Inf(1), r.Normals*square(r.Noise)
		if r.Noise > 0 {
			limit = square(loudestLevel) * clip * variance
		}
		for before := math.MaxInt; ; before = len(near) {
			near = slices.DeleteFunc(near, func(other int) bool { return r.squares[other] > limit })
			if len(near) == before || len(near) == 0 {
				break
			}
			variance = meanAt(r.squares, near)
			limit = clip * variance
		}
		if len(near) > 0 {
			variance = min(variance, 2*meanAt(r.contrasts, near))
		}
		m.Strays[point], variances[point] = r.squares[point] > limit, variance/r.Normals
	})
	if err != nil {
		return nil, err
	}
	err = r.eachNeighbourhood(ctx, levelNeighbours, func(point int, near []int) {
		m.Levels[point] = math.Sqrt(meanAt(variances, append(near, point)))
	})
	r.acquitAlike(m.Strays)
	return m, err
}

// acquitAlike unmarks the strays that lie together off the charts, as a bump or a sparser sheet does.
func (r *residuals) acquitAlike(marks []bool) {
	var strays []int
	for point, stray := range marks {
		if stray {
			strays = append(strays, point)
		}
	}
	search := neighbours.New(r.feet.Pick(strays)).NewSearcher()
	for _, point := range strays {
		alike := 0
		for _, neighbour := range search.Nearest(r.feet.At(point), strayNeighbours+1)[1:] {
			if 8*kernel.SquaredDistance(r.offsets.At(point), r.offsets.At(strays[neighbour.Index])) < r.squares[point] {
				alike++
			}
		}
		marks[point] = alike < alikeStrays
	}
}

// white reports whether, where the level is at least the given one, near residuals are about independent.
func (r *residuals) white(m *NoiseMap, level float64) bool {
	var ratios []float64
	for point, squared := range r.squares {
		if m.Levels[point] >= level && !m.Strays[point] && squared > 0 {
			ratios = append(ratios, r.contrasts[point]/squared)
		}
	}
	return Median(ratios) > 0.5
}

// sharing is one plus the sum of a residual's correlations with its neighbours', where the level is at
// least the given one. It is the median over parts of the cloud, since a crease correlates those near it.
func (r *residuals) sharing(ctx context.Context, m *NoiseMap, level float64) (float64, error) {
	const parts, reaches = 9, 5
	products := cloud.New(r.feet.Len(), reaches)
	counts := func(point int) bool { return m.Levels[point] >= level && !m.Strays[point] && r.squares[point] > 0 }
	err := r.eachNeighbourhood(ctx, 2<<(reaches-1), func(point int, near []int) {
		for i, other := range near {
			if counts(point) && !m.Strays[other] {
				product := kernel.Dot(r.offsets.At(point), r.offsets.At(other)) / square(m.Levels[point])
				for reach := range reaches {
					if i < 2<<reach {
						products.At(point)[reach] += product
					}
				}
			}
		}
	})
	counted := slices.DeleteFunc(slices.Clone(r.feetIndex.Order()), func(point int) bool { return !counts(point) })
	sharing := 1.0
	for reach := range reaches {
		var ratios []float64
		for part := range slices.Chunk(counted, 1+len(counted)/parts) {
			together, alone := 0.0, 0.0
			for _, point := range part {
				together, alone = together+products.At(point)[reach], alone+r.squares[point]/square(m.Levels[point])
			}
			ratios = append(ratios, together/alone)
		}
		sharing = max(sharing, Median(ratios))
	}
	if sharing < 1.3 {
		return 1, err
	}
	return sharing, err
}

// BellShaped reports residuals whose lengths vary as those of noise do, and not as the evenly spread
// offsets from the middle of a band.
func (a *Atlas) BellShaped(ctx context.Context) (bool, error) {
	r, err := a.residuals(ctx)
	if err != nil {
		return false, err
	}
	squares := slices.DeleteFunc(r.squares, math.IsNaN)
	mean, variance := stat.MeanVariance(squares, nil)
	// In one direction the ratio is 2 for normal offsets, and 0.8 for even ones.
	return a.Normals*variance/square(mean) > 1.4, nil
}

func meanAt(values []float64, places []int) float64 {
	sum := 0.0
	for _, place := range places {
		sum += values[place]
	}
	return sum / float64(len(places))
}
