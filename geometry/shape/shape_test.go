package shape

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

func mustParse(t *testing.T, spec string, dim int) Known {
	t.Helper()
	known, err := ParseIn(spec, dim)
	if err != nil {
		t.Fatal(err)
	}
	return known
}

var testSpecs = []string{"points:r=2", "circle", "sphere:r=0.5", "ellipse:a=3,b=1", "ellipse:a=1,b=2", "ellipse:a=1,b=1", "torus", "torus:R=1.5,r=1", "arcs", "arcs:a=3,b=1"}

func TestNearestIsOnTheShapeAndBeatsEverySample(t *testing.T) {
	for _, spec := range testSpecs {
		known, random := mustParse(t, spec, 4), rand.New(rand.NewPCG(1, 2))
		samples := known.Sample(3000, random)
		x, foot, again := make([]float64, 4), make([]float64, 4), make([]float64, 4)
		for range 200 {
			for i := range x {
				// Axes and the origin are where the nearest point stops being unique.
				x[i] = random.NormFloat64() * []float64{0, 1e-200, 1e-12, 1, 3}[random.IntN(5)]
			}
			distance := known.Nearest(foot, x)
			if !(math.Abs(distance-floats.Distance(x, foot, 2)) < 1e-12 && known.Nearest(again, foot) < 1e-12) {
				t.Fatalf("%s: %v has foot %v at distance %g", spec, x, foot, distance)
			}
			for i := range samples.Len() {
				if floats.Distance(x, samples.At(i), 2) < distance-1e-12 {
					t.Fatalf("%s: %v is nearer to %v than %v is", spec, samples.At(i), x, foot)
				}
			}
			least := math.Inf(1)
			for _, piece := range known.Components() {
				least = min(least, piece.Nearest(again, x))
			}
			if math.Abs(least-distance) > 1e-12 {
				t.Fatalf("%s: the components are %g from %v, the whole %g", spec, least, x, distance)
			}
		}
	}
}

// Every normal ray keeps its foot up to the radius, and some ray loses it soon after.
func TestRadiusIsWhereFeetStopBeingUnique(t *testing.T) {
	for _, spec := range testSpecs {
		known, random := mustParse(t, spec, 3), rand.New(rand.NewPCG(3, 4))
		x, foot, found := make([]float64, 3), make([]float64, 3), make([]float64, 3)
		lost, samples := false, known.Sample(3000, random)
		for i := range samples.Len() {
			copy(x, samples.At(i))
			for axis := range known.Form.Dim() {
				x[axis] += 1e-5 * random.NormFloat64()
			}
			gap := known.Nearest(foot, x)
			keepsFoot := func(length float64) bool {
				far := make([]float64, 3)
				floats.AddScaledTo(far, foot, length/gap, floats.SubTo(far, x, foot))
				return known.Nearest(found, far) > length*(1-1e-6)
			}
			if !keepsFoot(0.99 * known.Radius()) {
				t.Fatalf("%s: the normal at %v loses its foot inside the radius", spec, foot)
			}
			lost = lost || !keepsFoot(1.03*known.Radius())
		}
		if !lost {
			t.Errorf("%s: the radius is more than %g", spec, known.Radius())
		}
	}
}

func TestSamplesAreUniform(t *testing.T) {
	for _, c := range []struct {
		spec   string
		region func(x []float64) bool
		share  float64
	}{
		{"sphere", func(x []float64) bool { return x[2] > 0.5 }, 0.25},
		{"points", func(x []float64) bool { return x[0] > 0 }, 0.5},
		{"torus:R=2,r=1", func(x []float64) bool { return math.Hypot(x[0], x[1]) > 2 }, 0.5 + 1/(2*math.Pi)},
		{"arcs:a=3,b=1", func(x []float64) bool { return x[0] > 0 }, 0.75},
		{"ellipse:a=1000,b=1", func(x []float64) bool { return x[0] > 500 }, 0.25},
	} {
		const n = 100_000
		samples, count := mustParse(t, c.spec, 3).Sample(n, rand.New(rand.NewPCG(5, 6))), 0.0
		for i := range n {
			if c.region(samples.At(i)) {
				count++
			}
		}
		if math.Abs(count/n-c.share) > 0.006 {
			t.Errorf("%s: share %g, want %g", c.spec, count/n, c.share)
		}
	}
}

func TestPointsAreAShape(t *testing.T) {
	foot := make([]float64, 2)
	distance := OfPoints(cloud.Cloud{Dim: 2, Coords: []float64{0, 0, 10, 1, 20, 0}}).Nearest(foot, []float64{13, 5})
	if distance != 5 || foot[0] != 10 || foot[1] != 1 {
		t.Errorf("foot %v at distance %g", foot, distance)
	}
}

func TestParseNamesTheFault(t *testing.T) {
	for spec, want := range map[string]string{
		"cube": "the shapes are", "torus:R=1,r=1": "larger than r", "torus:q=1": "R=3,r=1", "torus:R=2,5": "R=3,r=1",
		"circle:r=NaN": "length", "circle:r=-1": "length", "circle:r": "needs a number", "ellipse:a=1,R=2": "twice",
		"sphere:n=1.5": "whole number", "sphere:n=1e9": "whole number", strings.Repeat("x", 999): "at most",
	} {
		if _, err := Parse(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q): %v; want a mention of %q", spec, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, spec := range append(testSpecs, " Torus : R = 2e3 , r=.5,", "sphere:dim=20,radius=2") {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		known, err := Parse(spec)
		if err != nil {
			return
		}
		if again, err := Parse(known.String()); err != nil || again != known {
			t.Fatalf("%q prints as %q, which reads as %v, %v", spec, known, again, err)
		}
		x := known.Sample(1, rand.New(rand.NewPCG(7, 8))).At(0)
		if distance := known.Nearest(make([]float64, len(x)), x); !(distance <= 1e-7*floats.Norm(x, 2)) || !(known.Radius() > 0) {
			t.Fatalf("%q: a sample is %g from it, and its radius is %g", spec, distance, known.Radius())
		}
	})
}

func ExampleParse() {
	torus, _ := Parse("torus:R=3,r=1")
	foot := make([]float64, 3)
	distance := torus.Nearest(foot, []float64{4.5, 0, 0})
	fmt.Println(torus.Radius(), foot, distance)
	// Output: 1 [4 0 0] 0.5
}
