package transport

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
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

func mapped(c cloud.Cloud, f func(float64) float64) cloud.Cloud {
	c = c.Clone()
	for i, v := range c.Coords {
		c.Coords[i] = f(v)
	}
	return c
}

func expect(t *testing.T, name string, a, b cloud.Cloud, order int, want float64) {
	t.Helper()
	got, err := Solve(t.Context(), a, b, order, nil)
	if certified := math.Abs(got.Distance-want) <= 1e-9*want && math.Abs(got.LowerBound-want) <= 1e-9*want; err != nil || !certified {
		t.Errorf("%s, %d and %d points in R^%d: W%d = %v, %v; want %v", name, a.Len(), b.Len(), a.Dim, order, got, err, want)
	}
}

// hungarian repeats the points until both clouds have size of them, and matches these one to one
// by shortest augmenting paths.
func hungarian(a, b cloud.Cloud, size, order int) float64 {
	return hungarianBy(func(x, y []float64) float64 { return floats.Distance(x, y, 2) }, a, b, size, order)
}

func hungarianBy(length func(x, y []float64) float64, a, b cloud.Cloud, size, order int) float64 {
	table := make([]float64, size*size)
	for k := range table {
		table[k] = math.Pow(length(a.At(k/size%a.Len()), b.At(k%b.Len())), float64(order))
	}
	cost := func(i, j int) float64 { return table[i*size+j] }
	price, owner := make([]float64, size), slices.Repeat([]int{-1}, size)
	for start := range size {
		distance, via := slices.Repeat([]float64{math.Inf(1)}, size), make([]int, size)
		settled := make([]bool, size)
		at := -1
		for row, base := start, 0.0; row >= 0; row = owner[at] {
			if at >= 0 {
				base = distance[at] - cost(row, at) + price[at]
			}
			next := -1
			for j := range size {
				if settled[j] {
					continue
				}
				if d := base + cost(row, j) - price[j]; d < distance[j] {
					distance[j], via[j] = d, at
				}
				if next < 0 || distance[j] < distance[next] {
					next = j
				}
			}
			at, settled[next] = next, true
		}
		for j := range size {
			price[j] += min(distance[j]-distance[at], 0)
		}
		for ; via[at] >= 0; at = via[at] {
			owner[at] = owner[via[at]]
		}
		owner[at] = start
	}
	sum := 0.0
	for j, i := range owner {
		sum += cost(i, j)
	}
	return math.Pow(sum/float64(size), 1/float64(order))
}

func TestMatchesTheHungarianMethod(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	kinds := []func() float64{
		rng.NormFloat64,
		func() float64 { return 3 + 0.1*rng.Float64() },
		func() float64 { return float64(rng.IntN(4)) },
		func() float64 { return math.Exp(2 * rng.NormFloat64()) },
	}
	sizes := [][3]int{{1, 1, 1}, {1, 9, 9}, {2, 3, 6}, {7, 11, 77}, {33, 33, 33}, {90, 90, 90}, {70, 105, 210}, {132, 4, 132}}
	for trial := range 160 {
		size, dim, order := sizes[trial%len(sizes)], []int{1, 2, 3, 9, storedDim}[rng.IntN(5)], 1+rng.IntN(2)
		a, b := filled(size[0], dim, kinds[rng.IntN(4)]), filled(size[1], dim, kinds[rng.IntN(4)])
		expect(t, fmt.Sprint("trial ", trial), a, b, order, hungarian(a, b, size[2], order))
	}
}

func TestClosedForms(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	grid := cloud.New(900, 2)
	for i := range 900 {
		copy(grid.At(i), []float64{float64(i / 30), float64(i % 30)})
	}
	dyadic := func() float64 { return float64(rng.IntN(1<<12)) / (1 << 12) }
	for name, a := range map[string]cloud.Cloud{"grid": grid, "cube": filled(700, 3, dyadic), "wide": filled(500, 12, dyadic)} {
		for order := 1; order <= 2; order++ {
			expect(t, name+" twice", a, cloud.Cloud{Dim: a.Dim, Coords: slices.Repeat(a.Coords, 2)}, order, 0)
			for _, shift := range []float64{0x1p-40, 1, 0x1p30} {
				b := mapped(a, func(v float64) float64 { return v + shift })
				expect(t, fmt.Sprint(name, " shifted by ", shift), a, b, order, shift*math.Sqrt(float64(a.Dim)))
			}
		}
		// Scaling is the gradient of a convex function, and so an optimal map for W2.
		tripled := mapped(a, func(v float64) float64 { return 3 * v })
		expect(t, name+" scaled", a, tripled, 2, 2*floats.Norm(a.Coords, 2)/math.Sqrt(float64(a.Len())))
	}
}

