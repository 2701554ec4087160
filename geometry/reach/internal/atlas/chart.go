package atlas

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
	"github.com/tubular/tubular/internal/kernel"
)

// sitesPerChart is the number of points of a chart's core at which its curvature is read.
const sitesPerChart = 10

// Chart is a patch of an atlas.
type Chart struct {
	*patch.Patch
	// Seed is the point that it grew from.
	Seed      int
	Component int
	// Sites starts with the seed's, and holds the peak of curvature.
	Sites []Site
	// Share is the number of points that it was the first to cover, over the number that it fitted:
	// how much it adds that is independent of the other charts.
	Share float64
	// SmallResiduals is the Small of patch.Residuals, or 1 where there are too few to tell.
	SmallResiduals float64
	Edges          []Edge

	// overruled says that sharper charts have taken all its points.
	overruled bool
	// dispersion is that of patch.Residuals.
	dispersion float64
	// tangents are those at the seed.
	tangents cloud.Cloud
	// foreign holds a few points that are close to the seed but off the chart.
	foreign []int
	// lopsided says that the points stop short on one side, so the polynomial runs on past them.
	lopsided bool
	// onward holds the next few points along a curve on its shorter side. Sparse charts may only abut.
	onward []int
	// rivals are the charts that most narrow the tube round this one.
	rivals []*Chart
}

// Site is a place on a chart where the curvature was read.
type Site struct {
	U, Point  []float64
	Curvature float64
	Errors    patch.Errors
	// Share is its part of its chart's.
	Share float64
	// AtEdge says that the curvature still rises at the boundary, and that most of its error is from
	// not knowing where that lies.
	AtEdge bool
	// Superseded says that a better centred chart has been read here.
	Superseded bool
	// Centred says that a chart was grown round it, or tried to be.
	Centred bool
}

// claim is a chart before it joins the atlas, with its members and how far out each lies.
type claim struct {
	chart      *Chart
	members    []int
	centrality []float64
	// core is the centrality within which the curvature is read.
	core float64
}

// survey reads from a draft all that needs its members or its posterior.
func (g *grower) survey(d *draft, core float64) *claim {
	chart := &Chart{Patch: d.Patch, Seed: d.members[0], SmallResiduals: 1, dispersion: d.Dispersion}
	if d.Freedom > 20 && d.Noise > d.Slack {
		chart.SmallResiduals = d.Small
	}
	members := d.members
	if g.Dim == 1 {
		members, chart.Edges = g.unbroken(d)
	}
	c := &claim{chart: chart, core: core, members: members, centrality: g.fitter.Centrality(make([]float64, 0, len(members)), d.Patch, members)}
	c.centrality[0] = 0
	chart.tangents = g.jet.Under(d.Patch, g.Points.At(chart.Seed)).Orient().Tangents.Clone()
	chart.foreign = g.foreignPoints(d)

	outward, outermost := g.outermost(c)
	if edge, found := g.edgeFrom(d.Patch, outermost); found {
		chart.Edges = append(chart.Edges, edge)
	}
	chart.lopsided = len(chart.Edges) > 0 || length(outward) > 0.2
	if g.Dim == 1 && len(chart.Edges) == 0 {
		chart.onward = g.nextAlong(d.Patch, outermost, outward[0])
	}
	g.readSites(c, outermost)
	return c
}

// foreignPoints returns the first, second, fourth, eighth… nearest points that are not members, in the patch's middle.
func (g *grower) foreignPoints(d *draft) []int {
	if len(d.members) == d.scanned {
		return nil
	}
	var foreign []int
	next, skipped := 0, 0
	for _, neighbour := range g.search.NearestWithin(g.Points.At(d.members[0]), d.scanned, 0.7*d.Radius) {
		if next < len(d.members) && neighbour.Index == d.members[next] {
			next++
		} else if skipped++; skipped&(skipped-1) == 0 {
			if foreign = append(foreign, neighbour.Index); len(foreign) == 4 {
				break
			}
		}
	}
	return foreign
}

// outermost returns minus the members' mean position, which points to any side where they stop
// short, and the member near the core that lies furthest that way.
func (g *grower) outermost(c *claim) (outward []float64, member int) {
	points := g.fitter.Gather(c.members)
	mean := points.Mean()
	outward = slices.Clone(g.jet.Under(c.chart.Patch, mean).U)
	floats.Scale(-1, outward)
	clear(mean)
	kernel.Combine(mean, outward, c.chart.tangents.Coords, g.Points.Dim)
	furthest := math.Inf(-1)
	for i, point := range c.members {
		if along := kernel.Dot(mean, points.At(i)); c.centrality[i] <= c.core && along > furthest {
			member, furthest = point, along
		}
	}
	return outward, member
}

