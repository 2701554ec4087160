// Package atlas covers a cloud with polynomial patches, each as large as the noise and the shape
// allow, and reads curvatures, bottlenecks, edges and components from them.
//
// Every cloud here is about 1 across, has no duplicates, and is in random order, so that its first
// points are a fair sample of it.
package atlas

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
	"github.com/tubular/tubular/internal/parallel"
)

// Atlas is a set of charts that together hold a cloud's points.
type Atlas struct {
	Points cloud.Cloud
	Dim    int
	// Noise is the deviation of the points along each normal.
	Noise  float64
	Charts []*Chart
	// Components is the number of connected pieces.
	Components int

	// owner names each point's most accurate chart, or none.
	owner                 []int32
	index                 *neighbours.Index
	basis, quadraticBasis *patch.Basis
	sighted               int
	typicalCurvature      float64
}

const none = -1

// New estimates the noise of a cloud that has the sighted dimension. The atlas has no charts until Cover.
func New(ctx context.Context, points cloud.Cloud, index *neighbours.Index, seen Sighting) (*Atlas, error) {
	a := &Atlas{
		Points: points, Dim: seen.Dim, index: index, sighted: seen.Neighbours, typicalCurvature: 1,
		basis: patch.NewBasis(seen.Dim, patch.DegreeFor(seen.Dim)), quadraticBasis: patch.NewBasis(seen.Dim, 2),
	}
	return a, a.estimateNoise(ctx, a.newGrowers())
}

func (a *Atlas) newGrowers() []*grower {
	growers := make([]*grower, parallel.Workers())
	for i := range growers {
		growers[i] = a.newGrower()
	}
	return growers
}

// ChartOf is the chart that holds a point, or nil.
func (a *Atlas) ChartOf(point int) *Chart {
	if a.owner[point] == none {
		return nil
	}
	return a.Charts[a.owner[point]]
}

// covering is the state of Cover, point by point.
type covering struct {
	*Atlas
	// covered says that the point is in the core of a chart. Until then its owner is a chart that
	// merely reaches it, and tried is the owner that it had when it last failed as a seed.
	covered           []bool
	tried             []int32
	vagueness         []float32
	pieces            UnionFind
	done, failures    int
	growers           []*grower
	reportProgress    func(done float64)
	noiseSum, freedom float64
}

// Cover grows a chart round each point that is not yet near the middle of one. It gives up once it
// is plain that the points lie on no smooth shape. The charts do not depend on the number of cores.
func (a *Atlas) Cover(ctx context.Context, progress func(done float64)) error {
	n := a.Points.Len()
	a.owner = slices.Repeat([]int32{none}, n)
	c := &covering{
		Atlas: a, covered: make([]bool, n), tried: slices.Repeat([]int32{none - 1}, n), pieces: NewUnionFind(n),
		vagueness: slices.Repeat([]float32{math.MaxFloat32}, n), growers: a.newGrowers(), reportProgress: progress,
	}
	// A seed that failed gets another try once a chart has grown up to it.
	for before := -1; len(a.Charts) > before; {
		before = len(a.Charts)
		for next := 0; next < n && !c.hopeless(); {
			var seeds []int
			for ; next < n && len(seeds) < min(2+len(a.Charts)/24, 32); next++ {
				if !c.covered[next] && c.tried[next] != a.owner[next] {
					seeds = append(seeds, next)
				}
			}
			if err := c.growAll(ctx, seeds); err != nil {
				return err
			}
		}
	}
	if a.Noise > 0 && c.freedom > 0 {
		a.Noise = math.Sqrt(c.noiseSum / c.freedom)
	}
	c.numberComponents()
	return nil
}

func (c *covering) hopeless() bool {
	return c.failures > 500+c.Points.Len()/25 || c.failures > 100+10*len(c.Charts) && 4*c.done < c.Points.Len()
}

func (c *covering) growAll(ctx context.Context, seeds []int) error {
	claims := make([]*claim, len(seeds))
	err := parallel.For(ctx, len(seeds), 1, func(worker, i, _ int) {
		g := c.growers[worker]
		if d := g.grow(seeds[i], c.ChartOf(seeds[i]), math.MaxInt); d != nil {
			claims[i] = g.survey(d)
			g.fitter.Release(d.Patch)
		}
	})
	for i, seed := range seeds {
		switch {
		case claims[i] == nil:
			c.tried[seed] = c.owner[seed]
			c.failures++
		case !c.covered[seed]:
			c.commit(claims[i])
		}
	}
	c.reportProgress(float64(c.done) / float64(c.Points.Len()))
	return err
}

// commit adds a chart, and hands it the points that it describes better than their owners do.
func (c *covering) commit(claim *claim) {
	chart, number, gained := claim.chart, int32(len(c.Charts)), 0
	c.Charts = append(c.Charts, chart)
	for i, point := range claim.members {
		inCore := claim.centrality[i] <= c.coreSize()
		vagueness := float32(chart.Error * (1 + 20*square(square(claim.centrality[i]))))
		if inCore && !c.covered[point] || inCore == c.covered[point] && vagueness < c.vagueness[point] {
			c.owner[point], c.vagueness[point] = number, vagueness
		}
		if inCore && !c.covered[point] {
			c.covered[point] = true
			gained++
		}
		c.pieces.Join(chart.Seed, point)
	}
	c.done += gained
	chart.Share = float64(gained) / float64(chart.Count)
	c.noiseSum += float64(gained) * square(chart.Noise)
	c.freedom += float64(gained)
}

// coreSize is the centrality within which a chart is accurate enough to need no neighbour.
func (a *Atlas) coreSize() float64 {
	if a.Dim > 2 {
		return 0.7
	}
	return 0.5
}

func (c *covering) numberComponents() {
	numbers := c.pieces.Number(func(point int) bool { return c.owner[point] != none })
	for _, chart := range c.Charts {
		chart.Component = numbers[c.pieces[chart.Seed]]
	}
	c.Components = len(numbers)
}
