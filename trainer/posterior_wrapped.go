package trainer

import (
	"math"

	. "github.com/gomlx/gomlx/core/graph"
	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/space"
)

// seriesBelow is the size of K·r² under which series stand in for ratios that tend to 0/0.
const seriesBelow = 0.02

// normal is wrappedNormal in flat space.
func normal(centre, logSpread, noise *Node) (code, logRatio *Node) {
	code = Add(centre, Mul(Exp(logSpread), noise))
	return code, Sub(MulScalar(Sub(Square(code), Square(noise)), 0.5), logSpread)
}

// wrappedNormal draws a code from the wrapped normal at exp₀(centre), given standard normal noise, and
// gives log q − log p there for each block.
//
// A point at distance r from the origin is held as cos_K(r) and a vector of length sn_K(r), which is the
// sphere's and the hyperboloid's embedding in a form that is smooth through K = 0.
func (l layout) wrappedNormal(mode Curvature, curvature, centre, logSpread, noise *Node) (code, logRatio *Node) {
	step := Mul(Exp(logSpread), noise)
	centreSquare, stepSquare := l.dot(centre, centre), l.dot(step, step)
	centreSin, centreCos, centreDrop := trigonometry(Mul(curvature, centreSquare))
	stepSin, stepCos, _ := trigonometry(Mul(curvature, stepSquare))

	// The isometry that slides the origin to the centre, applied to exp₀(step).
	overlap := Mul(Mul(curvature, stepSin), l.dot(centre, step))
	cos := Sub(Mul(centreCos, stepCos), Mul(centreSin, overlap))
	across := Add(l.scale(stepSin, step), l.scale(Sub(Mul(centreSin, stepCos), Mul(centreDrop, overlap)), centre))
	stretch := arcRatio(Mul(curvature, l.dot(across, across)), cos)
	code = l.scale(stretch, across)

	codeSquare, noiseSquare := l.dot(code, code), l.dot(noise, noise)
	bends := l.each(func(f space.Factor) float64 { return float64(f.Dim - 1) })
	logQ := Sub(logBranches(l.laps(mode, math.Exp(mostLogSpread)), curvature, bends, stepSquare, noiseSquare), DotProduct(logSpread, l.members))
	logP := logBranches(l.laps(mode, 1), curvature, bends, codeSquare, codeSquare)
	volumes := Mul(bends, Log(MaxScalar(Mul(Abs(stepSin), stretch), 1e-6)))
	return code, Sub(Sub(logQ, logP), volumes)
}

// trigonometry gives sn(r)/r, cos_K(r) and (1 − cos_K(r))/(K·r²), for t = K·r².
func trigonometry(t *Node) (sinRatio, cos, drop *Node) {
	drop = MulScalar(Square(sinc(MulScalar(t, 0.25))), 0.5)
	return sinc(t), OneMinus(Mul(t, drop)), drop
}

// sinc is sin(√t)/√t, continued to t ≤ 0.
func sinc(t *Node) *Node {
	angle := Sqrt(MaxScalar(Abs(t), seriesBelow))
	growth := Exp(MinScalar(angle, 15))
	closed := Div(Where(IsPositive(t), Sin(angle), MulScalar(Sub(growth, Reciprocal(growth)), 0.5)), angle)
	return Where(isBelow(Abs(t), seriesBelow), polynomial(t, 1, -1./6, 1./120), closed)
}

// arcRatio is r/sn(r) at the point with K·sn²(r) = t and the given cos_K(r).
func arcRatio(t, cos *Node) *Node {
	sin := Sqrt(MaxScalar(Abs(t), 1e-12))
	closed := Div(Where(IsPositive(t), arc(sin, cos), Log(Add(sin, Sqrt(AddScalar(Square(sin), 1))))), sin)
	near := LogicalAnd(isBelow(Abs(t), seriesBelow), IsPositive(cos))
	return Where(near, polynomial(ClipScalar(t, -1, 1), 1, 1./6, 3./40, 5./112), closed)
}

// arc is the angle in [0, π] with the given sine and cosine. Atan2 has neither a derivative in GoMLX
// nor a place in ONNX, so it halves the angle four times and takes the arctangent's series.
func arc(sin, cos *Node) *Node {
	x, y := AddScalar(Add(sin, cos), 1), Add(sin, OneMinus(cos))
	for range 3 {
		x = Add(x, Sqrt(Add(Square(x), Square(y))))
	}
	tangent := Div(y, x)
	return Mul(MulScalar(tangent, 16), polynomial(Square(tangent), 1, -1./3, 1./5, -1./7, 1./9))
}

// laps is the number of turns, either way, over which a normal law of the deviation reaches round the
// smallest sphere that a block can become. Three deviations past its typical length, little of it is left.
func (l layout) laps(mode Curvature, deviation float64) int {
	laps := 1.0
	for _, block := range l.blocks {
		start, times, plus := mode.freedom(block.Factor)
		tightest := max(0, start*math.Exp(times*curvatureRange)+plus*curvatureRange)
		reach := deviation * (math.Sqrt(float64(block.Dim)) + 3)
		laps = max(laps, math.Ceil(reach*math.Sqrt(tightest)/(2*math.Pi)-0.5))
	}
	return int(laps)
}

// logBranches is −whitened/2, the exponent of a normal at a tangent vector of the given squared length,
// summed over the vectors that end at the same point of a sphere: the shortest, and so many laps on and back.
func logBranches(laps int, curvature, bends, square, whitened *Node) *Node {
	// turn is a lap's length over the vector's. Where the space is not a sphere, it is so long that its terms vanish.
	turn := InsertAxes(MulScalar(Rsqrt(Mul(MaxScalar(curvature, 1e-3), AddScalar(square, 1e-8))), 2*math.Pi), 0)
	counts := Reshape(constant(turn.Graph(), floats.Span(make([]float64, 2*laps+1), float64(-laps), float64(laps)), 1), 2*laps+1, 1, 1)
	counts = Sub(counts, StopGradient(Floor(AddScalar(Reciprocal(turn), 0.5))))
	ratios := AddScalar(Square(AddScalar(Mul(counts, turn), 1)), 1e-12)
	terms := MulScalar(Sub(Mul(InsertAxes(bends, 0), Log(ratios)), Mul(InsertAxes(whitened, 0), ratios)), 0.5)
	top := StopGradient(ReduceMax(terms, 0))
	return Add(top, Log(ReduceSum(Exp(MaxScalar(Sub(terms, InsertAxes(top, 0)), -30)), 0)))
}

func isBelow(x *Node, bound float64) *Node { return LessThan(x, Scalar(x.Graph(), x.DType(), bound)) }
