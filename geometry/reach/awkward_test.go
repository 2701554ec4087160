package reach_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/testshapes"
)

// blurBy adds normal noise whose deviation is drawn for each point.
func blurBy(points cloud.Cloud, deviation func(x []float64, random *rand.Rand) float64) cloud.Cloud {
	random := rand.New(rand.NewPCG(4, 4))
	for _, x := range points.Rows() {
		scale := deviation(x, random)
		for j := range x {
			x[j] += scale * random.NormFloat64()
		}
	}
	return points
}

func TestUntidyNoiseIsResolved(t *testing.T) {
	either := func(loud bool) float64 { return map[bool]float64{true: 0.03, false: 0.001}[loud] }
	for law, share := range map[string]func(x []float64, random *rand.Rand) float64{
		"a step":       func(x []float64, _ *rand.Rand) float64 { return either(x[0] > 0.3) },
		"two scanners": func(_ []float64, random *rand.Rand) float64 { return either(random.IntN(4) == 0) },
		"Student's t":  func(_ []float64, random *rand.Rand) float64 { return 0.01 / math.Sqrt(random.ExpFloat64()) },
	} {
		for _, name := range []string{"trefoil", "fat torus"} {
			t.Run(law+" on a "+name, func(t *testing.T) {
				shape := testshapes.Named(name)
				truth := shape.Radius()
				points := blurBy(shape.Sample(1500*shape.Dim, 0, 1), func(x []float64, random *rand.Rand) float64 {
					return truth * share(x, random)
				})
				result := measure(t, points)
				wantRadius(t, result, truth, 0.05)
				wantHeld(t, result, truth)
				locals, err := result.PerPoint(t.Context())
				if err != nil {
					t.Fatal(err)
				}
				outliers := 0
				for _, local := range locals {
					if !(local.Radius > 0) {
						t.Fatalf("a point has the local radius %g", local.Radius)
					}
					if local.Component < 0 {
						outliers++
					}
				}
				if outliers > result.Outliers || outliers == 0 && law == "Student's t" {
					t.Errorf("%d points are on no piece, and %d are outliers", outliers, result.Outliers)
				}
			})
		}
	}
}

func TestACloseCoilIsACurve(t *testing.T) {
	for _, turns := range []float64{4, 25} {
		// The points are five times closer along the coil than across it.
		wide := 2000 / (5 * turns)
		coil := testshapes.Shape{Dim: 1, Pieces: []testshapes.Piece{testshapes.Curve(func(t float64) []float64 {
			return []float64{wide * math.Cos(turns*t), wide * math.Sin(turns*t), turns * t}
		})}}
		wantRadius(t, measure(t, coil.Sample(2000, 0.03, 1)), math.Pi, 0.02)
	}
}

func TestADoubleHelixWrittenToSixDecimalsIsTwoCurves(t *testing.T) {
	points := generate(2500, func(_ int, random *rand.Rand) []float64 {
		height := 25 * random.Float64()
		sin, cos := math.Sincos(height + math.Pi*float64(random.IntN(2)))
		return []float64{math.Round(2e7*cos) / 1e6, math.Round(2e7*sin) / 1e6, math.Round(1e6*height) / 1e6}
	})
	wantRadius(t, measure(t, points), math.Pi/2, 0.02)
}

func TestATightSpiralIsNoNoisyRing(t *testing.T) {
	result := measure(t, generate(3000, func(_ int, random *rand.Rand) []float64 {
		angle := 60 * random.Float64()
		return []float64{(50 + 0.3*angle) * math.Cos(angle), (50 + 0.3*angle) * math.Sin(angle)}
	}))
	wantHeld(t, result, 0.3*math.Pi)
}

func TestAFewRowsAreNeitherCurvesNorASurface(t *testing.T) {
	result := measure(t, grid(testshapes.Surface(func(u, v float64) []float64 {
		return []float64{math.Cos(v), math.Sin(v), u / 3}
	}), 10, 200))
	wantRefusal(t, result, reach.Sparse, 1)
}

