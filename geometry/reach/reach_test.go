package reach_test

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/internal/testshapes"
)

func measure(t *testing.T, points cloud.Cloud) *reach.Result {
	t.Helper()
	result, err := reach.Measure(t.Context(), points, reach.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := json.Marshal(result); err != nil {
		t.Fatalf("the result %+v is not JSON: %v", result, err)
	}
	return result
}

// wantRadius fails unless the result is resolved, within a relative tolerance of the truth.
func wantRadius(t *testing.T, result *reach.Result, truth, tolerance float64) {
	t.Helper()
	if result.Verdict != reach.Resolved {
		t.Fatalf("%s (%s), want the radius %g", result.Verdict, result.Reason, truth)
	}
	if math.Abs(*result.Radius/truth-1) > tolerance {
		t.Errorf("radius %g in %v, want %g within %g%%", *result.Radius, result.Interval, truth, 100*tolerance)
	}
}

func generate(n int, point func(i int, random *rand.Rand) []float64) cloud.Cloud {
	var points cloud.Cloud
	random := rand.New(rand.NewPCG(1, 1))
	for i := range n {
		x := point(i, random)
		points.Dim, points.Coords = len(x), append(points.Coords, x...)
	}
	return points
}

// box fills [−half, half]^dim.
func box(n, dim int, half float64) cloud.Cloud {
	points := generate(n*dim, func(_ int, random *rand.Rand) []float64 { return []float64{half * (2*random.Float64() - 1)} })
	return cloud.Cloud{Dim: dim, Coords: points.Coords}
}

func blur(points cloud.Cloud, noise float64) cloud.Cloud {
	random := rand.New(rand.NewPCG(2, 2))
	for i := range points.Coords {
		points.Coords[i] += noise * random.NormFloat64()
	}
	return points
}

func join(a, b cloud.Cloud) cloud.Cloud {
	return cloud.Cloud{Dim: a.Dim, Coords: slices.Concat(a.Coords, b.Coords)}
}

func TestCleanShapesMatchFederersFormula(t *testing.T) {
	for _, shape := range testshapes.Suite() {
		// The Möbius band bends most on its very edge, where the points stop short.
		if shape.Dim > 2 || shape.Name == "Möbius band" {
			continue
		}
		t.Run(shape.Name, func(t *testing.T) {
			result := measure(t, testshapes.Turn(shape.Sample(2000, 0, 1), 48, 1))
			wantRadius(t, result, shape.Radius(), 0.005)
			if result.Dimension != shape.Dim || result.Components != len(shape.Pieces) || result.Edges != shape.Open {
				t.Errorf("dimension %d, %d components, edges %v", result.Dimension, result.Components, result.Edges)
			}
		})
	}
}

func TestNoisyIntervalsHoldTheTruth(t *testing.T) {
	var errors []float64
	held := 0
	for _, name := range []string{"blob", "waist", "trefoil", "saddle curve", "helix", "potato", "dumbbell"} {
		shape := testshapes.Named(name)
		truth := shape.Radius()
		for seed := range uint64(4 - shape.Dim) {
			result := measure(t, shape.Sample(shape.Points, truth/100, seed))
			wantRadius(t, result, truth, 0.05)
			if width := (result.Interval.High - result.Interval.Low) / truth; width > 0.2 || math.Abs(100*result.Noise/truth-1) > 0.1 {
				t.Errorf("%s: the interval is %.2f of the radius wide, and the noise %.4f of it", name, width, result.Noise/truth)
			}
			if result.Interval.Low <= truth && truth <= result.Interval.High {
				held++
			}
			errors = append(errors, math.Abs(*result.Radius/truth-1))
		}
	}
	if slices.Sort(errors); errors[len(errors)/2] > 0.02 || 10*held < 9*len(errors) {
		t.Errorf("median error %g; %d of %d intervals hold the truth", errors[len(errors)/2], held, len(errors))
	}
}

func TestFewPointsOfATorus(t *testing.T) {
	wantRadius(t, measure(t, testshapes.Named("torus").Sample(300, 0, 1)), 1, 0.05)
}

func TestHighDimensionalSphere(t *testing.T) {
	points := blur(cloud.New(3000, 33), 1)
	for i := range points.Len() {
		floats.Scale(1/floats.Norm(points.At(i), 2), points.At(i))
	}
	result := measure(t, points)
	if wantRadius(t, result, 1, 0.01); result.Dimension != 32 || result.Components != 1 {
		t.Errorf("dimension %d, %d components", result.Dimension, result.Components)
	}
}

func TestWitnesses(t *testing.T) {
	tip := measure(t, testshapes.Named("thin ellipse").Sample(2000, 0, 1))
	if tip.LimitedBy != reach.Curvature || len(tip.Witness) != 1 || math.Abs(tip.Witness[0][0]) < 4.999 || math.Abs(*tip.R2-1) > 1e-3 {
		t.Errorf("ellipse: limited by %s at %v, R2 %g", tip.LimitedBy, tip.Witness, *tip.R2)
	}
	neck := measure(t, testshapes.Named("waist").Sample(2000, 0, 1))
	if neck.LimitedBy != reach.Bottleneck || len(neck.Witness) != 2 {
		t.Fatalf("waist: limited by %s at %v", neck.LimitedBy, neck.Witness)
	}
	for _, end := range neck.Witness {
		if math.Hypot(end[0], math.Abs(end[1])-0.15) > 1e-3 {
			t.Errorf("waist: the bottleneck ends at %v", end)
		}
	}
}

func TestEdgesGiveTheInteriorRadiusAndTheGap(t *testing.T) {
	result := measure(t, testshapes.Named("300° arc").Sample(2000, 0, 1))
	if wantRadius(t, result, 1, 0.001); !result.Edges || result.EdgeGap == nil || math.Abs(*result.EdgeGap-1) > 0.02 {
		t.Errorf("edges %v, gap %v, want a gap of 1", result.Edges, result.EdgeGap)
	}
}

func TestAPeakOnAnEdgeWidensTheInterval(t *testing.T) {
	band := testshapes.Named("Möbius band")
	result, truth := measure(t, band.Sample(band.Points, 0, 100)), band.Radius()
	if wantRadius(t, result, truth, 0.02); result.Interval.Low > truth || result.Interval.High < truth {
		t.Errorf("%v misses %g", result.Interval, truth)
	}
}

func TestNarrowBottleneckInADenseCloud(t *testing.T) {
	spheres := testshapes.Shape{Dim: 2, Pieces: []testshapes.Piece{testshapes.Ball(0, 1), testshapes.Ball(2.01, 1)}}
	wantRadius(t, measure(t, spheres.Sample(20_000, 0, 1)), 0.005, 0.005)
}

func TestAwkwardSampling(t *testing.T) {
	potato, blob := testshapes.Named("potato"), testshapes.Named("blob")
	potatoRadius, blobRadius := potato.Radius(), blob.Radius()
	for name, c := range map[string]struct {
		points           cloud.Cloud
		truth, tolerance float64
	}{
		"outliers":           {join(potato.Sample(4000, 0, 1), box(40, 3, 1.5)), potatoRadius, 0.005},
		"outliers and noise": {join(potato.Sample(4000, potatoRadius/100, 1), box(40, 3, 1.5)), potatoRadius, 0.05},
		"far outliers":       {join(blob.Sample(2000, 0, 1), box(2, 2, 1e4)), blobRadius, 0.005},
		"outliers off the span of the noise": {
			join(testshapes.Turn(blob.Sample(2000, blobRadius/100, 1), 20, 1), box(20, 20, 0.5)), blobRadius, 0.05},
		"noise in every coordinate": {blur(testshapes.Turn(blob.Sample(2000, 0, 1), 48, 1), blobRadius/100), blobRadius, 0.05},
		"uneven density": {generate(3000, func(i int, random *rand.Rand) []float64 {
			return blob.Pieces[0]([]float64{random.Float64() / float64(1+4*min(i%10, 1))})
		}), blobRadius, 0.005},
		"a grid finer one way": {generate(4000, func(i int, _ *rand.Rand) []float64 {
			return testshapes.Named("torus").Pieces[0]([]float64{float64(i/80) / 50, float64(i%80) / 80})
		}), 1, 0.005},
	} {
		t.Run(name, func(t *testing.T) {
			result := measure(t, c.points)
			if wantRadius(t, result, c.truth, c.tolerance); result.Edges || result.Components != 1 {
				t.Errorf("edges %v, %d components", result.Edges, result.Components)
			}
		})
	}
}

func TestInvariance(t *testing.T) {
	for _, name := range []string{"blob", "potato"} {
		points := testshapes.Named(name).Sample(2000, 0.004, 1)
		n, before := points.Len(), points.Clone()
		want := *measure(t, points).Radius
		if !slices.Equal(points.Coords, before.Coords) {
			t.Fatal("Measure changed its input")
		}
		shifted, tiny := points.Clone(), points.Clone()
		floats.AddConst(1e4, shifted.Coords)
		floats.Scale(1e-150, tiny.Coords)
		for change, changed := range map[string]cloud.Cloud{
			"shifted":    shifted,
			"turned":     testshapes.Turn(points, points.Dim, 1),
			"in R¹⁰⁰":    testshapes.Turn(points, 100, 1),
			"padded":     generate(n, func(i int, _ *rand.Rand) []float64 { return append(points.At(i), 0, 0) }),
			"reordered":  points.Pick(rand.New(rand.NewPCG(3, 3)).Perm(n)),
			"duplicated": join(points, points.Slice(0, n/3)),
		} {
			t.Run(name+" "+change, func(t *testing.T) { wantRadius(t, measure(t, changed), want, 1e-5) })
		}
		wantRadius(t, measure(t, tiny), want*1e-150, 1e-5)
	}
}

func TestTheNumberOfCoresChangesNothing(t *testing.T) {
	points := testshapes.Named("potato").Sample(2000, 0.004, 1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := *measure(t, points).Radius
	runtime.GOMAXPROCS(5)
	wantRadius(t, measure(t, points), want, 0)
}

func TestRealFiles(t *testing.T) {
	for _, c := range []struct {
		name            string
		verdict         reach.Verdict
		dim, components int
		radius          float64
	}{
		{"tore3D_1307.off", reach.Resolved, 2, 1, 0.3},
		{"o3_4096.txt", reach.Resolved, 3, 2, 1},
		{"gilbert_4_1_512.xyz", reach.Resolved, 1, 1, 0.5},
		{"cyclooctane_6040x24.csv", reach.Singular, 2, 1, 0},
		{"Kl.off", "", 2, 1, 0.057},
	} {
		t.Run(c.name, func(t *testing.T) {
			file, err := os.Open(testfiles.Data(t, "clouds/"+c.name))
			if err != nil {
				t.Fatal(err)
			}
			defer file.Close()
			table, err := pointfile.Read(file, pointfile.Options{})
			if err != nil {
				t.Fatal(err)
			}
			result := measure(t, table.Points)
			if c.verdict != "" && result.Verdict != c.verdict || result.Dimension != c.dim || result.Components != c.components {
				t.Fatalf("%s, dimension %d, %d components", result.Verdict, result.Dimension, result.Components)
			}
			if c.name == "gilbert_4_1_512.xyz" && result.R1 != nil {
				t.Errorf("R1 is %g, though its peak of 0.5206 lies between the points", *result.R1)
			}
			if result.Radius != nil {
				wantRadius(t, result, c.radius, 0.02)
			} else if result.Interval.High < c.radius {
				t.Errorf("the bound %g is below the radius %g", result.Interval.High, c.radius)
			}
		})
	}
}

func TestBadInput(t *testing.T) {
	withNaN := box(50, 2, 1)
	withNaN.At(6)[1] = math.NaN()
	for want, points := range map[string]cloud.Cloud{
		"no points": {}, "too few points: 5": box(5, 2, 1), "all are the same": cloud.New(50, 3), "point 7": withNaN,
	} {
		if _, err := reach.Measure(t.Context(), points, reach.Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one that says %q", err, want)
		}
	}
}

func TestCancellingFromProgress(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reports := 0
	_, err := reach.Measure(ctx, testshapes.Named("torus").Sample(3000, 0, 1), reach.Options{Progress: func(_ string, done float64) {
		if done > 0 {
			reports++
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) || reports > 2 {
		t.Errorf("error %v after %d more reports", err, reports)
	}
}

func TestAWideCloudStopsAtEveryCheckOfItsContext(t *testing.T) {
	points := blur(testshapes.Turn(testshapes.Named("blob").Sample(300, 0, 1), 600, 1), 0.002)
	whole := &countdown{Context: t.Context()}
	whole.left.Store(math.MaxInt32)
	if result, err := reach.Measure(whole, points, reach.Options{}); err != nil || result.Dimension != 1 {
		t.Fatalf("%+v, %v", result, err)
	}
	checks := math.MaxInt32 - whole.left.Load()
	for allowed := int32(0); 2*allowed < checks; allowed = 2*allowed + 1 {
		ctx := &countdown{Context: t.Context()}
		ctx.left.Store(allowed)
		_, err := reach.Measure(ctx, points, reach.Options{})
		if late := -ctx.left.Load(); !errors.Is(err, context.Canceled) || int(late) > 4+2*runtime.GOMAXPROCS(0) {
			t.Errorf("cancelled at check %d: error %v, %d checks later", allowed, err, late)
		}
	}
}

// countdown is a context that is cancelled once it has been checked some number of times.
type countdown struct {
	context.Context
	left atomic.Int32
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}
