// Package testshapes holds parametrised shapes for testing and benchmarking the radius. Their true
// radius comes from Federer's formula with exact tangents, which shares no code with the estimator.
package testshapes

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// A Piece maps the unit cube of parameters onto one part of a shape.
type Piece func(t []float64) []float64

// Shape is a union of pieces of one dimension.
type Shape struct {
	Name   string
	Dim    int
	Pieces []Piece
	// Points is a fair number of points to measure it from.
	Points int
	// Open says that the shape has edges, so that parameters may not leave the cube.
	Open bool
}

type spot struct {
	piece Piece
	t     []float64
}

func (s Shape) randomSpot(random *rand.Rand) spot {
	t := make([]float64, s.Dim)
	for a := range t {
		t[a] = random.Float64()
	}
	return spot{s.Pieces[random.IntN(len(s.Pieces))], t}
}

// frame returns orthonormal tangents at the spot, by central differences, and the volume element.
func (p spot) frame() (tangents [][]float64, volume float64) {
	const step = 1e-5
	volume = 1
	for a := range p.t {
		ahead, behind := slices.Clone(p.t), slices.Clone(p.t)
		ahead[a] += step
		behind[a] -= step
		tangent := p.piece(ahead)
		floats.Sub(tangent, p.piece(behind))
		reject(tangent, tangents)
		size := floats.Norm(tangent, 2)
		floats.Scale(1/size, tangent)
		tangents, volume = append(tangents, tangent), volume*size/(2*step)
	}
	return tangents, volume
}

func reject(v []float64, units [][]float64) {
	for _, unit := range units {
		floats.AddScaled(v, -floats.Dot(v, unit), unit)
	}
}

// Sample draws n points, uniform by length or area, with normal noise on each coordinate.
func (s Shape) Sample(n int, noise float64, seed uint64) cloud.Cloud {
	random := rand.New(rand.NewPCG(seed, 1))
	next := s.evenSpots(random)
	var points cloud.Cloud
	for points.Len() < n {
		p := next()
		x := p.piece(p.t)
		for j := range x {
			x[j] += noise * random.NormFloat64()
		}
		points.Dim, points.Coords = len(x), append(points.Coords, x...)
	}
	return points
}

// evenSpots returns a source of spots that are uniform by length or area.
func (s Shape) evenSpots(random *rand.Rand) func() spot {
	largest := 0.0
	for range 500 {
		_, volume := s.randomSpot(random).frame()
		largest = max(largest, volume)
	}
	return func() spot {
		for {
			p := s.randomSpot(random)
			if _, volume := p.frame(); random.Float64()*largest < volume {
				return p
			}
		}
	}
}

// Radius is the infimum of ‖y − x‖² / (2·dist(y − x, TₓM)), found by descent from the best pairs
// of a sample, to about 10⁻⁴.
func (s Shape) Radius() float64 {
	random := rand.New(rand.NewPCG(1, 1))
	spots, points := make([]spot, 300*s.Dim), make([][]float64, 300*s.Dim)
	for i := range spots {
		spots[i] = s.randomSpot(random)
		points[i] = spots[i].piece(spots[i].t)
	}
	type pair struct {
		x, y  spot
		ratio float64
	}
	pairs, chord := make([]pair, len(spots)), make([]float64, len(points[0]))
	for i, x := range spots {
		tangents, _ := x.frame()
		pairs[i].ratio = math.Inf(1)
		for j, y := range spots {
			if ratio := federer(floats.SubTo(chord, points[j], points[i]), tangents); ratio < pairs[i].ratio {
				pairs[i] = pair{x, y, ratio}
			}
		}
	}
	slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(a.ratio, b.ratio) })
	radius := math.Inf(1)
	for _, p := range pairs[:12] {
		radius = min(radius, s.descend(p.x, p.y, random))
	}
	return radius
}

// federer overwrites the chord. It ignores one so short that rounding would decide the ratio.
func federer(chord []float64, tangents [][]float64) float64 {
	squared := floats.Dot(chord, chord)
	if squared < 1e-6 {
		return math.Inf(1)
	}
	reject(chord, tangents)
	return squared / (2 * floats.Norm(chord, 2))
}

// descend lowers the ratio of two spots by random steps of every size, of one end or of both alike.
func (s Shape) descend(x, y spot, random *rand.Rand) float64 {
	best := math.Inf(1)
	for range 1000 * s.Dim * s.Dim {
		size, mode := 0.03*math.Pow(1e-3, random.Float64()), random.IntN(4)
		p, q := spot{x.piece, slices.Clone(x.t)}, spot{y.piece, slices.Clone(y.t)}
		for a := range s.Dim {
			step, other := size*random.NormFloat64(), size*random.NormFloat64()
			p.t[a] += [...]float64{step, 0, step, step}[mode]
			q.t[a] += [...]float64{0, step, step, other}[mode]
			if s.Open {
				p.t[a], q.t[a] = min(max(p.t[a], 0), 1), min(max(q.t[a], 0), 1)
			}
		}
		tangents, volume := p.frame()
		chord := q.piece(q.t)
		floats.Sub(chord, p.piece(p.t))
		if ratio := federer(chord, tangents); ratio < best && volume > 0.1 {
			x, y, best = p, q, ratio
		}
	}
	return best
}

// Turn puts the points in R^dim by a random rotation.
func Turn(points cloud.Cloud, dim int, seed uint64) cloud.Cloud {
	random := rand.New(rand.NewPCG(seed, 2))
	var axes [][]float64
	for range points.Dim {
		axis := make([]float64, dim)
		for j := range axis {
			axis[j] = random.NormFloat64()
		}
		reject(axis, axes)
		floats.Scale(1/floats.Norm(axis, 2), axis)
		axes = append(axes, axis)
	}
	turned := cloud.New(points.Len(), dim)
	for i := range points.Len() {
		for a, v := range points.At(i) {
			floats.AddScaled(turned.At(i), v, axes[a])
		}
	}
	return turned
}
