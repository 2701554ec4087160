package atlas

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/internal/unionfind"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// untried differs from every owner.
	untried = none - 1
	// A chart that alone holds at most fewPoints may only be bending to reach outliers.
	fewPoints = 4
	// A chart whose error is suspectError times the typical one may be following noise.
	suspectError = 10
	// A chart of under smallChart times the points that it started from has had little to test it.
	smallChart = 4
	// A chart whose radius is under noiseChart deviations may lie wholly in the tail of the noise.
	noiseChart = 20
	// A small chart whose points are outlierSparsity times sparser than most only threads outliers.
	outlierSparsity = 12
	// The error of a polynomial rises towards its rim about as 1 + rimError·centrality⁴.
	rimError = 20
	// mostSuspects bounds the charts that wait, as each holds its members.
	mostSuspects = 100
	// The vaguer the charts, the smaller the core in which each is accurate enough to need no neighbour.
	wideCore, middleCore, narrowCore = 0.7, 0.6, 0.5
)

// covering is the state of Cover, point by point.
type covering struct {
	*Atlas
	// covered says that the point is in the core of a chart. Until then its owner is a chart that
	// merely reaches it, and tried is the owner that it had when it last failed as a seed.
	covered []bool
	tried   []int32
	// vagueness ranks the owner against other charts.
	vagueness []float32
	pieces    unionfind.Sets
	// suspects are the small charts that started from a point which no chart held.
	suspects []*claim
	// small holds the charts that prune may drop. They join no pieces until then.
	small          []*claim
	done, failures int
	progress       func(done float64)
}

// Cover grows a chart round each point that is not yet near the middle of one. It gives up once it
// is plain that the points lie on no smooth shape. The charts do not depend on the number of cores.
func (a *Atlas) Cover(ctx context.Context, progress func(done float64)) error {
	n := a.Points.Len()
	a.owner = slices.Repeat([]int32{none}, n)
	c := &covering{
		Atlas: a, covered: make([]bool, n), tried: slices.Repeat([]int32{untried}, n), pieces: unionfind.New(n),
		vagueness: slices.Repeat([]float32{math.MaxFloat32}, n), progress: progress,
	}
	if err := c.sweep(ctx); err != nil {
		return err
	}
	// Small charts from a cold start wait until last, when it is known what else holds their points.
	for i := 0; i < len(c.suspects); i++ {
		if suspect := c.suspects[i]; !c.covered[suspect.chart.Seed] && !c.bendsToOutlier(suspect) {
			c.commit(suspect)
			if err := c.sweep(ctx); err != nil {
				return err
			}
		}
	}
	c.prune()
	c.releaseIsolated()
	c.numberComponents()
	if a.Noise > 0 && len(a.Charts) > 0 {
		a.Noise = medianOf(a.Charts, func(chart *Chart) float64 { return chart.Noise })
	}
	return nil
}

// sweep tries every uncovered point as a seed, and again whenever a new chart has grown up to it.
func (c *covering) sweep(ctx context.Context) error {
	for before := -1; len(c.Charts) > before; {
		before = len(c.Charts)
		for next := 0; next < len(c.owner) && !c.tooManyFailures(); {
			var seeds []int
			for ; next < len(c.owner) && len(seeds) < min(2+len(c.Charts)/24, 32); next++ {
				if !c.covered[next] && c.tried[next] != c.owner[next] {
					seeds = append(seeds, next)
				}
			}
			if err := c.growAll(ctx, seeds); err != nil {
				return err
			}
		}
	}
	return nil
}

// tooManyFailures reports far more failed seeds than outliers explain, or many for each chart early on.
func (c *covering) tooManyFailures() bool {
	return c.failures > 500+c.Points.Len()/25 || c.failures > 100+10*(len(c.Charts)+len(c.suspects)) && 4*c.done < c.Points.Len()
}

func (c *covering) growAll(ctx context.Context, seeds []int) error {
	claims := make([]*claim, len(seeds))
	err := parallel.For(ctx, len(seeds), 1, func(worker, i, _ int) {
		g := c.growers[worker]
		if d := g.grow(seeds[i], c.ChartOf(seeds[i]), math.MaxInt); d != nil {
			claims[i] = g.survey(d, c.coreSize())
			g.fitter.Release(d.Patch)
		}
	})
	for _, seed := range seeds {
		c.tried[seed] = c.owner[seed]
	}
	for i, seed := range seeds {
		switch claim := claims[i]; {
		case claim == nil:
			c.failures++
		case c.covered[seed]:
		case c.tried[seed] == none && c.isSuspect(claim.chart) && len(c.suspects) < mostSuspects:
			c.suspects = append(c.suspects, claim)
		case !c.bendsToOutlier(claim):
			c.commit(claim)
		}
	}
	c.progress(float64(c.done) / float64(c.Points.Len()))
	return err
}