// Two points share their nearest point, and the answer is tiny beside the cloud.
func TestAlmostEqualClouds(t *testing.T) {
	a := filled(400, 2, rand.New(rand.NewPCG(6, 6)).NormFloat64)
	b := a.Clone()
	copy(a.Coords, []float64{0, 0, 1e-12, 0})
	copy(b.Coords, []float64{2e-12, 0, 3e-12, 0})
	expect(t, "almost equal", a, b, 1, 4e-12/400)
	expect(t, "almost equal", a, b, 2, 2e-12*math.Sqrt(2.0/400))
}

// A far point that both clouds share costs nothing, yet its prices dwarf the answer twice over.
func TestASharedOutlier(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 10 {
		a, b := filled(100, 3, rng.Float64), filled(100, 3, rng.Float64)
		want := hungarian(a.Slice(1, 100), b.Slice(1, 100), 99, 2) * math.Sqrt(0.99)
		copy(a.At(0), []float64{1e20, 0, 0})
		copy(b.At(0), a.At(0))
		expect(t, "shared outlier", a, b, 2, want)
	}
}

func TestPointsOnALineInSpace(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	x, y := filled(601, 1, rng.NormFloat64), filled(450, 1, rng.ExpFloat64)
	slices.Sort(x.Coords)
	slices.Sort(y.Coords)
	lifted := func(c cloud.Cloud) cloud.Cloud {
		plane := cloud.New(c.Len(), 2)
		for i, v := range c.Coords {
			copy(plane.At(i), []float64{0.6 * v, 0.8 * v})
		}
		return plane
	}
	expect(t, "line", lifted(x), lifted(y), 1, costOnLine(x.Coords, y.Coords, 1))
	expect(t, "line", lifted(x), lifted(y), 2, math.Sqrt(costOnLine(x.Coords, y.Coords, 2)))
}

func TestUnitsOriginAndFarClustersDoNotMatter(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	dyadic := func() float64 { return float64(rng.IntN(1<<10)) / (1 << 10) }
	a, b := filled(150, 3, dyadic), filled(150, 3, dyadic)
	far := func(v float64) float64 { return v + 0x1p35 }
	doubled := func(c cloud.Cloud) cloud.Cloud {
		return cloud.Cloud{Dim: c.Dim, Coords: slices.Concat(c.Coords, mapped(c, far).Coords)}
	}
	for order := 1; order <= 2; order++ {
		want := hungarian(a, b, 150, order)
		for _, unit := range []float64{1e-250, 1e250} {
			convert := func(v float64) float64 { return v * unit }
			expect(t, "other units", mapped(a, convert), mapped(b, convert), order, want*unit)
		}
		expect(t, "far away", mapped(a, far), mapped(b, far), order, want)
		expect(t, "two clusters", doubled(a), doubled(b), order, want)
	}
}

func TestBadInputIsRefused(t *testing.T) {
	pair := cloud.New(2, 2)
	for want, b := range map[string]cloud.Cloud{
		"no points":  {Dim: 2},
		"the same":   cloud.New(2, 3),
		"not finite": {Dim: 2, Coords: []float64{0, math.NaN()}},
		"too many":   cloud.New(MaxPoints+1, 2),
		"too large":  {Dim: 2, Coords: []float64{math.MaxFloat64, math.MaxFloat64}},
	} {
		if _, err := Wasserstein(t.Context(), pair, b, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one that says %q", err, want)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Wasserstein(ctx, pair, pair, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("error %v after cancelling", err)
	}
}

// In R³ a unit vector's projection on a random direction is uniform on [−1, 1].
func TestSlicedDistanceOfAShift(t *testing.T) {
	a := filled(40, 3, rand.New(rand.NewPCG(5, 5)).NormFloat64)
	b := mapped(cloud.Cloud{Dim: 3, Coords: slices.Repeat(a.Coords, 3)}, func(v float64) float64 { return v + 2 })
	got, err := Sliced(t.Context(), a, b, 4000, 7)
	if want := math.Sqrt(3); err != nil || math.Abs(got-want) > 0.03*want {
		t.Errorf("%v, %v; want %v", got, err, want)
	}
	if again, _ := Sliced(t.Context(), a, b, 4000, 7); again != got {
		t.Errorf("the same seed gave %v and %v", got, again)
	}
}

func ExampleWasserstein() {
	a := cloud.Cloud{Dim: 2, Coords: []float64{0, 0}}
	b := cloud.Cloud{Dim: 2, Coords: []float64{3, 4, 0, 1}}
	fmt.Println(Wasserstein(context.Background(), a, b, 1))
	// Output: 3 <nil>
}
