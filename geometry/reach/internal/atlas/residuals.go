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
	// The contrast of white noise is as large as the residual, and that of a misfit under whiteContrast of it.
	contrastNeighbour, whiteContrast = 7, 0.5
	// Where finer charts hold explainedShare of the points, what the pilot takes for noise is two sheets or a crease.
	explainedShare = 0.8
	// Strays are a part of the shape if at least alikeStrays of the nearest strayNeighbours have offsets within
	// √alikeOffsets of their length. Student's t does that about once in 200.
	alikeStrays, strayNeighbours, alikeOffsets = 6, 8, 0.125
	// Independent residuals show a sharing of up to leastSharing by chance.
	leastSharing = 1.3
	// A squared offset's variance is twice its squared mean under normal noise, and 0.8 times across an even band.
	bellVariance = 1.4
)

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
	r.keepCoherent(m.Strays)
	return m, err
}

// keepCoherent unmarks the strays that lie together off the charts, as a bump or a sparser sheet does.
func (r *residuals) keepCoherent(marks []bool) {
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
			apart := kernel.SquaredDistance(r.offsets.At(point), r.offsets.At(strays[neighbour.Index]))
			if apart < alikeOffsets*r.squares[point] {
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
	return Median(ratios) > whiteContrast
}

// sharing is one plus the sum of a residual's correlations with its neighbours', where the level is at
// least the given one. It is the median over parts of the cloud, since a crease correlates those near it.
func (r *residuals) sharing(ctx context.Context, m *NoiseMap, level float64) (float64, error) {
	// The sums run over the nearest 2, 4, … 32, and the largest counts.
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
	if sharing < leastSharing {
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
	return a.Normals*variance/square(mean) > bellVariance, nil
}

func meanAt(values []float64, places []int) float64 {
	sum := 0.0
	for _, place := range places {
		sum += values[place]
	}
	return sum / float64(len(places))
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
