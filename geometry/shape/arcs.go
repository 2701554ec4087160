package shape

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Arcs is the pair of arcs in appendix J.6 of "The Geometry of Phase Transitions in Diffusion
// Models": radius A from 30° to 60° and radius B from 210° to 240°, both centred on the origin.
type Arcs struct{ A, B float64 }

// Pieces returns the two arcs.
func (a Arcs) Pieces() [2]Arc {
	return [2]Arc{{a.A, math.Pi / 6, math.Pi / 3}, {a.B, 7 * math.Pi / 6, 4 * math.Pi / 3}}
}

func (Arcs) Dim() int                  { return 2 }
func (Arcs) IntrinsicDim() int         { return 1 }
func (a Arcs) String() string          { return fmt.Sprintf("arcs:a=%g,b=%g", a.A, a.B) }
func (a Arcs) Radii() (r1, r2 float64) { return min(a.A, a.B), (a.A + a.B) / 2 }

func (a Arcs) Nearest(dst, x []float64) float64 {
	pieces := a.Pieces()
	var other [2]float64
	first, second := pieces[0].Nearest(dst, x), pieces[1].Nearest(other[:], x)
	if second < first {
		copy(dst, other[:])
	}
	return min(first, second)
}

func (a Arcs) draw(dst []float64, random *rand.Rand) {
	arc := a.Pieces()[0]
	if random.Float64()*(a.A+a.B) >= a.A {
		arc = a.Pieces()[1]
	}
	arc.place(dst, arc.From+(arc.To-arc.From)*random.Float64())
}

// Arc is the part of a circle about the origin between two angles, in radians.
type Arc struct{ Radius, From, To float64 }

func (Arc) Dim() int { return 2 }

// nearestAngle is the angle of the arc's point nearest to (x, y).
func (a Arc) nearestAngle(x, y float64) float64 {
	middle := (a.From + a.To) / 2
	return min(max(middle+math.Remainder(math.Atan2(y, x)-middle, 2*math.Pi), a.From), a.To)
}

func (a Arc) Nearest(dst, x []float64) float64 {
	a.place(dst, a.nearestAngle(x[0], x[1]))
	return math.Hypot(x[0]-dst[0], x[1]-dst[1])
}

func (a Arc) place(dst []float64, angle float64) {
	sin, cos := math.Sincos(angle)
	dst[0], dst[1] = a.Radius*cos, a.Radius*sin
}
