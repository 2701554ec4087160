package equation

import (
	"math"
	"testing"

	"github.com/tubular/tubular/geometry/implicit"
)

func TestUnfoldingKeepsTheZeroSet(t *testing.T) {
	for text, r1 := range map[string]float64{
		"2y + sqrt(4 - x^2) = 0":    0.5,
		"y = x + sqrt(x)":           0.5, // the parabola's vertex is on the other branch
		"y = cbrt(x)":               math.Pow(1.2, 1.5) * math.Pow(45, 0.25) / 6,
		"y = acos(x)":               1,
		"z = sqrt(1 - x^2/4 - y^2)": 0.5,
	} {
		system, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		set, err := implicit.Search(t.Context(), system.unfold(), implicit.Box{Low: -3.5, High: 3.5}, nil)
		if err != nil {
			t.Fatal(err)
		}
		if math.Abs(set.Radius()/r1-1) > 1e-9 || !set.Edges || set.Components != 1 || set.Federer < 0.99*r1 {
			t.Errorf("%s: %+v, edges %v, %d components; want %g", text, set.Radii, set.Edges, set.Components, r1)
		}
	}
}
