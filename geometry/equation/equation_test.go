package equation_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/equation"
	"github.com/tubular/tubular/geometry/implicit"
)

const x, y = 0.7, 0.3

// values holds expressions that use every operation, with their values at (x, y).
var values = map[string]float64{
	"-x^2 - -y":                    -x*x + y,
	"2^x^2 + 2**-y":                math.Pow(2, x*x) + math.Pow(2, -y),
	"x/y/2 - x - y":                x/y/2 - x - y,
	"2x y(x + 1)(y − 1) = 3e-1X":   2*x*y*(x+1)*(y-1) - 0.3*x,
	"x1*x_2 == .5 + Pi*e":          x*y - 0.5 - math.Pi*math.E,
	"x^y + pow(y, 2.5) + (y-x)^-3": math.Pow(x, y) + math.Pow(y, 2.5) + math.Pow(y-x, -3),
	"sin(5x)*cos(7x y) + tan(3y)":  math.Sin(5*x)*math.Cos(7*x*y) + math.Tan(3*y),
	"asin(x y)+arccos(y)*atan(x)":  math.Asin(x*y) + math.Acos(y)*math.Atan(x),
	"sinh(x)/cosh(y) + tanh(x y)":  math.Sinh(x)/math.Cosh(y) + math.Tanh(x*y),
	"asinh(x)+acosh(1+y)+atanh(y)": math.Asinh(x) + math.Acosh(1+y) + math.Atanh(y),
	"exp(x y) + ln(x) * log(y)":    math.Exp(x*y) + math.Log(x)*math.Log(y),
	"log2(x) + LOG10(y)":           math.Log2(x) + math.Log10(y),
	"sqrt(x) + cbrt(y - x)":        math.Sqrt(x) + math.Cbrt(y-x),
	"abs(y - x)^3 + hypot(x, y)":   (x-y)*(x-y)*(x-y) + math.Hypot(x, y),
	"min(x, y)^2 - max(x, y)^4":    y*y - x*x*x*x,
}

func jetAt(system *equation.System, point ...float64) *implicit.Jet {
	jet := implicit.NewJet(system)
	system.Evaluate(point, jet, true)
	return jet
}

func TestValuesAndDerivatives(t *testing.T) {
	const h = 1e-6
	for text, want := range values {
		system, err := equation.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		check := func(what string, got, want, tolerance float64) {
			if !(math.Abs(got-want) <= tolerance*(1+math.Abs(want))) {
				t.Errorf("%s: %s is %g, want %g", text, what, got, want)
			}
		}
		jet := jetAt(system, x, y)
		check("the value", jet.Value[0], want, 1e-14)
		for a, step := range [][2]float64{{h, 0}, {0, h}} {
			ahead, behind := jetAt(system, x+step[0], y+step[1]), jetAt(system, x-step[0], y-step[1])
			check("a slope", jet.Jacobian[a], (ahead.Value[0]-behind.Value[0])/(2*h), 1e-7)
			for b := range 2 {
				check("a second derivative", jet.Hessians[2*a+b], (ahead.Jacobian[b]-behind.Jacobian[b])/(2*h), 1e-7)
			}
		}
	}
}

// checkBounds draws cells and points within them, whose finite values the bounds must hold.
func checkBounds(t *testing.T, text string, system *equation.System, trials int) {
	t.Helper()
	random, bounds := rand.New(rand.NewPCG(1, 1)), implicit.NewBounds(system)
	_, d := system.Size()
	cell, point := make([]implicit.Range, d), make([]float64, d)
	for range trials {
		for i := range point {
			point[i] = random.NormFloat64()
			width := math.Exp(2 - 8*random.Float64())
			cell[i] = implicit.Range{Low: point[i] - width*random.Float64(), High: point[i] + width*random.Float64()}
		}
		system.Bound(cell, bounds, 2)
		jet, ranges := jetAt(system, point...), slices.Concat(bounds.Value, bounds.Jacobian, bounds.Hessians)
		for i, v := range slices.Concat(jet.Value, jet.Jacobian, jet.Hessians) {
			if v < ranges[i].Low || v > ranges[i].High || i == 0 && math.IsNaN(ranges[i].Low) && math.Abs(v) < math.MaxFloat64 {
				t.Fatalf("%s: entry %d is %g at %g, outside the bounds %g over %g", text, i, v, point, ranges[i], cell)
			}
		}
	}
}

