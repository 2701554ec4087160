package embedding

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

// depthPreference is what a unit of hyperbolic depth is worth in an anchor, against a unit of distance. At 1, the
// anchor in a tree is the node that shares the longest path from the centre. A little less prefers the nearest such.
const depthPreference = 0.8

// A grower places nodes one at a time, from the centre outwards, each beside an anchor that is placed already.
// It takes the anchor's direction, turned by the angle that gives their distance. In a hyperbolic space random turns
// are nearly at right angles to each other, so that this is much like Sarkar's construction of a tree.
type grower struct {
	*layout
	pairs
	random         *rand.Rand
	eccentricities []float64
	// depths holds each placed node's distance from the origin in the hyperbolic factors, and NaN for the others.
	depths []float64
}

// grow adds the nodes that the layout lacks. It takes them to lie on the same rays as its own.
func (l *layout) grow(p pairs, random *rand.Rand) {
	g := newGrower(l, p, random)
	for _, i := range g.outwards() {
		anchor, nearest := g.anchorOf(i, depthPreference), g.anchorOf(i, 0)
		depth := g.depths[anchor.Index]
		stretch := max(depth+g.eccentricities[i]-g.eccentricities[anchor.Index], 0) / max(depth, leastRadius)
		whole := 0.0
		for _, block := range l.blocks {
			whole += spreadAt(block, anchor.Index)
		}
		for f, block := range l.blocks {
			share := math.Sqrt(spreadAt(block, anchor.Index) / whole)
			if l.factors[f].curvature < 0 {
				r := norm(block.At(anchor.Index))
				g.put(f, i, anchor.Index, min(r*stretch, r+share*anchor.Distance), share*anchor.Distance)
			} else {
				// A deep anchor may lie on the far side of a sphere, from where the node would never return.
				g.put(f, i, nearest.Index, norm(block.At(nearest.Index)), share*nearest.Distance)
			}
		}
		g.settle(i)
	}
}

func spreadAt(block cloud.Cloud, i int) float64 { return dot(block.At(i), block.At(i)) + leastRadius }

// treeStart lays the nodes out as a tree, with a copy in each factor. reach is how far out it goes, in radii of curvature.
func treeStart(p pairs, factors []factor, reach float64, random *rand.Rand) *layout {
	l := &layout{}
	share := 1 / math.Sqrt(float64(len(factors)))
	radius := slices.Max(p.eccentricities()) / 2
	for _, f := range factors {
		if f.freedom != fixed {
			f.curvature = -square(reach / (share * radius))
		}
		l.add(f, cloud.New(0, f.dim))
	}
	g := newGrower(l, p, random)
	for k, i := range g.outwards() {
		anchor := neighbours.Neighbour{Index: i}
		if k > 0 {
			anchor = g.anchorOf(i, depthPreference)
		}
		for f := range factors {
			g.put(f, i, anchor.Index, share*(g.eccentricities[i]-radius), share*anchor.Distance)
		}
		g.settle(i)
	}
	return l
}

func newGrower(l *layout, p pairs, random *rand.Rand) grower {
	g := grower{l, p, random, p.eccentricities(), slices.Repeat([]float64{math.NaN()}, p.nodes)}
	for i := range l.blocks[0].Len() {
		g.settle(i)
	}
	for f, block := range l.blocks {
		l.blocks[f] = cloud.New(p.nodes, block.Dim)
		copy(l.blocks[f].Coords, block.Coords)
	}
	return g
}

func (g grower) settle(i int) {
	squared := 0.0
	for f, block := range g.blocks {
		if g.factors[f].curvature < 0 {
			squared += dot(block.At(i), block.At(i))
		}
	}
	g.depths[i] = math.Sqrt(squared)
}

// outwards lists the nodes that are still to be placed, the most central first.
func (g grower) outwards() []int {
	order := make([]int, g.nodes)
	floats.ArgsortStable(slices.Clone(g.eccentricities), order)
	return slices.DeleteFunc(order, func(i int) bool { return !math.IsNaN(g.depths[i]) })
}

func (g grower) anchorOf(i int, preference float64) (anchor neighbours.Neighbour) {
	best := math.Inf(-1)
	consider := func(to neighbours.Neighbour) {
		if score := preference*g.depths[to.Index] - to.Distance; score > best {
			anchor, best = to, score
		}
	}
	for j, distance := range g.row(i) {
		consider(neighbours.Neighbour{Index: j, Distance: distance})
	}
	if g.near != nil {
		for _, to := range g.near[i] {
			consider(to)
		}
	}
	return anchor
}

// put places node i in factor f, at a radius r and, if it can, a distance from the anchor.
func (g grower) put(f, i, anchor int, r, distance float64) {
	// Some turn is always made, or nothing would push two nodes off one ray.
	const leastTurn = 0.2
	factor, v, ray := g.factors[f], g.blocks[f].At(i), slices.Clone(g.blocks[f].At(anchor))
	r, anchorRadius := min(max(r, shortest), rim/factor.steepness()), norm(ray)
	for k := range v {
		v[k] = g.random.NormFloat64()
	}
	if anchorRadius > 0 {
		// The law of haversines, at any curvature.
		sine, _ := factor.trigonometry(r)
		anchorSine, _ := factor.trigonometry(anchorRadius)
		_, apart := factor.trigonometry(distance)
		_, along := factor.trigonometry(r - anchorRadius)
		_, least := factor.trigonometry(leastTurn * distance)
		versine := min(max(apart-along, least)/math.Abs(sine*anchorSine), 2)
		floats.Scale(1/anchorRadius, ray)
		floats.AddScaled(v, -dot(v, ray), ray)
		if factor.dim > 1 {
			floats.Scale(math.Sqrt(versine*(2-versine))/norm(v), v)
			floats.AddScaled(v, 1-versine, ray)
		} else {
			v[0] = ray[0]
		}
	}
	floats.Scale(r/norm(v), v)
}
