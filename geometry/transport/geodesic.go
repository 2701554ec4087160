//go:build !js

// The site has no curved spaces, and is spared their download.

package transport

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/kernel"
)

// SolveOn is Solve for points of a space, with its geodesic distance in place of the straight one.
func SolveOn(
	ctx context.Context, s space.Space, a, b cloud.Cloud, order int, progress func(stage string, done float64),
) (Result, error) {
	if a.Dim != s.Width() {
		return Result{}, fmt.Errorf("a point of %s has %d coordinates, and these have %d", s, s.Width(), a.Dim)
	}
	c := cost{order: order}
	if slices.ContainsFunc(s.Parts(), func(p space.Part) bool { return !p.Linear() }) {
		c.geodesic = s.Distance
	}
	if parts := s.Parts(); len(parts) == 1 && parts[0].Kind == space.Sphere {
		if curvature := parts[0].Curvature; liesOnSphere(a, curvature) && liesOnSphere(b, curvature) {
			c.sphere = curvature
		}
	}
	return c.solve(ctx, a, b, progress)
}

// liesOnSphere reports whether the points are so exactly on the sphere that their chords fix their arcs.
func liesOnSphere(points cloud.Cloud, curvature float64) bool {
	const rounding = 1e-14
	isOff := func(x []float64) bool { return !(math.Abs(curvature*kernel.Dot(x, x)-1) <= rounding) }
	return !slices.ContainsFunc(points.Rows(), isOff)
}

// A Report is a Result and what it is of.
type Report struct {
	Result
	Order  int    `json:"order"`
	Points [2]int `json:"points"`
	// Manifold is empty for straight distances.
	Manifold string `json:"manifold,omitempty"`
	// Degrees is the Distance in degrees, where that is an angle in radians.
	Degrees *float64 `json:"degrees,omitempty"`
}

// Compare is SolveOn, or Solve if the space is nil.
func Compare(
	ctx context.Context, s *space.Space, a, b cloud.Cloud, order int, progress func(stage string, done float64),
) (r Report, err error) {
	r.Order, r.Points = order, [2]int{a.Len(), b.Len()}
	if s == nil {
		r.Result, err = Solve(ctx, a, b, order, progress)
		return r, err
	}
	r.Manifold = s.String()
	r.Result, err = SolveOn(ctx, *s, a, b, order, progress)
	if !slices.ContainsFunc(s.Parts(), func(p space.Part) bool { return !p.Angular() }) {
		r.Degrees = new(r.Distance * 180 / math.Pi)
	}
	return r, err
}
