package smooth

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/reach/internal/patch"
	"github.com/tubular/tubular/internal/kernel"
)

// Lengths in this file are in scales.
const (
	// The weights are lowered to reach 0 at window, where they are 0.0003.
	window = 4
	// A centre moves across the shape until it is within settledMove of the weighted mean, at most mostMoves times.
	// Its ball is gathered again once it has gone regatherMove.
	settledMove, mostMoves, regatherMove = 0.03, 8, 0.3
	// The weighted mean lies 0.8 inside an edge, and rimOffset inside a place that is 0.7 from one.
	rimOffset = 0.4
	// A ball shows a plane if its variance across is under planeShare of the least along. A right angle gives 0.4.
	planeShare = 0.7
	// pointsPerTerm leave enough residuals to tell the error by.
	pointsPerTerm, sparePoints = 2, 3
)

func fewestPoints(dim int) float64 {
	return float64(pointsPerTerm*patch.QuadraticTerms(dim) + sparePoints)
}

// A failure says why a place has no patch.
type failure int

const (
	none failure = iota
	tooFew
	noPlane
)

// Patch is the smoothed shape round one place.
type Patch struct {
	Point []float64
	// Tangents are orthonormal.
	Tangents cloud.Cloud
	// Curvature is the largest normal curvature, and Error its standard error. Drift is that of the Point.
	Curvature, Error, Drift float64
	// Share is that of the cloud's points which it stands for.
	Share float64
	// OnRim says that the points lie to one side, so that it is no evidence of the interior.
	OnRim bool

	// second holds the normal vectors A[a][b] of the shape Point + Σ uₐ·Tangents[a] + ½·Σ uₐ·u_b·A[a][b].
	second []float64
	// blurred is the curvature of the quadric, and osculating that of the sphere which fits as well.
	blurred, osculating float64
	// shrinkage leads from the quadric to the weighted mean.
	shrinkage []float64
	// variance is that of the residuals, and gain the Error for a variance of 1.
	variance, typicalVariance, gain float64
}

// fitter fits patches, for one goroutine.
type fitter struct {
	*Surface
	search *neighbours.Searcher
	// near lists the cells of the ball, offsets their places from its centre, and weights those of each cell's points.
	near             []int
	offsets, weights []float64
	// effective is the number of equally weighted points that they are worth.
	effective float64
	mean      []float64
	// variances and axes are the principal ones, largest first.
	variances []float64
	axes      cloud.Cloud

	covariance *mat.SymDense
	eigen      mat.EigenSym
	vectors    mat.Dense
	basis      []float64
}

func (s *Surface) newFitter() *fitter {
	dim := s.cells.means.Dim
	return &fitter{
		Surface: s, search: s.cells.index.NewSearcher(), mean: make([]float64, dim), variances: make([]float64, dim),
		axes: cloud.New(dim, dim), covariance: mat.NewSymDense(dim, nil),
	}
}

func (f *fitter) gather(centre []float64) {
	f.near = f.near[:0]
	for _, cell := range f.search.Within(centre, window*f.Scale) {
		f.near = append(f.near, cell.Index)
	}
}

func (f *fitter) offset(i int) []float64 { return f.offsets[i*len(f.mean):][:len(f.mean)] }

// weigh finds the weights, the mean and the principal axes of the gathered cells about a centre.
func (f *fitter) weigh(centre []float64) {
	dim, moments := len(centre), f.covariance.RawSymmetric().Data
	f.offsets, f.weights = f.offsets[:0], f.weights[:0]
	clear(f.mean)
	clear(moments)
	clear(f.variances)
	total, squares, floor, perScale := 0.0, 0.0, math.Exp(-window*window/2), 1/f.Scale
	for i, cell := range f.near {
		distance := 0.0
		for j, v := range f.cells.means.At(cell) {
			along := (v - centre[j]) * perScale
			f.offsets, distance = append(f.offsets, along), distance+along*along
		}
		weight := max(math.Exp(-distance/2)-floor, 0)
		f.weights = append(f.weights, weight)
		mass := weight * f.cells.counts[cell]
		total, squares = total+mass, squares+mass*weight
		offset := f.offset(i)
		for a, v := range offset {
			f.mean[a] += mass * v
			for b := a; b < dim; b++ {
				moments[a*dim+b] += mass * v * offset[b]
			}
		}
	}
	f.effective = 0
	if total == 0 {
		return
	}
	floats.Scale(1/total, f.mean)
	floats.Scale(1/total, moments)
	for a, v := range f.mean {
		kernel.Axpy(moments[a*dim:][:dim], -v, f.mean)
	}
	if !f.eigen.Factorize(f.covariance, true) {
		return
	}
	f.effective = total * total / squares
	slices.Reverse(f.eigen.Values(f.variances))
	f.eigen.VectorsTo(&f.vectors)
	for a := range dim {
		mat.Col(f.axes.At(a), dim-1-a, &f.vectors)
	}
}

