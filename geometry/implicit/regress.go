package implicit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// exactNoise, in units of the cloud's spread, is where noise is just the rounding of a saved file.
	exactNoise = 3e-6
	// strayLimit is the distance, in standard deviations, beyond which a point is a stray.
	strayLimit = 5.5
	// folds is the number of groups of points that the jackknife leaves out in turn.
	folds = 16
)

// regression holds the polynomials of a basis that come nearest to vanishing on a cloud.
type regression struct {
	// raw vanishes on average over the noisy points.
	raw expansion
	// variance is the mean squared distance from the points to each equation's zero set.
	variance float64
	// gap is how many times larger that is for the best polynomial left out.
	gap float64
	// moments holds Σ w·ξξᵀ for each fold of the points, where ξ is the basis at a point.
	moments [][]float64
}

// regress minimises Σ w‖F‖² / Σ w‖∇F‖² (Taubin's fit) with w = 1/‖∇F‖² from the round before, which makes
// it the mean squared distance to first order (Kanatani's renormalisation). Strays get no weight.
// The first weights are given, and changed. With equations 0 it keeps all that vanish about equally well.
func regress(b *basis, points cloud.Cloud, weights []float64, equations, rounds int) (r regression, ok bool) {
	previous := math.Inf(1)
	for round := 1; ; round++ {
		moments := foldMoments(b, points, weights)
		if r, ok = solveMoments(b, moments, equations); !ok {
			return r, false
		}
		if round == rounds || math.Abs(r.variance-previous) < 0.03*r.variance+1e-15 {
			return r, true
		}
		previous = r.variance
		r.reweigh(weights, points)
	}
}

// reweigh sets the weights for the next round.
func (r regression) reweigh(weights []float64, points cloud.Cloud) {
	distances, steepness := r.distances(points)
	limit := r.strayDistance(distances)
	floor := 0.01 * quantile(steepness, 0.5)
	for i, distance := range distances {
		weights[i] = 0
		if distance <= limit {
			weights[i] = 1 / (steepness[i] + floor)
		}
	}
}

// negligible is the residual that need not look like noise: a file's rounding, or what a network cannot follow.
func (r regression) negligible() float64 {
	if r.raw.frequencies.Len() > 0 {
		return networkMisfit
	}
	return exactNoise
}

// strayDistance is the distance beyond which a point is a stray. The median of |N(0, 1)| is 0.6745.
func (r regression) strayDistance(distances []float64) float64 {
	return max(strayLimit*quantile(distances, 0.5)/0.6745, 5*r.negligible())
}

// distances gives each point's ‖F‖/‖∇F‖, about its distance from the zero set along one normal, and ‖∇F‖².
func (r regression) distances(points cloud.Cloud) (distances, steepness []float64) {
	distances, steepness = vector(points.Len()), vector(points.Len())
	f := r.raw.tabulate()
	jet := NewJet(f)
	for i := range distances {
		f.Evaluate(points.At(i), jet, false)
		steepness[i] = floats.Dot(jet.Jacobian, jet.Jacobian) + math.SmallestNonzeroFloat64
		distances[i] = math.Sqrt(floats.Dot(jet.Value, jet.Value) / steepness[i])
	}
	return distances, steepness
}

func foldMoments(b *basis, points cloud.Cloud, weights []float64) [][]float64 {
	size, n := b.size(), points.Len()
	moments, design := make([][]float64, folds), vector((n/folds+1)*size)
	for fold := range moments {
		from, to := fold*n/folds, (fold+1)*n/folds
		for i := from; i < to; i++ {
			floats.Scale(math.Sqrt(weights[i]), b.expand(row(design, i-from, size), points.At(i)))
		}
		moments[fold] = vector(size * size)
		blas64.Syrk(blas.Trans, 1, blas64.General{Rows: to - from, Cols: size, Stride: size, Data: design},
			0, blas64.Symmetric{N: size, Stride: size, Uplo: blas.Upper, Data: moments[fold]})
	}
	return moments
}

