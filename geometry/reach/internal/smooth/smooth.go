// Package smooth blurs the shape of a cloud with a Gaussian of a stated deviation, the scale, and describes
// what is left by quadrics about a scale apart.
//
// A quadric that is fitted under Gaussian weights has the second derivatives of the blurred shape. Blurring also
// shrinks a shape, by scale²/2R where it has the radius R. That is undone as far as the shape bends alike over
// a wider ball: wholly on a sphere or a cylinder, and hardly at a crease, which stays rounded.
//
// Every cloud here is about 1 across and in random order.
package smooth

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/atlas"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// MaxDim is the highest dimension of a smoothed shape. Above it no cloud has the points to fill a ball.
const MaxDim = 4

const (
	// Points are pooled in cells of these radii, in scales, so that a fit costs the same however dense they are.
	// A curve has few cells in a ball, and takes finer ones.
	cellRadius, curveCellRadius = 0.4, 0.08
	// dimensionProbes fix a median.
	dimensionProbes = 41
	// Along a tangent the weighted variance is scale². Across the shape it is under tangentShare of that, unless the
	// noise is over 0.8 scales.
	tangentShare = 0.4
	// wideBall is the deviation, in scales, of the ball over which bending counts as the whole shape's.
	wideBall = 2
)

// Surface is a cloud's shape at one scale.
type Surface struct {
	Scale float64
	// Dim is 0 where the cloud shows no tangents at this scale, or more than MaxDim. It then has no patches.
	Dim     int
	Patches []*Patch
	// Sparse, Shapeless and Rim are the shares of the points that have no patch, as too few lie near them or those
	// show no plane, and whose patch is on an edge.
	Sparse, Shapeless, Rim float64

	cells cells
	index *neighbours.Index
	// tools holds a *projector for each goroutine at work.
	tools sync.Pool
}

// cells are small balls that each point is in one of.
type cells struct {
	means  cloud.Cloud
	counts []float64
	// witnesses holds one point of each at random, whose residual stands for them all.
	witnesses cloud.Cloud
	index     *neighbours.Index
}

// pool takes each point that is in no cell yet as the centre of one. weights is nil where each counts once.
func pool(
	ctx context.Context, points cloud.Cloud, index *neighbours.Index, weights []float64, radius float64, most int,
) (cells, error) {
	c := cells{means: cloud.Cloud{Dim: points.Dim}, witnesses: cloud.Cloud{Dim: points.Dim}}
	search, random := index.NewSearcher(), rand.New(rand.NewPCG(3, 3))
	isPooled, sum := make([]bool, points.Len()), make([]float64, points.Dim)
	for seed := range isPooled {
		if isPooled[seed] {
			continue
		}
		if err := ctx.Err(); err != nil {
			return c, err
		}
		if len(c.counts) == most {
			return c, ErrTooFine
		}
		near := slices.DeleteFunc(search.Within(points.At(seed), radius), func(n neighbours.Neighbour) bool { return isPooled[n.Index] })
		clear(sum)
		count := 0.0
		for _, n := range near {
			weight := 1.0
			if weights != nil {
				weight = weights[n.Index]
			}
			isPooled[n.Index], count = true, count+weight
			kernel.Axpy(sum, weight, points.At(n.Index))
		}
		for _, v := range sum {
			c.means.Coords = append(c.means.Coords, v/count)
		}
		c.counts = append(c.counts, count)
		c.witnesses.Coords = append(c.witnesses.Coords, points.At(near[random.IntN(len(near))].Index)...)
	}
	c.index = neighbours.New(c.means)
	return c, nil
}

// ErrTooFine is the error for a scale that takes more cells than were allowed.
var ErrTooFine = errors.New("the scale takes too many cells")

// New smooths the indexed points at a scale, unless they fill more than mostCells.
func New(ctx context.Context, points cloud.Cloud, index *neighbours.Index, scale float64, mostCells int) (*Surface, error) {
	pooled, err := pool(ctx, points, index, nil, cellRadius*scale, mostCells)
	if err != nil {
		return nil, err
	}
	s := &Surface{Scale: scale, cells: pooled}
	s.findDimension(points)
	if s.Dim == 0 {
		return s, nil
	}
	if s.Dim == 1 {
		s.cells, err = pool(ctx, points, index, nil, curveCellRadius*scale, mostCells)
		if err != nil {
			return nil, err
		}
	}
	if err := s.cover(ctx, float64(points.Len())); err != nil {
		return nil, err
	}
	return s, s.undoShrinkage(ctx)
}

