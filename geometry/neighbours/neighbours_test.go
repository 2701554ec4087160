package neighbours

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

func filled(n, dim int, value func() float64) cloud.Cloud {
	c := cloud.New(n, dim)
	for i := range c.Coords {
		c.Coords[i] = value()
	}
	return c
}

// turnedTorus lies in a random three-dimensional subspace of R^dim.
func turnedTorus(rng *rand.Rand, n, dim int) cloud.Cloud {
	basis, c := filled(3, dim, rng.NormFloat64), cloud.New(n, dim)
	for i := range n {
		u, v := 2*math.Pi*rng.Float64(), 2*math.Pi*rng.Float64()
		for j, x := range []float64{(3 + math.Cos(v)) * math.Cos(u), (3 + math.Cos(v)) * math.Sin(u), math.Sin(v)} {
			floats.AddScaled(c.At(i), x, basis.At(j))
		}
	}
	return c
}

func bruteForce(points cloud.Cloud, query []float64) []Neighbour {
	all := make([]Neighbour, points.Len())
	for i := range all {
		all[i].Index = i
		for j, v := range points.At(i) {
			all[i].Distance += (v - query[j]) * (v - query[j])
		}
		all[i].Distance = math.Sqrt(all[i].Distance)
	}
	slices.SortStableFunc(all, func(a, b Neighbour) int { return cmp.Compare(a.Distance, b.Distance) })
	return all
}

func same(a, b []Neighbour) bool {
	return slices.EqualFunc(a, b, func(p, q Neighbour) bool {
		return p.Index == q.Index && math.Abs(p.Distance-q.Distance) <= 1e-13*q.Distance
	})
}

func TestQueriesMatchBruteForce(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	digit := func() float64 { return float64(rng.IntN(3)) }
	for name, points := range map[string]cloud.Cloud{
		"one point":      filled(1, 7, rng.NormFloat64),
		"line":           filled(33, 1, rng.NormFloat64),
		"space":          filled(concurrentSize+5, 3, rng.NormFloat64),
		"full rank":      filled(700, 20, rng.NormFloat64),
		"turned":         turnedTorus(rng, 1500, 48),
		"duplicates":     filled(900, 2, digit),
		"projected ties": filled(900, 6, digit),
		"all equal":      filled(200, 9, func() float64 { return 4 }),
		"far away":       filled(500, 5, func() float64 { return 1e12 + rng.NormFloat64() }),
	} {
		searcher := New(points).NewSearcher()
		for trial := range 12 {
			query := slices.Clone(points.At(rng.IntN(points.Len())))
			query[0] += float64(trial % 3 * trial)
			want := bruteForce(points, query)
			for _, k := range []int{0, 1, 10, 300} {
				got := searcher.Nearest(query, k)
				if !same(got, want[:min(k, len(want))]) {
					t.Fatalf("%s: the %d nearest are %v", name, k, got)
				}
				if k == 0 {
					continue
				}
				radius, count := got[len(got)-1].Distance, len(got)
				for count < len(want) && want[count].Distance == want[count-1].Distance {
					count++
				}
				if got := searcher.Within(query, radius); !same(got, want[:count]) {
					t.Fatalf("%s: %d points within %v, want %d", name, len(got), radius, count)
				}
			}
		}
	}
}

func TestUnitsDoNotMatter(t *testing.T) {
	points := turnedTorus(rand.New(rand.NewPCG(2, 2)), 300, 9)
	want := bruteForce(points, points.At(7))[:20]
	for _, unit := range []float64{0x1p-700, 0x1p700} {
		scaled := points.Clone()
		floats.Scale(unit, scaled.Coords)
		got := New(scaled).NewSearcher().Nearest(scaled.At(7), 20)
		for i := range got {
			got[i].Distance /= unit
		}
		if !same(got, want) {
			t.Errorf("in units of %g: %v, want %v", unit, got, want)
		}
	}
}

func TestEmptyCloudHasNoNeighbours(t *testing.T) {
	if got := New(cloud.New(0, 2)).NewSearcher().Nearest([]float64{0, 0}, 3); len(got) != 0 {
		t.Errorf("found %v", got)
	}
}

func TestQueriesDoNotAllocate(t *testing.T) {
	points := turnedTorus(rand.New(rand.NewPCG(3, 3)), 2000, 16)
	searcher := New(points).NewSearcher()
	if n := testing.AllocsPerRun(10, func() { searcher.Nearest(points.At(5), 50) }); n != 0 {
		t.Errorf("%v allocations a query", n)
	}
}

func BenchmarkNearest(b *testing.B) {
	for _, size := range [][2]int{{1_000_000, 3}, {100_000, 48}} {
		points := turnedTorus(rand.New(rand.NewPCG(4, 4)), size[0], size[1])
		var index *Index
		b.Run(fmt.Sprintf("R%d/build", points.Dim), func(b *testing.B) {
			for b.Loop() {
				index = New(points)
			}
		})
		for _, k := range []int{10, 300} {
			b.Run(fmt.Sprintf("R%d/k=%d", points.Dim, k), func(b *testing.B) {
				searcher := index.NewSearcher()
				for i := 0; b.Loop(); i++ {
					searcher.Nearest(points.At(index.Order()[i%index.Len()]), k)
				}
			})
		}
	}
}

func ExampleSearcher_Nearest() {
	index := New(cloud.Cloud{Dim: 2, Coords: []float64{0, 0, 3, 4, 0, 1}})
	fmt.Println(index.NewSearcher().Nearest([]float64{0, 0}, 2))
	// Output: [{0 0} {2 1}]
}
