package jacobian

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// LeastProducts is the fewest products from which Trace can give a value and its error.
const LeastProducts = 6

// An Estimate is a value and its standard error.
type Estimate struct{ Value, Error float64 }

// Trace finds the trace of each Jacobian from at most so many products, and at least LeastProducts.
// It is exact where the points have no more coordinates than that, and else unbiased.
// Each point needs a stream.
func (j *Jacobians) Trace(streams []*rand.Rand, products int) ([]Estimate, error) {
	products = max(products, LeastProducts)
	if j.x.Dim <= products {
		return j.exactTrace(streams)
	}
	return j.randomTrace(streams, products/3)
}

// exactTrace steps along each coordinate in a random sense, so that the differences' errors cancel in a mean.
func (j *Jacobians) exactTrace(streams []*rand.Rand) ([]Estimate, error) {
	traces, senses := make([]Estimate, j.x.Len()), signs(streams, j.x.Dim)
	for k := range j.x.Dim {
		axes := cloud.New(j.x.Len(), j.x.Dim)
		for i, axis := range axes.Rows() {
			axis[k] = senses.At(i)[k]
		}
		forms, _, err := j.quadraticForms(axes)
		if err != nil {
			return nil, err
		}
		for i, form := range forms {
			traces[i].Value += form
		}
	}
	return traces, nil
}

// randomTrace works in three rounds of k products. The first sketches J's range. Where J has a low rank,
// the second takes the trace within that range, and the third estimates the rest by vᵀJv for random signs v
// (Meyer et al., "Hutch++: Optimal Stochastic Trace Estimation"). Elsewhere both make such estimates
// of the whole. For a projection of rank r the variances are 2(r − k)/k and r/k, which cross at r = 2k.
func (j *Jacobians) randomTrace(streams []*rand.Rand, k int) ([]Estimate, error) {
	sketch, ranks, err := j.sketch(streams, k)
	if err != nil {
		return nil, err
	}
	n := j.x.Len()
	lowRank := func(i int) bool { return ranks[i] < float64(2*k) }
	probed := cloud.New(n, 2*k)
	for column := range 2 * k {
		vectors := signs(streams, j.x.Dim)
		for i, v := range vectors.Rows() {
			switch {
			case lowRank(i) && column < k:
				copy(v, sketch[column].At(i))
			case lowRank(i):
				sketch.remove(i, v)
			}
		}
		forms, _, err := j.quadraticForms(vectors)
		if err != nil {
			return nil, err
		}
		for i, form := range forms {
			probed.At(i)[column] = form
		}
	}
	traces := make([]Estimate, n)
	for i, forms := range probed.Rows() {
		if lowRank(i) {
			traces[i] = meanOf(forms[k:])
			for _, form := range forms[:k] {
				traces[i].Value += form
			}
		} else {
			traces[i] = meanOf(forms)
		}
	}
	return traces, nil
}

// sketch gives a basis of J times k random vectors, and a rough rank, (tr J)²/‖J‖².
// The vectors are normal, as a few vectors of signs can fail to span a shape that lies in few coordinates.
func (j *Jacobians) sketch(streams []*rand.Rand, k int) (sketch basis, ranks []float64, err error) {
	traces, squares := make([]float64, j.x.Len()), make([]float64, j.x.Len())
	for range k {
		forms, products, err := j.quadraticForms(normals(streams, j.x.Dim))
		if err != nil {
			return nil, nil, err
		}
		kernel.Axpy(traces, 1/float64(k), forms)
		for i, product := range products.Rows() {
			squares[i] += kernel.Dot(product, product) / float64(k)
		}
		sketch = sketch.extend(products)
	}
	for i, trace := range traces {
		ranks = append(ranks, trace*trace/max(squares[i], math.SmallestNonzeroFloat64))
	}
	return sketch, ranks, nil
}

// quadraticForms gives vᵀJv and Jv for each point's vector v.
func (j *Jacobians) quadraticForms(vectors cloud.Cloud) (forms []float64, products cloud.Cloud, err error) {
	products, err = j.Times(vectors)
	if err != nil {
		return nil, products, err
	}
	for i, v := range vectors.Rows() {
		forms = append(forms, kernel.Dot(v, products.At(i)))
	}
	return forms, products, nil
}

func meanOf(values []float64) Estimate {
	mean, spread := stat.MeanStdDev(values, nil)
	return Estimate{mean, spread / math.Sqrt(float64(len(values)))}
}
