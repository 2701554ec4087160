package atlas

import (
	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
)

// A summary of a wide cloud reads about summaryValues coordinates, which takes a fraction of a second,
// but at least fewestSummarised points.
const summaryValues, fewestSummarised = 1 << 21, 128

// BoundedHead returns the first count points, or fewer where they have very many coordinates.
func BoundedHead(points cloud.Cloud, count int) cloud.Cloud {
	return points.Head(min(count, max(summaryValues/points.Dim, fewestSummarised)))
}

// LeadingAxes returns about the first count principal axes of finite points, in time linear in their
// dimension. Where the points span fewer directions, it may return only those.
func LeadingAxes(points cloud.Cloud, count int) cloud.Axes {
	if points.Dim <= count {
		// Finite points always have axes.
		axes, _ := points.PrincipalAxes()
		return axes
	}
	mean, offsets := points.Mean(), points.Clone()
	for i := range offsets.Len() {
		floats.Sub(offsets.At(i), mean)
	}
	// Subspace iteration, from the points' own offsets so that turning the cloud turns the answer.
	n := offsets.Len()
	span := orthonormal(offsets.Slice(max(0, n-count), n).Clone())
	reduced := cloud.New(n, span.Len())
	// Each point is read once a pass, since a wide cloud is far larger than the processor's cache.
	project := func(i int) []float64 {
		for a := range span.Len() {
			reduced.At(i)[a] = kernel.Dot(offsets.At(i), span.At(a))
		}
		return reduced.At(i)
	}
	for range 2 {
		next := cloud.New(span.Len(), points.Dim)
		for i := range n {
			for a, along := range project(i) {
				kernel.Axpy(next.At(a), along, offsets.At(i))
			}
		}
		span = orthonormal(next)
	}
	for i := range n {
		project(i)
	}
	within, _ := reduced.PrincipalAxes()
	axes := cloud.Axes{Mean: mean, Spread: within.Spread, Directions: cloud.New(span.Len(), points.Dim)}
	for a := range span.Len() {
		kernel.Combine(axes.Directions.At(a), within.Directions.At(a), span.Coords, span.Dim)
	}
	return axes
}

// orthonormal runs Gram–Schmidt in place. A vector that adds no direction becomes zero.
func orthonormal(vectors cloud.Cloud) cloud.Cloud {
	for a := range vectors.Len() {
		v := vectors.At(a)
		before := length(v)
		for range 2 {
			for b := range a {
				kernel.Axpy(v, -kernel.Dot(v, vectors.At(b)), vectors.At(b))
			}
		}
		if after := length(v); after > 1e-13*before {
			floats.Scale(1/after, v)
		} else {
			clear(v)
		}
	}
	return vectors
}

func indicesOf(near []neighbours.Neighbour) []int {
	indices := make([]int, len(near))
	for i, neighbour := range near {
		indices[i] = neighbour.Index
	}
	return indices
}
