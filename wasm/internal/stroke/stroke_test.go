package stroke

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
)

// byHand follows a curve for some turns as a hand does: at an uneven pace, trembling, drifting, and in whole pixels.
func byHand(seed uint64, turns float64, curve func(angle float64) (x, y float64)) cloud.Cloud {
	random, drawn := rand.New(rand.NewPCG(seed, 1)), cloud.Cloud{Dim: 2}
	var trembleX, trembleY float64
	for turn := 0.0; turn < turns; turn += 0.012 * random.Float64() {
		x, y := curve(2 * math.Pi * turn)
		trembleX, trembleY = 0.8*trembleX+random.NormFloat64(), 0.8*trembleY+random.NormFloat64()
		drawn.Coords = append(drawn.Coords, math.Round(x+trembleX+8*turn), math.Round(y+trembleY))
	}
	return drawn
}

func TestADrawingGetsTheVerdictOfWhatWasMeant(t *testing.T) {
	oval := func(a float64) (float64, float64) { return 200 * math.Cos(a), 130 * math.Sin(a) }
	eight := func(a float64) (float64, float64) { return 200 * math.Cos(a), 110 * math.Sin(2*a) }
	peanut := func(a float64) (float64, float64) {
		return 220 * math.Cos(a), math.Sin(a) * (25 + 220*math.Cos(a)*math.Cos(a))
	}
	for _, c := range []struct {
		name      string
		turns     float64
		curve     func(float64) (float64, float64)
		closed    bool
		verdict   reach.Verdict
		low, high float64
	}{
		{"a loop left ajar", 0.97, oval, true, reach.Resolved, 45, 100},
		{"a loop that overshoots", 1.1, oval, true, reach.Resolved, 45, 100},
		{"an arc", 0.6, oval, false, reach.Resolved, 45, 100},
		{"a waist", 1.02, peanut, true, reach.Resolved, 20, 32},
		{"a figure eight", 1, eight, true, reach.Singular, 0, 0},
	} {
		for seed := range uint64(4) {
			drawn := byHand(seed, c.turns, c.curve)
			before := slices.Clone(drawn.Coords)
			curve, err := Smooth(drawn)
			if err != nil || curve.Closed != c.closed || !slices.Equal(before, drawn.Coords) {
				t.Fatalf("%s, seed %d: closed %v, %v", c.name, seed, curve.Closed, err)
			}
			result, err := reach.Measure(t.Context(), curve.Points, reach.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if result.Verdict != c.verdict {
				t.Errorf("%s, seed %d: %s (%s)", c.name, seed, result.Verdict, result.Reason)
			} else if r := result.Radius; r != nil && (*r < c.low || *r > c.high) {
				t.Errorf("%s, seed %d: radius %v", c.name, seed, *r)
			}
		}
	}
}

func TestFeetAndTailsAreKept(t *testing.T) {
	// A unit circle has a neck 0.2 wide at its bottom. Feet lead outwards from there, and a fish's tail crosses over.
	for _, start := range [][]float64{{0.35, -1}, {0.6, -1}, {0.9, -1}, {-0.4, -1.5}, {-0.7, -1.8}} {
		drawn := cloud.Cloud{Dim: 2, Coords: slices.Clone(start)}
		for angle := 0.1; angle < 2*math.Pi-0.1; angle += 0.01 {
			drawn.Coords = append(drawn.Coords, math.Sin(angle), -math.Cos(angle))
		}
		drawn.Coords = append(drawn.Coords, -start[0], start[1])
		curve, err := Smooth(drawn)
		if err != nil || curve.Closed || floats.Distance(curve.Points.At(0), start, 2) > 1e-9 {
			t.Errorf("from %v: closed %v, starting at %v: %v", start, curve.Closed, curve.Points.At(0), err)
		}
	}
}

// A Gaussian of deviation s shrinks a circle of radius r by exp(−s²/2r²).
func TestACircleShrinksByTheClosedForm(t *testing.T) {
	drawn := cloud.New(3001, 2)
	for i, point := range drawn.Rows() {
		point[1], point[0] = math.Sincos(2 * math.Pi * float64(i) / 3000)
	}
	curve, _ := Smooth(drawn)
	for _, point := range curve.Points.Rows() {
		if radius := floats.Norm(point, 2); math.Abs(radius-math.Exp(-curve.Smoothing*curve.Smoothing/2)) > 1e-5 {
			t.Fatalf("a point at radius %v", radius)
		}
	}
}

func TestAStrokeOfNoLengthIsRefused(t *testing.T) {
	for _, coords := range [][]float64{nil, {1, 2}, {1, 2, 1, 2}, {0, 0, math.NaN(), 1}, {0, 0, math.Inf(1), 1}} {
		if _, err := Smooth(cloud.Cloud{Dim: 2, Coords: coords}); err == nil {
			t.Errorf("%v was smoothed", coords)
		}
	}
}

func ExampleSmooth() {
	square, _ := Smooth(cloud.Cloud{Dim: 2, Coords: []float64{0, 0, 1, 0, 1, 1, 0, 1, 0, 0.05}})
	fmt.Printf("%v %d %.3f\n", square.Closed, square.Points.Len(), square.Smoothing)
	// Output: true 2000 0.064
}
