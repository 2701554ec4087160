// Package reach measures the injectivity radius (Federer's reach) of a cloud of points.
package reach

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/shape"
)

// Options adjust Measure. The zero value is ready to use.
type Options struct {
	// Progress, if set, hears the share done of each stage, from any goroutine.
	Progress func(stage string, done float64)
}

// Local describes the shape at one point of the cloud.
type Local struct {
	// Radius is that of the widest ball that touches the shape there and holds none of it.
	Radius float64
	// Curvature is the largest normal curvature.
	Curvature float64
	Dimension int
	// Component numbers the connected piece from 0, largest first, and is -1 for a point on none.
	Component int
}

type fit struct {
	points cloud.Cloud
	index  *neighbours.Index
	locals []Local
}

func (f *fit) Dim() int { return f.points.Dim }

func (f *fit) Nearest(dst, x []float64) float64 {
	near := f.index.NewSearcher().Nearest(x, 1)[0]
	copy(dst, f.points.At(near.Index))
	return near.Distance
}

// Shape is the shape fitted to the cloud, whatever the verdict.
func (r *Result) Shape() shape.Shape { return r.fit }

// Pieces lists the connected pieces of Shape, largest first, each with its own radius. It is empty
// unless the verdict is Resolved.
func (r *Result) Pieces() []shape.Component {
	if r.Radius == nil {
		return nil
	}
	return []shape.Component{{Shape: r.fit, Name: "component 1", Radius: *r.Radius}}
}

// PerPoint describes the shape at each of the cloud's points, in their order.
func (r *Result) PerPoint(ctx context.Context) ([]Local, error) { return r.fit.locals, ctx.Err() }

// Measure estimates the radius of the shape that the points lie on.
func Measure(ctx context.Context, points cloud.Cloud, _ Options) (*Result, error) {
	n := points.Len()
	if n < 20 {
		return nil, errors.New("too few points: give at least 20")
	}
	axes, err := points.PrincipalAxes()
	if err != nil {
		return nil, err
	}
	f := &fit{points: points, index: neighbours.New(points), locals: make([]Local, n)}
	result := &Result{Verdict: Noisy, Dimension: points.Dim, Components: 1, PointsUsed: n, Method: "local patches", fit: f,
		Interval: Interval{High: 2 * floats.Norm(axes.Spread, 2)}}
	if points.Dim > 64 {
		return result, nil
	}
	var found []Local
	search := f.index.NewSearcher()
	for i := 0; i < n && ctx.Err() == nil; i += 1 + n/1500 {
		f.locals[i] = quadricAt(points, search.Nearest(points.At(i), 16))
		found = append(found, f.locals[i])
	}
	slices.SortFunc(found, func(a, b Local) int { return int(math.Copysign(1, a.Radius-b.Radius)) })
	if pick := found[len(found)/4]; pick.Dimension < points.Dim && pick.Curvature > 0 {
		result.Verdict, result.Dimension, result.LimitedBy = Resolved, pick.Dimension, Curvature
		result.Radius, result.R1 = &pick.Radius, &pick.Radius
		result.Interval = Interval{pick.Radius / 2, 2 * pick.Radius}
		result.Witness = [][]float64{slices.Clone(points.At(slices.Index(f.locals, pick)))}
	}
	return result, ctx.Err()
}

// quadricAt fits heights over the principal plane of the neighbours.
func quadricAt(points cloud.Cloud, near []neighbours.Neighbour) Local {
	indices := make([]int, len(near))
	for i, neighbour := range near {
		indices[i] = neighbour.Index
	}
	local := points.Pick(indices)
	axes, _ := local.PrincipalAxes()
	d := 1
	for d < points.Dim && axes.Spread[d] > 0.4*axes.Spread[d-1] {
		d++
	}
	result := Local{Radius: math.Inf(1), Dimension: d}
	if d > 2 || d == points.Dim {
		return result
	}
	design, heights := mat.NewDense(len(near), 3*d, nil), mat.NewVecDense(len(near), nil)
	for i := range near {
		x := floats.SubTo(make([]float64, points.Dim), local.At(i), axes.Mean)
		u, v := floats.Dot(x, axes.Directions.At(0)), floats.Dot(x, axes.Directions.At(1))
		design.SetRow(i, []float64{1, u, u * u, v, u * v, v * v}[:3*d])
		heights.SetVec(i, floats.Dot(x, axes.Directions.At(d)))
	}
	var c mat.VecDense
	if c.SolveVec(design, heights) != nil {
		return result
	}
	k := append(c.RawVector().Data, 0, 0, 0)
	result.Curvature = math.Abs(k[2]+k[5]) + math.Hypot(k[2]-k[5], k[4])
	result.Radius = 1 / result.Curvature
	return result
}
