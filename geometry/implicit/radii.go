package implicit

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// Radii are the two radii of a manifold, and the places that set them.
type Radii struct {
	// R1 is the least radius of curvature, reached at Peak. A flat set has +Inf and no peak.
	R1   float64
	Peak []float64
	// R2 is half the shortest chord that is normal at both ends, and Pair holds those ends.
	// Where there is no such chord it is +Inf, and the ends are nil.
	R2   float64
	Pair [2][]float64
	// Federer is the least ‖y − x‖² / (2·dist(y − x, TₓM)) over pairs of seeds. It falls below
	// min(R1, R2) only if the set crosses itself, or has an edge that comes close to another part.
	Federer float64
}

// Radius is min(R1, R2).
func (r Radii) Radius() float64 { return min(r.R1, r.R2) }

// Bottleneck says whether R2 is the smaller by more than rounding error.
func (r Radii) Bottleneck() bool { return r.R2 < r.R1*(1-1e-9) }

// Witness is the pair at a bottleneck, and otherwise the peak. A flat set has none.
func (r Radii) Witness() [][]float64 {
	switch {
	case r.Bottleneck():
		return r.Pair[:]
	case r.Peak != nil:
		return [][]float64{r.Peak}
	}
	return nil
}

// budget bounds the work of a search.
type budget struct {
	// climbs is how many seeds walk uphill in curvature, and chords how many chords are refined.
	climbs, chords int
	// steps limits the iterations of each.
	steps int
	// paired is how many seeds, well spread out, are compared two by two.
	paired int
	// slant is the largest cosine, between a refined chord and the tangent spaces, that counts as normal.
	slant float64
}

// errNoSeeds says that no seed could be moved onto a regular point of the zero set.
var errNoSeeds = errors.New("no seed point leads to a regular point of the zero set")

// radii finds R1 and R2 by local searches from the seeds, which should lie near the manifold, reach all
// of it and be closer together where it bends more. Both are found to rounding error if some seed lies
// in the basin of the true extremum, and are upper bounds otherwise.
func (m *manifold) radii(ctx context.Context, seeds cloud.Cloud, effort budget) (Radii, error) {
	sites, err := m.survey(ctx, seeds)
	if err != nil {
		return Radii{}, err
	}
	return m.radiiFrom(ctx, sites, effort)
}

// survey moves the seeds onto the manifold and measures it there, leaving out those that do not arrive.
func (m *manifold) survey(ctx context.Context, seeds cloud.Cloud) ([]*site, error) {
	sites, err := eachProbe(ctx, m, seeds.Len(), func(p *probe, i int) *site {
		if x := slices.Clone(seeds.At(i)); p.settle(x) {
			return p.measure(x)
		}
		return nil
	})
	return slices.DeleteFunc(sites, func(s *site) bool { return s == nil }), err
}

// eachProbe runs work for 0 to n−1 in parallel, lending each call a probe, and lists the results.
func eachProbe[Result any](ctx context.Context, m *manifold, n int, work func(p *probe, i int) Result) ([]Result, error) {
	results, probes := make([]Result, n), make([]*probe, parallel.Workers())
	err := parallel.For(ctx, n, 1+min(n/64, 255), func(worker, from, to int) {
		if probes[worker] == nil {
			probes[worker] = m.newProbe()
		}
		for i := from; i < to; i++ {
			results[i] = work(probes[worker], i)
		}
	})
	return results, err
}

func (m *manifold) radiiFrom(ctx context.Context, sites []*site, effort budget) (Radii, error) {
	if len(sites) == 0 {
		return Radii{}, errNoSeeds
	}
	return m.radiiAmong(ctx, sites, m.spreadOut(sites, effort.paired), effort)
}

// radiiAmong seeks the peak from all the sites, and chords between the landmarks.
func (m *manifold) radiiAmong(ctx context.Context, sites, landmarks []*site, effort budget) (Radii, error) {
	peak, err := m.highestCurvature(ctx, sites, effort)
	if err != nil {
		return Radii{}, err
	}
	radii := Radii{R1: math.Inf(1)}
	// Rounding error alone can give a plane this much curvature.
	if peak.curvature*m.extent > 1e-11 {
		radii.R1, radii.Peak = 1/peak.curvature, peak.x
	}
	guesses, federer, err := guessChords(ctx, landmarks)
	if err != nil {
		return Radii{}, err
	}
	shortest, err := m.shortestChord(ctx, append(m.diameters(peak, sites, effort.steps), guesses...), effort)
	radii.R2, radii.Pair, radii.Federer = shortest.length/2, shortest.ends, federer
	return radii, err
}

func sitePoints(sites []*site) cloud.Cloud {
	points := cloud.New(len(sites), len(sites[0].x))
	for i, s := range sites {
		copy(points.At(i), s.x)
	}
	return points
}

