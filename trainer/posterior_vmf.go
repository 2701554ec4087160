package trainer

import (
	"math"
	"math/rand/v2"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/space"
)

const (
	// At least 65% of Wood's proposals are accepted, so this many all fail less than once in 2²⁴ draws.
	vmfProposals = 16
	// The numbers of Gauss–Legendre nodes for the whole law of the angle, and for one of its tails.
	vmfNodes, vmfTailNodes = 40, 20
)

// A vmfSphere is Sⁿ, with its von Mises–Fisher laws. They are written in the angle θ from the mean and
// in gap = 1 − cos θ, with no Bessel function, so float32 holds them in any dimension and at any κ.
type vmfSphere int

// proposals draws, for each of some rows, the odds of Wood's proposals and the logs of the uniform
// numbers that judge them. Neither depends on κ, which only the graph knows.
func (n vmfSphere) proposals(rows int, random *rand.Rand) []*tensors.Tensor {
	odds, bars := make([]float64, rows*vmfProposals), make([]float64, rows*vmfProposals)
	for i := range odds {
		odds[i], bars[i] = min(latent.ProposeOdds(int(n), random), 1e12), -random.ExpFloat64()
		if (i+1)%vmfProposals == 0 {
			bars[i] = -math.MaxFloat32
		}
	}
	return []*tensors.Tensor{Tensor(odds, rows, vmfProposals), Tensor(bars, rows, vmfProposals)}
}

// draw gives a unit vector from the law with the given mean and κ [batch, 1], and the law's KL
// divergence from the uniform one. noise is standard normal, and sets the direction from the mean.
func (n vmfSphere) draw(mean, kappa, noise, odds, bars *Node) (code, divergence *Node) {
	fixed := StopGradient(kappa)
	b := Div(Scalar(kappa.Graph(), kappa.DType(), float64(n)), Add(MulScalar(fixed, 2), Sqrt(AddScalar(MulScalar(Square(fixed), 4), float64(n*n)))))
	angle := StopGradient(n.firstAccepted(fixed, b, odds, bars))
	meanGap, variance, divergence := n.moments(fixed, b)
	angle = withSlope(angle, n.angleSlope(angle, fixed, meanGap), kappa)

	aside := Sub(noise, Mul(mean, rowSum(Mul(noise, mean))))
	aside = Mul(aside, Rsqrt(AddScalar(rowSum(Square(aside)), 1e-12)))
	return Add(Mul(mean, Cos(angle)), Mul(aside, Sin(angle))), withSlope(StopGradient(divergence), Mul(fixed, variance), kappa)
}

// firstAccepted is the angle of Wood's rejection sampler; see latent.ProposeOdds.
func (n vmfSphere) firstAccepted(kappa, b, odds, bars *Node) *Node {
	gapAt := func(tangent *Node) *Node { return Div(MulScalar(tangent, 2), AddScalar(tangent, 1)) }
	tangents := Mul(odds, b)
	gaps, pivot := gapAt(tangents), gapAt(b)
	ratio := Div(Add(Mul(gaps, OneMinus(pivot)), pivot), Mul(pivot, AddScalar(Neg(pivot), 2)))
	accepted := GreaterOrEqual(Add(Mul(Sub(pivot, gaps), kappa), MulScalar(Log(ratio), float64(n))), bars)
	ranks := Where(accepted, AddScalar(Neg(Iota(odds.Graph(), odds.Shape(), 1)), vmfProposals), ZerosLike(odds))
	first := Equal(ranks, ReduceAndKeep(ranks, ReduceMax, 1))
	return angleOf(rowSum(Where(first, tangents, ZerosLike(odds))))
}

// angleOf inverts tan²(θ/2), and keeps clear of the poles.
func angleOf(tangent *Node) *Node {
	return ClipScalar(MulScalar(Atan2(Sqrt(tangent), OnesLike(tangent)), 2), 1e-9, math.Pi-1e-6)
}

// logWeight is the log-density of an angle but for a constant, and the angle's gap.
func (n vmfSphere) logWeight(angle, kappa *Node) (logWeight, gap *Node) {
	gap = MulScalar(Square(Sin(MulScalar(angle, 0.5))), 2)
	return Sub(MulScalar(Log(MaxScalar(Sin(angle), 1e-12)), float64(n-1)), Mul(gap, kappa)), gap
}

// toward is the end of the window that reaches from an angle to the given side, −1 or 1.
func (n vmfSphere) toward(angle, kappa, side *Node) *Node {
	return ClipScalar(Add(angle, Mul(side, MulScalar(Rsqrt(AddScalar(kappa, float64(n))), latent.AngleWindow))), 0, math.Pi)
}

// moments gives the gap's mean and variance, and the KL divergence, whose slope in κ is κ·variance.
func (n vmfSphere) moments(kappa, b *Node) (meanGap, variance, divergence *Node) {
	centre, one := angleOf(b), OnesLike(b)
	angles, widths := gaussLegendre(n.toward(centre, kappa, Neg(one)), n.toward(centre, kappa, one), vmfNodes)
	logWeights, gaps := n.logWeight(angles, kappa)
	peak := ReduceAndKeep(logWeights, ReduceMax, 1)
	weights := Mul(Exp(MaxScalar(Sub(logWeights, peak), -40)), widths)
	mass := rowSum(weights)
	meanGap = Div(rowSum(Mul(weights, gaps)), mass)
	variance = Div(rowSum(Mul(weights, Square(Sub(gaps, meanGap)))), mass)
	logVolume := func(dim vmfSphere) float64 {
		return space.Factor{Kind: space.Sphere, Dim: int(dim), Curvature: 1}.LogVolume()
	}
	return meanGap, variance, AddScalar(Neg(Add(Mul(kappa, meanGap), Add(peak, Log(mass)))), logVolume(n)-logVolume(n-1))
}

// angleSlope is dθ/dκ at a fixed quantile, which makes the path gradient unbiased:
// ∫ (meanGap − gap)·f / f(θ), from θ to either pole. Toward the one taken, the integrand keeps its sign.
func (n vmfSphere) angleSlope(angle, kappa, meanGap *Node) *Node {
	own, gap := n.logWeight(angle, kappa)
	angles, widths := gaussLegendre(angle, n.toward(angle, kappa, SignPlusOrMinus(Sub(gap, meanGap))), vmfTailNodes)
	logWeights, gaps := n.logWeight(angles, kappa)
	return rowSum(Mul(Mul(Sub(meanGap, gaps), Exp(MaxScalar(Sub(logWeights, own), -40))), widths))
}

// gaussLegendre gives the nodes and weights [batch, count] of integrals between two columns.
func gaussLegendre(from, to *Node, count int) (nodes, weights *Node) {
	places, shares := make([]float64, count), make([]float64, count)
	quad.Legendre{}.FixedLocations(places, shares, 0, 1)
	span := Sub(to, from)
	return Add(Mul(span, constant(from.Graph(), places, 1)), from), Mul(span, constant(from.Graph(), shares, 1))
}

// withSlope is value, with slope added to its derivative in x.
func withSlope(value, slope, x *Node) *Node {
	return Add(value, Mul(StopGradient(slope), Sub(x, StopGradient(x))))
}
