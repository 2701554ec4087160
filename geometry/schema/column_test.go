package schema

import "testing"

func TestRoundingGivesAStepsShortestDigits(t *testing.T) {
	for _, c := range []struct{ step, value, want float64 }{
		{2.5, -69, -70}, {0.15, 0.46, 0.45}, {1.1, 3.2, 3.3}, {0.25, 0.6, 0.5}, {0.01, 0.574, 0.57}, {25, 112, 100}, {1e-9, 3.4e-9, 3e-9},
	} {
		if got := (Column{Type: Number, Step: c.step}).Round(c.value); got != c.want {
			t.Errorf("%v in steps of %v is %v, want %v", c.value, c.step, got, c.want)
		}
	}
}
