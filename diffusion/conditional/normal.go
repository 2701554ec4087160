package conditional

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

const (
	// Past farTail the normal's tail nears the least float64, and is as good as exponential.
	farTail = 30
	// Over less than sliver the normal is as good as even.
	sliver = 1e-5
)

// A truncated is the standard normal law between two bounds, which may be infinite.
type truncated struct{ low, high float64 }

func logNormal(z float64) float64 { return -(z*z + math.Log(2*math.Pi)) / 2 }

func logTail(z float64) float64 {
	if z > farTail {
		return logNormal(z) - math.Log(z)
	}
	return math.Log(math.Erfc(z/math.Sqrt2) / 2)
}

// mirrored lies mostly above 0, where tails keep their digits, if t lies mostly below.
func (t truncated) mirrored() (_ truncated, sign float64) {
	if -t.low > t.high {
		return truncated{-t.high, -t.low}, -1
	}
	return t, 1
}

// logMass is the log of the normal's mass between the bounds.
func (t truncated) logMass() float64 {
	t, _ = t.mirrored()
	if t.high-t.low < sliver {
		return logNormal(t.low) + math.Log(max(t.high-t.low, 0))
	}
	above := logTail(t.low)
	return above + math.Log(-math.Expm1(logTail(t.high)-above))
}

// quantile takes a uniform number to a draw.
func (t truncated) quantile(uniform float64) float64 {
	t, sign := t.mirrored()
	var z float64
	switch {
	case t.high-t.low < sliver:
		z = t.low + uniform*(t.high-t.low)
	case t.low > farTail:
		z = t.low - math.Log1p(uniform*math.Expm1(-t.low*(t.high-t.low)))/t.low
	default:
		tail := (1-uniform)*math.Exp(logTail(t.low)) + uniform*math.Exp(logTail(t.high))
		z = max(-mathext.NormalQuantile(min(tail, 1)), -farTail)
	}
	return sign * min(max(z, t.low), t.high)
}

func (t truncated) moments() (mean, variance float64) {
	t, sign := t.mirrored()
	if t.high-t.low < sliver || t.low > farTail {
		return sign * t.low, 0
	}
	logMass := t.logMass()
	low, high := max(t.low, -2*farTail), min(t.high, 2*farTail)
	atLow, atHigh := math.Exp(logNormal(low)-logMass), math.Exp(logNormal(high)-logMass)
	mean = atLow - atHigh
	return sign * mean, max(1+low*atLow-high*atHigh-mean*mean, 0)
}
