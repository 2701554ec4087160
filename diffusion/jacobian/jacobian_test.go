package jacobian

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/exact"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", name, got, want, tolerance)
	}
}

// linear has a Jacobian with the given eigenvalues, along the axes of a reflection that mixes all coordinates.
type linear []float64

func (l linear) Dim() int { return len(l) }

func (l linear) Denoise(dst, x cloud.Cloud, _ float64) error {
	normal := noised(cloud.New(1, x.Dim), 1, diffusion.Streams(9, 0, 1)).Coords
	reflect := func(v []float64) { floats.AddScaled(v, -2*floats.Dot(v, normal)/floats.Dot(normal, normal), normal) }
	copy(dst.Coords, x.Coords)
	for _, v := range dst.Rows() {
		reflect(v)
		floats.Mul(v, l)
		reflect(v)
		// A network rounds its answers.
		for k := range v {
			v[k] = float64(float32(v[k]))
		}
	}
	return nil
}

// rounded sees and answers in float32, as a network does.
type rounded struct{ diffusion.Denoiser }

func (r rounded) Denoise(dst, x cloud.Cloud, sigma float64) error {
	round := func(c cloud.Cloud) cloud.Cloud {
		for k, v := range c.Coords {
			c.Coords[k] = float64(float32(v))
		}
		return c
	}
	defer round(dst)
	return r.Denoiser.Denoise(dst, round(x.Clone()), sigma)
}

func TestStretchIsOneOverOneLessDepthTimesCurvature(t *testing.T) {
	const sigma = 0.002
	for _, c := range []struct {
		spec string
		x    []float64
		// bends holds δκ for each principal direction.
		bends []float64
	}{
		{"circle:r=2", []float64{0, 0.5}, []float64{0.75}},
		{"circle:r=2", []float64{3, 0}, []float64{-0.5}},
		{"sphere:n=3", []float64{0.1, 0.1, 0.1, 0.1}, []float64{0.8, 0.8, 0.8}},
		{"ellipse:a=2,b=1", []float64{1.7, 0}, []float64{0.3 * 2}},
		{"ellipse:a=2,b=1", []float64{0, 0.4}, []float64{0.6 / 4}},
		{"torus:R=3,r=1", []float64{3.25, 0, 0}, []float64{0.75, 0.75 / 4}},
		{"torus:R=3,r=1", []float64{0, 0.8, 0}, []float64{-1.2, 1.2 / 2}},
	} {
		for _, dim := range []int{len(c.x), 20, 3072} {
			x := cloud.New(1, dim)
			copy(x.Coords, c.x)
			j := must(At(t.Context(), rounded{exact.OfShape(must(shape.ParseIn(c.spec, dim)))}, x, sigma))
			var largest, trace float64
			for _, bend := range c.bends {
				largest, trace = max(largest, 1/(1-bend)), trace+1/(1-bend)
			}
			name := fmt.Sprint(c.spec, c.x, " in R^", dim)
			near(t, name+": the stretch", must(j.Largest(diffusion.Streams(1, 0, 1)))[0]/largest, 1, 0.02)
			near(t, name+": the trace", must(j.Trace(diffusion.Streams(1, 0, 1), 24))[0].Value/trace, 1, 0.02)
		}
	}
}

// Between the points ±1, D = tanh(x/σ²).
func TestStretchOnARidge(t *testing.T) {
	denoiser, x := exact.OfShape(must(shape.ParseIn("points", 8))), cloud.New(3, 8)
	x.At(1)[0], x.At(2)[0] = 0.02, -0.3
	for _, sigma := range []float64{0.2, 0.5, 2} {
		for i, got := range must(must(At(t.Context(), denoiser, x, sigma)).Largest(diffusion.Streams(1, 0, 3))) {
			want := math.Pow(sigma*math.Cosh(x.At(i)[0]/(sigma*sigma)), -2)
			near(t, "the stretch", got, want, 0.02*want+1e-4)
		}
	}
}

func TestLanczosFindsOneStretchAmongThousands(t *testing.T) {
	eigenvalues := floats.Span(make([]float64, 12_288), 0, 1)
	eigenvalues[77] = 2.5
	stretches := must(Stretches(t.Context(), linear(eigenvalues), cloud.New(40, len(eigenvalues)), 0.3, 1))
	slices.Sort(stretches)
	near(t, "the highest", stretches[39], 2.5, 0.01)
	near(t, "the tenth percentile", stretches[4], 2.5, 0.1)
}

func TestTraceIsUnbiasedAndKnowsItsError(t *testing.T) {
	const n, dim, products = 1000, 100, 24
	for _, rank := range []int{3, 12, 16, 50} {
		eigenvalues := make([]float64, dim)
		floats.AddConst(1, eigenvalues[:rank])
		// One reflection leaves the axes too near the coordinates, where random signs are exact.
		j := must(At(t.Context(), scrambled{linear(eigenvalues)}, cloud.New(n, dim), 0.1))
		var values []float64
		variance := 0.0
		for _, trace := range must(j.Trace(diffusion.Streams(2, 0, n), products)) {
			values, variance = append(values, trace.Value), variance+trace.Error*trace.Error/n
		}
		mean, spread := stat.MeanStdDev(values, nil)
		near(t, fmt.Sprint("the trace at rank ", rank), mean, float64(rank), 4*spread/math.Sqrt(n)+1e-4)
		near(t, fmt.Sprint("the error at rank ", rank), math.Sqrt(variance), spread, 0.1*spread+1e-4)
		if rank <= products/3 && spread > 1e-3 || spread > 1.1*math.Sqrt(float64(rank)/(products/3)) {
			t.Errorf("rank %d: the spread is %g", rank, spread)
		}
	}
}

