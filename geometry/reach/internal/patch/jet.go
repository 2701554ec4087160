package patch

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// Jet is a point of a patch with its derivatives, in ambient coordinates. One jet is moved from
// place to place, over any patches in the same basis, so that no evaluation allocates.
type Jet struct {
	Patch *Patch
	// U is the position on the patch.
	U     []float64
	Point []float64
	// Tangents is orthonormal. Tangent a is the velocity of the point when U moves by Steps.At(a)/Radius.
	Tangents, Steps cloud.Cloud
	// second holds the second fundamental form of tangents a and b at a·dim + b.
	second cloud.Cloud

	// monomials holds the basis's values, then their derivative along each tangent, then two spare rows.
	monomials, partials cloud.Cloud
	local, normal       []float64
	direction, turn     []float64
}

// NewJet returns a jet for patches in the basis and an ambient dimension.
func NewJet(basis *Basis, ambient int) *Jet {
	d, terms := basis.dim, len(basis.terms)
	return &Jet{
		U: make([]float64, d), Point: make([]float64, ambient), Tangents: cloud.New(d, ambient), Steps: cloud.New(d, d),
		second: cloud.New(d*d, ambient), monomials: cloud.New(2, terms), partials: cloud.New(d, terms),
		local: make([]float64, ambient), normal: make([]float64, ambient), direction: make([]float64, d), turn: make([]float64, d),
	}
}

// Under sets U to the position on p that lies straight under x, without evaluating anything.
func (j *Jet) Under(p *Patch, x []float64) *Jet {
	p.Local(j.local, x)
	j.Patch = p
	floats.ScaleTo(j.U, 1/p.Radius, j.local[:len(j.U)])
	return j
}

// Locate evaluates Point at U.
func (j *Jet) Locate() *Jet {
	p := j.Patch
	p.basis.evaluate(j.monomials.At(0), j.U)
	copy(j.Point, j.U)
	j.combine(j.Point, j.monomials.At(0))
	for i, origin := range p.Origin {
		j.Point[i] = origin + p.Radius*j.Point[i]
	}
	return j
}

// combine fills in the heights of v, whose tangent coordinates are set, and makes it ambient.
func (j *Jet) combine(v, monomials []float64) {
	for side := range j.Patch.heights.Len() {
		v[len(j.U)+side] = kernel.Dot(j.Patch.heights.At(side), monomials)
	}
	j.Patch.turnBack(v)
}

// Orient evaluates Point, Tangents and Steps at U.
func (j *Jet) Orient() *Jet {
	j.Locate()
	for a := range j.U {
		tangent, step := j.Tangents.At(a), j.Steps.At(a)
		clear(step)
		step[a] = 1
		copy(tangent, step)
		j.Patch.basis.differentiate(j.partials.At(a), j.monomials.At(0), a)
		j.combine(tangent, j.partials.At(a))
		for b := range a {
			overlap := kernel.Dot(tangent, j.Tangents.At(b))
			kernel.Axpy(tangent, -overlap, j.Tangents.At(b))
			kernel.Axpy(step, -overlap, j.Steps.At(b))
		}
		floats.Scale(1/normalise(tangent), step)
	}
	return j
}

// Bend evaluates everything at U, the second fundamental form included.
func (j *Jet) Bend() *Jet {
	j.Orient()
	d := len(j.U)
	clear(j.second.Coords)
	for a := range d {
		for b := range a + 1 {
			clear(j.normal)
			j.Patch.basis.differentiate(j.monomials.At(1), j.partials.At(a), b)
			j.combine(j.normal, j.monomials.At(1))
			j.Reject(j.normal)
			for s := range d {
				for t := range s + 1 {
					weight := j.Steps.At(s)[a] * j.Steps.At(t)[b]
					if a != b {
						weight += j.Steps.At(s)[b] * j.Steps.At(t)[a]
					}
					kernel.Axpy(j.Second(s, t), weight/j.Patch.Radius, j.normal)
				}
			}
		}
	}
	return j
}

// Second is the second fundamental form of tangents a and b, after Bend.
func (j *Jet) Second(a, b int) []float64 { return j.second.At(max(a, b)*len(j.U) + min(a, b)) }

// Reject removes the tangent part of v.
func (j *Jet) Reject(v []float64) {
	for a := range j.U {
		kernel.Axpy(v, -kernel.Dot(v, j.Tangents.At(a)), j.Tangents.At(a))
	}
}

// Move shifts U by the given lengths along the tangents.
func (j *Jet) Move(lengths []float64) {
	for a, distance := range lengths {
		kernel.Axpy(j.U, distance/j.Patch.Radius, j.Steps.At(a))
	}
}

// Curvature returns, after Bend, the largest normal curvature. If step is not nil it is set to the
// direction of that curvature, in the units of Steps.
func (j *Jet) Curvature(step []float64) float64 {
	curvature := j.bestStart()
	for range 20 {
		if len(j.U) == 1 || !j.turnUphill() {
			break
		}
		before := curvature
		if curvature = j.acceleration(); curvature < before*(1+1e-6) {
			break
		}
	}
	if step != nil {
		clear(step)
		kernel.Combine(step, j.direction, j.Steps.Coords, len(step))
	}
	return curvature
}

// bestStart leaves direction at the tangent, or diagonal of two, that bends most.
func (j *Jet) bestStart() float64 {
	best := -1.0
	for a := range j.U {
		for b := range j.U {
			clear(j.direction)
			j.direction[a] = 1
			j.direction[b] = math.Copysign(1, float64(b-a))
			normalise(j.direction)
			if curvature := j.acceleration(); curvature > best {
				best = curvature
				copy(j.turn, j.direction)
			}
		}
	}
	copy(j.direction, j.turn)
	return j.acceleration()
}

// acceleration sets normal to the way that the geodesic along direction bends, and returns its curvature.
func (j *Jet) acceleration() float64 {
	clear(j.normal)
	for a, x := range j.direction {
		kernel.Axpy(j.normal, x*x, j.Second(a, a))
		for b, y := range j.direction[:a] {
			kernel.Axpy(j.normal, 2*x*y, j.Second(a, b))
		}
	}
	return normalise(j.normal)
}

// turnUphill maximises the bending along normal, exactly, in the plane of direction and its gradient.
func (j *Jet) turnUphill() bool {
	d := len(j.U)
	var operator [MaxDim * MaxDim]float64
	for a := range d {
		for b := range d {
			operator[a*d+b] = kernel.Dot(j.Second(a, b), j.normal)
		}
		j.turn[a] = kernel.Dot(j.direction, operator[a*d:])
	}
	here := kernel.Dot(j.turn, j.direction)
	kernel.Axpy(j.turn, -here, j.direction)
	mixed, there := normalise(j.turn), 0.0
	if mixed <= 1e-7*here {
		return false
	}
	for a, x := range j.turn {
		there += x * kernel.Dot(j.turn, operator[a*d:])
	}
	sin, cos := math.Sincos(math.Atan2(2*mixed, here-there) / 2)
	floats.Scale(cos, j.direction)
	kernel.Axpy(j.direction, sin, j.turn)
	return true
}