// highestCurvature climbs from the sites that bend more than their neighbours do.
func (m *manifold) highestCurvature(ctx context.Context, sites []*site, effort budget) (*site, error) {
	byCurvature := func(a, b *site) int { return cmp.Compare(b.curvature, a.curvature) }
	searcher := neighbours.New(sitePoints(sites)).NewSearcher()
	var starts []*site
	for _, s := range slices.SortedStableFunc(slices.Values(sites), byCurvature) {
		higher := func(near neighbours.Neighbour) bool { return sites[near.Index].curvature > s.curvature }
		if !slices.ContainsFunc(searcher.Nearest(s.x, 2*m.dimension+1), higher) {
			starts = append(starts, s)
		}
		if len(starts) == effort.climbs {
			break
		}
	}
	peaks, err := eachProbe(ctx, m, len(starts), func(p *probe, i int) *site { return p.climb(starts[i], effort.steps) })
	if err != nil {
		return nil, err
	}
	peaks = slices.DeleteFunc(peaks, func(s *site) bool { return !m.counts(s.x) })
	return slices.MinFunc(append(peaks, starts[0]), byCurvature), nil
}

// spreadOut picks at most count sites, each the furthest from those before it. Every second pick measures in units of
// the site's radius of curvature, so that tips and small components get their share. Of a long list it considers
// the head, where a subdivision puts its largest cells, and a sample of the rest.
func (m *manifold) spreadOut(sites []*site, count int) (picked []*site) {
	head := min(len(sites), 4*count)
	sites = slices.Concat(sites[:head], evenSample(sites[head:], 8*count))
	points, gaps := kernel.NewBlock(sitePoints(sites)), slices.Repeat([]float64{math.Inf(1)}, len(sites))
	weights, fromLast := vector(len(sites)), vector(len(sites))
	for i, s := range sites {
		scale := s.curvature + 4/m.extent
		weights[i] = scale * scale
	}
	for next := 0; len(picked) < count && next >= 0; {
		picked = append(picked, sites[next])
		points.SquaredDistances(fromLast, sites[next].x)
		widest, byCurvature := 0.0, len(picked)%2 == 1
		next = -1
		for i, gap := range gaps {
			if fromLast[i] < gap {
				gap, gaps[i] = fromLast[i], fromLast[i]
			}
			relative := gap * weights[i]
			if byCurvature {
				gap = relative
			}
			// Much closer than this, rounding error tilts the chord between two sites.
			if gap > widest && relative >= 1e-4 {
				next, widest = i, gap
			}
		}
	}
	return picked
}

// diameters guesses chords right across the shape: over the circle of curvature at the peak, and from the first
// site through the centroid. In many dimensions no two seeds face each other, and these are the only guesses.
func (m *manifold) diameters(peak *site, sites []*site, steps int) (guesses []chord) {
	p := m.newProbe()
	across := floats.AddScaledTo(vector(p.d), peak.x, 2/peak.curvature, combine(vector(p.d), peak.toward, peak.normals))
	if peak.curvature*m.extent > 1 && p.project(across, nil) {
		guesses = append(guesses, newChord(peak.x, across, 0))
	}
	centroid := sitePoints(sites).Mean()
	opposite := floats.AddScaledTo(vector(p.d), centroid, -1, floats.SubTo(vector(p.d), sites[0].x, centroid))
	if p.m == 1 && p.n > 2 && p.project(opposite, nil) {
		guesses = append(guesses, p.narrow(slices.Clone(sites[0].x), opposite, peak.curvature, 10*steps))
	}
	return guesses
}

// shortestChord refines the guesses in batches, skipping those far longer than the best chord so far.
func (m *manifold) shortestChord(ctx context.Context, guesses []chord, effort budget) (chord, error) {
	const batches = 8
	best := chord{length: math.Inf(1)}
	for round := 0; round < batches && len(guesses) > 0; round++ {
		var batch []chord
		batch, guesses = nextBatch(guesses, max(1, effort.chords/batches))
		refined, err := eachProbe(ctx, m, len(batch), func(p *probe, i int) chord { return p.straighten(batch[i], effort.steps) })
		if err != nil {
			return best, err
		}
		for _, c := range refined {
			if c.slant <= effort.slant+min(m.blur/c.length, 1e-2) && c.length < best.length && m.counts(c.ends[0]) && m.counts(c.ends[1]) {
				best = c
			}
		}
		guesses = slices.DeleteFunc(guesses, func(c chord) bool { return c.length*(1-c.slant) > 1.1*best.length })
	}
	return best, nil
}

// nextBatch takes the shortest guesses for one half of a batch and the least slanted for the other,
// so that many short guesses that lead nowhere cannot crowd out the true chords.
func nextBatch(guesses []chord, size int) (batch, rest []chord) {
	if len(guesses) <= size {
		return guesses, nil
	}
	half := (size + 1) / 2
	batch, rest = slices.Clone(guesses[:half]), guesses[half:]
	slices.SortStableFunc(rest, func(a, b chord) int { return cmp.Compare(a.slant, b.slant) })
	batch, rest = append(batch, rest[:size-half]...), rest[size-half:]
	slices.SortStableFunc(rest, func(a, b chord) int { return cmp.Compare(a.length, b.length) })
	return batch, rest
}
