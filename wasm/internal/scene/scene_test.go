package scene

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

func TestATiltedCircleFarAwayIsShownAsTheUnitCircle(t *testing.T) {
	points := cloud.New(MaxPoints+500, 5)
	for i := range points.Len() {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(points.Len()))
		copy(points.At(i), []float64{1e9, 3 * cos, 3 * sin, 4 * cos, 4 * sin})
	}
	s, err := New(points)
	if err != nil {
		t.Fatal(err)
	}
	if len(s.Positions) != MaxPoints || math.Abs(s.Variance-1) > 1e-9 {
		t.Errorf("%d points hold %v of the variance", len(s.Positions), s.Variance)
	}
	for _, p := range s.Positions {
		if radius := math.Hypot(float64(p[0]), float64(p[1])); radius < 0.98 || radius > 1+1e-6 {
			t.Fatalf("%v is off the unit circle", p)
		}
	}
}

func TestAWideCloudIsShownOnItsPrincipalAxes(t *testing.T) {
	for _, c := range []struct {
		dim, rank int
		unit      float64
	}{{exactDim + 30, exactDim + 30, 1}, {50_000, 2, 1e200}, {50_000, 5, 1e-200}} {
		random, points := rand.New(rand.NewPCG(1, 1)), cloud.New(39, c.dim)
		narrow := cloud.New(points.Len(), max(c.rank, 3))
		for i := range points.Len() {
			for j := range c.rank {
				narrow.At(i)[j] = random.NormFloat64() / float64(1+j)
				points.At(i)[c.dim-1-j] = c.unit * narrow.At(i)[j]
			}
		}
		exact, _ := narrow.PrincipalAxes()
		want := math.Pow(floats.Norm(exact.Spread[:3], 2)/floats.Norm(exact.Spread, 2), 2)
		if s, err := New(points); err != nil || !(math.Abs(s.Variance-want) < 1e-4) {
			t.Errorf("%+v: the view holds %v of the variance, want %v (%v)", c, s.Variance, want, err)
		}
	}
}

func TestAStrayPointDoesNotShrinkTheRest(t *testing.T) {
	points := cloud.New(201, 1)
	for i := range points.Coords {
		points.Coords[i] = float64(i)
	}
	points.Coords[200] = 1e9
	if s, _ := New(points); s.Strays != 1 || math.Abs(float64(s.Positions[0][0])+1) > 1e-6 {
		t.Errorf("%d strays, and the first point at %v", s.Strays, s.Positions[0])
	}
}

func TestShade(t *testing.T) {
	s, _ := New(cloud.New(6, 2))
	lengths := []float64{1, 10, 100, math.Inf(1), math.NaN(), 0}
	if got := s.Shade(func(i int) float64 { return lengths[i] }).Levels; !slices.Equal(got, []float32{0, 0.5, 1, 1, -1, 0}) {
		t.Errorf("levels %v", got)
	}
	if got := s.Shade(func(i int) float64 { return lengths[i] }).Percentiles; got[0] != 1 || got[50] != 10 || got[100] != flatLength {
		t.Errorf("percentiles %v", got)
	}
	if got := s.Shade(func(int) float64 { return 1e6 }); got != nil {
		t.Errorf("a flat cloud has the scale %v", got)
	}
}

func ExampleNew() {
	s, _ := New(cloud.Cloud{Dim: 2, Coords: []float64{10, 5, 30, 5}})
	fmt.Println(s.Positions, s.Place([][]float64{{20, 10}}))
	// Output: [[-1 0 0] [1 0 0]] [[0 0.5 0]]
}
