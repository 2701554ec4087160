package embedding

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/metric"
	"github.com/tubular/tubular/geometry/space"
)

func embed(t *testing.T, m metric.Metric, options Options) *Result {
	t.Helper()
	r, err := Embed(t.Context(), m, options)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestTheGradientIsTheLossesSlope(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	e := embedder{Metric: randomTree(t, 60, random.Float64, random), random: random}
	if err := e.chooseNodes(t.Context()); err != nil {
		t.Fatal(err)
	}
	p, _ := measurePairs(t.Context(), e, e.chosen, 21, func(float64) {})
	p.near = e.localPairs(p.landmarks)
	l := &layout{}
	for _, f := range []factor{{2, 1.5, anySign}, {3, -2, sameSign}, {1, 0, fixed}, {2, -0.01, anySign}, {2, -100, sameSign}} {
		block := cloud.New(p.nodes, f.dim)
		for k := range block.Coords {
			block.Coords[k] = 2*random.Float64() - 1
		}
		l.add(f, block)
	}
	// One point presses on the rim.
	copy(l.blocks[4].At(30), []float64{1.45, 0})
	o, x := newObjective(p, l.factors), l.argument()
	o.softness = 0.1
	gradient, unused := make([]float64, len(x)), make([]float64, len(x))
	if _, err := o.evaluate(t.Context(), gradient, x); err != nil {
		t.Fatal(err)
	}
	for k := range x {
		const step = 1e-5
		lossAt := func(shift float64) float64 {
			moved := slices.Clone(x)
			moved[k] += shift
			loss, _ := o.evaluate(t.Context(), unused, moved)
			return loss
		}
		if slope := (lossAt(step) - lossAt(-step)) / (2 * step); !(math.Abs(slope-gradient[k]) < 2e-3*(1+math.Abs(slope))) {
			t.Errorf("entry %d of %d is %g, and the slope %g", k, len(x), gradient[k], slope)
		}
	}
}

func TestPlantedSignaturesAreFound(t *testing.T) {
	for k, signature := range []string{"s2,h2", "h3:-0.25,e1", "s1:4,s1", "e3"} {
		want, _ := space.Parse(signature)
		r := embed(t, planted(t, signature, 60, rand.New(rand.NewPCG(uint64(k), 2))), Options{Dimension: want.Dim(), Seed: 1})
		if r.Manifold.String() != signature || r.Distortion > 1e-5 {
			t.Errorf("%s came out as %s, with the distortion %g", signature, r.Manifold, r.Distortion)
		}
	}
}

func TestAGivenSignatureKeepsItsModelsAndWrittenCurvatures(t *testing.T) {
	for k, c := range []struct{ planted, asked, want string }{
		{"s2:0.5,h2:-2", "p2,d2", "p2:-2,d2:0.5"},
		{"h2:-3", "u2", "u2:-3"},
		{"s1,s1", "t2", "t2"},
		{"s2:1e-18", "s2", "s2:1e-18"},
		{"h2:-1e18", "h2", "h2:-1e+18"},
		{"s2:4", "s2:1", "s2"},
	} {
		r := embed(t, planted(t, c.planted, 40, rand.New(rand.NewPCG(uint64(k), 3))), Options{Manifold: c.asked, Seed: 1})
		if r.Manifold.String() != c.want || (r.Distortion < 1e-5) == (c.asked == "s2:1") {
			t.Errorf("%+v came out as %s, with the distortion %g", c, r.Manifold, r.Distortion)
		}
	}
}

// byTheBook is the distortion on one hyperboloid, from the plain Lorentz product.
func byTheBook(m metric.Metric, r *Result, sources int) float64 {
	k, row := r.Manifold.Parts()[0].Curvature, make([]float64, m.Len())
	var sum, count float64
	for i := range sources {
		i *= m.Len() / sources
		m.From(row, i)
		for j, d := range row {
			if x, y := r.Points.At(i), r.Points.At(j); d > 0 {
				sum += math.Abs(math.Acosh(max(k*(dot(x[1:], y[1:])-x[0]*y[0]), 1))/math.Sqrt(-k)/d - 1)
				count++
			}
		}
	}
	return sum / count
}

func TestATreeGoesFarOutAndKeepsItsDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	tree := randomTree(t, 120, func() float64 { return 0.5 + random.Float64() }, random)
	for signature, most := range map[string]float64{"h2": 0.04, "h5": 0.015} {
		r := embed(t, tree, Options{Manifold: signature, Seed: 1})
		if want := byTheBook(tree, r, 120); r.Distortion > most || math.Abs(r.Distortion-want) > 1e-6 || r.Sampled || r.Pairs != 120*119/2 {
			t.Errorf("%s: %+v, and by the book %g", r.Manifold, r.Accuracy, want)
		}
	}
}

