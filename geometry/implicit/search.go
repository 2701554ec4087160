package implicit

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// mostSubdivided is the most variables for which halving the box can narrow anything down.
const mostSubdivided = 10

var (
	// ErrEmpty says that the bounds rule out every part of the box.
	ErrEmpty = errors.New("the zero set is empty: no point of the box satisfies the equations; check their signs, or widen the box")
	// ErrNotFound says that no regular solution was found, though some of the box could not be ruled out.
	ErrNotFound = errors.New("the zero set seems empty: no regular solution was found in the box; " +
		"check that the equations are independent, or move the box")
	errBox = errors.New("the box must run from a lower number to a higher, both within ±1e100 and more than rounding error apart")
)

// ZeroSet describes the part of {F = 0} that lies in a box.
type ZeroSet struct {
	Dimension int
	// Singular lists some places where F's gradients vanish, are dependent or do not exist, or where the
	// curvature is unbounded. If it has any, no field below is set.
	Singular [][]float64
	Radii
	// Complete says that the bounds accounted for all of the box, so no component, tip or singular point was
	// passed over. Otherwise part of the search was by sampling.
	Complete bool
	// Components is 0 where they were not counted: after an incomplete search, and above three dimensions.
	Components int
	// Edges says that the box or a rim cuts the zero set. EdgeGap is then the least distance from an edge to another that
	// lies ahead of it, or +Inf.
	Edges   bool
	EdgeGap float64
	// Blur bounds how far rounding error in F moves the zero set.
	Blur float64
	// Seeds counts the points of the zero set that were examined.
	Seeds int

	manifold *manifold
	sites    []*site
}

// Search finds the zero set of f within a box, and measures it. F must have fewer equations than variables,
// and may be a Part. progress, if set, hears the share done of each stage.
func Search(ctx context.Context, f Bounded, box Box, progress func(stage string, done float64)) (*ZeroSet, error) {
	size := max(-box.Low, box.High)
	if !(box.High-box.Low > 1e-9*size && 1e-100 < size && size <= 1e100) {
		return nil, errBox
	}
	if progress == nil {
		progress = func(string, float64) {}
	}
	equations, d := f.Size()
	m := &manifold{function: f, dimension: d - equations, extent: box.High - box.Low, box: &box}
	if part, ok := f.(Part); ok {
		m.rim = part.Rim
	}
	m.watchPoles(f)
	set, cells := &ZeroSet{Dimension: m.dimension, manifold: m}, newSubdivision(m, f)
	if d <= mostSubdivided {
		if err := cells.run(ctx, func(done float64) { progress("searching the box", done) }); err != nil {
			return nil, err
		}
		if set.Singular = cells.singularities(); set.Singular != nil {
			set.sites = cells.sites
			return set, nil
		}
	}
	set.Complete = len(cells.open) == 0 && cells.dropped.Len() == 0
	sites, err := cells.allSites(ctx, set.Complete, effortFor(d, f.Cost()).paired)
	if err != nil {
		return nil, err
	}
	progress("refining peaks and bottlenecks", 0)
	if set.Complete && m.dimension <= 3 {
		set.Components = components(sites, cells.spacing, m.dimension)
	}
	set.sites, set.Seeds, set.Blur = sites, len(sites), m.blur
	set.Edges, set.EdgeGap = m.edges(sites)
	if extent := diameter(sites); set.Complete && extent > 0 {
		m.extent = extent
	}
	if set.Radii, err = m.radiiFrom(ctx, sites, effortFor(d, f.Cost())); err != nil {
		return nil, err
	}
	set.allowForPoles(m.newProbe())
	if set.Radius() < 10*finestCell*size {
		return &ZeroSet{Dimension: m.dimension, Singular: set.Witness(), manifold: m, sites: sites}, nil
	}
	return set, nil
}

// effortFor scales a search down as points get dearer, so that it takes seconds in any dimension.
func effortFor(variables, cost int) budget {
	share := min(1, 2000/float64(variables*variables*variables+cost))
	scaled := func(most, least int) int { return max(int(share*float64(most)), least) }
	return budget{climbs: scaled(200, 2), chords: scaled(4000, 8), steps: scaled(1000, 600), paired: scaled(3000, 16), slant: 1e-6}
}

// allSites adds, to an incomplete subdivision's sites, those reached from the cells it gave up and from random starts.
func (s *subdivision) allSites(ctx context.Context, complete bool, starts int) ([]*site, error) {
	if complete && len(s.sites) == 0 {
		return nil, ErrEmpty
	}
	if complete {
		return s.sites, nil
	}
	box, random := s.manifold.box, rand.New(rand.NewPCG(1, 1))
	seeds := cloud.New(starts, s.dropped.Dim)
	for i := range seeds.Coords {
		seeds.Coords[i] = box.Low + (box.High-box.Low)*random.Float64()
	}
	s.drop(evenSample(s.open, starts))
	seeds.Coords = append(seeds.Coords, slices.Concat(evenSample(s.dropped.Rows(), 8*starts)...)...)
	sites, err := s.manifold.survey(ctx, seeds)
	if sites = append(sites, s.sites...); err == nil && len(sites) == 0 {
		err = ErrNotFound
	}
	return sites, err
}

// diameter is at least half the greatest distance between sites.
func diameter(sites []*site) (longest float64) {
	for _, s := range sites {
		longest = max(longest, floats.Distance(s.x, sites[0].x, 2))
	}
	return longest
}

// edges says whether the manifold passes through a wall of the box, or its rim, at some site, rather than just touching it,
// and gives the least distance from such a site to another that lies within 60° of straight ahead.
func (m *manifold) edges(sites []*site) (found bool, gap float64) {
	type edge struct{ x, outward []float64 }
	var edges []edge
	for _, s := range sites {
		for _, wall := range m.exits(s.x) {
			outward := combine(wall, apply(vector(m.dimension), s.tangents, wall), s.tangents)
			if length := floats.Norm(outward, 2); length > 1e-4 {
				edges = append(edges, edge{s.x, floats.ScaleTo(outward, 1/length, outward)})
			}
		}
	}
	gap, edges = math.Inf(1), evenSample(edges, 2000)
	for _, a := range edges {
		for _, b := range edges {
			distance := floats.Distance(a.x, b.x, 2)
			if distance > 1e-6*m.extent && floats.Dot(a.outward, b.x)-floats.Dot(a.outward, a.x) > distance/2 {
				gap = min(gap, distance)
			}
		}
	}
	return len(edges) > 0, gap
}
