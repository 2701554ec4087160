package implicit_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/internal/testfiles"
)

var none = math.Inf(1)

func near(got, want, tolerance float64) bool {
	return got == want || math.Abs(got/want-1) <= tolerance
}

func mustFit(t *testing.T, points cloud.Cloud) *implicit.Fit {
	t.Helper()
	fit, err := implicit.FitCloud(t.Context(), points)
	if err != nil {
		t.Fatal(err)
	}
	return fit
}

func TestFitCloudFindsKnownRadii(t *testing.T) {
	circle := sphere(2)
	moments := curve(0, 2*math.Pi, func(t float64) []float64 {
		return []float64{math.Cos(t), math.Sin(t), math.Cos(2 * t), math.Sin(2 * t)}
	})
	for _, c := range []struct {
		name              string
		points            cloud.Cloud
		model             string
		dimension         int
		r1, r2, tolerance float64
		edges             bool
	}{
		{"S1", draw(circle, 2000, 0.01, 1), "sphere", 1, 1, 1, 1e-3, false},
		{"S2", draw(sphere(3), 5000, 0.01, 1), "sphere", 2, 1, 1, 1e-3, false},
		{"S128", draw(sphere(129), 20000, 0.01, 1), "sphere", 128, 1, 1, 1e-3, false},
		{"S7", draw(sphere(8), 3000, 0.01, 1), "sphere", 7, 1, 1, 2e-3, false},
		{"S20 in R48", draw(turned(sphere(21), 48), 3000, 0.01, 1), "sphere", 20, 1, 1, 2e-3, false},
		{"nearly round ellipse", draw(ellipsoid(1.05, 1), 2000, 0.01, 1), "quadric", 1, 1 / 1.05, 1, 5e-3, false},
		{"ellipsoid", draw(ellipsoid(3, 2, 1), 300, 0, 1), "quadric", 2, 1.0 / 3, 1, 1e-8, false},
		{"pancake", draw(ellipsoid(1, 1, 0.2), 2000, 0, 1), "quadric", 2, 0.04, 0.2, 1e-8, false},
		{"sparse torus", draw(torus(3, 1), 300, 0, 1), "quartic", 2, 1, 1, 1e-7, false},
		{"fat torus", draw(torus(1.5, 1), 2000, 0, 1), "quartic", 2, 0.5, 0.5, 1e-7, false},
		{"noisy torus in R48", draw(turned(torus(3, 1), 48), 5000, 0.01, 1), "quartic", 2, 1, 1, 0.02, false},
		{"Clifford torus", draw(product(circle, moved(circle, 0.5, 0)), 3000, 0.005, 1), "quadrics", 2, 0.5, 0.5, 0.01, false},
		{"moment curve", draw(moments, 2000, 0.01, 1), "quadrics", 1, 5 / math.Sqrt(17), 1, 0.01, false},
		{"two circles", draw(mixture(circle, moved(circle, 1, 2.4), 0.5), 2000, 0.002, 1), "quartic", 1, 1, 0.2, 0.01, false},
		{"close shells", draw(mixture(circle, moved(circle, 1.05, 0), 0.5), 2000, 0, 1), "quartic", 1, 1, 0.025, 1e-6, false},
		{"strays", draw(mixture(turned(torus(3, 1), 6), moved(turned(gaussian(6), 6), 1.2, 0), 0.01), 3000, 0, 1), "quartic", 2, 1, 1, 1e-6, false},
		{"near strays", draw(mixture(circle, gaussian(2), 0.01), 2000, 0.01, 1), "sphere", 1, 1, 1, 1e-3, false},
		{"300° arc", draw(arc(1, 1, 0, 5*math.Pi/3), 2000, 0.01, 1), "sphere", 1, 1, 1, 2e-3, true},
		{"flat side of an ellipse", draw(arc(2, 1, math.Pi/4, 3*math.Pi/4), 2000, 0, 1), "quadric", 1, math.Pow(2.5, 1.5) / 2, none, 5e-3, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			fit := mustFit(t, c.points)
			radius := min(c.r1, c.r2)
			if fit.Model != c.model || fit.Dimension != c.dimension || fit.Edges != c.edges ||
				!near(fit.R1, c.r1, c.tolerance) || !near(fit.R2, c.r2, c.tolerance) ||
				!c.edges && (radius < fit.Interval[0] || radius > fit.Interval[1]) {
				t.Errorf("%s of dimension %d, edges %v, R1 %g, R2 %g, interval %g; want R1 %g, R2 %g",
					fit.Model, fit.Dimension, fit.Edges, fit.R1, fit.R2, fit.Interval, c.r1, c.r2)
			}
		})
	}
}

