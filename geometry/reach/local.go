package reach

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/reach/internal/atlas"
	"github.com/tubular/tubular/internal/parallel"
)

// widestRadius caps a local radius, in a cloud 1 across, so that every value can be written and plotted.
const widestRadius = 1e6

// chunkValues bounds the coordinates of the points described between two checks of the context.
const chunkValues = 4096

// Local describes the shape at one point of the cloud.
type Local struct {
	// Radius is that of the widest ball that touches the shape there and holds none of it. Where the
	// shape is flat it is a million times the cloud's size. It is never below a resolved radius.
	Radius float64
	// Curvature is the largest normal curvature.
	Curvature float64
	Dimension int
	// Component numbers the connected piece from 0, largest first. It is −1 for a point on no fitted
	// piece, whose other values come roughly from its neighbours.
	Component int
}

// A describer describes points of the sample, for one goroutine, but for their component.
type describer func(point int) Local

// PerPoint describes the shape at each of the cloud's points, in their order.
func (r *Result) PerPoint(ctx context.Context) ([]Local, error) {
	f := r.fit
	if f == nil {
		return nil, errors.New("the result was not measured from points, so it has no local radii")
	}
	distinct, err := f.describe(ctx, f.points.Len())
	if err != nil {
		return nil, err
	}
	locals := make([]Local, len(f.position))
	for i, point := range f.position {
		locals[i] = distinct[point]
		locals[i].Radius *= f.unit
		locals[i].Curvature /= f.unit
		if f.strays != nil && f.strays[i] {
			locals[i].Component = -1
		}
	}
	if r.mesh != nil {
		// Points that were added on the faces come last.
		locals = locals[:r.mesh.Points.Len()]
		for i := range locals {
			if locals[i].Component >= 0 {
				locals[i].Dimension, locals[i].Component = 2, r.mesh.Component(i)
			}
		}
	}
	return locals, nil
}

// describe describes the first count points of the sample.
func (f *fit) describe(ctx context.Context, count int) ([]Local, error) {
	locals := make([]Local, count)
	err := parallel.For(ctx, count, min(64, 1+chunkValues/f.points.Dim), func(_, from, to int) {
		describe := f.describer()
		for point := from; point < to; point++ {
			locals[point] = describe(point)
			local := &locals[point]
			local.Radius, local.Component = min(local.Radius, widestRadius), f.components(point)
			if local.Component >= 0 {
				local.Radius = max(local.Radius, f.leastRadius)
			}
		}
	})
	return locals, err
}

// localRadii returns the local radii of a fair sample of at most count points, in order.
func (f *fit) localRadii(ctx context.Context, count int) ([]float64, error) {
	locals, err := f.describe(ctx, min(f.points.Len(), count))
	radii := make([]float64, len(locals))
	for i, local := range locals {
		radii[i] = local.Radius
	}
	slices.Sort(radii)
	return radii, err
}

func (f *fit) quantiles(ctx context.Context) (*Quantiles, error) {
	radii, err := f.localRadii(ctx, max(100, 3000/f.points.Dim))
	at := func(percent int) *float64 {
		if radius := radii[len(radii)*percent/100]; radius < widestRadius {
			return &radius
		}
		return nil
	}
	return &Quantiles{P01: at(1), P05: at(5), P25: at(25), P50: at(50), P75: at(75), P95: at(95)}, err
}

// describeRoughly describes points by the principal planes of their k nearest.
func (f *fit) describeRoughly(dim, k int) describer {
	search := f.index.NewSearcher()
	return func(point int) Local {
		localDim, radius := atlas.Rough(f.points, search, point, k, dim)
		return Local{Radius: radius, Curvature: 1 / radius, Dimension: localDim}
	}
}

// useAtlas makes the charts the source of the per-point values.
func (f *fit) useAtlas(a *atlas.Atlas, seen atlas.Sighting) {
	f.components = func(point int) int {
		if chart := a.ChartOf(point); chart != nil {
			return chart.Component
		}
		return -1
	}
	f.describer = func() describer {
		walker, roughly := a.NewWalker(), f.describeRoughly(a.Dim, max(16, seen.Neighbours))
		return func(point int) Local {
			if a.ChartOf(point) == nil {
				return roughly(point)
			}
			curvature, radius := walker.Local(point)
			return Local{Radius: radius, Curvature: curvature, Dimension: a.Dim}
		}
	}
}

// useNoModel sets the per-point values for a result that has neither charts nor an equation.
func (f *fit) useNoModel(r *Result) {
	f.components = func(int) int { return r.Components - 1 }
	f.describer = func() describer {
		if r.Verdict == Flat {
			return func(int) Local { return Local{Radius: math.Inf(1), Dimension: r.Dimension} }
		}
		return f.describeRoughly(r.Dimension, 16+2*min(r.Dimension, 12))
	}
}