// removeTangents leaves the part of v that is normal to some orthonormal vectors.
func removeTangents(v []float64, tangents cloud.Cloud) []float64 {
	for a := range tangents.Len() {
		kernel.Axpy(v, -kernel.Dot(v, tangents.At(a)), tangents.At(a))
	}
	return v
}

// fit moves from x across the shape to where the points are densest, and fits a quadric there.
func (f *fitter) fit(x []float64) (*Patch, failure) {
	centre, tangents := slices.Clone(x), f.axes.Head(f.Dim)
	var across []float64
	for move, gone := 0, math.Inf(1); ; move++ {
		if gone > regatherMove {
			f.gather(centre)
			gone = 0
		}
		f.weigh(centre)
		if f.effective < fewestPoints(f.Dim) {
			return nil, tooFew
		}
		across = removeTangents(append(across[:0], f.mean...), tangents)
		if floats.Norm(across, 2) < settledMove || move == mostMoves {
			break
		}
		kernel.Axpy(centre, f.Scale, across)
		gone += floats.Norm(across, 2)
	}
	if f.variances[f.Dim] > planeShare*f.variances[f.Dim-1] {
		return nil, noPlane
	}
	q, ok := f.regress(tangents)
	if !ok {
		return nil, noPlane
	}
	p := &Patch{Point: centre, OnRim: floats.Distance(f.mean, across, 2) > rimOffset}
	f.readCurvature(p, q)
	kernel.Axpy(p.Point, f.Scale, q.coefficients.At(0))
	p.shrinkage = floats.SubTo(across, across, q.coefficients.At(0))
	floats.Scale(f.Scale, p.shrinkage)
	floats.Scale(1/f.Scale, p.second)
	p.Tangents = tangents.Clone()
	for a := range f.Dim {
		tangent := p.Tangents.At(a)
		floats.Add(tangent, q.coefficients.At(1+a))
		floats.Scale(1/floats.Norm(removeTangents(tangent, p.Tangents.Head(a)), 2), tangent)
	}
	return p, none
}

// quadric is the weighted least-squares fit of the offsets' normal parts to the terms 1, uₐ and uₐ·u_b.
type quadric struct {
	tangents cloud.Cloud
	// coefficients holds a normal vector for each term, and inverse that of the terms' weighted products.
	coefficients cloud.Cloud
	inverse      *mat.SymDense
}

// appendTerms appends 1, each uₐ, and then uₐ·u_b for a ≤ b.
func appendTerms(terms, u []float64) []float64 {
	terms = append(append(terms, 1), u...)
	for a, v := range u {
		for _, w := range u[a:] {
			terms = append(terms, v*w)
		}
	}
	return terms
}

func (q quadric) place(u, offset []float64) []float64 {
	for a := range u {
		u[a] = kernel.Dot(offset, q.tangents.At(a))
	}
	return u
}

func (f *fitter) regress(tangents cloud.Cloud) (quadric, bool) {
	// Points in one or two rows leave some quadric free.
	const worstCondition = 1e8
	count, dim := patch.QuadraticTerms(f.Dim), len(f.mean)
	q := quadric{tangents: tangents, coefficients: cloud.New(count, dim), inverse: mat.NewSymDense(count, nil)}
	products, sums, u := make([]float64, count*count), make([]float64, count*dim), make([]float64, f.Dim)
	f.basis = f.basis[:0]
	for i, cell := range f.near {
		offset := f.offset(i)
		f.basis = appendTerms(f.basis, q.place(u, offset))
		terms := f.basis[i*count:]
		for k, term := range terms {
			term *= f.weights[i] * f.cells.counts[cell]
			for l := k; l < count; l++ {
				products[k*count+l] += term * terms[l]
			}
			for j, v := range offset {
				sums[k*dim+j] += term * v
			}
		}
	}
	var factors mat.Cholesky
	if !factors.Factorize(mat.NewSymDense(count, products)) || factors.Cond() > worstCondition {
		return q, false
	}
	if err := factors.InverseTo(q.inverse); err != nil {
		return q, false
	}
	for k := range count {
		for l := range count {
			kernel.Axpy(q.coefficients.At(k), q.inverse.At(k, l), sums[l*dim:])
		}
		removeTangents(q.coefficients.At(k), tangents)
	}
	return q, true
}

// influence returns the factors of a point's terms that give its part in a sum of the coefficients.
func (q quadric) influence(sum []float64) []float64 {
	factors := make([]float64, len(sum))
	for k := range factors {
		for l, v := range sum {
			factors[k] += q.inverse.At(k, l) * v
		}
	}
	return factors
}

