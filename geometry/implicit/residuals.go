package implicit

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// residuals splits points into feet on a manifold and offsets from it, in c normal directions.
type residuals struct {
	feet, offsets cloud.Cloud
	c             int
	// signed holds each offset along the first normal.
	signed []float64
}

// residualsOf takes one Newton step from each point, which is enough for points within noise of the manifold.
func (m *manifold) residualsOf(points cloud.Cloud) residuals {
	p := m.newProbe()
	r := residuals{feet: points.Clone(), offsets: cloud.New(points.Len(), p.d), c: p.c, signed: vector(points.Len())}
	for i := range r.signed {
		if p.linearise(points.At(i), nil, false) {
			copy(r.offsets.At(i), p.offset)
			floats.Sub(r.feet.At(i), p.offset)
			r.signed[i] = floats.Dot(p.offset, p.normals[:p.d])
		}
	}
	return r
}

// noise is the offsets' standard deviation along each normal.
func (r residuals) noise() float64 {
	return floats.Norm(r.offsets.Coords, 2) / math.Sqrt(float64(r.c*r.offsets.Len()))
}

// pureNoise says whether the offsets show no trace of shape.
func (r residuals) pureNoise() bool {
	return r.noise() <= exactNoise || r.bellShaped() && r.independent()
}

// bellShaped rejects offsets that keep to a shell or to two values, as from a thin tube, a filled band or two close
// sheets. Gaussian noise gives ‖offset‖² a variance of 2/c times its mean squared, and two values give it just the
// skewness squared (Pearson's inequality). It also rejects the lopsided offsets of a filled ball, which in
// d dimensions looks like a sphere with noise 1/d; finer ones, as a mesh's vertices have, are let through.
func (r residuals) bellShaped() bool {
	squares := vector(r.offsets.Len())
	for i := range squares {
		squares[i] = floats.Dot(r.offsets.At(i), r.offsets.At(i))
	}
	mean, variance := stat.MeanVariance(squares, nil)
	skew := 0.0
	if r.c == 1 && r.signed != nil {
		skew = math.Abs(stat.Skew(r.signed, nil))
	}
	lopsided := skew > 0.3+4*math.Sqrt(6/float64(len(squares))) && r.noise() > 0.5/mostCoordinates
	return variance/(mean*mean) > 1/float64(r.c)+skew*skew && !lopsided
}

// pairScore sums terms that are uncorrelated, with mean 0, if a fit is right.
type pairScore struct{ sum, squares float64 }

func (s *pairScore) add(term float64) {
	s.sum += term
	s.squares += term * term
}

// exceeds says whether the sum is more than so many standard deviations above 0.
func (s pairScore) exceeds(deviations float64) bool { return s.sum > deviations*math.Sqrt(s.squares) }

// independent says whether the offsets at nearby feet are uncorrelated. It applies Moran's test within each
// octave of distance, which finds a faint misfit over the whole shape, and then looks for one local bump.
func (r residuals) independent() bool {
	const octaves = 12
	n := r.feet.Len()
	var scores [octaves]pairScore
	around := make([]pairScore, n*octaves)
	feet, offsets := kernel.NewBlock(r.feet), kernel.NewBlock(r.offsets)
	distances, products := vector(n), vector(n)
	for i := range n {
		feet.Slice(0, i).SquaredDistances(distances, r.feet.At(i))
		offsets.Slice(0, i).Dots(products, r.offsets.At(i))
		own := around[i*octaves:][:octaves]
		for j, squared := range distances[:i] {
			// The octave is read from the float's exponent.
			if halvings := 1022 - int(math.Float64bits(squared)>>52); halvings >= 0 {
				octave := min(halvings/2, octaves-1)
				own[octave].add(products[j])
				around[j*octaves+octave].add(products[j])
			}
		}
		for octave, score := range own {
			scores[octave] = pairScore{scores[octave].sum + score.sum, scores[octave].squares + score.squares}
		}
	}
	for i := range n {
		// Ten thousand tests or so are made here, so the bar is higher.
		if anyBallExceeds(around[i*octaves:(i+1)*octaves], 5.5) {
			return false
		}
	}
	return !anyBallExceeds(scores[:], 4)
}

// anyBallExceeds joins the scores of shells, widest first, into those of balls, and tests each.
func anyBallExceeds(shells []pairScore, deviations float64) bool {
	var ball pairScore
	for i := len(shells) - 1; i >= 0; i-- {
		ball = pairScore{ball.sum + shells[i].sum, ball.squares + shells[i].squares}
		if ball.exceeds(deviations) {
			return true
		}
	}
	return false
}

// evenOnSphere says whether the feet are spread evenly over a sphere about the centre, with no pattern in their
// offsets. It stands in for local tests where the dimension is too high for any point to have near neighbours:
// the Gegenbauer polynomials of the angles between even points have mean 0 (Sobolev tests, degrees 1 to 4).
func (r residuals) evenOnSphere(centre []float64) bool {
	const degrees = 4
	directions := r.feet.Head(1500).Clone()
	for _, direction := range directions.Rows() {
		floats.Sub(direction, centre)
		floats.Scale(1/floats.Norm(direction, 2), direction)
	}
	var density, misfit [degrees]pairScore
	d := float64(directions.Dim)
	for i := range directions.Len() {
		for j := range i {
			cosine := floats.Dot(directions.At(i), directions.At(j))
			lower, value := 1.0, cosine
			for k := range degrees {
				density[k].add(value)
				misfit[k].add(value * r.signed[i] * r.signed[j])
				degree := float64(k + 1)
				lower, value = value, ((2*degree+d-2)*cosine*value-degree*lower)/(degree+d-2)
			}
		}
	}
	for k := range degrees {
		if density[k].exceeds(5) || r.noise() > exactNoise && misfit[k].exceeds(5) {
			return false
		}
	}
	return true
}