// scrambled turns a denoiser by rotations of pairs of coordinates.
type scrambled struct{ diffusion.Denoiser }

func (s scrambled) Denoise(dst, x cloud.Cloud, sigma float64) error {
	half := x.Dim / 2
	turn := func(c cloud.Cloud) cloud.Cloud {
		for _, v := range c.Rows() {
			for k := range half {
				v[k], v[k+half] = (v[k]+v[k+half])/math.Sqrt2, (v[k]-v[k+half])/math.Sqrt2
			}
		}
		return c
	}
	defer turn(dst)
	return s.Denoiser.Denoise(dst, turn(x.Clone()), sigma)
}

func TestLocalDimensionsOfKnownShapes(t *testing.T) {
	for spec, want := range map[string]float64{"points": 0, "circle": 1, "ellipse": 1, "torus": 2, "sphere:n=5": 5} {
		for _, dim := range []int{6, 200} {
			known := must(shape.ParseIn(spec, dim))
			points := known.Sample(30, diffusion.Stream(1, 0))
			for _, found := range must((Reader{Denoiser: rounded{exact.OfShape(known)}}).Locals(t.Context(), points, 0.02)) {
				near(t, fmt.Sprint(spec, " in R^", dim), found.Value, want, 0.03)
			}
		}
	}
}

// Noise s on all D coordinates adds (D − d)·s²/(s² + σ²), and the plateau must lie beyond that.
func TestCurveFindsThePlateauAboveTheNoise(t *testing.T) {
	const noise = 0.02
	known := must(shape.ParseIn("torus:R=6,r=3", 5))
	points := noised(known.Sample(200, diffusion.Stream(1, 0)), noise, diffusion.Streams(2, 0, 200))
	reader := Reader{Denoiser: blurred{exact.OfShape(known), noise}, Unit: 10}
	result := must(reader.Curve(t.Context(), points, diffusion.LogLevels(0.0025, 2.56, 11)))
	for _, scale := range result.Scales[:8] {
		sigma := scale.Scale / 10
		near(t, "the dimension", scale.Dimension, 2+3*noise*noise/(noise*noise+sigma*sigma), 0.03)
	}
	near(t, "the plateau's dimension", result.Dimension, 2, 0.1)
	if result.Plateau == nil || result.Plateau[0] < 30*noise || result.Interval[0] > 2 || result.Interval[1] < 2 {
		t.Errorf("plateau %v, interval %v", result.Plateau, result.Interval)
	}
}

// blurred is the exact denoiser of data that has noise of its own.
type blurred struct {
	diffusion.Denoiser
	noise float64
}

func (b blurred) Denoise(dst, x cloud.Cloud, sigma float64) error {
	whole := math.Hypot(sigma, b.noise)
	err := b.Denoiser.Denoise(dst, x, whole)
	floats.Scale(sigma*sigma/(whole*whole), dst.Coords)
	floats.AddScaled(dst.Coords, b.noise*b.noise/(whole*whole), x.Coords)
	return err
}

// On a circle every point has the same dimension, so the points' scatter is all error.
func TestDrawsGiveAPointItsError(t *testing.T) {
	known := must(shape.ParseIn("circle", 2))
	reader := Reader{Denoiser: exact.OfShape(known), Draws: 4}
	var values []float64
	variance := 0.0
	for _, local := range must(reader.Locals(t.Context(), known.Sample(2000, diffusion.Stream(1, 0)), 0.3)) {
		values, variance = append(values, local.Value), variance+local.Error*local.Error/2000
	}
	near(t, "the error over the scatter", math.Sqrt(variance)/stat.StdDev(values, nil), 1, 0.1)
}

func TestAPointsResultIsItsOwn(t *testing.T) {
	known := must(shape.ParseIn("sphere:n=40", 4096))
	points := known.Sample(70, diffusion.Stream(1, 0))
	all := must((Reader{Denoiser: exact.OfShape(known), Products: 6}).Locals(t.Context(), points, 0.05))
	few := must((Reader{Denoiser: exact.OfShape(known), Products: 6}).Locals(t.Context(), points.Head(5), 0.05))
	if !slices.Equal(all[:5], few) || all[69] == all[5] {
		t.Errorf("among 70 points %v, and alone %v", all[:5], few)
	}
}

func TestFailuresAreReported(t *testing.T) {
	if _, err := Stretches(t.Context(), linear{math.NaN()}, cloud.New(2, 1), 1, 1); err == nil {
		t.Error("a denoiser that answers NaN passed")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Reader{Denoiser: linear{1}}).Locals(ctx, cloud.New(2, 1), 1); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run returned %v", err)
	}
}

func ExampleReader_Locals() {
	torus, _ := shape.ParseIn("torus", 100)
	points := torus.Sample(1, diffusion.Stream(1, 0))
	dimensions, _ := (Reader{Denoiser: exact.OfShape(torus)}).Locals(context.Background(), points, 0.01)
	fmt.Printf("%.2f\n", dimensions[0].Value)
	// Output: 2.00
}