// findDimension counts the directions in which most balls spread as far as their weights allow.
func (s *Surface) findDimension(points cloud.Cloud) {
	f := s.newFitter()
	var dims, counts []float64
	for _, x := range points.Head(dimensionProbes).Rows() {
		f.gather(x)
		f.weigh(x)
		dim := 0
		for dim < len(f.variances) && f.variances[dim] > tangentShare*f.variances[0] {
			dim++
		}
		dims, counts = append(dims, float64(dim)), append(counts, f.effective)
	}
	switch dim := int(atlas.Median(dims)); {
	case atlas.Median(counts) < fewestPoints(1):
		s.Sparse = 1
	case dim == 0 || dim > MaxDim || dim == points.Dim:
		s.Shapeless = 1
	default:
		s.Dim = dim
	}
}

// cover fits a patch at places about a scale apart.
func (s *Surface) cover(ctx context.Context, total float64) error {
	places, err := pool(ctx, s.cells.means, s.cells.index, s.cells.counts, s.Scale, math.MaxInt)
	if err != nil {
		return err
	}
	patches, failures := make([]*Patch, len(places.counts)), make([]failure, len(places.counts))
	err = parallel.For(ctx, len(patches), 64, func(_, from, to int) {
		f := s.newFitter()
		for i := from; i < to; i++ {
			patches[i], failures[i] = f.fit(places.means.At(i))
		}
	})
	if err != nil {
		return err
	}
	for i, p := range patches {
		share := places.counts[i] / total
		switch failures[i] {
		case tooFew:
			s.Sparse += share
		case noPlane:
			s.Shapeless += share
		default:
			p.Share, s.Patches = share, append(s.Patches, p)
			if p.OnRim {
				s.Rim += share
			}
		}
	}
	return nil
}

// undoShrinkage settles each patch's place, curvature and error, which depend on the others.
func (s *Surface) undoShrinkage(ctx context.Context) error {
	if len(s.Patches) == 0 {
		return nil
	}
	centres, variances := cloud.Cloud{Dim: s.cells.means.Dim}, make([]float64, len(s.Patches))
	for i, p := range s.Patches {
		centres.Coords, variances[i] = append(centres.Coords, p.Point...), p.variance
	}
	s.index = neighbours.New(centres)
	typical := atlas.Median(variances)
	return parallel.For(ctx, len(s.Patches), 256, func(_, from, to int) {
		search := s.index.NewSearcher()
		for _, p := range s.Patches[from:to] {
			s.settle(p, search, typical)
		}
	})
}

// settle takes the variance of the residuals to be at least the given one, as a few of them can be small by chance.
func (s *Surface) settle(p *Patch, search *neighbours.Searcher, variance float64) {
	sum, weights := 0.0, 0.0
	for _, near := range search.Within(p.Point, 2.5*wideBall*s.Scale) {
		weight := math.Exp(-square(near.Distance/(wideBall*s.Scale)) / 2)
		sum, weights = sum+weight*s.Patches[near.Index].blurred, weights+weight
	}
	p.typicalVariance = variance
	p.Error = max(p.Error, p.gain*math.Sqrt(variance))
	if p.blurred == 0 || weights == 0 {
		return
	}
	alike := min(sum/weights/p.blurred, 1)
	kept := 1 / (1 + square(alike)*(p.blurred/p.osculating-1))
	p.Curvature, p.Error = kept*p.blurred, kept*p.Error
	for i := range p.second {
		p.second[i] *= kept
	}
	kernel.Axpy(p.Point, 1-alike, p.shrinkage)
}

// Climb returns the patch of highest curvature near one, by a compass search. Its Share is 0.
func (s *Surface) Climb(from *Patch) *Patch {
	const rounds, finestStep = 8, 0.1
	f, search, best := s.newFitter(), s.index.NewSearcher(), from
	for round, step := 0, 0.5; round < rounds && step > finestStep; round++ {
		start := best
		for move := range 2 * s.Dim {
			x := slices.Clone(start.Point)
			kernel.Axpy(x, step*s.Scale*float64(1-move%2*2), start.Tangents.At(move/2))
			p, failed := f.fit(x)
			if failed != none || p.OnRim {
				continue
			}
			s.settle(p, search, from.typicalVariance)
			if p.Curvature-p.Error > best.Curvature-best.Error {
				best = p
			}
		}
		if best == start {
			step /= 2
		}
	}
	return best
}

func square(x float64) float64 { return x * x }
