package embedding

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// shortest is the distance below which a pair weighs no more. Its two ends would hold each other still.
	shortest = 1e-4
	// nearWeight is that of a local pair beside a landmark's, which stands for many more pairs of its kind.
	nearWeight = 0.25
	// rimSpring is the stiffness of the rim, for each landmark that pulls at a point.
	rimSpring = 0.05
	// leastRadius gives a point at the origin a direction.
	leastRadius = 1e-12
	// The rows are dealt into shards of about shardPairs pairs, and at most mostShards, whatever the number of
	// cores. Sums are then taken in one order, and a seed gives one result.
	shardPairs, mostShards = 50_000, 16
)

// objective is the smoothed distortion of a layout, summed over pairs. Its argument holds each factor's
// coordinates, and then each factor's parameter of curvature.
//
// A point at distance r from the origin, in the direction u, is lifted to (1, t, y) with t = versine(r) and
// y = sine(r)·u. The squared chord between two points is then 2t + 2t′ − 2K·tt′ − 2y·y′, which is linear in each.
// So a point's gradient follows from the weighted sum of its partners' lifts.
type objective struct {
	pairs
	parts []part
	// softness is the error, in a pair at distance 1, at which the loss turns from a square to an absolute value.
	softness float64
	// distortion is that of the latest argument.
	distortion float64
	shards     []*shard
	// curvatureStiffness has an entry for each part; see stiffness.go.
	curvatureStiffness []float64
}

// part is a factor's share of the work.
type part struct {
	factor
	// slope is the curvature's derivative in its parameter.
	slope    float64
	halvings int
	// from is where its coordinates start in the argument, and width is the length of a lift.
	from, width int
	// lifts and sums have a row for each node, and columns holds the landmarks' lifts, coordinate by coordinate.
	lifts, sums, columns []float64
	radii, sines         []float64
	// radial and sideways say how stiffly each node is held.
	radial, sideways []float64
}

func (p *part) point(x []float64, i int) []float64 { return x[p.from+i*p.dim:][:p.dim] }
func (p *part) lift(i int) []float64               { return p.lifts[i*p.width:][:p.width] }

func newObjective(p pairs, factors []factor) *objective {
	o := &objective{pairs: p, curvatureStiffness: make([]float64, len(factors))}
	from := 0
	for _, f := range factors {
		width := f.dim + 2
		perNode := func(count int) []float64 { return make([]float64, p.nodes*count) }
		o.parts = append(o.parts, part{
			factor: f, from: from, width: width,
			lifts: perNode(width), sums: perNode(width), columns: make([]float64, width*padded(p.landmarks)),
			radii: perNode(1), sines: perNode(1), radial: perNode(1), sideways: perNode(1),
		})
		from += p.nodes * f.dim
	}
	for range min(mostShards, 1+p.count()/shardPairs) {
		o.shards = append(o.shards, newShard(o))
	}
	return o
}

// parameters is the end of an argument or a gradient.
func (o *objective) parameters(x []float64) []float64 { return x[len(x)-len(o.parts):] }

// place lifts the points, and reports whether all lie within the hard rim.
func (o *objective) place(x []float64) bool {
	stride := padded(o.landmarks)
	for f := range o.parts {
		p := &o.parts[f]
		p.curvature, p.slope = p.at(o.parameters(x)[f])
		for i := range o.nodes {
			v, lift := p.point(x, i), p.lift(i)
			p.radii[i] = max(norm(v), leastRadius)
			lift[0] = 1
			p.sines[i], lift[1] = p.trigonometry(p.radii[i])
			stretch := p.sines[i] / p.radii[i]
			for k, value := range v {
				lift[2+k] = stretch * value
			}
			for k := 0; k < p.width && i < o.landmarks; k++ {
				p.columns[k*stride+i] = lift[k]
			}
		}
		furthest := floats.Max(p.radii)
		if !(p.steepness()*furthest <= hardRim) || math.IsInf(p.curvature, 0) {
			return false
		}
		p.halvings = kernel.Halvings(p.curvature, 2*furthest)
	}
	return true
}

// eachShard calls visit with every node, and the shard that it belongs to.
func (o *objective) eachShard(ctx context.Context, visit func(s *shard, i int)) error {
	// Blocks of rows are dealt in turn, since the landmarks' rows grow longer.
	const block = 16
	return parallel.For(ctx, len(o.shards), 1, func(_, k, _ int) {
		o.shards[k].reset()
		for from := k * block; from < o.nodes; from += block * len(o.shards) {
			for i := from; i < min(from+block, o.nodes); i++ {
				visit(o.shards[k], i)
			}
		}
	})
}

// evaluate returns the loss at x and sets its gradient. The loss is infinite where x is out of bounds.
func (o *objective) evaluate(ctx context.Context, gradient, x []float64) (loss float64, err error) {
	if !o.place(x) {
		return math.Inf(1), nil
	}
	if err := o.eachShard(ctx, (*shard).pull); err != nil {
		return 0, err
	}
	o.distortion = 0
	for _, s := range o.shards {
		loss += s.loss
		o.distortion += s.distortion / float64(o.count())
	}
	for f := range o.parts {
		loss += o.differentiate(gradient, x, f)
	}
	return loss, nil
}

// differentiate turns a part's sums into its gradient, and returns the energy of the rim's springs.
func (o *objective) differentiate(gradient, x []float64, f int) (energy float64) {
	p, stride := &o.parts[f], padded(o.landmarks)
	var growth, outward float64
	for _, s := range o.shards {
		growth += s.growth[f]
		for i := range o.landmarks {
			for k := range p.width {
				p.sums[i*p.width+k] += s.columnSums[f][k*stride+i]
			}
		}
	}
	steepness, spring := p.steepness(), rimSpring*float64(o.landmarks)
	for i, r := range p.radii {
		v, sums := p.point(x, i), p.sums[i*p.width:][:p.width]
		sine, cosine, along := p.sines[i], 1-p.curvature*p.lift(i)[1], dot(v, sums[2:])/r
		radial := 2*sine*(sums[0]-p.curvature*sums[1]) - 2*cosine*along
		if beyond := steepness*r - rim; beyond > 0 {
			energy += spring * beyond * beyond / 2
			radial += spring * beyond * steepness
		}
		outward += radial * r
		g, sideways := p.point(gradient, i), -2*sine/r
		onRay := (radial - sideways*along) / r
		for k := range g {
			g[k] = onRay*v[k] + sideways*sums[2+k]
		}
	}
	// Stretching the points by λ and the curvature by 1/λ² stretches every distance by λ, and leaves the
	// springs alone. That ties the curvature's gradient to the points'.
	o.parameters(gradient)[f] = 0
	if p.freedom != fixed {
		o.parameters(gradient)[f] = p.slope * (outward - 2*growth) / (2 * p.curvature)
	}
	return energy
}