func TestBoundsHoldEveryValue(t *testing.T) {
	for text := range values {
		system, err := equation.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		checkBounds(t, text, system, 2000)
	}
}

func TestErrorsPointAtThePlace(t *testing.T) {
	for marked, problem := range map[string]string{
		"▸":                              "expected a number",
		"x + ▸* y":                       "expected a number",
		"(x + y▸":                        "')'",
		"x + y▸)":                        "does not belong",
		"x = y ▸= 1":                     "does not belong",
		"x + 1▸,5":                       "does not belong",
		"x▸² + y":                        "does not belong",
		"x + ▸xy":                        "x*y",
		"π + ▸erf(x)":                    "unknown function",
		"sin ▸x":                         "write sin(a)",
		"min(x▸)":                        "write min(a, b)",
		"1/2▸x":                          "unclear",
		"x/▸0":                           "divides by zero",
		"x + ▸sqrt(-1)":                  "not a finite number",
		"x + ▸1e999":                     "not a finite number",
		"x + ▸x2":                        "not both",
		"▸x0":                            "from x1",
		"▸x201":                          "from x1",
		"▸1 = 2":                         "any variable",
		strings.Repeat("(", 200) + "▸(x": "nested",
	} {
		_, err := equation.Parse(strings.Replace(marked, "▸", "", 1))
		if syntax, ok := errors.AsType[*equation.SyntaxError](err); !ok || syntax.Offset != strings.Index(marked, "▸") || !strings.Contains(syntax.Problem, problem) {
			t.Errorf("%s: error %v, want %q", marked, err, problem)
		}
	}
}

func TestParseRefusesSystemsBeyondItsLimits(t *testing.T) {
	var factors []string
	for i := range equation.MaxVariables {
		factors = append(factors, fmt.Sprintf("sin(x%d)", i+1))
	}
	for want, equations := range map[string][]string{
		"at least one":    nil,
		"characters":      {strings.Repeat("x+", equation.MaxCharacters) + "y"},
		"fewer equations": {"x", "y"},
		"too large":       {strings.Join(factors, "*")},
	} {
		if _, err := equation.Parse(equations...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error %v, want %q", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range values {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		system, err := equation.Parse(text)
		if err != nil {
			if message := err.Error(); strings.Contains(message, "\n") || strings.Contains(message, "%!") && !strings.Contains(text, "%") {
				t.Errorf("%q: badly formed error %q", text, message)
			}
			return
		}
		checkBounds(t, text, system, 2)
	})
}

func ExampleSystem_Search() {
	ellipse, _ := equation.Parse("x^2/4 + y^2 = 1")
	set, _ := ellipse.Search(context.Background(), implicit.Box{Low: -3, High: 3}, nil)
	fmt.Printf("R1 = %.9f, R2 = %.9f\n", set.R1, set.R2)
	// Output: R1 = 0.500000000, R2 = 1.000000000
}

func ExampleParse() {
	system, _ := equation.Parse("x^2/4 + y^2 = 1")
	jet := implicit.NewJet(system)
	system.Evaluate([]float64{2, 0}, jet, true)
	fmt.Println(jet.Value, jet.Jacobian, jet.Hessians)

	_, err := equation.Parse("x^2 + * y")
	fmt.Println(err)
	// Output:
	// [0] [1 0] [0.5 0 0 2]
	// at character 7 of the equation, "x^2 + ▸* y": expected a number, a variable, a function or '('
}
