package atlas

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// An edge point has no neighbour whose direction is within this cosine of outward.
	edgeCosine = 0.3
	// The mean direction to the neighbours is 2/π long at a surface's edge, and under edgeLean well inside.
	edgeLean = 0.3
	// A neighbour whose chord leaves the tangent plane by a sine of over foldSine lies round a fold.
	foldSine = 0.7
	// A gap in a curve is a break if it is this many times the mean of the breakSpacings on each side.
	breakFactor, breakSpacings = 20, 12
	// It is also breakContrast times the widest gap near it, which for random points is about the same test.
	breakContrast = 4
)

// Edge is a point on the boundary, and the tangent that leads off the shape there.
type Edge struct {
	Point   int
	Outward []float64
}

// edgeNeighbours is enough points that an interior one has them all to one side about once in 10⁸.
func (a *Atlas) edgeNeighbours() int { return 28 * a.Dim }

// edgeFrom looks for an edge point at or just beyond a point of the patch.
func (g *grower) edgeFrom(p *patch.Patch, point int) (Edge, bool) {
	for range 4 {
		near := indicesOf(g.search.Nearest(g.Points.At(point), g.edgeNeighbours()))
		outward, lean := g.leaning(p, point, near[1:])
		if lean < edgeLean {
			break
		}
		beyond := g.furthestAlong(point, outward, near[1:])
		if beyond == none {
			return Edge{point, outward}, !g.continuesThinly(point, outward)
		}
		point = beyond
	}
	return Edge{}, false
}

// leaning returns the tangent that points away from the neighbours, and the length of their mean
// direction. That is 0 if many lie off the tangent plane, since the shape then folds rather than ends.
func (g *grower) leaning(p *patch.Patch, point int, near []int) (outward []float64, lean float64) {
	g.jet.Under(p, g.Points.At(point)).Orient()
	outward = make([]float64, g.Points.Dim)
	steep := 0
	for _, other := range near {
		chord, along := chordParts(g.Points.At(point), g.Points.At(other), g.jet.Tangents)
		if math.Sqrt(max(chord-along, 0)) > foldSine*math.Sqrt(chord)+2*p.Tolerance() {
			steep++
		}
		weight := 1 / (math.Sqrt(chord) * float64(len(near)))
		kernel.Axpy(outward, weight, g.Points.At(point))
		kernel.Axpy(outward, -weight, g.Points.At(other))
	}
	normal := slices.Clone(outward)
	g.jet.Reject(normal)
	floats.Sub(outward, normal)
	if lean = length(outward); 5*steep > len(near) || lean == 0 {
		return nil, 0
	}
	floats.Scale(1/lean, outward)
	return outward, lean
}

// furthestAlong returns the one of the others furthest along the direction from the point, in a wide cone.
func (g *grower) furthestAlong(point int, direction []float64, others []int) int {
	x, found, furthest := g.Points.At(point), none, 0.0
	for _, other := range others {
		y := g.Points.At(other)
		if along := kernel.Dot(direction, y) - kernel.Dot(direction, x); along > max(furthest, edgeCosine*distance(x, y)) {
			found, furthest = other, along
		}
	}
	return found
}

// continuesThinly reports whether the next point beyond is no further off than its own neighbours
// are from it, so that the points only thin out.
func (g *grower) continuesThinly(point int, outward []float64) bool {
	for _, other := range indicesOf(g.search.Nearest(g.Points.At(point), 8*g.edgeNeighbours())) {
		if g.furthestAlong(point, outward, []int{other}) != none {
			gap, spacing := distance(g.Points.At(point), g.Points.At(other)), g.spacingAt(point)
			// A lone outlier has far neighbours too, but they are not beyond it.
			near := g.search.Nearest(g.Points.At(other), g.edgeNeighbours()/2)
			return near[len(near)-1].Distance > gap && gap < 30*spacing && g.furthestAlong(other, outward, indicesOf(near)) != none
		}
	}
	return false
}

// pullInside moves a jet that has its k nearest points all to one side back level with them, and
// reports whether it had to.
func (g *grower) pullInside(jet *patch.Jet, k int) bool {
	near := g.search.Nearest(jet.Locate().Point, k)
	at := slices.Clone(jet.U)
	offsets, inward := cloud.New(len(near), g.Dim), make([]float64, g.Dim)
	for i, neighbour := range near {
		floats.Add(inward, floats.SubTo(offsets.At(i), jet.Under(jet.Patch, g.Points.At(neighbour.Index)).U, at))
	}
	floats.Scale(1/max(length(inward), 1e-300), inward)
	least := math.Inf(1)
	for i := range near {
		least = min(least, kernel.Dot(inward, offsets.At(i)))
	}
	floats.AddScaledTo(jet.U, at, max(least, 0), inward)
	return least > 0
}

