package space

import "math"

// curvature is K, with the trigonometry that passes smoothly through K = 0.
type curvature float64

func (k curvature) radius() float64 { return 1 / math.Sqrt(math.Abs(float64(k))) }

// ratio is f(z)/z at z = √|K|·r, where f is spherical for K > 0 and hyperbolic for K < 0.
// Both must have slope 1 at 0.
func (k curvature) ratio(r float64, spherical, hyperbolic func(float64) float64) float64 {
	z := math.Sqrt(math.Abs(float64(k))) * r
	switch {
	case z == 0:
		return 1
	case k > 0:
		return spherical(z) / z
	}
	return hyperbolic(z) / z
}

// sinRatio is sn(r)/r: how much a small circle of radius r is longer than a flat one.
func (k curvature) sinRatio(r float64) float64 { return k.ratio(r, math.Sin, math.Sinh) }
func (k curvature) tanRatio(r float64) float64 { return k.ratio(r, math.Tan, math.Tanh) }

func (k curvature) cos(r float64) float64 {
	half := r / 2 * k.sinRatio(r/2)
	return 1 - 2*float64(k)*half*half
}

// LogStretch is (n−1)·log|sn(r)/r|: the log of the volume that Exp gives to a unit volume of
// tangent vectors of length r.
func (f Factor) LogStretch(r float64) float64 {
	if f.Dim == 1 {
		return 0
	}
	return float64(f.Dim-1) * math.Log(math.Abs(curvature(f.Curvature).sinRatio(r)))
}
