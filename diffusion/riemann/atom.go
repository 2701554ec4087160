package riemann

import (
	"errors"
	"math"
	"math/cmplx"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/space"
)

// An atom is a weighted density: normal in the local coordinates of some blocks, times a heat
// kernel on each of the rest. Noise for a time s adds s to all its variances and times.
//
// On Sⁿ the local coordinates are Log(mean, x), of length r, and a normal with mean variance v
// is multiplied by (r/sin r)^((n−1)/2)·exp(n(n−1)v/12): the heat kernel's expansion for short times.
type atom struct {
	mean           []float64
	normal, heated []block
	times          []float64 // of the heated blocks
	// For each heated block, were it a circle: exp(−i·mean) and exp(−time/2).
	turns  []complex128
	decays []float64
	// variances rise, and axes holds the principal axis of each, one after another.
	variances, axes []float64
	// logScale + growth·s is the log of the normal's factor but for its determinant.
	logScale, growth float64
	// logPeak is the normal's greatest value, with the weight, and heatedPeak that of the heat kernels.
	logPeak, heatedPeak float64
	// fadeFrom and fadeTo are the times between which the atom gives way to heat kernels.
	fadeFrom, fadeTo float64
}

// fade is the range of variances over which a normal law stops being close to Brownian motion.
func (b block) fade() (from, to float64) {
	switch b.kind {
	case space.Torus:
		return 0.5, 0.9
	case space.Sphere:
		return 0.2 / math.Sqrt(b.dim()), 0.45 / math.Sqrt(b.dim())
	}
	return math.Inf(1), math.Inf(1)
}

func newAtom(p process, c Component, layer int, isNormal func(block int) bool) (atom, error) {
	a := atom{mean: c.Mean, logScale: math.Log(c.Weights[layer]), fadeFrom: math.Inf(1), fadeTo: math.Inf(1)}
	for i, b := range p.blocks {
		time := layerScales[layer] * c.Times[i]
		if !isNormal(i) {
			a.heated, a.times = append(a.heated, b), append(a.times, time)
			a.turns, a.decays = append(a.turns, cmplx.Rect(1, -c.Mean[b.from])), append(a.decays, math.Exp(-time/2))
			peak, _ := b.heat(make([]float64, b.to-b.from), b.of(c.Mean), b.of(c.Mean), time)
			a.heatedPeak += peak
			continue
		}
		growth := b.dim() * (b.dim() - 1) / 12
		a.logScale, a.growth = a.logScale+growth*time, a.growth+growth
		from, to := b.fade()
		a.normal, a.fadeFrom, a.fadeTo = append(a.normal, b), min(a.fadeFrom, from-time), min(a.fadeTo, to-time)
	}
	if err := a.findAxes(c.Covariance); err != nil {
		return atom{}, err
	}
	floats.Scale(layerScales[layer], a.variances)
	a.logScale -= float64(len(a.variances)) / 2 * math.Log(2*math.Pi)
	a.logPeak = a.logScale - a.logDeterminant(0)/2
	return a, nil
}

// findAxes diagonalises the covariance within the normal blocks' tangent space at the mean.
func (a *atom) findAxes(covariance []float64) error {
	width := len(a.mean)
	var basis []float64
	for _, b := range a.normal {
		basis = append(basis, b.tangentBasis(a.mean)...)
	}
	if len(basis) == 0 {
		return nil
	}
	frame := mat.NewDense(len(basis)/width, width, basis)
	var within, vectors, axes mat.Dense
	within.Product(frame, mat.NewDense(width, width, covariance), frame.T())
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(len(basis)/width, within.RawMatrix().Data), true) || !(eigen.RawValues()[0] > 0) {
		return errors.New("its covariance is not positive definite")
	}
	eigen.VectorsTo(&vectors)
	axes.Mul(vectors.T(), frame)
	a.variances, a.axes = eigen.Values(nil), axes.RawMatrix().Data
	return nil
}

// tangentBasis lists orthonormal vectors of the whole space that span the block's tangent space
// at x. On a sphere they are the other axes under the reflection that takes the first to ∓x.
func (b block) tangentBasis(x []float64) []float64 {
	basis := make([]float64, int(b.dim())*len(x))
	if b.kind != space.Sphere {
		basis[b.from] = 1
		return basis
	}
	mirror := append([]float64(nil), b.of(x)...)
	mirror[0] += math.Copysign(1, mirror[0])
	for i := 1; i < len(mirror); i++ {
		vector := b.of(basis[(i-1)*len(x):])
		floats.ScaleTo(vector, -2*mirror[i]/floats.Dot(mirror, mirror), mirror)
		vector[i]++
	}
	return basis
}

func (a *atom) axis(j int) []float64 { return a.axes[j*len(a.mean):][:len(a.mean)] }

// faded is the share, from 0 to 1, of the atom that has given way to heat kernels by the time.
func (a *atom) faded(time float64) float64 {
	if time <= a.fadeFrom {
		return 0
	}
	t := min(1, (time-a.fadeFrom)/(a.fadeTo-a.fadeFrom))
	return t * t * (3 - 2*t)
}

func (a *atom) logDeterminant(time float64) (sum float64) {
	product := 1.0
	for _, variance := range a.variances {
		if product *= variance + time; product < 1e-200 || product > 1e200 {
			sum, product = sum+math.Log(product), 1
		}
	}
	return sum + math.Log(product)
}
