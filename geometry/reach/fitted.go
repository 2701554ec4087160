package reach

import (
	"fmt"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/atlas"
	"github.com/tubular/tubular/geometry/shape"
)

// fit is a sample with whatever was fitted to it.
type fit struct {
	*sample
	index *neighbours.Index
	// Either of these may be nil.
	survey   *survey
	equation *implicit.Fit
	// components gives a point's connected piece, or −1.
	components func(point int) int
	describer  func() describer
	// unevenNoise is the root mean square of noise that varies from place to place, or 0.
	unevenNoise float64
	// leastRadius is the resolved radius, or 0.
	leastRadius float64
}

func newFit(s *sample) *fit { return &fit{sample: s, index: neighbours.New(s.points)} }

// Shape is the shape fitted to the cloud, in the cloud's coordinates. It ends where the points do, unless it is flat.
// Where the verdict leaves points on no fitted piece, they stand for themselves, unless they are
// the outliers of a resolved shape. A mesh has its faces wherever no resolved fit follows them.
// It is nil for a result that came from neither Measure nor MeasureEquations, and for equations with no regular solution.
func (r *Result) Shape() shape.Shape {
	if r.zeroSet != nil {
		return r.zeroSet.Shape()
	}
	if r.fit == nil {
		return nil
	}
	fitted := r.fitted(func(component int) bool { return component >= 0 || r.Verdict != Resolved })
	switch {
	case r.mesh == nil || r.Verdict == Flat:
		return fitted
	case r.Radius == nil:
		return meshShape{Mesh: r.mesh}
	}
	return meshShape{r.mesh, fitted, *r.Radius, r.Noise}
}

// Pieces lists the connected pieces of Shape, largest first, each with its own radius; one that has
// none takes the whole's. It is empty unless the verdict is Resolved.
func (r *Result) Pieces() []shape.Component {
	if r.Verdict != Resolved || r.fit == nil {
		return nil
	}
	if r.mesh != nil && (r.piecesDiffer || r.Components == 1) {
		return []shape.Component{{Name: "the mesh", Radius: *r.Radius, Shape: r.Shape()}}
	}
	pieces := make([]shape.Component, r.Components)
	for i := range pieces {
		pieces[i] = shape.Component{Name: fmt.Sprintf("component %d", i+1), Radius: *r.Radius, Shape: r.fitted(func(component int) bool { return component == i })}
		if v := r.fit.survey; v != nil && len(pieces) > 1 {
			if binding, _ := v.findLimits(i).binding(); binding.value > 0 {
				pieces[i].Radius = max(r.fit.unit/binding.value, *r.Radius)
			}
		}
	}
	return pieces
}

// fitted is the part of a fit that holds some of its points.
type fitted struct {
	*fit
	flat bool
	// held lists the points, and indexes them, on first use.
	held func() ([]int, *neighbours.Index)
	// tools holds a *projector for each goroutine at work.
	tools sync.Pool
}

type projector struct {
	search *neighbours.Searcher
	walker *atlas.Walker
}

func (r *Result) fitted(holds func(component int) bool) *fitted {
	f := &fitted{fit: r.fit, flat: r.Verdict == Flat && r.fit.points.Dim == r.Dimension}
	f.held = sync.OnceValues(func() ([]int, *neighbours.Index) {
		var held []int
		for point := range f.points.Len() {
			if holds(f.components(point)) {
				held = append(held, point)
			}
		}
		if len(held) == f.points.Len() {
			return held, f.index
		}
		return held, neighbours.New(f.points.Pick(held))
	})
	f.tools.New = func() any {
		_, index := f.held()
		p := &projector{search: index.NewSearcher()}
		if f.survey != nil {
			p.walker = f.survey.NewWalker()
		}
		return p
	}
	return f
}

func (f *fitted) Dim() int { return len(f.origin) }

func (f *fitted) Nearest(dst, x []float64) float64 {
	tools := f.tools.Get().(*projector)
	defer f.tools.Put(tools)
	copy(dst, f.toInput(f.project(tools, f.fromInput(x))))
	return floats.Distance(dst, x, 2)
}

// project is Nearest in the sample's coordinates.
func (f *fitted) project(tools *projector, x []float64) []float64 {
	if f.flat {
		return x
	}
	held, index := f.held()
	nearest := make([]float64, len(x))
	if f.equation != nil && index == f.index {
		f.equation.Nearest(nearest, x)
		return nearest
	}
	var starts []int
	for _, neighbour := range tools.search.Nearest(x, 4) {
		starts = append(starts, held[neighbour.Index])
	}
	switch {
	case len(starts) == 0:
		// Only a query that is not finite has no neighbours.
		return x
	case tools.walker != nil:
		tools.walker.Project(nearest, x, starts)
	case f.equation != nil:
		// The equation knows no components, so x is first brought well inside this one's tube.
		from := f.points.At(starts[0])
		near := slices.Clone(from)
		floats.AddScaled(near, min(1, f.equation.Radius()/2/floats.Distance(x, from, 2)), floats.SubTo(nearest, x, from))
		f.equation.Nearest(nearest, near)
	default:
		return f.points.At(starts[0])
	}
	return nearest
}
