package devicecheck

import (
	"math"
	"testing"
)

func TestOnlyCloseFiniteValuesAgree(t *testing.T) {
	want := outcome{values: []float64{0.5, 1000}}
	for _, c := range []struct {
		got            []float64
		agrees, finite bool
	}{
		{[]float64{0.5 + 5e-5, 1000.05}, true, true},
		{[]float64{0.5 + 2e-4, 1000}, false, true},
		{[]float64{0.5, 1000.2}, false, true},
		{[]float64{math.NaN(), 1000}, false, false},
		{[]float64{0.5, math.Inf(1)}, false, false},
	} {
		if result := compare("", "", "", outcome{values: c.got}, want, 1e-4); result.Agrees != c.agrees || (result.Difference != nil) != c.finite {
			t.Errorf("%v: %+v", c.got, result)
		}
	}
}
