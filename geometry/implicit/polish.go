package implicit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// gaugeWeight all but forces the gradients to be unit normals on average, or else F would shrink to 0.
	gaugeWeight = 1e4
	// freedomCost is the gain in n·log(variance) that a degree of freedom must bring. It is twice Akaike's,
	// because curvature suffers more from a rough fit than distance does.
	freedomCost = 4
)

// polish fits a network's output layer to the points by Gauss–Newton steps on their distances from its zero set.
// Stochastic gradients find the shape, but leave ripples whose curvature would decide R1.
func (c candidate) polish(ctx context.Context, points cloud.Cloud, rounds int) (candidate, error) {
	for range rounds {
		if err := ctx.Err(); err != nil {
			return c, err
		}
		layer, ok := c.linearLayer(c.inliers(points))
		if !ok {
			return c, ErrNoFit
		}
		next, ok := layer.smoothest(c.raw.basis)
		if !ok {
			return c, ErrNoFit
		}
		settled := math.Abs(next.variance-c.variance) < 0.002*next.variance
		if c.regression = next; settled {
			break
		}
	}
	return c, nil
}

// layerProblem asks for outputs θ that minimise ‖Dθ + h‖²/n + λ(θᵀPθ − 2θᵀg), where a row of D is the basis at a
// point's foot, over the slope there, and h holds the point's heights along the normals. The penalty is the hidden units' squared weights
// plus gaugeWeight times the square by which the mean slopes along those normals miss the identity.
type layerProblem struct {
	n int
	// fit is DᵀD/n, pull is −Dᵀh/n, and variance is ‖h‖²/n over all normals.
	fit, penalty *mat.SymDense
	pull, gauge  *mat.Dense
	variance     float64
}

// linearLayer sets up one step. It fails if many points cannot reach the zero set.
func (c candidate) linearLayer(points cloud.Cloud) (layerProblem, bool) {
	p, size := c.manifold(c.raw).newProbe(), c.raw.size()
	var design, heights []float64
	l := layerProblem{fit: mat.NewSymDense(size, nil), penalty: mat.NewSymDense(size, nil), pull: &mat.Dense{}, gauge: &mat.Dense{}}
	foot, terms, slopes := vector(p.d), vector(size), mat.NewDense(p.c, size, nil)
	for _, x := range points.Rows() {
		if copy(foot, x); !p.approach(foot) {
			continue
		}
		c.raw.expand(terms, foot)
		inverseSlope := 0.0
		for k := range p.c {
			c.raw.addSlopes(slopes.RawRowView(k), terms, row(p.normals, k, p.d))
			inverseSlope = max(inverseSlope, p.mix[k*p.m+k])
		}
		design = append(design, floats.ScaleTo(terms, inverseSlope, terms)...)
		heights = append(heights, apply(vector(p.c), p.normals, floats.SubTo(foot, x, foot))...)
		l.n++
	}
	if l.n == 0 || 10*l.n < 9*points.Len() {
		return l, false
	}
	d, n := mat.NewDense(l.n, size, design), float64(l.n)
	l.fit.SymOuterK(1/n, d.T())
	l.pull.Mul(d.T(), mat.NewDense(l.n, p.c, heights))
	l.pull.Scale(-1/n, l.pull)
	l.variance = floats.Dot(heights, heights) / n
	l.penalty.SymOuterK(gaugeWeight/(n*n), slopes.T())
	l.gauge.Scale(gaugeWeight/n, slopes.T())
	for term := p.d + 2; term < size; term++ {
		l.penalty.SetSym(term, term, l.penalty.At(term, term)+1)
	}
	return l, true
}

// approach takes Newton steps until x is much closer to the zero set than it was.
func (p *probe) approach(x []float64) bool {
	start := 0.0
	for range 10 {
		if !p.linearise(x, nil, false) {
			return false
		}
		floats.Sub(x, p.offset)
		length := floats.Norm(p.offset, 2)
		if length <= 0.02*start+1e-10 {
			return true
		}
		start = max(start, length)
	}
	return false
}

// addSlopes adds to sums each term's derivative in a direction, at the point where the basis has the given terms.
func (b *basis) addSlopes(sums, terms, direction []float64) {
	for axis, slopes := range b.slopes {
		for _, s := range slopes {
			sums[s.term] += direction[axis] * s.factor * terms[s.lower]
		}
	}
}

// smoothest solves for falling λ, and keeps the solution that best trades variance against degrees of freedom.
// It stops short of where rounding error would pass for a better fit.
func (l layerProblem) smoothest(b *basis) (best regression, ok bool) {
	size, outputs := l.pull.Dims()
	shares, toWeights, ok := l.diagonalise()
	if !ok {
		return best, false
	}
	var pull, gauge, weights mat.Dense
	pull.Mul(toWeights.T(), l.pull)
	gauge.Mul(toWeights.T(), l.gauge)
	solution, least := mat.NewDense(size, outputs, nil), math.Inf(1)
	for lambda := 1e5; lambda > max(1e-11, 1e-5*l.variance); lambda /= 3 {
		variance, freedom := l.variance, 0.0
		for i, fitted := range shares {
			stiffness := fitted + lambda*(1-fitted)
			freedom += fitted / stiffness
			for k := range outputs {
				v := (pull.At(i, k) + lambda*gauge.At(i, k)) / stiffness
				solution.Set(i, k, v)
				variance += v * (fitted*v - 2*pull.At(i, k))
			}
		}
		variance = max(variance/float64(outputs), 1e-14)
		if score := float64(l.n)*math.Log(variance) + freedomCost*freedom; score < least && 2*freedom < float64(l.n) {
			weights.Mul(solution.T(), toWeights.T())
			least, best = score, regression{raw: expansion{b, slices.Clone(weights.RawMatrix().Data)}, variance: variance}
		}
	}
	return best, !math.IsInf(least, 1)
}

// diagonalise returns a matrix W with Wᵀ·fit·W = diag(shares) and Wᵀ·penalty·W = I − diag(shares).
func (l layerProblem) diagonalise() (shares []float64, w *mat.Dense, ok bool) {
	var sum mat.SymDense
	var cholesky mat.Cholesky
	var inverse mat.TriDense
	sum.AddSym(l.fit, l.penalty)
	if !cholesky.Factorize(&sum) || inverse.InverseTri(cholesky.RawU()) != nil {
		return nil, nil, false
	}
	var whitened mat.Dense
	whitened.Product(inverse.T(), l.fit, &inverse)
	size := sum.SymmetricDim()
	shares, vectors := new(eigenSolver).solve(whitened.RawMatrix().Data, size)
	for i, share := range shares {
		shares[i] = min(max(share, 0), 1)
	}
	w = &mat.Dense{}
	w.Mul(&inverse, mat.NewDense(size, size, vectors).T())
	return shares, w, finite(shares)
}
