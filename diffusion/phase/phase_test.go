package phase

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

func knownShape(t *testing.T, spec string, dim int) shape.Known {
	t.Helper()
	known, err := shape.ParseIn(spec, dim)
	if err != nil {
		t.Fatal(err)
	}
	return known
}

// measured runs some of a study's measurements.
func measured(t *testing.T, subject Subject, options Options, parts ...func(*study, *Result) error) *Result {
	t.Helper()
	s, err := newStudy(t.Context(), subject, options)
	result := &Result{}
	for _, part := range parts {
		if err == nil {
			err = part(s, result)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", name, got, want, tolerance)
	}
}

// The steps come from an independent simulation of the forward process.
func TestSpheresLeaveTheirTubesOnTime(t *testing.T) {
	for _, c := range []struct{ n, dim, half, most int }{{1, 16, 81, 143}, {2, 16, 85, 154}, {20, 24, 108, 187}, {20, 48, 55, 77}} {
		subject := OfShape(knownShape(t, fmt.Sprintf("sphere:n=%d", c.n), c.dim))
		tube := measured(t, subject, Options{Particles: 300}, (*study).measureTubes).Tubes[0]
		near(t, "the forward 50% step", tube.Crossings[1].Forward.Step, float64(c.half), 2)
		near(t, "the forward 99% step", tube.Crossings[4].Forward.Step, float64(c.most), 5)
		near(t, "the largest gap between forward and reverse", floats.Distance(tube.Forward, tube.Reverse, math.Inf(1)), 0, 0.12)
	}
}

func TestGammaOfTwoPointsIsInClosedForm(t *testing.T) {
	const radius = 0.3
	gamma := func(step int) float64 {
		theta := math.Sqrt(diffusion.AlphaBar(step))
		below := func(x float64) float64 { return math.Erf((x-theta)/math.Sqrt(2*(1-theta*theta))) / 2 }
		return below(1+radius) - below(1-radius) + below(-1+radius) - below(-1-radius)
	}
	tube := measured(t, OfShape(knownShape(t, "points", 1)), Options{Particles: 50, TubeRadii: []float64{radius}}, (*study).measureTubes).Tubes[1]
	slope := make([]float64, diffusion.Steps)
	for step := 1; step < diffusion.Steps; step++ {
		near(t, "Γ", 1-tube.Forward[step], gamma(step), 0.02)
		slope[step] = (gamma(step+1) - gamma(step-1)) / 2
	}
	near(t, "t_c", tube.Inflection.Step, float64(floats.MinIdx(slope)), 12)
	near(t, "the slope at step 150", tube.Slope[150], slope[150], 3e-4)
}

func TestEachArcHasItsOwnTube(t *testing.T) {
	tubes := measured(t, OfShape(knownShape(t, "arcs", 16)), Options{Particles: 100}, (*study).measureTubes).Tubes
	a, b := tubes[1], tubes[2]
	if a.Radius != 1 || b.Radius != 2 || a.Forward[0]+b.Forward[0]+a.Reverse[0]+b.Reverse[0] != 0 || b.Inflection.Step < 1.7*a.Inflection.Step {
		t.Errorf("radii %g and %g, inflections %v and %v", a.Radius, b.Radius, a.Inflection, b.Inflection)
	}
}

// Example 4.5: the bound gives θ = 0.7121, but the circle's score turns at θ² = 2/3.
func TestCircleScoreTurnsBeforeThePapersBound(t *testing.T) {
	edge := measured(t, OfShape(knownShape(t, "circle", 2)), Options{Particles: 50}, (*study).measureTubes, (*study).measureEdge).Edge
	near(t, "θ at the turn", edge.Turn.Theta, math.Sqrt(2.0/3), 1e-4)
	near(t, "θ of bound (9)", edge.SphereBound.Theta, 0.7121, 1e-4)
	near(t, "θ of bound (10)", edge.GeneralBound.Theta, 0.7121, 1e-4)
}

// gaussian is the denoiser of N(0, spread²·I).
type gaussian struct {
	dim    int
	spread float64
}

func (g gaussian) Dim() int { return g.dim }

func (g gaussian) Denoise(dst, x cloud.Cloud, sigma float64) error {
	floats.ScaleTo(dst.Coords, g.spread*g.spread/(g.spread*g.spread+sigma*sigma), x.Coords)
	return nil
}

func TestFieldOfAGaussianIsLinear(t *testing.T) {
	subject := OfShape(knownShape(t, "ellipse", 3))
	subject.Denoiser, subject.Scale, subject.Center = gaussian{3, 1}, 2, []float64{1, -1, 0}
	field := measured(t, subject, Options{}, (*study).measureField).Field
	for _, frame := range field.Frames {
		for i, score := range frame.Score.Rows() {
			want := []float64{-(field.U[i%fieldCells] - 1) / 4, -(field.V[i/fieldCells] + 1) / 4}
			if floats.Distance(score, want, 2) > 1e-9 || math.Abs(frame.SquaredJacobian[i]-2.0/16) > 1e-9 {
				t.Fatalf("step %g: score %v, want %v; squared Jacobian %g", frame.Step, score, want, frame.SquaredJacobian[i])
			}
		}
	}
}

func TestStepsDoNotDependOnUnits(t *testing.T) {
	analyse := func(unit, offset float64) *Result {
		points := knownShape(t, "ellipse", 3).Sample(100, diffusion.Stream(1, 0))
		floats.Scale(unit, points.Coords)
		floats.AddConst(offset, points.Coords)
		subject, err := OfCloud(points, 1)
		if err != nil {
			t.Fatal(err)
		}
		result, err := Analyse(t.Context(), subject, Options{Particles: 60, Starts: []Start{Scaled}})
		if _, unwritable := json.Marshal(result); err != nil || unwritable != nil {
			t.Fatal(err, unwritable)
		}
		return result
	}
	plain, small := analyse(1, 0), analyse(1e-6, 3)
	if len(plain.Tubes)+len(plain.Table) > 0 || plain.Edge != nil {
		t.Error("a cloud without a radius got a tube")
	}
	near(t, "σ", small.Sigma[500]/plain.Sigma[500], 1e-6, 1e-12)
	near(t, "W1", small.Sweeps[0].Runs[3].W1/plain.Sweeps[0].Runs[3].W1, 1e-6, 1e-9)
	near(t, "symmetry breaking", small.Thermodynamics.SymmetryBreaking.Step, plain.Thermodynamics.SymmetryBreaking.Step, 0.02)
	if !reflect.DeepEqual(plain, analyse(1, 0)) {
		t.Error("one seed gave two results")
	}
}

type broken struct{ gaussian }

func (broken) Denoise(dst, _ cloud.Cloud, _ float64) error {
	dst.Coords[0] = math.NaN()
	return nil
}

func TestAnalyseFailsPlainly(t *testing.T) {
	circle := OfShape(knownShape(t, "circle", 2))
	for _, options := range []Options{{Particles: 3}, {TubeRadii: []float64{math.NaN()}}, {Starts: []Start{"late"}}, {Starts: []Start{Scaled, Scaled}}} {
		if _, err := Analyse(t.Context(), circle, options); err == nil {
			t.Errorf("%+v passed", options)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Analyse(ctx, circle, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled analysis returned %v", err)
	}
	circle.Denoiser, circle.Radius = broken{gaussian{dim: 2}}, 0
	if _, err := Analyse(t.Context(), circle, Options{Particles: 50}); err == nil || errors.Is(err, context.Canceled) {
		t.Errorf("a denoiser that answers NaN gave %v", err)
	}
}

func ExampleAnalyse() {
	points, _ := shape.Parse("points")
	result, _ := Analyse(context.Background(), OfShape(points), Options{Particles: 100, Starts: []Start{Standard}})
	fmt.Printf("symmetry breaks at θ = %.3f\n", result.Thermodynamics.SymmetryBreaking.Theta)
	// Output: symmetry breaks at θ = 0.644
}

func TestUnitsThatWouldOverflowAreRefused(t *testing.T) {
	for _, size := range []float64{1e-200, 1e200} {
		subject, err := OfCloud(cloud.Cloud{Dim: 2, Coords: []float64{size, 0, 0, size}}, 1)
		if err == nil {
			_, err = Analyse(t.Context(), subject, Options{Particles: MinParticles})
		}
		if err == nil || !strings.Contains(err.Error(), "use other units") {
			t.Errorf("size %g: error %v", size, err)
		}
	}
}
