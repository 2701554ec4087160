package implicit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

// patchPoints is how many neighbours mark out the patch that a point stands for. A random sample leaves
// a hole of that size with a chance of about e^−20.
const patchPoints = 20

// coverage is the part of a zero set that the data reaches. It serves one goroutine.
type coverage struct {
	feet     cloud.Cloud
	searcher *neighbours.Searcher
}

// patch returns the neighbours of x and the distance to the last of them.
func (c coverage) patch(x []float64) ([]neighbours.Neighbour, float64) {
	near := c.searcher.Nearest(x, patchPoints+1)
	return near, near[len(near)-1].Distance
}

// typicalPatch is the median radius of a patch.
func (c coverage) typicalPatch() float64 {
	radii := vector(min(c.feet.Len(), 100))
	for i := range radii {
		_, radii[i] = c.patch(c.feet.At(i))
	}
	return quantile(radii, 0.5)
}

// gap gives the distance from x to the nearest foot, and the radius of that foot's patch.
func (c coverage) gap(x []float64) (distance, radius float64) {
	nearest := c.searcher.Nearest(x, 1)[0]
	_, radius = c.patch(c.feet.At(nearest.Index))
	return nearest.Distance, radius
}

// covers says whether x is in a gap that sampling explains.
func (c coverage) covers(x []float64) bool {
	distance, radius := c.gap(x)
	return distance <= 0.7*radius
}

// hasEdges says whether the zero set runs on past the data. From each site whose neighbours lie to one side,
// it steps the other way.
func (c coverage) hasEdges(m *manifold, sites []*site) bool {
	p := m.newProbe()
	away, step := vector(p.d), vector(p.n)
	return slices.ContainsFunc(sites, func(s *site) bool {
		near, radius := c.patch(s.x)
		copy(away, s.x)
		for _, neighbour := range near {
			floats.AddScaled(away, -1/float64(len(near)), c.feet.At(neighbour.Index))
		}
		lean := floats.Norm(apply(step, s.tangents, away), 2)
		if lean < 0.25*radius {
			return false
		}
		beyond := floats.AddScaledTo(vector(p.d), s.x, 1.5*radius/lean, combine(away, step, s.tangents))
		if !p.project(beyond, nil) {
			return false
		}
		distance, farRadius := c.gap(beyond)
		return distance > max(radius, farRadius)
	})
}

// fills says whether the points spread in every tangent direction around nearly all the sites, further than
// noise would carry them. A curve drawn on a torus satisfies the torus's equation too, and so do a few clusters.
func fills(points cloud.Cloud, sites []*site, dimension int, noise float64) bool {
	searcher := neighbours.New(points).NewSearcher()
	sites = sites[:min(len(sites), 100)]
	var eigen eigenSolver
	roundness := vector(len(sites))
	for i, s := range sites {
		near := searcher.Nearest(s.x, 4*dimension+4)
		if reach := 10 * noise; near[len(near)-1].Distance < reach {
			near = searcher.Within(s.x, reach)
		}
		variances, _ := eigen.solve(tangentCovariance(points, near, s, dimension), dimension)
		if variances[0] > 3*noise*noise {
			roundness[i] = variances[0] / variances[dimension-1]
		}
	}
	typical := 0.3 / math.Sqrt(float64(dimension))
	return quantile(roundness, 0.5) > typical && quantile(roundness, 0.05) > typical/8
}

func tangentCovariance(points cloud.Cloud, near []neighbours.Neighbour, s *site, dimension int) []float64 {
	along := cloud.New(len(near), dimension)
	for i, neighbour := range near {
		apply(along.At(i), s.tangents, points.At(neighbour.Index))
	}
	mean, covariance := along.Mean(), vector(dimension*dimension)
	for _, offset := range along.Rows() {
		floats.Sub(offset, mean)
		for k, v := range offset {
			floats.AddScaled(row(covariance, k, dimension), v/float64(len(near)), offset)
		}
	}
	return covariance
}

// scattered says whether no five of the strays lie within radius of one of them. Strays that keep together
// are a part of the shape that the fit has missed.
func scattered(strays cloud.Cloud, radius float64) bool {
	const group = 5
	if strays.Len() < group {
		return true
	}
	searcher := neighbours.New(strays).NewSearcher()
	return !slices.ContainsFunc(strays.Rows(), func(x []float64) bool {
		return len(searcher.NearestWithin(x, group, radius)) == group
	})
}
