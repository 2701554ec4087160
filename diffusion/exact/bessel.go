package exact

import "math"

// besselRatio is I_ν(x)/I_{ν−1}(x) for ν ≥ ½ and x ≥ 0. It sums Perron's continued fraction as a
// series, which takes a few dozen terms at most, however large ν and x are
// (Gautschi and Slavik, "On the Computation of Modified Bessel Function Ratios").
func besselRatio(nu, x float64) float64 {
	if nu == 0.5 {
		return math.Tanh(x)
	}
	sum, term, rho, below := 1.0, 1.0, 0.0, 2*nu+x
	for k := 1.0; term > 1e-14*sum; k++ {
		next := 2*nu + k + 2*x
		pull := (2*nu + 2*k - 1) * x * (1 + rho)
		rho = pull / (below*next - pull)
		term *= rho
		sum += term
		below = next
	}
	return x / (2*nu + x) * sum
}

// scaledBessel is e⁻ˣ·I₀(x) and e⁻ˣ·I₁(x) for x ≥ 0, to 1e-10: by the power series for small x,
// and by Hankel's expansion for large.
func scaledBessel(x float64) (i0, i1 float64) {
	const tolerance, large = 1e-10, 13
	if x < large {
		for k, term := 1.0, 1.0; term > tolerance*i0; k++ {
			inverse := 1 / k
			i0 += term
			i1 += term * inverse
			term *= x * x / 4 * inverse * inverse
		}
		scale := math.Exp(-x)
		return i0 * scale, i1 * scale * x / 2
	}
	for k, term0, term1 := 1.0, 1.0, 1.0; term0 > tolerance; k++ {
		i0 += term0
		i1 += term1
		odd, inverse := (2*k-1)*(2*k-1), 1/(8*k*x)
		term0 *= odd * inverse
		term1 *= (odd - 4) * inverse
	}
	scale := 1 / math.Sqrt(2*math.Pi*x)
	return i0 * scale, i1 * scale
}
