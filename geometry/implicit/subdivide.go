package implicit

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// fewestCells is how many cells cover a zero set before any is left alone.
	fewestCells = 3000
	// finestCell is the half-width, relative to the box's coordinates, at which a cell that is still not regular is singular.
	finestCell = 0x1p-42
	// mostPoles is how many cells are kept in which F is unbounded, since such cells can never be ruled out.
	mostPoles = 10000
	// mostSites is where the search narrows to its least width.
	mostSites = 150000
)

// cell is a part of the box that is still open.
type cell struct {
	centre []float64
	finding
}

// subdivision halves a box, one axis after another, until each cell is either empty or holds one gently
// bending sheet of the zero set.
type subdivision struct {
	manifold  *manifold
	examiners []*examiner
	// open holds the cells to be split, all with the half-widths in half, and at most width of them.
	open             []cell
	half             []float64
	width, narrowest int
	// sites come from finished cells, and spacing holds the diagonal of each one's cell.
	sites   []*site
	spacing []float64
	// steepest is the highest curvature met so far.
	steepest float64
	// dropped holds the centres of some cells that were given up. If there are any, something may have been missed.
	dropped cloud.Cloud
}

func newSubdivision(m *manifold, f Bounded) *subdivision {
	_, d := f.Size()
	width := min(max(5e7/(f.Cost()+d*d*d*d), 256), 100000)
	s := &subdivision{
		manifold: m, width: width, narrowest: min(width, max(width/64, 256)), dropped: cloud.Cloud{Dim: d},
		open: []cell{{centre: slices.Repeat([]float64{(m.box.Low + m.box.High) / 2}, d)}},
		half: slices.Repeat([]float64{(m.box.High - m.box.Low) / 2}, d),
	}
	for range parallel.Workers() {
		s.examiners = append(s.examiners, newExaminer(m, f))
	}
	return s
}

// run splits until no cell is open or the cells are as small as float64 can usefully make them.
func (s *subdivision) run(ctx context.Context, progress func(done float64)) error {
	box := s.manifold.box
	levels := len(s.half) * int(math.Ceil(math.Log2(s.half[0]/(finestCell*max(-box.Low, box.High)))))
	for level := 0; level < levels && len(s.open) > 0; level++ {
		progress(math.Sqrt(float64(level) / float64(levels)))
		if err := s.split(ctx, level%len(s.half)); err != nil {
			return err
		}
		s.thin()
	}
	s.dropPoles()
	return nil
}

func (s *subdivision) split(ctx context.Context, axis int) error {
	s.half[axis] /= 2
	children, sites := make([]cell, 2*len(s.open)), make([][]*site, 2*len(s.open))
	mayFinish := len(s.open)+len(s.sites) >= fewestCells || s.width < 2*fewestCells || s.half[axis] < 1e-9*s.manifold.extent
	err := parallel.For(ctx, len(children), 64, func(worker, from, to int) {
		e := s.examiners[worker]
		for i := from; i < to; i++ {
			centre := slices.Clone(s.open[i/2].centre)
			centre[axis] += float64(2*(i%2)-1) * s.half[axis]
			found := e.examine(centre, s.half)
			// A cell whose Hessians vary little beside the highest curvature so far cannot hide a much higher one.
			if !found.empty && mayFinish && found.regular() && found.wobble <= 0.75*max(s.steepest, found.bend, 1/s.manifold.extent) {
				sites[i], found.empty = e.sitesIn(centre, s.half, found.blur), true
			}
			children[i] = cell{centre, found}
		}
	})
	diagonal := 2 * floats.Norm(s.half, 2)
	for i, child := range children {
		for _, found := range sites[i] {
			s.sites, s.spacing = append(s.sites, found), append(s.spacing, diagonal)
			s.steepest, s.manifold.blur = max(s.steepest, found.curvature), max(s.manifold.blur, child.blur)
		}
	}
	s.open = slices.DeleteFunc(children, func(c cell) bool { return c.empty })
	return err
}

// thin keeps the work bounded. With too many cells it keeps those whose normals are least known, which lead
// to singular points, tips and tiny components, and an even sample of the rest; and it lowers the limit.
func (s *subdivision) thin() {
	poles := 0
	for _, c := range s.open {
		if c.pole {
			poles++
		}
	}
	if poles > min(mostPoles, s.width/2) {
		s.dropPoles()
	}
	if len(s.sites) > mostSites {
		s.width = s.narrowest
	}
	if len(s.open) <= s.width {
		return
	}
	s.drop(evenSample(s.open, len(s.open)/32+1))
	s.width = max(s.width/2, s.narrowest)
	slices.SortStableFunc(s.open, func(a, b cell) int { return cmp.Compare(b.tilt, a.tilt) })
	s.open = append(s.open[:s.width/2], evenSample(s.open[s.width/2:], s.width/2)...)
}

func (s *subdivision) dropPoles() {
	poles := slices.DeleteFunc(slices.Clone(s.open), func(c cell) bool { return !c.pole })
	s.drop(evenSample(poles, 100))
	s.open = slices.DeleteFunc(s.open, func(c cell) bool { return c.pole })
}

func (s *subdivision) drop(cells []cell) {
	for _, c := range cells {
		s.dropped.Coords = append(s.dropped.Coords, c.centre...)
	}
}

// singularities lists a few well separated cells that stayed open to the end because F has no gradient of full rank
// there, or no bounded Hessian. A mere jump in the Hessian is not singular.
func (s *subdivision) singularities() (places [][]float64) {
	const most = 8
	slices.SortStableFunc(s.open, func(a, b cell) int { return cmp.Compare(b.tilt, a.tilt) })
	for _, c := range s.open {
		known := func(x []float64) bool { return floats.Distance(x, c.centre, 2) < 0.01*s.manifold.extent }
		if (c.tilt > 1e-3 || math.IsInf(c.wobble, 1)) && len(places) < most && !slices.ContainsFunc(places, known) {
			places = append(places, c.centre)
		}
	}
	return places
}

// evenSample picks at most count items, spread over the whole list. The golden ratio's steps do not
// fall in with any period in the list, as a fixed stride would.
func evenSample[Item any](items []Item, count int) []Item {
	if len(items) <= count {
		return items
	}
	picked := make([]Item, count)
	for i := range picked {
		from, to := i*len(items)/count, (i+1)*len(items)/count
		_, phase := math.Modf(float64(i) * math.Phi)
		picked[i] = items[from+int(phase*float64(to-from))]
	}
	return picked
}
