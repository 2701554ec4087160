package sectional

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/space"
)

// expect checks the verdict, the signature's start and, unless it is NaN, that the interval holds curvature.
func expect(t *testing.T, r Result, err error, verdict Verdict, signature string, curvature float64) {
	t.Helper()
	if err != nil || r.Verdict != verdict || !strings.HasPrefix(r.Signature, signature) {
		t.Fatalf("%+v, %v; want %s, %s", r, err, verdict, signature)
	}
	if _, err := space.Parse(r.Signature); signature != "" && err != nil {
		t.Error(err)
	}
	if !math.IsNaN(curvature) && (*r.Interval[0] > curvature || *r.Interval[1] < curvature) {
		t.Errorf("the interval [%g, %g] misses %g", *r.Interval[0], *r.Interval[1], curvature)
	}
}

func TestOneTriangleGivesItsCurvature(t *testing.T) {
	// The median am is perpendicular to bc, so Pythagoras' theorem of each plane gives the sides.
	const am, bc = 0.1, 0.12
	for k, side := range map[float64]float64{
		4:     math.Acos(math.Cos(2*am)*math.Cos(bc)) / 2,
		0:     math.Hypot(am, bc/2),
		-0.25: 2 * math.Acosh(math.Cosh(am/2)*math.Cosh(bc/4)),
	} {
		shape := triangle{ab: side, ac: side, bc: bc, am: am, bm: bc / 2, cm: bc / 2}
		if low, high := shape.curvatures(); math.Abs(low-k) > 1e-4 || math.Abs(high-k) > 1e-4 {
			t.Errorf("curvature %v: got [%v, %v]", k, low, high)
		}
		xi := am*am + bc*bc/4 - side*side
		if got, _ := shape.xi(0); math.Abs(got-2*xi/(am*bc)) > 1e-7 || math.Abs(xi-k*am*am*bc*bc/12) > 0.01*math.Abs(xi)+1e-15 {
			t.Errorf("curvature %v: the angle is %v and ξ is %v", k, got, xi)
		}
	}
}

func TestClouds(t *testing.T) {
	for i, c := range []struct {
		name      string
		shape     shape
		n         int
		verdict   Verdict
		signature string
		curvature float64
	}{
		{"sphere", sphere(2), 400, Positive, "s2", 1},
		{"noisy sphere", sphere(2).noisy(0.02), 600, Positive, "s2", 1},
		{"three-sphere", sphere(3), 800, Positive, "s3", 1},
		{"square", square, 500, Flat, "e2", 0},
		{"normal", normal(2), 500, Flat, "e2", 0},
		{"rolled sheet", swissRoll, 1200, Flat, "e2", 0},
		{"saddle", saddle, 500, Negative, "h2", math.NaN()},
		{"branches", branches, 600, Negative, "h2", math.NaN()},
		{"circle", sphere(1), 300, Unclear, "", math.NaN()},
		{"sparse", normal(10), 300, Unclear, "", math.NaN()},
		{"few", sphere(2), 30, Unclear, "", math.NaN()},
		{"flat torus", flatTorus, 600, Unclear, "", math.NaN()},
		{"bowl", bowl, 600, Positive, "s2", math.NaN()},
	} {
		for j, scale := range []float64{1e-4, 300} {
			t.Run(fmt.Sprint(c.name, "×", scale), func(t *testing.T) {
				rng := rand.New(rand.NewPCG(uint64(i), uint64(j)))
				r, err := OfCloud(t.Context(), c.shape.sample(c.n, scale, rng), rng.Uint64())
				expect(t, r, err, c.verdict, c.signature, c.curvature/scale/scale)
			})
		}
	}
}

// Too few points on a rolled sheet leave holes and cut corners, which must not pass for curvature.
func TestSparseRollGetsNoSign(t *testing.T) {
	for seed := range uint64(8) {
		r, err := OfCloud(t.Context(), shape(swissRoll).sample(500, 1, rand.New(rand.NewPCG(seed, 500))), seed)
		if err != nil || r.Verdict == Positive || r.Verdict == Negative {
			t.Errorf("seed %d: %+v, %v", seed, r, err)
		}
	}
}

func TestRepeatsAndPieces(t *testing.T) {
	points := sphere(2).sample(300, 1, rand.New(rand.NewPCG(1, 1)))
	r, err := OfCloud(t.Context(), cloud.Cloud{Dim: 3, Coords: slices.Repeat(points.Coords, 20)}, 1)
	expect(t, r, err, Positive, "s2", 1)
	for i := range 150 {
		points.At(i)[0] += 50
	}
	if r, err = OfCloud(t.Context(), points, 1); err != nil || r.Curvature != nil || !strings.Contains(r.Note, "pieces") {
		t.Errorf("two far spheres: %+v, %v", r, err)
	}
}

func TestRepeatsWithJitterChangeNothing(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 3))
	for _, c := range []struct {
		shape     shape
		verdict   Verdict
		signature string
		curvature float64
	}{{sphere(2), Positive, "s2", 1}, {square, Flat, "e2", 0}, {saddle, Negative, "h2", math.NaN()}} {
		for _, jitter := range []float64{1e-6, 2e-3, 1e-2} {
			records, most := cloud.Cloud{Dim: 3}, 2+rng.IntN(4)
			for range 500 {
				place := c.shape(rng)
				again := shape(func(*rand.Rand) []float64 { return slices.Clone(place) }).noisy(jitter)
				records.Coords = append(records.Coords, again.sample(most-rng.IntN(most-1), 1, rng).Coords...)
			}
			r, err := OfCloud(t.Context(), records, rng.Uint64())
			expect(t, r, err, c.verdict, c.signature, c.curvature)
		}
	}
	if r, err := OfCloud(t.Context(), cloud.Cloud{Dim: 2}, 1); err != nil || r.Verdict != Unclear {
		t.Errorf("no points: %+v, %v", r, err)
	}
}

