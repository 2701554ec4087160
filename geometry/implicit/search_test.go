package implicit_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/equation"
	"github.com/tubular/tubular/geometry/implicit"
)

// search measures equations, separated by semicolons, in the box from −size to size.
func search(ctx context.Context, equations string, size float64) (*implicit.ZeroSet, error) {
	system, err := equation.Parse(strings.Split(equations, ";")...)
	if err != nil {
		return nil, err
	}
	return system.Search(ctx, implicit.Box{Low: -size, High: size}, nil)
}

// ellipsoidIn has half-axes from 1 to 2 in the given dimension.
func ellipsoidIn(d int) string {
	var terms []string
	for i := range d {
		terms = append(terms, fmt.Sprintf("(x%d/(1+%d/%d))^2", i+1, i, d-1))
	}
	return strings.Join(terms, "+") + "=1"
}

func TestSearchMatchesClosedForms(t *testing.T) {
	const unknown = 0
	for _, c := range []struct {
		equations    string
		size, r1, r2 float64
		components   int
		edges        bool
	}{
		{"x^4 - x^2*y^2 + y^4 - 4*x^2 - 2*y^2 - x - 4*y + 1", 4, 0.10362272960376587, 0.2513222014984109, 1, false},
		{"x^2 + y^2 + z^2/2 + x*z/7 - 1", 3, 0.6930638383, 0.9950352569779831, 1, false},
		{"x^2 + y^2 = 1", 1, 1, 1, 1, false},
		{"x^2/4 + y^2 - 1", 3, 0.5, 1, 1, false},
		{"(0.6x + 0.8y)^2 + 1e6*(0.8x - 0.6y)^2 = 1", 3, 1e-6, 1e-3, 1, false},
		{"x^2 + y^2 + 100z^2 = 1", 2, 1e-2, 1e-1, 1, false},
		{"(sqrt(x^2+y^2) - 1.5)^2 + z^2 = 1", 4, 0.5, 0.5, 1, false},
		{"(x^2+y^2-1)*((x-2.2)^2+(y-1.3)^2-1e-10)", 3, 1e-5, 1e-5, 2, false},
		{"(x^2+y^2+z^2-1)*((x-1.2)^2+(y-1.3)^2+z^2-1e-8)", 3, 1e-4, 1e-4, 2, false},
		{"(x^2+y^2-1)*((x-1.2000012)^2+(y-1.6000016)^2-1)", 4, 1, 1e-6, 2, false},
		{"(x^2+y^2-1)*((x-0.0006)^2+(y-0.0008)^2-1.002^2)", 2, 1, 5e-4, 2, false},
		{"x^2+y^2 = 1; z = x", 2, 1 / math.Sqrt2, 1, 1, false},
		{"x^2+y^2 = 1; z^2+w^2 = 1/4", 2, 0.5, 0.5, 1, false},
		{"x1^2+x2^2 = 1; x3 = x1^2-x2^2; x4 = 2 x1 x2", 2, 5 / math.Sqrt(17), 1, 1, false},
		{ellipsoidIn(4), 3, 0.5, 1, unknown, false},
		{ellipsoidIn(30), 3, 0.5, 1, unknown, false},
		{"x^4 + y^4 = 1", 2, math.Pow(2, 0.25) / 3, 1, 1, false},
		{"abs(x)^3 + abs(y)^3 = 1", 2, math.Pow(2, 1.0/6) / 2, 1, unknown, false},
		{"y = x^2", 3, 0.5, none, 1, true},
		{"y = (x-4)^2/10", 3, 5 * math.Pow(1.04, 1.5), none, 1, true},
		{"z = ((x-4)^2 + (y-1)^2)/10", 3, 5 * math.Sqrt(1.04), none, 1, true},
		{"y = sin(5x)", 3, 0.04, unknown, 1, true},
		{"y = 1e-6*exp(-1e8*(x-0.3)^2)", 3, 0.005, none, 1, true},
		{"y = 1/x", 5, math.Sqrt2, math.Sqrt2, unknown, true},
		{"y = log(x)", 5, 1.5 * math.Sqrt(3), none, 1, true},
		{"x*y = 1e-12", 1, math.Sqrt2 * 1e-6, math.Sqrt2 * 1e-6, 2, true},
		{"x^2 + y^2 - z^2 = 1", 3, 1, 1, 1, true},
		{"x = cos(z); y = sin(z)", 7, 2, unknown, 1, true},
		{"y = sqrt(1 - x^2)", 3, 1, unknown, 1, true},
		{"y^2 = 1", 2, none, 1, 2, true},
		{"x + 2y - z = 1", 2, none, none, 1, true},
		{"exp(x + y) = 2", 2, none, none, 1, true},
	} {
		t.Run(c.equations[:min(len(c.equations), 50)], func(t *testing.T) {
			set, err := search(t.Context(), c.equations, c.size)
			if err != nil {
				t.Fatal(err)
			}
			if set.Singular != nil || !near(set.R1, c.r1, 1e-9) || c.r2 != unknown && !near(set.R2, c.r2, 1e-9) ||
				c.components != unknown && set.Components != c.components || set.Edges != c.edges || set.Federer < 0.99*min(set.Radius(), 1e6) {
				t.Errorf("got %+v, singular at %g, %d components, edges %v; want %+v", set.Radii, set.Singular, set.Components, set.Edges, c)
			}
		})
	}
}

