package reach_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/testshapes"
)

// wantRefusal checks the verdict, and that the answer is still of use. truth is the radius, or 0.
func wantRefusal(t *testing.T, result *reach.Result, verdict reach.Verdict, truth float64) {
	t.Helper()
	if result.Verdict != verdict || result.Radius != nil || result.Reason == "" {
		t.Fatalf("%s (%s) in %v, want %s", result.Verdict, result.Reason, result.Interval, verdict)
	}
	if high := result.Interval.High; high < truth || math.IsInf(high, 1) || result.Dimension < 1 || result.LocalRadius.P05 == nil {
		t.Errorf("bound %g for the radius %g, dimension %d, quantiles %+v", high, truth, result.Dimension, result.LocalRadius)
	}
}

func TestSingularShapes(t *testing.T) {
	for _, shape := range testshapes.Singular() {
		for _, noise := range []float64{0, 0.003} {
			t.Run(shape.Name, func(t *testing.T) {
				result := measure(t, shape.Sample(shape.Points, noise, 1))
				if wantRefusal(t, result, reach.Singular, 0); len(result.Witness) == 0 || result.Dimension != shape.Dim {
					t.Errorf("witness %v, dimension %d", result.Witness, result.Dimension)
				}
			})
		}
	}
}

func TestSingularWitnessesAreAtTheCorners(t *testing.T) {
	for _, place := range measure(t, testshapes.Singular()[0].Sample(2000, 0, 1)).Witness {
		if floats.Norm(place, 2) < 0.97 {
			t.Errorf("%v is at no corner of the square", place)
		}
	}
}

func TestMixedDimensions(t *testing.T) {
	sphere := testshapes.Shape{Dim: 2, Pieces: []testshapes.Piece{testshapes.Ball(0, 1)}}
	stick := generate(500, func(_ int, random *rand.Rand) []float64 { return []float64{1 + random.Float64(), 0, 0} })
	wantRefusal(t, measure(t, join(sphere.Sample(2000, 0, 1), stick)), reach.Singular, 0)
}

func TestTooFewPoints(t *testing.T) {
	for name, n := range map[string]int{"flower": 100, "thin ellipse": 15, "trefoil": 30, "coil": 120, "bumpy sphere": 60} {
		t.Run(name, func(t *testing.T) {
			shape := testshapes.Named(name)
			result := measure(t, shape.Sample(n, 0, 1))
			if wantRefusal(t, result, reach.Sparse, shape.Radius()); result.PointsNeeded <= n {
				t.Errorf("%d points are said to be needed", result.PointsNeeded)
			}
		})
	}
}

func TestATubeFinerThanItsPointsIsNotANoisyCurve(t *testing.T) {
	wantRefusal(t, measure(t, generate(1000, func(_ int, random *rand.Rand) []float64 {
		u, v := 2*math.Pi*random.Float64(), 2*math.Pi*random.Float64()
		r := 1 + 0.2*math.Cos(3*u) + 0.01*math.Cos(v)
		return []float64{r * math.Cos(u), r * math.Sin(u), 0.01 * math.Sin(v)}
	})), reach.Sparse, 0.01)
}

func TestNoise(t *testing.T) {
	blob := testshapes.Named("blob")
	wantRefusal(t, measure(t, blob.Sample(3000, 0.1, 1)), reach.Noisy, 0.45)
	wantRefusal(t, measure(t, testshapes.Turn(blob.Sample(3000, 0.25, 1), 10, 1)), reach.Noisy, 0.45)
	wantRefusal(t, measure(t, testshapes.Named("torus").Sample(3000, 0.5, 1)), reach.Noisy, 1)
	for _, dim := range []int{1, 2, 3, 80} {
		result := measure(t, box(2000, dim, 1))
		if wantRefusal(t, result, reach.Noisy, 0); result.Dimension != dim || result.FittedNoise != nil {
			t.Errorf("a cube of dimension %d has the dimension %d and the noise %v", dim, result.Dimension, result.FittedNoise)
		}
	}
}

func TestClustersAreNoCurve(t *testing.T) {
	centres := box(8, 10, 5)
	wantRefusal(t, measure(t, blur(generate(4000, func(i int, _ *rand.Rand) []float64 { return centres.At(i % 8) }), 0.2)), reach.Noisy, 0)
}

func TestFlat(t *testing.T) {
	for dim := 1; dim <= 3; dim++ {
		for _, noise := range []float64{0, 0.01} {
			result := measure(t, blur(testshapes.Turn(box(2000, dim, 1), dim+2, 1), noise))
			text, _ := json.Marshal(result)
			if result.Verdict != reach.Flat || result.Dimension != dim || !strings.Contains(string(text), `"radius":null,"interval":[0,null]`) {
				t.Errorf("dimension %d, noise %g: %s", dim, noise, text)
			}
			var back reach.Result
			if err := json.Unmarshal(text, &back); err != nil || back.Interval != result.Interval {
				t.Errorf("the interval came back as %v, %v", back.Interval, err)
			}
		}
	}
}

func TestStraightPartsStillHaveABottleneck(t *testing.T) {
	result := measure(t, generate(2000, func(i int, random *rand.Rand) []float64 { return []float64{4 * random.Float64(), float64(i % 2)} }))
	if wantRadius(t, result, 0.5, 1e-3); result.R1 != nil {
		t.Errorf("parallel lines have R1 = %g", *result.R1)
	}
}

func TestRepeatedPoints(t *testing.T) {
	result := measure(t, generate(100, func(i int, _ *rand.Rand) []float64 { return []float64{float64(i%2) * 3, 1} }))
	if wantRadius(t, result, 1.5, 1e-12); result.Dimension != 0 || result.Components != 2 || result.Duplicates != 98 {
		t.Errorf("%+v", result)
	}
}

// FuzzMeasure feeds small lattices, which are full of ties, duplicates and degenerate neighbourhoods.
func FuzzMeasure(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	for seed := range 60 {
		data := make([]byte, 20+random.IntN(400))
		for i := range data {
			data[i] = byte(random.IntN(1 + []int{1, 3, 255}[i*seed%3]))
		}
		f.Add(data, uint8(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte, dim uint8) {
		points := cloud.New(len(data)/(1+int(dim%5)), 1+int(dim%5))
		for i := range points.Coords {
			points.Coords[i] = float64(data[i])
		}
		result, err := reach.Measure(t.Context(), points, reach.Options{})
		if err != nil {
			return
		}
		locals, err := result.PerPoint(t.Context())
		_, jsonErr := json.Marshal([]any{result, locals})
		distance := result.Shape().Nearest(make([]float64, points.Dim), points.At(0))
		if err != nil || jsonErr != nil || !(distance >= 0) || !(result.Interval.Low <= result.Interval.High) {
			t.Errorf("%+v: errors %v, %v, distance %g", result, err, jsonErr, distance)
		}
	})
}

func TestNoiseDoesNotRoundOffAShallowCorner(t *testing.T) {
	for _, shape := range testshapes.Singular() {
		noise := map[string]float64{"roof": 0.015, "twelve-sided polygon": 0.02}[shape.Name]
		for seed := uint64(0); seed < 4 && noise > 0; seed++ {
			if result := measure(t, shape.Sample(shape.Points, noise, seed)); result.Radius != nil {
				t.Errorf("%s, seed %d: radius %g", shape.Name, seed, *result.Radius)
			}
		}
	}
}