// solveMoments solves Mθ = λNθ, where M sums the moments and N = Σ w·∇ξ∇ξᵀ. It fails if some polynomial's
// gradient vanishes on the points, as happens when a lower degree already fits them.
func solveMoments(b *basis, moments [][]float64, equations int) (regression, bool) {
	size, free := b.size(), b.size()-1
	total := vector(size * size)
	for _, fold := range moments {
		floats.Add(total, fold)
	}
	values, gradients := centredMoments(b, total)
	factor, ok := lapack64.Potrf(blas64.Symmetric{N: free, Stride: free, Uplo: blas.Upper, Data: gradients.Data})
	if !ok {
		return regression{}, false
	}
	blas64.Trsm(blas.Left, blas.Trans, 1, factor, values)
	blas64.Trsm(blas.Right, blas.NoTrans, 1, factor, values)
	variances, vectors := new(eigenSolver).solve(values.Data, free)
	if !finite(variances) {
		return regression{}, false
	}
	if equations == 0 {
		limit := max(3*variances[0], exactNoise*exactNoise)
		equations = slices.IndexFunc(variances, func(v float64) bool { return v > limit })
	}
	if equations < 1 {
		return regression{}, false
	}
	r := regression{raw: expansion{b, vector(equations * size)}, moments: moments}
	r.variance = max(floats.Sum(variances[:equations])/float64(equations), 0)
	r.gap = variances[equations] / max(variances[equations-1], 1e-15)
	blas64.Trsm(blas.Right, blas.Trans, 1, factor, blas64.General{Rows: equations, Cols: free, Stride: free, Data: vectors})
	for i := range equations {
		coefficients := row(r.raw.coefficients, i, size)
		copy(coefficients[1:], row(vectors, i, free))
		coefficients[0] = -floats.Dot(coefficients[1:], total[1:size]) / total[0]
	}
	return r, true
}

// centredMoments returns M and N without the constant term, which is chosen to make F's mean 0.
// N is read off M, because each term's derivative is another term.
func centredMoments(b *basis, total []float64) (values, gradients blas64.General) {
	size, free := b.size(), b.size()-1
	moment := func(s, t int) float64 { return total[min(s, t)*size+max(s, t)] / total[0] }
	values = blas64.General{Rows: free, Cols: free, Stride: free, Data: vector(free * free)}
	gradients = blas64.General{Rows: free, Cols: free, Stride: free, Data: vector(free * free)}
	for s := 1; s < size; s++ {
		for t := 1; t < size; t++ {
			values.Data[(s-1)*free+t-1] = moment(s, t) - moment(0, s)*moment(0, t)
		}
	}
	for _, slopes := range b.slopes {
		for _, s := range slopes {
			for _, t := range slopes {
				gradients.Data[(s.term-1)*free+t.term-1] += s.factor * t.factor * moment(s.lower, t.lower)
			}
		}
	}
	return values, gradients
}

// clean returns the polynomials that vanish on the points as they were before noise.
func (r regression) clean() expansion { return r.raw.blurred(r.variance) }

// codimension is the usual rank of the Jacobian at the points, or 0 if it has no clear rank.
func (r regression) codimension(points cloud.Cloud) int {
	equations, d := r.raw.Size()
	if equations == 1 {
		return 1
	}
	p := (&manifold{function: r.raw.tabulate()}).newProbe()
	tried := min(points.Len(), 100)
	votes := make([]float64, equations+1)
	for i := range tried {
		p.function.Evaluate(points.At(i), p.jet, false)
		values, _ := p.eigen.solve(p.gradientGram(), d)
		rank := 1
		for rank < min(equations, d) && values[d-rank-1] > 0.02*values[d-rank] {
			rank++
		}
		votes[rank]++
	}
	if rank := floats.MaxIdx(votes); rank < d && votes[rank] > 0.9*float64(tried) {
		return rank
	}
	return 0
}
