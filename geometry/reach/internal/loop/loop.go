// Package loop fits one Fourier series to a whole closed curve, and reads its peaks of curvature.
//
// Only distances across the curve count, so the parameter is free to run at any speed. Each frequency
// has a normal prior whose variance maximises the marginal likelihood (MacKay 1992, "Bayesian
// Interpolation"), which steers the fit to the speed at which the fewest frequencies are needed. A tip
// is then fixed by all the points, where a patch has only those on the tip.
package loop

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// MaxDim is the most coordinates that a curve may have.
	MaxDim = 8
	// The series starts with at most mostFrequencies, and at most about mostTerms coefficients.
	mostFrequencies, mostTerms = 24, 200
	rounds                     = 40
	// Sliding along the curve costs firstDrag as much as leaving it, and less each round down to lastDrag.
	firstDrag, lastDrag, dragDecay = 1e-2, 1e-5, 0.6
	// thrift shrinks each variance as if so many more coefficients were zero, which drops the
	// frequencies that fit only noise or a needless change of speed.
	thrift = 1.5
	// A frequency is dropped once the data fix less than leastFixed of its coefficients.
	leastFixed = 0.05
)

// Bin is the mean of the points on a short stretch of a curve about 1 across.
type Bin struct {
	Point []float64
	// Precision is one over the variance of a coordinate.
	Precision float64
	// Angle is a guess at its parameter, from 0 to 2π round the curve.
	Angle float64
}

// Curve is a fitted series.
type Curve struct {
	bins []Bin
	dim  int
	// Term 2i is the cosine of frequencies[i] and term 2i+1 its sine; variances holds their prior.
	frequencies []int
	variances   []float64
	// coefficients holds the terms of each coordinate.
	coefficients cloud.Cloud
	covariance   mat.SymDense
	// fixed is the effective number of coefficients.
	fixed float64
}

// Fit returns the series through the bins, or nil if none explains them to within their noise.
func Fit(bins []Bin) *Curve {
	c := &Curve{bins: slices.Clone(bins), dim: len(bins[0].Point)}
	for k := range 1 + min(mostFrequencies, mostTerms/(2*c.dim), len(bins)/4) {
		c.frequencies, c.variances = append(c.frequencies, k), append(c.variances, math.Pow(float64(max(k, 1)), -4))
	}
	c.coefficients = cloud.New(c.dim, 2*len(c.frequencies))
	drag := 1.0
	for round := range rounds {
		if round > 2 {
			c.updatePrior()
		}
		if !c.solve(drag) {
			return nil
		}
		c.slideBins()
		drag = max(min(drag*dragDecay, firstDrag), lastDrag)
	}
	freedom := float64(len(bins)*(c.dim-1)) - c.fixed
	if !(c.misfit() < freedom*1.1+3*math.Sqrt(2*freedom)) {
		return nil
	}
	return c
}

// terms sets dst to a derivative of each term at the angle.
func (c *Curve) terms(dst []float64, angle float64, order int) []float64 {
	step, power, reached := complex(math.Cos(angle), math.Sin(angle)), complex(1, 0), 0
	for i, k := range c.frequencies {
		for ; reached < k; reached++ {
			power *= step
		}
		term := power
		for range order {
			term *= complex(0, float64(k))
		}
		dst[2*i], dst[2*i+1] = real(term), imag(term)
	}
	return dst
}

// at returns a derivative of the curve at the angle.
func (c *Curve) at(angle float64, order int) []float64 {
	var scratch [2 * (mostFrequencies + 1)]float64
	terms, x := c.terms(scratch[:c.coefficients.Dim], angle, order), make([]float64, c.dim)
	for a := range x {
		x[a] = kernel.Dot(terms, c.coefficients.At(a))
	}
	return x
}

// solve takes a Gauss–Newton step, in which an offset along the curve weighs drag times one across it.
func (c *Curve) solve(drag float64) bool {
	size := c.coefficients.Dim
	terms, metrics := cloud.New(len(c.bins), size), cloud.New(len(c.bins), c.dim*c.dim)
	sides := make([]float64, c.dim*size)
	for j, bin := range c.bins {
		c.terms(terms.At(j), bin.Angle, 0)
		tangent := c.at(bin.Angle, 1)
		ease := (1 - drag) / max(kernel.Dot(tangent, tangent), 1e-300)
		for a := range c.dim {
			row := metrics.At(j)[a*c.dim:][:c.dim]
			row[a] = bin.Precision
			kernel.Axpy(row, -bin.Precision*ease*tangent[a], tangent)
			kernel.Axpy(sides[a*size:][:size], kernel.Dot(row, bin.Point), terms.At(j))
		}
	}
	gram, weights := mat.NewSymDense(len(sides), nil), make([]float64, len(c.bins))
	for i := range sides {
		row, a, term := gram.RawSymmetric().Data[i*len(sides):], i/size, i%size
		for b := a; b < c.dim; b++ {
			for j := range weights {
				weights[j] = metrics.Coords[j*metrics.Dim+a*c.dim+b] * terms.Coords[j*size+term]
			}
			kernel.Combine(row[b*size:][:size], weights, terms.Coords, size)
		}
		row[i] += 1 / c.variances[term/2]
	}
	var factor mat.Cholesky
	c.covariance.Reset()
	if !factor.Factorize(gram) || factor.InverseTo(&c.covariance) != nil {
		return false
	}
	c.coefficients = cloud.New(c.dim, size)
	return factor.SolveVecTo(mat.NewVecDense(len(sides), c.coefficients.Coords), mat.NewVecDense(len(sides), sides)) == nil
}

// slideBins moves each bin's angle to the foot of its normal.
func (c *Curve) slideBins() {
	for j := range c.bins {
		bin := &c.bins[j]
		for range 2 {
			offset, tangent := c.at(bin.Angle, 0), c.at(bin.Angle, 1)
			floats.Sub(offset, bin.Point)
			bin.Angle -= min(max(kernel.Dot(offset, tangent)/kernel.Dot(tangent, tangent), -0.1), 0.1)
		}
	}
}

// updatePrior re-estimates each frequency's variance, and drops those that the data do not need.
func (c *Curve) updatePrior() {
	size := c.coefficients.Dim
	var kept []int
	c.fixed = 0
	for i, k := range c.frequencies {
		energy, fixed := 0.0, 0.0
		for a := range c.dim {
			for term := 2 * i; term < 2*i+2; term++ {
				energy += c.coefficients.At(a)[term] * c.coefficients.At(a)[term]
				fixed += 1 - c.covariance.At(a*size+term, a*size+term)/c.variances[i]
			}
		}
		if k > 0 {
			c.variances[i] = energy / (fixed + thrift)
		}
		if k == 0 || fixed > leastFixed {
			kept, c.fixed = append(kept, i), c.fixed+fixed
		}
	}
	coefficients := cloud.New(c.dim, 2*len(kept))
	for to, from := range kept {
		c.frequencies[to], c.variances[to] = c.frequencies[from], c.variances[from]
		for a := range c.dim {
			copy(coefficients.At(a)[2*to:2*to+2], c.coefficients.At(a)[2*from:])
		}
	}
	c.frequencies, c.variances, c.coefficients = c.frequencies[:len(kept)], c.variances[:len(kept)], coefficients
}

// misfit is the sum of the bins' squared distances from the curve, in variances.
func (c *Curve) misfit() float64 {
	sum := 0.0
	for _, bin := range c.bins {
		sum += bin.Precision * kernel.SquaredDistance(bin.Point, c.at(bin.Angle, 0))
	}
	return sum
}