func TestRepeatsWithJitterAreMerged(t *testing.T) {
	blob := testshapes.Named("blob")
	truth := blob.Radius()
	once := blob.Sample(1000, truth/100, 1)
	result := measure(t, blur(join(once, join(once, once)), truth/1e4))
	if wantRadius(t, result, truth, 0.05); result.Duplicates < 1900 || result.Duplicates > 2100 {
		t.Errorf("%d of 2,000 repeats were merged", result.Duplicates)
	}
}

func TestTwoSheetsOnOneGridAreNoRepeats(t *testing.T) {
	rings := generate(400, func(i int, _ *rand.Rand) []float64 {
		sin, cos := math.Sincos(float64(i/2) * math.Pi / 100)
		radius := 1 + 0.005*float64(i%2)
		return []float64{radius * cos, radius * sin}
	})
	if result := measure(t, rings); result.Duplicates > 0 || result.Radius != nil && *result.Radius > 0.003 {
		t.Errorf("%s in %v, with %d duplicates", result.Verdict, result.Interval, result.Duplicates)
	}
}

func TestABlurredShapeInManyCoordinatesIsNotFlat(t *testing.T) {
	roll := testshapes.Named("Swiss roll")
	for _, c := range []struct {
		points, coordinates int
		noise               float64
	}{{2000, 100, 0.5}, {700, 8, 0.5}, {400, 30, 0.05}} {
		result := measure(t, blur(testshapes.Turn(roll.Sample(c.points, 0, 1), c.coordinates, 1), c.noise))
		if wantHeld(t, result, 3.11); result.Verdict == reach.Flat || c.points == 2000 && result.Dimension != 2 {
			t.Errorf("%+v: %s, of dimension %d", c, result.Verdict, result.Dimension)
		}
	}
}

func TestOnlySheetsThatRunOnAreSaidToCross(t *testing.T) {
	crossings := 0
	for _, shape := range testshapes.Singular() {
		crosses, listed := map[string]bool{
			"square": false, "V": false, "T": false, "cube": false, "crossing circles": true, "figure of eight": true,
		}[shape.Name]
		for seed := uint64(0); listed && seed < uint64(5-2*shape.Dim); seed++ {
			reason := measure(t, shape.Sample(2000, 0.001*float64(seed), seed)).Reason
			if !strings.Contains(reason, "sheets of the shape cross") {
				continue
			}
			crossings++
			if !crosses {
				t.Errorf("%s, seed %d: %s", shape.Name, seed, reason)
			}
		}
	}
	if crossings == 0 {
		t.Error("no crossing was named")
	}
}

func TestACoarseMeshHasNoBottleneckWithinOneSheet(t *testing.T) {
	for _, rings := range []int{60, 90} {
		// A tube of radius 0.45 round a trefoil of radius 0.607 leaves half a gap of 0.157.
		trefoil := testshapes.Named("trefoil").Pieces[0]
		tube := func(t []float64) []float64 {
			centre, tangent := trefoil(t), trefoil([]float64{t[0] + 1e-6})
			floats.Sub(tangent, centre)
			floats.Scale(1/floats.Norm(tangent, 2), tangent)
			flat := math.Hypot(tangent[0], tangent[1])
			sin, cos := math.Sincos(2 * math.Pi * t[1])
			floats.AddScaled(centre, 0.45*cos/flat, []float64{-tangent[1], tangent[0], 0})
			floats.AddScaled(centre, 0.45*sin/flat, []float64{-tangent[2] * tangent[0], -tangent[2] * tangent[1], flat * flat})
			return centre
		}
		result := measure(t, grid(tube, rings, 10))
		if result.Radius != nil {
			wantRadius(t, result, 0.157, 0.1)
		} else {
			wantHeld(t, result, 0.157)
		}
	}
}

func TestAwkwardCloudsGetNoWrongRadius(t *testing.T) {
	const clouds = 24
	held, resolved := 0, 0
	for seed := range uint64(clouds) {
		awkward := testshapes.NewAwkward(2000 + seed)
		result := measure(t, awkward.Points)
		if result.Interval.Low <= awkward.Radius && awkward.Radius <= result.Interval.High {
			held++
		}
		if result.Radius != nil {
			resolved++
			wantRadius(t, result, awkward.Radius, 0.25)
		}
	}
	if held < clouds-2 || resolved < 3*clouds/4 {
		t.Errorf("of %d clouds, %d are resolved and %d intervals hold the truth", clouds, resolved, held)
	}
}