// isSuspect reports a chart that stopped growing far sooner than most.
func (a *Atlas) isSuspect(chart *Chart) bool {
	return 2*float64(chart.Count) < a.typicalCount || chart.Error > suspectError*a.typicalError
}

// bendsToOutlier reports a chart that adds next to nothing but its seed, where that hovers over the
// core of a sharper chart, or a small one that threads points far sparser than the rest.
func (c *covering) bendsToOutlier(claim *claim) bool {
	chart, unheld, uncovered := claim.chart, 0, 0
	for _, point := range claim.members {
		if c.owner[point] == none {
			unheld++
		}
		if !c.covered[point] {
			uncovered++
		}
	}
	// Among a million points, the tail of the noise has outliers of its own.
	if uncovered <= fewPoints && chart.Radius < noiseChart*c.noiseAt(chart.Seed) {
		return true
	}
	if c.owner[chart.Seed] != none {
		return false
	}
	if chart.Count < 2*c.startSize() && c.TypicalSpacing > 0 && math.Pow(chart.Spacing()/c.TypicalSpacing, float64(c.Dim)) > outlierSparsity {
		return true
	}
	return unheld <= fewPoints && slices.ContainsFunc(claim.members[:min(len(claim.members), 6)], func(point int) bool {
		other := c.ChartOf(point)
		return other != nil && other.Error < chart.Error && other.Centrality(c.growers[0].jet.Under(other.Patch, c.Points.At(chart.Seed)).U) < wideCore
	})
}

// commit adds a chart, and hands it the points that it describes better than their owners do.
func (c *covering) commit(claim *claim) {
	chart, number, gained := claim.chart, int32(len(c.Charts)), 0
	c.Charts = append(c.Charts, chart)
	for i, point := range claim.members {
		inCore := claim.centrality[i] <= claim.core
		vagueness := float32(chart.Error * (1 + rimError*square(square(claim.centrality[i]))))
		if inCore && !c.covered[point] || inCore == c.covered[point] && vagueness < c.vagueness[point] {
			c.owner[point], c.vagueness[point] = number, vagueness
		}
		if inCore && !c.covered[point] {
			c.covered[point] = true
			gained++
		}
	}
	if chart.Count < smallChart*c.startSize() || c.isSuspect(chart) {
		c.small = append(c.small, claim)
	} else {
		c.join(claim)
	}
	c.done += gained
	chart.Share = float64(gained) / float64(chart.Count)
	for i := range chart.Sites {
		chart.Sites[i].Share = chart.Share / float64(len(chart.Sites))
	}
}

// join makes one piece of a chart's members.
func (c *covering) join(claim *claim) {
	for _, point := range claim.members {
		c.pieces.Join(claim.chart.Seed, point)
	}
}

// coreSize is the centrality within which a chart is accurate enough to need no neighbour.
func (a *Atlas) coreSize() float64 {
	switch {
	case a.Dim > 2, a.Dim == 2 && a.typicalError < ampleError*a.typicalCurvature:
		return wideCore
	case a.typicalError < 2*ampleError*a.typicalCurvature:
		return middleCore
	}
	return narrowCore
}

// releaseIsolated gives up the lone points that the rim of a chart happened to pass through.
func (c *covering) releaseIsolated() {
	for point, covered := range c.covered {
		if chart := c.ChartOf(point); !covered && chart != nil && c.growers[0].spacingAt(point) > 4*chart.Spacing() {
			c.owner[point] = none
		}
	}
}

func (c *covering) numberComponents() {
	for _, chart := range c.Charts {
		if i := slices.IndexFunc(chart.onward, func(point int) bool { return c.owner[point] != none }); i >= 0 {
			c.pieces.Join(chart.Seed, chart.onward[i])
		}
	}
	numbers := c.pieces.Number(func(point int) bool { return c.owner[point] != none })
	for _, chart := range c.Charts {
		chart.Component = numbers[c.pieces[chart.Seed]]
	}
	c.Components = len(numbers)
}