func TestFitCloudRefusesWhatNoSmoothEquationExplains(t *testing.T) {
	circle := sphere(2)
	turn := func(at func(t float64) []float64) form { return curve(0, 2*math.Pi, at) }
	ball := func(d int) form {
		return func(random *rand.Rand) []float64 {
			return moved(sphere(d), math.Pow(random.Float64(), 1/float64(d)), 0)(random)
		}
	}
	square := func(random *rand.Rand) []float64 {
		x := circle(random)
		return floats.ScaleTo(x, 1/floats.Norm(x, math.Inf(1)), x)
	}
	clusters := func(random *rand.Rand) []float64 {
		s, c := math.Sincos(float64(random.IntN(8)) * math.Pi / 4)
		return []float64{c, s}
	}
	embedding := func(random *rand.Rand) []float64 {
		x := gaussian(40)(random)
		floats.Scale(1.6, x[:10])
		return floats.ScaleTo(x, 1/floats.Norm(x, 2), x)
	}
	lemniscate := turn(func(t float64) []float64 { return []float64{math.Cos(t), math.Sin(2*t) / 2} })
	for name, points := range map[string]cloud.Cloud{
		"flower":             draw(polar(func(t float64) float64 { return 1 + 0.2*math.Cos(5*t) }), 2000, 0.002, 1),
		"faint ripple":       draw(polar(func(t float64) float64 { return 1 + 0.005*math.Cos(20*t) }), 2000, 0.01, 1),
		"one bump":           draw(polar(func(t float64) float64 { return 1 + 0.04*math.Exp(-900*(t-3)*(t-3)) }), 3000, 0.01, 1),
		"clean bump":         draw(polar(func(t float64) float64 { return 1 + 0.001*math.Exp(-1e4*(t-3)*(t-3)) }), 3000, 0, 1),
		"uneven twin shells": draw(mixture(sphere(6), moved(sphere(6), 1.001, 0), 0.1), 2000, 0, 1),
		"small component":    draw(mixture(sphere(3), moved(sphere(3), 0.05, 1.3), 0.005), 4000, 0, 1),
		"knot on a torus":    draw(turn(func(t float64) []float64 { return onTorus(2, 1, 2*t, 3*t) }), 2000, 0.005, 1),
		"sparse knot":        draw(turn(func(t float64) []float64 { return onTorus(2, 1, 3*t, 5*t) }), 500, 0, 1),
		"curve on a sphere":  draw(turn(func(t float64) []float64 { return onTorus(0, 1, t, 0.5*math.Sin(5*t)) }), 4000, 0.005, 1),
		"clusters on ring":   draw(clusters, 2000, 0.02, 1),
		"crossing circles":   draw(mixture(circle, moved(circle, 1, 1), 0.5), 2000, 0, 1),
		"noisy crossing":     draw(mixture(circle, moved(circle, 1, 1), 0.5), 2000, 0.003, 1),
		"lemniscate":         draw(lemniscate, 2000, 0, 1),
		"noisy lemniscate":   draw(lemniscate, 2000, 0.002, 1),
		"square":             draw(square, 2000, 0, 1),
		"noisy square":       draw(square, 2000, 0.005, 1),
		"very noisy circle":  draw(circle, 2000, 0.3, 1),
		"disc":               draw(ball(2), 2000, 0, 1),
		"ball in R30":        draw(ball(30), 2000, 0, 1),
		"Gaussian in R60":    draw(gaussian(60), 2000, 0, 1),
		"unit embeddings":    draw(embedding, 2000, 0, 1),
		"line":               draw(turn(func(t float64) []float64 { return []float64{t, 2 * t} }), 500, 0.01, 1),
		"one point":          cloud.New(500, 3),
	} {
		if fit, err := implicit.FitCloud(t.Context(), points); !errors.Is(err, implicit.ErrNoFit) {
			t.Errorf("%s: error %v, %s with R1 %g, R2 %g in %g", name, err, fit.Model, fit.R1, fit.R2, fit.Interval)
		}
	}
}

