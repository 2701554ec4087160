package masked

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// A Gaussian is the normal law nearest to the rows, with numbers on their smooth scales and labels as
// indicators. It finds relations that are too thin for a small network, which then corrects it.
type Gaussian struct {
	Mean []float64 `json:"mean"`
	// Covariance is stored row after row.
	Covariance []float64 `json:"covariance"`
}

// A regression is a Gaussian given some coordinates O, by the sweep operator (Goodnight, "A Tutorial on the
// SWEEP Operator"). It holds −Σ_OO⁻¹ among those, the coefficients across, and the covariance that is left.
type regression struct {
	of    *Gaussian
	known []bool
	swept cloud.Cloud
	// spread is a hidden coordinate's deviation, and a known one's given the other known ones.
	spread, logSpread []float64
}

// leastVariance keeps a pivot positive where rounding has used up a coordinate's variance.
const leastVariance = 1e-12

// given reuses the regression if it is already that of these coordinates.
func (r *regression) given(g *Gaussian, known []bool) {
	if r.of == g && slices.Equal(r.known, known) {
		return
	}
	dim := len(g.Mean)
	extends := r.of == g
	for k := 0; k < dim && extends; k++ {
		extends = known[k] || !r.known[k]
	}
	if !extends {
		r.of, r.known = g, append(r.known[:0], make([]bool, dim)...)
		r.swept = cloud.Cloud{Dim: dim, Coords: append(r.swept.Coords[:0], g.Covariance...)}
	}
	r.spread, r.logSpread = r.spread[:0], r.logSpread[:0]
	for k := range dim {
		if known[k] && !r.known[k] {
			r.sweep(k)
		}
	}
	for k := range dim {
		variance := r.swept.At(k)[k]
		if known[k] {
			variance = -1 / variance
		}
		r.spread = append(r.spread, math.Sqrt(max(variance, leastVariance)))
		r.logSpread = append(r.logSpread, math.Log(r.spread[k]))
	}
}

func (r *regression) sweep(k int) {
	pivotRow := r.swept.At(k)
	pivot := max(pivotRow[k], leastVariance)
	for i := range r.swept.Dim {
		if row := r.swept.At(i); i != k {
			factor := row[k] / pivot
			kernel.Axpy(row, -factor, pivotRow)
			row[k] = factor
		}
	}
	floats.Scale(1/pivot, pivotRow)
	pivotRow[k], r.known[k] = -1/pivot, true
}

// apply writes the mean of each hidden coordinate, and for each known one its surprise: its distance from
// what the other known ones predict, in deviations.
func (r *regression) apply(dst, x []float64) {
	clear(dst)
	for k, known := range r.known {
		if known {
			kernel.Axpy(dst, x[k]-r.of.Mean[k], r.swept.At(k))
		}
	}
	for k, known := range r.known {
		if known {
			dst[k] *= -r.spread[k]
		} else {
			dst[k] += r.of.Mean[k]
		}
	}
}

// moments are weighted sums of rows and of their products.
type moments struct {
	weight   float64
	sum      []float64
	products cloud.Cloud
}

func newMoments(dim int) moments { return moments{0, make([]float64, dim), cloud.New(dim, dim)} }

// add takes a row whose gaps hold their means under the regression, which supplies their covariance too.
func (m *moments) add(row []float64, r *regression, weight float64) {
	m.weight += weight
	kernel.Axpy(m.sum, weight, row)
	for i, value := range row {
		kernel.Axpy(m.products.At(i), weight*value, row)
		for j := 0; j < len(row) && !r.known[i]; j++ {
			if !r.known[j] {
				m.products.At(i)[j] += weight * r.swept.At(i)[j]
			}
		}
	}
}

func (m *moments) merge(other moments, sign float64) {
	m.weight += sign * other.weight
	kernel.Axpy(m.sum, sign, other.sum)
	kernel.Axpy(m.products.Coords, sign, other.products.Coords)
}

// gaussian adds a ridge to each variance.
func (m moments) gaussian(ridge []float64) *Gaussian {
	dim := len(m.sum)
	g := &Gaussian{Mean: floats.ScaleTo(make([]float64, dim), 1/m.weight, m.sum), Covariance: make([]float64, dim*dim)}
	for i := range dim {
		for j := range dim {
			g.Covariance[i*dim+j] = m.products.At(i)[j]/m.weight - g.Mean[i]*g.Mean[j]
		}
		g.Covariance[i*dim+i] += ridge[i]
	}
	return g
}