func TestALargeGraphIsSampledHonestly(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	tree := randomTree(t, exactNodes+1, func() float64 { return 1 }, random)
	l := &layout{}
	l.add(factor{curvature: -1}, cloud.New(tree.Len(), 2))
	for k := range l.blocks[0].Coords {
		l.blocks[0].Coords[k] = 3 * random.NormFloat64()
	}
	r := &Result{}
	r.Manifold, _ = space.Parse("h2")
	r.Points = l.pointsOn(r.Manifold, 1, span(0, tree.Len()))
	if err := r.measure(t.Context(), tree, random, func(float64) {}); err != nil {
		t.Fatal(err)
	}
	if want := byTheBook(tree, r, 1000); !r.Sampled || math.Abs(r.Distortion-want) > 3**r.StandardError || *r.StandardError > want/20 {
		t.Errorf("%g ± %g, and from many more sources %g", r.Distortion, *r.StandardError, want)
	}
}

func TestLandmarksAndNeighboursPlaceEveryNode(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	e := embedder{Metric: planted(t, "s2,h2", 300, random), dim: 4, random: random}
	e.signature, _ = parseSignature("s2,h2")
	if err := e.chooseNodes(t.Context()); err != nil {
		t.Fatal(err)
	}
	all, _ := measurePairs(t.Context(), e, e.chosen, 40, func(float64) {})
	all.near = e.localPairs(all.landmarks)
	all.divide(e.unit)
	field, err := search{all.first(40), e.factors(e.unit), 4, random}.run(t.Context(), func(float64) {})
	if err != nil {
		t.Fatal(err)
	}
	field[0].grow(all, random)
	if err := field[0].polish(t.Context(), all, polish, func() {}); err != nil || field[0].distortion > 1e-4 {
		t.Errorf("distortion %g, %v", field[0].distortion, err)
	}
}

func TestASeedGivesOneResultOnAnyNumberOfCores(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	tree := randomTree(t, 330, random.Float64, random)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := embed(t, tree, Options{Manifold: "e2", Seed: 3})
	runtime.GOMAXPROCS(3)
	if together := embed(t, tree, Options{Manifold: "e2", Seed: 3}); !slices.Equal(alone.Points.Coords, together.Points.Coords) {
		t.Error("the points differ")
	}
}

func TestTinySetsAndCopies(t *testing.T) {
	for _, line := range [][]float64{{0, 1}, {0, 1, 3}, {0, 0, 0, 2, 2, 5}} {
		for _, options := range []Options{{Dimension: 1}, {Dimension: 7}, {Manifold: "s2,h2"}} {
			if r := embed(t, metric.Straight{Cloud: cloud.Cloud{Dim: 1, Coords: line}}, options); !(r.Distortion < 1e-4) {
				t.Errorf("%v in %s: distortion %g", line, r.Manifold, r.Distortion)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	line := func(values ...float64) metric.Metric {
		return metric.Straight{Cloud: cloud.Cloud{Dim: 1, Coords: values}}
	}
	for want, c := range map[string]struct {
		metric.Metric
		Options
	}{
		"either":      {line(0, 1), Options{}},
		"from 1 to":   {line(0, 1), Options{Dimension: -2}},
		"cannot read": {line(0, 1), Options{Manifold: "ball"}},
		"lie apart":   {line(4, 4), Options{Dimension: 2}},
		"nearer to 1": {line(0, 1e20), Options{Dimension: 2}},
		"not finite":  {metric.Graph{nil, nil}, Options{Dimension: 2}},
	} {
		if _, err := Embed(t.Context(), c.Metric, c.Options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want one that says %q", err, want)
		}
	}
}

func TestEveryStageStopsWhenCancelled(t *testing.T) {
	for _, last := range []string{"finding", "comparing", "fitting", "measuring the"} {
		ctx, cancel := context.WithCancel(t.Context())
		_, err := Embed(ctx, planted(t, "s2", 16, rand.New(rand.NewPCG(8, 8))), Options{Manifold: "e2", Progress: func(stage string, _ float64) {
			if strings.HasPrefix(stage, last) {
				cancel()
			}
		}})
		cancel()
		if !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled while %s: %v", last, err)
		}
	}
}

func ExampleEmbed() {
	ring := cloud.Cloud{Dim: 2}
	for node := range 20 {
		ring.Coords = append(ring.Coords, float64(node), float64((node+1)%20))
	}
	graph, _ := metric.GraphOf(ring)
	result, _ := Embed(context.Background(), graph, Options{Dimension: 1, Seed: 1})
	circle := result.Manifold.Parts()[0]
	fmt.Printf("a %s of length %.1f, with distortion %.3f\n", circle.Name(), 2*math.Pi*circle.Radius(), result.Distortion)
	// Output: a sphere of length 20.0, with distortion 0.000
}

func TestAFactorThatShrinksStaysInRangeAndIsTidiedAway(t *testing.T) {
	for _, freedom := range []freedom{anySign, sameSign} {
		shrunk := factor{2, 1, freedom}
		shrunk.curvature, _ = shrunk.at(800)
		l := &layout{}
		l.add(shrunk, cloud.Cloud{Dim: 2, Coords: []float64{1, 2, 3, 4}})
		if _, err := (signature{}).spaceOf(l, 1000); err != nil {
			t.Error(err)
		}
		if tidied := l.tidy(); tidied.factors[0].curvature != 0 || norm(tidied.blocks[0].Coords) != 0 {
			t.Errorf("it became %v at %v", tidied.factors, tidied.blocks)
		}
	}
}