// spacingAt is the typical distance between neighbours near a point.
func (g *grower) spacingAt(point int) float64 {
	near := g.search.Nearest(g.Points.At(point), g.startSize())
	return patch.Spacing(near[len(near)-1].Distance, len(near), g.Dim)
}

// unbroken returns the members of a curve's patch that no break parts from the seed, and the edges at any break.
func (g *grower) unbroken(d *draft) ([]int, []Edge) {
	at, stops := g.fitter.Abscissas(d.Patch, d.members), make([]neighbours.Neighbour, len(d.members))
	for i, point := range d.members {
		stops[i] = neighbours.Neighbour{Index: point, Distance: at[i]}
	}
	neighbours.Sort(stops)
	var left, right []Edge
	low, high := math.Inf(-1), math.Inf(1)
	edge := func(s neighbours.Neighbour, sign float64) []Edge {
		tangent := g.jet.Under(d.Patch, g.Points.At(s.Index)).Orient().Tangents.At(0)
		return []Edge{{s.Index, floats.ScaleTo(make([]float64, len(tangent)), sign, tangent)}}
	}
	for i := breakSpacings / 2; i+1+breakSpacings/2 < len(stops) && right == nil; i++ {
		first, last := max(i-breakSpacings, 0), min(i+1+breakSpacings, len(stops)-1)
		spacing := max((stops[i].Distance-stops[first].Distance)/float64(i-first), (stops[last].Distance-stops[i+1].Distance)/float64(last-i-1))
		switch {
		case stops[i+1].Distance-stops[i].Distance <= breakFactor*spacing || !standsOut(stops, i):
		case stops[i].Distance < at[0]:
			low, left = stops[i+1].Distance, edge(stops[i+1], -1)
		default:
			high, right = stops[i].Distance, edge(stops[i], 1)
		}
	}
	members := make([]int, 0, len(d.members))
	for i, point := range d.members {
		if low <= at[i] && at[i] <= high {
			members = append(members, point)
		}
	}
	return members, append(left, right...)
}

// standsOut reports a gap, after stop i, far wider than any near it. Points in bunches leave many wide gaps.
func standsOut(stops []neighbours.Neighbour, i int) bool {
	gap := func(j int) float64 { return stops[j+1].Distance - stops[j].Distance }
	for j := max(i-2*breakSpacings, 0); j <= min(i+2*breakSpacings, len(stops)-2); j++ {
		if j != i && breakContrast*gap(j) > gap(i) {
			return false
		}
	}
	return true
}

// nextAlong returns the few nearest points that continue a curve from a point of the patch, in the sign's direction.
func (g *grower) nextAlong(p *patch.Patch, point int, sign float64) (onward []int) {
	x, tangent := g.Points.At(point), g.jet.Under(p, g.Points.At(point)).Orient().Tangents.At(0)
	for _, neighbour := range g.search.Nearest(x, g.edgeNeighbours()/2)[1:] {
		if along := kernel.Dot(tangent, g.Points.At(neighbour.Index)) - kernel.Dot(tangent, x); math.Copysign(1, sign)*along > 0.8*neighbour.Distance {
			onward = append(onward, neighbour.Index)
		}
	}
	return onward[:min(len(onward), fewPoints+2)]
}

// Edges lists the points found on the boundary.
func (a *Atlas) Edges() []Edge {
	var edges []Edge
	for _, chart := range a.Charts {
		edges = append(edges, chart.Edges...)
	}
	return edges
}

// NarrowestGap is the least distance between two edge points that do not face away from each other, or +Inf.
func (a *Atlas) NarrowestGap() float64 {
	// Along a surface's boundary, the next edge point lies square to outward and is no gap.
	leastCosine := 0.6
	if a.Dim == 1 {
		leastCosine = -0.05
	}
	edges, narrowest := a.Edges(), math.Inf(1)
	edges = edges[:min(len(edges), 3000)]
	chord := make([]float64, a.Points.Dim)
	for i, from := range edges {
		for _, to := range edges[:i] {
			gap := length(floats.SubTo(chord, a.Points.At(to.Point), a.Points.At(from.Point)))
			if gap > 8*a.Noise && gap < narrowest && min(kernel.Dot(chord, from.Outward), -kernel.Dot(chord, to.Outward)) > leastCosine*gap {
				narrowest = gap
			}
		}
	}
	return narrowest
}