func TestSearchPlacesSingularities(t *testing.T) {
	for equations, where := range map[string][]float64{
		"(x^2+y^2)^2 = 2(x^2-y^2)":            {0, 0},
		"(y-0.3)^2 = (x-0.7)^3":               {0.7, 0.3},
		"(x^2+y^2-1)*((x-2)^2+(y-1)^2)":       {2, 1},
		"y = 0.01*abs(x-0.3)":                 {0.3, 0},
		"y = abs(x-0.3)^1.5":                  {0.3, 0},
		"x^2 + y^2 = (z-0.2)^2":               {0, 0, 0.2},
		"x^2+y^2+z^2 = 4; (x-1)^2 + y^2 = 1":  {2, 0, 0},
		"x1^2+x2^2+x3^2 = x4^2+(x5-0.3)^2":    {0, 0, 0, 0, 0.3},
		"z = sqrt((x-0.3)^2 + y^2)":           {0.3, 0, 0},
		"(x^2+y^2-1)^2":                       nil,
		"(x^2+y^2-1)*((x-1)^2+y^2-1)":         nil,
		"max(abs(x), abs(y)) = 1":             nil,
		"x^2+y^2+z^2 = 1; 2(x^2+y^2+z^2) = 2": nil,
	} {
		t.Run(equations, func(t *testing.T) {
			set, err := search(t.Context(), equations, 3.5)
			if err != nil {
				t.Fatal(err)
			}
			if set.Singular == nil || where != nil && floats.Distance(set.Singular[0], where, 2) > 1e-3 {
				t.Errorf("singular at %g, want %g", set.Singular, where)
			}
		})
	}
}

func TestSearchRefusesEmptySetsAndBadBoxes(t *testing.T) {
	for _, equations := range []string{"x^2 + y^2 + 1e-9", "(x-9)^2 + y^2 = 1", "x^2+y^2+z^2 = 1; z = 1.0001", "sqrt(x - 5) = y"} {
		if _, err := search(t.Context(), equations, 3); !errors.Is(err, implicit.ErrEmpty) {
			t.Errorf("%s: error %v", equations, err)
		}
	}
	for _, size := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		if _, err := search(t.Context(), "x = y", size); err == nil {
			t.Errorf("no error for a box of size %g", size)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := search(ctx, "x = y", 1); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: error %v", err)
	}
}

func TestTheBoxCutsACircleIntoAnArc(t *testing.T) {
	set, err := search(t.Context(), "(x - 1.2)^2 + y^2 = 1", 2)
	if err != nil || !set.Edges || !near(set.Radius(), 1, 1e-9) || !near(set.EdgeGap, 1.2, 1e-9) {
		t.Errorf("got %+v, error %v", set, err)
	}
}

func TestCancellationInTheEquationOnlyBlursTheRadius(t *testing.T) {
	farCircle, _ := equation.Parse("x^2 - 2e5x + y^2 - 2e5y + 2e10 = 1")
	set, err := implicit.Search(t.Context(), farCircle, implicit.Box{Low: 1e5 - 3, High: 1e5 + 3}, nil)
	if err != nil || set.Blur > 1e-3 || math.Abs(set.R1-1) > set.Blur || math.Abs(set.R2-1) > set.Blur {
		t.Errorf("got %+v, error %v", set, err)
	}
}

func TestRoundingBesideARemovablePoleIsNotCurvature(t *testing.T) {
	for equation, want := range map[string]float64{"y = sin(x)/x": 3, "y = (x^2 - 1)/(x - 1)": none} {
		set, err := search(t.Context(), equation, 3)
		if err != nil {
			t.Fatal(err)
		}
		if set.Singular != nil || !near(set.Radius(), want, set.Blur/want) || set.Blur > 2e-3*want {
			t.Errorf("%s: radius %g ± %g, singular at %g; want %g", equation, set.Radius(), set.Blur, set.Singular, want)
		}
	}
}

func ExampleSearch() {
	ellipse, _ := equation.Parse("x^2/4 + y^2 = 1")
	set, _ := implicit.Search(context.Background(), ellipse, implicit.Box{Low: -3, High: 3}, nil)
	fmt.Printf("R1 = %.9f, R2 = %.9f\n", set.R1, set.R2)
	// Output: R1 = 0.500000000, R2 = 1.000000000
}
