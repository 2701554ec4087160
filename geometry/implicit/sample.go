package implicit

import (
	"context"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	mostSampled = 4000
	// flatRadius is the local radius given to flat parts, in units of the extent.
	flatRadius = 1e6
)

// Sample holds points spread over a zero set. At each it has the largest normal curvature, and the radius of the
// widest ball that touches the set there and holds none of the other points.
type Sample struct {
	Points            cloud.Cloud
	Curvatures, Radii []float64
}

// Sample picks up to a few thousand regular points of the set. A singular set may have none.
func (z *ZeroSet) Sample(ctx context.Context) (Sample, error) {
	if len(z.sites) == 0 {
		return Sample{Points: cloud.Cloud{Dim: len(z.Singular[0])}}, nil
	}
	sites := z.manifold.spreadOut(z.sites, mostSampled)
	sample := Sample{Points: sitePoints(sites), Curvatures: vector(len(sites)), Radii: vector(len(sites))}
	err := parallel.For(ctx, len(sites), 64, func(_, from, to int) {
		for i := from; i < to; i++ {
			ball := largestBall(sites[i], sites)
			sample.Curvatures[i] = sites[i].curvature
			sample.Radii[i] = min(max(min(1/sites[i].curvature, ball), z.Radius()), flatRadius*z.manifold.extent)
		}
	})
	return sample, err
}
