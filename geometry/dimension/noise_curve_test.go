package dimension

import (
	"math"
	"testing"
)

func TestNoiseCurveTakesItsLongestPlateau(t *testing.T) {
	for name, c := range map[string]struct {
		curve     []float64
		dimension float64
		// plateau holds the numbers of its first and last scales, and steadiest that of SteadiestScale.
		plateau   *Interval
		steadiest float64
	}{
		"noise, then a surface": {[]float64{3, 3, 2.9, 2.4, 2.1, 2, 2, 2, 1.9, 1.4}, 2, &Interval{4, 8}, 6},
		"separate points":       {[]float64{0, 0, -0.01, 0.5}, 0, &Interval{0, 2}, 1},
		"more than can be":      {[]float64{3.2, 3.2, 3.2}, 3, &Interval{0, 2}, 1},
		"always falling":        {[]float64{2.8, 2, 1.4, 1}, 2.8, nil, 0},
		"one scale":             {[]float64{2}, 2, nil, 0},
	} {
		var scales []Scale
		for i, dimension := range c.curve {
			scales = append(scales, Scale{Scale: float64(i), Dimension: dimension, Stderr: 0.01})
		}
		r := OfNoiseCurve("a test", scales, 3)
		samePlateau := r.Plateau == c.plateau || r.Plateau != nil && c.plateau != nil && *r.Plateau == *c.plateau
		if math.Abs(r.Dimension-c.dimension) > 1e-9 || !samePlateau || r.SteadiestScale() != c.steadiest {
			t.Errorf("%s: dimension %g on %v, steadiest at %g", name, r.Dimension, r.Plateau, r.SteadiestScale())
		}
		if r.Interval[0] > r.Dimension || r.Interval[1] < r.Dimension || r.Plateau == nil && r.Interval[0] > r.Range[0] {
			t.Errorf("%s: interval %v, range %v", name, r.Interval, r.Range)
		}
	}
}