// lattice joins each node of a square of nodes to those that the steps lead to, and names them at random.
func lattice(side int, steps [][2]int, rng *rand.Rand) cloud.Cloud {
	edges, names := cloud.Cloud{Dim: 2}, rng.Perm(side*side)
	for node, name := range names {
		for _, step := range steps {
			if i, j := node/side+step[0], node%side+step[1]; i < side && j < side {
				edges.Coords = append(edges.Coords, float64(name), float64(names[i*side+j]))
			}
		}
	}
	return edges
}

func TestLatticesAreFlatOrTooSmallToTell(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, steps := range [][][2]int{{{0, 1}, {1, 0}}, {{0, 1}, {1, 0}, {1, 1}}} {
		for _, side := range []int{6 + rng.IntN(6), 26 + rng.IntN(10)} {
			edges := lattice(side, steps, rng)
			g, _ := metric.GraphOf(edges)
			matrix := cloud.New(len(g), len(g))
			for node := range g {
				g.From(matrix.At(node), node)
			}
			for _, measure := range []func() (Result, error){
				func() (Result, error) { return OfGraph(t.Context(), edges, rng.Uint64()) },
				func() (Result, error) { return OfMatrix(t.Context(), matrix, rng.Uint64()) },
			} {
				if r, err := measure(); side > 20 || r.Verdict != Unclear {
					expect(t, r, err, Flat, "e2", 0)
				}
			}
		}
	}
}

func TestEdgeListsAreToldFromPointsWithWholeCoordinates(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	tree, grid, ring, scatter := cloud.Cloud{Dim: 3}, cloud.Cloud{Dim: 2}, cloud.Cloud{Dim: 2}, cloud.Cloud{Dim: 2}
	for i := range 400 {
		sin, cos := math.Sincos(float64(i))
		tree.Coords = append(tree.Coords, float64(rng.IntN(i+1)), float64(i+1), 0.1+rng.Float64())
		grid.Coords = append(grid.Coords, float64(i/20), float64(20+i%20))
		ring.Coords = append(ring.Coords, math.Round(100+80*cos), math.Round(300+80*sin))
		scatter.Coords = append(scatter.Coords, float64(rng.IntN(1000)), float64(rng.IntN(1000)))
	}
	if !metric.IsEdgeList(tree) || !metric.IsEdgeList(lattice(12, [][2]int{{0, 1}, {1, 0}}, rng)) || slices.ContainsFunc([]cloud.Cloud{grid, ring, scatter}, metric.IsEdgeList) {
		t.Error("a graph was taken for a cloud, or a cloud for a graph")
	}
	r, err := OfGraph(t.Context(), tree, 1)
	expect(t, r, err, Negative, "h2", math.NaN())
	if r, err := OfGraph(t.Context(), scatter, 1); err != nil || !strings.Contains(r.Note, "pieces") {
		t.Errorf("scattered edges: %+v, %v", r, err)
	}
}

func TestMetrics(t *testing.T) {
	for i, c := range []struct {
		shape     shape
		distance  func(x, y []float64) float64
		verdict   Verdict
		signature string
		curvature float64
	}{
		{sphere(2), arc, Positive, "s2:0.25", 0.25},
		{sphere(5), arc, Positive, "s5:0.25", 0.25},
		{square, straight, Flat, "e2", 0},
		{normal(7), straight, Flat, "e7", 0},
		{disc(0.5), poincare, Negative, "h2:-0.25", -0.25},
		{disc(5), poincare, Negative, "h2:-0.25", -0.25},
	} {
		for _, n := range []int{30, 200} {
			t.Run(fmt.Sprint(c.signature, "/", n), func(t *testing.T) {
				points := c.shape.sample(n, 1, rand.New(rand.NewPCG(uint64(i), uint64(n))))
				r, err := OfMetric(t.Context(), n, func(i, j int) float64 { return 2 * c.distance(points.At(i), points.At(j)) }, 1)
				expect(t, r, err, c.verdict, c.signature, c.curvature)
			})
		}
	}
}

func TestTrees(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	// The leaves of a full binary tree have no point between any two of them.
	leaves := cloud.New(64, 64)
	for k := range leaves.Coords {
		leaves.Coords[k] = 2 * math.Ceil(math.Log2(float64(k/64^k%64+1)))
	}
	for _, matrix := range []cloud.Cloud{randomTree(15, rng.Float64, rng), randomTree(150, func() float64 { return 1 }, rng), leaves} {
		r, err := OfMatrix(t.Context(), matrix, 1)
		expect(t, r, err, Negative, "h2", math.NaN())
		if !metric.IsMatrix(matrix) || r.Curvature != nil {
			t.Errorf("a tree of %d nodes: %+v", matrix.Len(), r)
		}
	}
}

func TestFaultyMatricesAreNamed(t *testing.T) {
	for want, entries := range map[string][]float64{
		"square":       {0, 1, 1, 0, 2, 2},
		"not negative": {0, -1, -1, 0},
		"from itself":  {1, 2, 2, 0},
		"symmetric":    {0, 1, 2, 0},
	} {
		if _, err := OfMatrix(t.Context(), cloud.Cloud{Dim: 2, Coords: entries}, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one that says %q", err, want)
		}
	}
}

func ExampleOfMetric() {
	places := sphere(2).sample(50, 1, rand.New(rand.NewPCG(1, 1)))
	const radius = 2
	result, _ := OfMetric(context.Background(), places.Len(), func(i, j int) float64 {
		return radius * arc(places.At(i), places.At(j))
	}, 1)
	fmt.Println(result.Verdict, result.Signature)
	// Output: positive s2:0.25
}
