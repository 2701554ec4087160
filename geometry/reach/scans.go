package reach

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/internal/unionfind"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/atlas"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// Under fewestScanned points, fitting every line as a curve takes little time.
	fewestScanned = 20_000
	// From each of lineProbes points, the next line is sought among up to farthestLine neighbours.
	lineProbes, farthestLine = 32, 4096
	// A line is followed through knots that are knotGap of the gap between lines apart. Those within nearLink, and
	// those within farLink, must join up alike: chance breaks in one long curve are far more common at the first.
	knotGap, nearLink, farLink = 0.1, 0.4, 0.6
)

// crossing is the way from a point of a line to the next line.
type crossing struct {
	from, to int
	gap      float64
	// nearer counts the points that lie nearer than the gap.
	nearer int
}

// measureScan measures the surface under a scan of many dense lines, without first fitting each line as a curve,
// which takes longer than the surface does. It returns nil unless the lines and the surface are both plain.
func measureScan(ctx context.Context, f *fit, lines atlas.Sighting, options Options) (*Result, error) {
	if lines.Dim != 1 || f.points.Dim < 3 || f.points.Len() < fewestScanned {
		return nil, nil
	}
	crossings := f.crossings(lines.Neighbours)
	if 4*len(crossings) < 3*lineProbes {
		return nil, nil
	}
	gaps, nearer := make([]float64, len(crossings)), make([]float64, len(crossings))
	for i, c := range crossings {
		gaps[i], nearer[i] = c.gap, float64(c.nearer)
	}
	slices.Sort(gaps)
	if !f.liesInLines(crossings, gaps[len(gaps)/4]) {
		return nil, ctx.Err()
	}
	// Twice the points within one gap take in the lines on both sides.
	r, err := measureAs(ctx, f, atlas.Sighting{Dim: 2, Neighbours: 2 * int(atlas.Median(nearer)), Rows: true, DenseRows: true}, options)
	if err != nil || r.Verdict != Flat && (r.Verdict != Resolved || *r.Radius < gaps[len(gaps)/2]) {
		return nil, err
	}
	return r, nil
}

// crossings finds, for some points, the nearest that lies across the line which their k nearest show, and not along it.
func (f *fit) crossings(k int) (found []crossing) {
	// The points that show the line also show its noise, so the search starts clearMargin times as far out.
	const clearMargin = 1.5
	search, chord := f.index.NewSearcher(), make([]float64, f.points.Dim)
	for probe := range lineProbes {
		x := f.points.At(probe)
		near := search.Nearest(x, farthestLine)
		own := make([]int, min(k, len(near)))
		for i := range own {
			own[i] = near[i].Index
		}
		along, start := atlas.LeadingAxes(f.points.Pick(own), 4).Directions.At(0), clearMargin*near[len(own)-1].Distance
		at := slices.IndexFunc(near, func(n neighbours.Neighbour) bool {
			return n.Distance > start && math.Abs(kernel.Dot(along, floats.SubTo(chord, f.points.At(n.Index), x))) < n.Distance/2
		})
		if at >= 0 {
			found = append(found, crossing{probe, near[at].Index, near[at].Distance, at})
		}
	}
	return found
}

// liesInLines reports at least fewestSlices separate lines, with most of the crossings leading from one to another.
func (f *fit) liesInLines(crossings []crossing, gap float64) bool {
	knots, knotOf := cloud.Cloud{Dim: f.points.Dim}, slices.Repeat([]int{unplaced}, f.points.Len())
	search := f.index.NewSearcher()
	for _, point := range f.index.Order() {
		if knotOf[point] == unplaced {
			for _, n := range search.Within(f.points.At(point), knotGap*gap) {
				knotOf[n.Index] = knots.Len()
			}
			knotOf[point], knots.Coords = knots.Len(), append(knots.Coords, f.points.At(point)...)
		}
	}
	near, far := unionfind.New(knots.Len()), unionfind.New(knots.Len())
	search = neighbours.New(knots).NewSearcher()
	isLinked := make([]bool, knots.Len())
	for knot := range isLinked {
		for _, n := range search.Within(knots.At(knot), farLink*gap) {
			far.Join(knot, n.Index)
			if n.Distance < nearLink*gap && n.Index != knot {
				near.Join(knot, n.Index)
				isLinked[knot] = true
			}
		}
	}
	apart := 0
	for _, c := range crossings {
		if !far.Joined(knotOf[c.from], knotOf[c.to]) {
			apart++
		}
	}
	// A lone knot is an outlier, and no line.
	count := func(lines unionfind.Sets) int {
		return len(lines.Number(func(knot int) bool { return isLinked[knot] }))
	}
	lines := count(far)
	return lines >= fewestSlices && 10*count(near) <= 11*lines && 4*apart >= 3*len(crossings)
}