func readCloud(t *testing.T, name string) cloud.Cloud {
	t.Helper()
	file, err := os.Open(testfiles.Data(t, name))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	table, err := pointfile.Read(file, pointfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table.Points
}

func TestFitCloudOnAMeshedTorus(t *testing.T) {
	if fit := mustFit(t, readCloud(t, "clouds/tore3D_1307.off")); !near(fit.Radius(), 0.3, 0.005) {
		t.Errorf("the radius is %g, want 0.3", fit.Radius())
	}
}

func TestFitCloudOnOrthogonalMatrices(t *testing.T) {
	points := readCloud(t, "clouds/o3_4096.txt")
	noisy := draw(moved(gaussian(9), 0, 0), points.Len(), 0.01, 1)
	floats.Add(noisy.Coords, points.Coords)
	for tolerance, points := range map[float64]cloud.Cloud{1e-5: points, 0.01: noisy} {
		if fit := mustFit(t, points); fit.Dimension != 3 || fit.Edges || !near(fit.R1, math.Sqrt2, tolerance) || !near(fit.R2, 1, tolerance) {
			t.Errorf("dimension %d, edges %v, R1 %g, R2 %g", fit.Dimension, fit.Edges, fit.R1, fit.R2)
		}
	}
}

func TestFitCloudIgnoresOrderTwinsAndUnits(t *testing.T) {
	points := draw(ellipsoid(2, 1), 1000, 0.005, 1)
	rows := append(points.Rows(), points.Rows()...)
	slices.Reverse(rows)
	changed := cloud.Cloud{Dim: 3}
	for _, x := range rows {
		changed.Coords = append(changed.Coords, 1e-9*(0.6*x[0]+0.8*x[1]+4), 0, 1e-9*(0.8*x[0]-0.6*x[1]))
	}
	a, b := mustFit(t, points), mustFit(t, changed)
	if !near(b.R1, 1e-9*a.R1, 1e-7) || !near(b.R2, 1e-9*a.R2, 1e-7) || !near(b.Noise, 0.005e-9, 0.1) {
		t.Errorf("R1 %g became %g, R2 %g became %g, noise %g", a.R1, b.R1, a.R2, b.R2, b.Noise)
	}
}

func TestIntervalsHoldTheTruth(t *testing.T) {
	for name, c := range map[string]struct {
		form   form
		radius float64
	}{"circle": {sphere(2), 1}, "ellipse": {ellipsoid(2, 1), 0.5}, "torus": {torus(3, 1), 1}} {
		const seeds = 20
		held := 0
		for seed := range uint64(seeds) {
			fit, err := implicit.FitCloud(t.Context(), draw(c.form, 1000, 0.01*c.radius, seed))
			if err == nil && fit.Interval[0] <= c.radius && c.radius <= fit.Interval[1] {
				held++
			}
		}
		if held < 0.9*seeds {
			t.Errorf("%s: %d of %d intervals hold the truth", name, held, seeds)
		}
	}
}

func TestFitProjectsAndBendsLikeTheTorus(t *testing.T) {
	fit := mustFit(t, draw(torus(3, 1), 1000, 0, 1))
	random, nearest := rand.New(rand.NewPCG(1, 2)), make([]float64, 3)
	for range 200 {
		u, v, height := angle(random), angle(random), 1.6*random.Float64()-0.8
		x := onTorus(3, 1+height, u, v)
		distance := fit.Nearest(nearest, x)
		curvature, radius := fit.Local(x)
		if math.Abs(distance-math.Abs(height)) > 1e-7 || floats.Distance(nearest, onTorus(3, 1, u, v), 2) > 1e-5 ||
			!near(curvature, 1, 1e-6) || !near(radius, 1, 1e-6) {
			t.Fatalf("%g at height %g: nearest %g at %g, curvature %g, radius %g", x, height, nearest, distance, curvature, radius)
		}
	}
}

func TestAnArcIsNotCreditedWithItsFarSide(t *testing.T) {
	fit := mustFit(t, draw(arc(1, 1, -1, 1), 1000, 0, 1))
	want := math.Hypot(1+math.Cos(1), math.Sin(1))
	if got := fit.Nearest(make([]float64, 2), []float64{-1, 1e-3}); !near(got, want, 0.01) || fit.R2 != none {
		t.Errorf("the far side is %g away, want %g; R2 %g", got, want, fit.R2)
	}
}