// readCurvature sets the patch's curvatures and errors, in the cloud's units, and its second derivatives, in scales.
//
// The error is White's sandwich estimate. A sphere of curvature k through heights h has h = c + b·u + k·(u² + h²)/2,
// so the quadric's second derivative is k·(1 + (h²)″/2), and the sphere's radius is √(1 + b² − 2kc)/k.
func (f *fitter) readCurvature(p *Patch, q quadric) {
	count := q.coefficients.Len()
	p.second = q.secondDerivatives()
	direction, normal, bend := sharpest(p.second, f.Dim)
	// These sums of the coefficients are the second derivative along the direction, and the height at the centre.
	forBend, forHeight := appendTerms(nil, direction), make([]float64, count)
	clear(forBend[:1+f.Dim])
	floats.Scale(2, forBend)
	forHeight[0] = 1
	forBend, forHeight = q.influence(forBend), q.influence(forHeight)
	heights := make([]float64, count)
	for k := range heights {
		heights[k] = kernel.Dot(q.coefficients.At(k), normal)
	}
	var squaresBend, squaresHeight, sandwich, gain, drift, residuals, total float64
	witness, u, terms := make([]float64, len(normal)), make([]float64, f.Dim), make([]float64, 0, count)
	for i, cell := range f.near {
		weight, points := f.weights[i], f.cells.counts[cell]
		onBend, onHeight := weight*kernel.Dot(forBend, f.basis[i*count:]), weight*kernel.Dot(forHeight, f.basis[i*count:])
		squared := square(kernel.Dot(normal, f.offset(i)))
		squaresBend, squaresHeight = squaresBend+points*onBend*squared, squaresHeight+points*onHeight*squared
		for j, v := range f.cells.witnesses.At(cell) {
			witness[j] = (v - p.Point[j]) / f.Scale
		}
		residual := square(kernel.Dot(normal, witness) - kernel.Dot(heights, appendTerms(terms, q.place(u, witness))))
		sandwich, gain = sandwich+points*square(onBend)*residual, gain+points*square(onBend)
		drift += points * square(onHeight) * residual
		residuals, total = residuals+points*weight*residual, total+points*weight
	}
	freedom := f.effective / (f.effective - float64(count))
	p.variance, p.gain = freedom*residuals/total, math.Sqrt(gain)/f.Scale
	p.Error, p.Drift = math.Sqrt(freedom*sandwich)/f.Scale, math.Sqrt(freedom*drift)*f.Scale
	stretch := 1 + square(kernel.Dot(direction, heights[1:]))
	p.blurred = bend / (stretch * math.Sqrt(stretch)) / f.Scale
	k := bend / (1 + max(squaresBend, 0)/2)
	p.osculating = min(k/math.Sqrt(max(stretch-2*k*(heights[0]-k*squaresHeight/2), 1))/f.Scale, p.blurred)
}

func (q quadric) secondDerivatives() []float64 {
	dim := q.tangents.Len()
	second, term := cloud.New(dim*dim, q.tangents.Dim), 1+dim
	for a := range dim {
		for b := a; b < dim; b++ {
			floats.Add(second.At(a*dim+b), q.coefficients.At(term))
			floats.Add(second.At(b*dim+a), q.coefficients.At(term))
			term++
		}
	}
	return second.Coords
}

// bendAlong sets dst to A(t, t).
func bendAlong(dst, second, t []float64) []float64 {
	clear(dst)
	for a, v := range t {
		for b, w := range t {
			kernel.Axpy(dst, v*w, second[(a*len(t)+b)*len(dst):])
		}
	}
	return dst
}

// sharpest finds the unit tangent t with the longest A(t, t), and that vector's direction and length, by shifted
// power iteration from each axis and diagonal.
func sharpest(second []float64, dim int) (direction, normal []float64, bend float64) {
	// A bend under roundingBend is rounding error, which may point along the shape.
	const rounds, roundingBend = 8, 1e-10
	width := len(second) / (dim * dim)
	direction, normal = make([]float64, dim), make([]float64, width)
	t, next, n := make([]float64, dim), make([]float64, dim), make([]float64, width)
	direction[0] = 1
	for start := range dim * dim {
		clear(t)
		t[start/dim] = 1
		t[start%dim] += math.Copysign(1, float64(start%dim-start/dim))
		floats.Scale(1/floats.Norm(t, 2), t)
		for range rounds {
			length := floats.Norm(bendAlong(n, second, t), 2)
			if length < roundingBend {
				break
			}
			if length > bend {
				bend = length
				copy(direction, t)
				floats.ScaleTo(normal, 1/length, n)
			}
			for a := range next {
				next[a] = t[a] / 2
				for b, v := range t {
					next[a] += v * kernel.Dot(n, second[(a*dim+b)*width:]) / square(length)
				}
			}
			floats.ScaleTo(t, 1/floats.Norm(next, 2), next)
		}
	}
	return direction, normal, bend
}
