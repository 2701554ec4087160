package equation

import (
	"math"

	"github.com/tubular/tubular/geometry/implicit"
)

// span holds every value that an expression takes where it is defined; NaNs say that this is nowhere.
type span = implicit.Range

var (
	nowhere    = span{Low: math.NaN(), High: math.NaN()}
	everything = span{Low: math.Inf(-1), High: math.Inf(1)}
)

// rule evaluates a function of one operand at a point and over a range.
type rule struct {
	at   func(float64) float64
	over func(span) span
}

var rules = [...]rule{
	exp:  rising(math.Exp, everything),
	log:  rising(math.Log, span{Low: 0, High: math.Inf(1)}),
	sin:  wave(math.Sin, math.Pi/2),
	cos:  wave(math.Cos, 0),
	tan:  {math.Tan, tanOver},
	asin: rising(math.Asin, span{Low: -1, High: 1}),
	atan: rising(math.Atan, everything),
	sinh: rising(math.Sinh, everything),
	cosh: {math.Cosh, func(u span) span { return ends(math.Cosh, absOver(u)) }},
	tanh: rising(math.Tanh, everything),
	cbrt: rising(math.Cbrt, everything),
	abs:  {math.Abs, absOver},
	sign: rising(func(v float64) float64 { return math.Copysign(1, v) }, everything),
	kink: {func(float64) float64 { return 0 }, kinkOver},
}

// between is the range from the lesser to the greater, widened to allow for rounding.
func between(a, b float64) span {
	const rounding = 0x1p-52
	low, high := min(a, b), max(a, b)
	return span{Low: low * (1 - math.Copysign(rounding, low)), High: high * (1 + math.Copysign(rounding, high))}
}

// ends is the range of a function that is monotonic over u.
func ends(f func(float64) float64, u span) span { return between(f(u.Low), f(u.High)) }

func clip(u, domain span) span {
	if u.High < domain.Low || u.Low > domain.High {
		return nowhere
	}
	return span{Low: max(u.Low, domain.Low), High: min(u.High, domain.High)}
}

func rising(f func(float64) float64, domain span) rule {
	return rule{f, func(u span) span { return ends(f, clip(u, domain)) }}
}

// meets says whether u holds the phase, give or take whole periods.
func meets(u span, phase, period float64) bool {
	return math.Floor((u.High-phase)/period) >= math.Ceil((u.Low-phase)/period)
}

// wave is the rule for a sinusoid with a crest at the given phase.
func wave(f func(float64) float64, crest float64) rule {
	return rule{f, func(u span) span {
		values := ends(f, u)
		if meets(u, crest, 2*math.Pi) {
			values.High = 1
		}
		if meets(u, crest+math.Pi, 2*math.Pi) {
			values.Low = -1
		}
		return values
	}}
}

func tanOver(u span) span {
	if meets(u, math.Pi/2, math.Pi) {
		return everything
	}
	return ends(math.Tan, u)
}

func absOver(u span) span {
	return span{Low: max(u.Low, -u.High, 0), High: max(-u.Low, u.High)}
}

// kinkOver is huge across a kink, so that cells there are split to the end, but finite: whether the kink
// creases the zero set is for the first derivatives to say.
func kinkOver(u span) span {
	if u.Low <= 0 && 0 <= u.High {
		return span{Low: 0, High: 1e100}
	}
	return span{}
}

func addOver(a, b span) span {
	sum := between(a.Low+b.Low, a.High+b.High)
	if math.IsNaN(sum.Low) && !math.IsNaN(a.Low) && !math.IsNaN(b.Low) {
		return everything // both overflowed
	}
	return sum
}

func multiplyOver(a, b span) span {
	if math.IsNaN(a.Low) || math.IsNaN(b.Low) {
		return nowhere
	}
	times := func(u, v float64) float64 {
		if u == 0 || v == 0 {
			return 0 // an infinite end stands for finite values
		}
		return u * v
	}
	p, q, r, s := times(a.Low, b.Low), times(a.Low, b.High), times(a.High, b.Low), times(a.High, b.High)
	return between(min(p, q, r, s), max(p, q, r, s))
}

func powerAt(v, exponent float64) float64 {
	switch exponent {
	case 2:
		return v * v
	case 3:
		return v * v * v
	case 4:
		return v * v * (v * v)
	case -1:
		return 1 / v
	case -2:
		return 1 / (v * v)
	case -1.5:
		return 1 / (v * math.Sqrt(v))
	}
	return math.Pow(v, exponent)
}

func powerOver(u span, exponent float64) span {
	switch half := exponent / 2; {
	case exponent != math.Trunc(exponent):
		u = clip(u, span{Low: 0, High: math.Inf(1)})
	case half == math.Trunc(half):
		u = absOver(u)
	case exponent < 0 && u.Low == 0:
		u.Low = 0 // not −0, whose reciprocal is −Inf
	case exponent < 0 && u.Low < 0 && u.High >= 0:
		return everything
	}
	// Each multiplication within a power rounds.
	values := between(powerAt(u.Low, exponent), powerAt(u.High, exponent))
	return between(values.Low, values.High)
}