// readSites reads the curvature at some points of the core, and at the peak that the best leads to.
func (g *grower) readSites(c *claim, outermost int) {
	chart, points := c.chart, []int{c.chart.Seed, outermost}
	var core []int
	for i, point := range c.members {
		if c.centrality[i] <= c.core && !slices.Contains(points, point) {
			core = append(core, point)
		}
	}
	for stride, i := 1+len(core)/(sitesPerChart-1), 0; i < len(core); i += stride {
		points = append(points, core[len(core)-1-i])
	}
	var positions, directions [][]float64
	read := func() {
		direction := make([]float64, g.Dim)
		site := Site{Curvature: g.jet.Bend().Curvature(direction), U: slices.Clone(g.jet.U), Point: slices.Clone(g.jet.Point)}
		chart.Sites, positions, directions = append(chart.Sites, site), append(positions, site.U), append(directions, direction)
	}
	for _, point := range points {
		g.jet.Under(chart.Patch, g.Points.At(point))
		read()
	}
	g.climb(slices.MaxFunc(chart.Sites, func(a, b Site) int { return cmp.Compare(a.Curvature, b.Curvature) }), c.core+0.05)
	doubt := g.stopAtEdge(chart)
	read()
	for i, errors := range g.fitter.ErrorsAt(chart.Patch, positions, directions) {
		// Roughness far beyond the bending is a sign of a jump in curvature, round which a polynomial rings.
		if chart.Noise < chart.Slack {
			errors.Curvature *= min(max(chart.Roughness/(2*chart.Sites[i].Curvature*chart.Radius), 1), 3)
		}
		// Sites lie on the rows. Between rows half a radius apart, the patch is as vague as its curvature.
		if g.sighted.Rows {
			gap := chart.Radius / 2
			errors.Slope = max(errors.Slope, chart.Error*gap/2)
			errors.Position = max(errors.Position, chart.Error*square(gap)/4)
		}
		chart.Sites[i].Errors = errors
	}
	peak := &chart.Sites[len(chart.Sites)-1]
	peak.AtEdge = doubt > peak.Errors.Curvature
	peak.Errors.Curvature = math.Hypot(peak.Errors.Curvature, doubt)
}

// stopAtEdge brings back a climb that has run up to the boundary, or past it. The boundary lies
// between the last points and their hull, so the jet is left a third of the way out, and that
// part of the difference in curvature is returned.
func (g *grower) stopAtEdge(chart *Chart) (doubt float64) {
	near := indicesOf(g.search.Nearest(g.jet.Locate().Point, 12*g.Dim))
	if centre := g.Points.Pick(near).Mean(); distance(centre, g.jet.Point) < 0.4*distance(g.Points.At(near[len(near)-1]), g.jet.Point) {
		return 0
	}
	g.pullInside(g.jet, len(near))
	onHull, atHull := slices.Clone(g.jet.U), g.jet.Bend().Curvature(nil)
	last, atLast := slices.Clone(onHull), math.Inf(-1)
	for _, point := range g.fitter.Holding(nil, chart.Patch, near[:len(near)/2]) {
		if curvature := g.jet.Under(chart.Patch, g.Points.At(point)).Bend().Curvature(nil); curvature > atLast {
			atLast = curvature
			copy(last, g.jet.U)
		}
	}
	if atLast > atHull || math.IsInf(atLast, -1) {
		copy(g.jet.U, onHull)
		return 0
	}
	floats.AddScaledTo(g.jet.U, last, 1.0/3, floats.SubTo(onHull, onHull, last))
	return (atHull - atLast) / 3
}

// climb leaves the jet at the highest curvature that a compass search finds from the site, within the limit.
func (g *grower) climb(from Site, limit float64) {
	best, highest := slices.Clone(from.U), from.Curvature
	for step, moves := 0.12, 0; step > 0.02 && moves < 12; moves++ {
		moved := false
		for a := range best {
			for _, shift := range [2]float64{step, -step} {
				copy(g.jet.U, best)
				if g.jet.U[a] += shift; g.jet.Patch.Centrality(g.jet.U) > limit {
					continue
				}
				if curvature := g.jet.Bend().Curvature(nil); curvature > highest*(1+ampleError/4) {
					highest, moved = curvature, true
					copy(best, g.jet.U)
					break
				}
			}
		}
		if !moved {
			step /= 2
		}
	}
	copy(g.jet.U, best)
}

// errorsNear gives the errors at a position: those of the nearest site, widened with the distance to it.
func (c *Chart) errorsNear(u []float64) patch.Errors {
	var errors patch.Errors
	nearest := math.Inf(1)
	for i := range c.Sites {
		if gap := kernel.SquaredDistance(u, c.Sites[i].U); gap < nearest {
			nearest, errors = gap, c.Sites[i].Errors
		}
	}
	widening := 1 + nearest/square(0.3)
	return patch.Errors{Position: widening * errors.Position, Slope: widening * errors.Slope, Curvature: widening * errors.Curvature}
}
