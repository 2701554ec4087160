package embedding

import (
	"math/rand/v2"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/space"
)

// planted is the distances between n random points of a space. They cover a sphere, and spread over
// about a radius and a half of any other factor.
func planted(t *testing.T, signature string, n int, random *rand.Rand) metric.Matrix {
	t.Helper()
	s, err := space.Parse(signature)
	if err != nil {
		t.Fatal(err)
	}
	points := cloud.New(n, s.Width())
	for i := range n {
		for _, part := range s.Parts() {
			one, _ := space.New(part.Factor)
			x := part.Of(points.At(i))
			for k := range x {
				x[k] = random.NormFloat64()
				if part.Curvature < 0 {
					x[k] *= part.Radius()
				}
			}
			if part.Curvature > 0 {
				one.Project(x, x)
			} else {
				one.ExpOrigin(x, x)
			}
		}
	}
	table := cloud.New(n, n)
	for i := range n {
		for j := range i {
			table.At(i)[j] = s.Distance(points.At(i), points.At(j))
		}
	}
	m, err := metric.NewMatrix(table)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// randomTree joins each node to an earlier one.
func randomTree(t *testing.T, n int, length func() float64, random *rand.Rand) metric.Graph {
	t.Helper()
	edges := cloud.Cloud{Dim: 3}
	for i := 1; i < n; i++ {
		edges.Coords = append(edges.Coords, float64(random.IntN(i)), float64(i), length())
	}
	g, err := metric.GraphOf(edges)
	if err != nil {
		t.Fatal(err)
	}
	return g
}
