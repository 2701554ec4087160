package shape

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// Sphere is S^N in R^(N+1), centred on the origin. S⁰ is the two points ±Radius.
type Sphere struct {
	N      int
	Radius float64
}

func (s Sphere) Dim() int          { return s.N + 1 }
func (s Sphere) IntrinsicDim() int { return s.N }

func (s Sphere) String() string {
	switch s.N {
	case 0:
		return fmt.Sprintf("points:r=%g", s.Radius)
	case 1:
		return fmt.Sprintf("circle:r=%g", s.Radius)
	}
	return fmt.Sprintf("sphere:n=%d,r=%g", s.N, s.Radius)
}

func (s Sphere) Radii() (r1, r2 float64) {
	if s.N == 0 {
		return math.Inf(1), s.Radius
	}
	return s.Radius, s.Radius
}

func (s Sphere) Nearest(dst, x []float64) float64 {
	length := floats.Norm(x, 2)
	if length == 0 {
		clear(dst)
		dst[0] = s.Radius
		return s.Radius
	}
	for i := range x {
		dst[i] = x[i] / length * s.Radius
	}
	return math.Abs(length - s.Radius)
}

func (s Sphere) draw(dst []float64, random *rand.Rand) {
	for i := range dst {
		dst[i] = random.NormFloat64()
	}
	s.Nearest(dst, dst)
}

// Ellipse is (A·cos t, B·sin t).
type Ellipse struct{ A, B float64 }

func (Ellipse) Dim() int          { return 2 }
func (Ellipse) IntrinsicDim() int { return 1 }
func (e Ellipse) String() string  { return fmt.Sprintf("ellipse:a=%g,b=%g", e.A, e.B) }

func (e Ellipse) Radii() (r1, r2 float64) {
	minor := min(e.A, e.B)
	return minor * minor / max(e.A, e.B), minor
}

func (e Ellipse) Nearest(dst, x []float64) float64 {
	var cos, sin float64
	if u, v := math.Abs(x[0]), math.Abs(x[1]); e.A >= e.B {
		cos, sin = footOnEllipse(e.B/e.A, u/e.A, v/e.A)
	} else {
		sin, cos = footOnEllipse(e.A/e.B, v/e.B, u/e.B)
	}
	dst[0], dst[1] = math.Copysign(e.A*cos, x[0]), math.Copysign(e.B*sin, x[1])
	return math.Hypot(x[0]-dst[0], x[1]-dst[1])
}

// footOnEllipse finds the point (cos t, b·sin t), b ≤ 1, nearest to (u, v) in the first quadrant.
// With c = 1 − b², Lagrange's condition gives cos t = u/(s+c) and sin t = b·v/s for one s > 0.
// cos² + sin² − 1 is convex and falling in s, so Newton's method climbs to it from below.
func footOnEllipse(b, u, v float64) (cos, sin float64) {
	c := 1 - b*b
	if b*v < 1e-100 {
		if u >= c {
			return 1, 0
		}
		return u / c, math.Sqrt(1 - u/c*u/c)
	}
	for s := max(b*v, u-c); ; {
		cos, sin = u/(s+c), b*v/s
		next := s + (cos*cos+sin*sin-1)/(2*(cos*cos/(s+c)+sin*sin/s))
		if !(next > s) {
			return cos, sin
		}
		s = next
	}
}

func (e Ellipse) draw(dst []float64, random *rand.Rand) {
	for {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		if speed := math.Hypot(e.A*sin, e.B*cos); random.Float64()*max(e.A, e.B) < speed {
			dst[0], dst[1] = e.A*cos, e.B*sin
			return
		}
	}
}

// Torus is ((Major + Minor·cos t)·cos u, (Major + Minor·cos t)·sin u, Minor·sin t), with Major > Minor.
type Torus struct{ Major, Minor float64 }

func (Torus) Dim() int          { return 3 }
func (Torus) IntrinsicDim() int { return 2 }
func (t Torus) String() string  { return fmt.Sprintf("torus:R=%g,r=%g", t.Major, t.Minor) }

func (t Torus) Radii() (r1, r2 float64) {
	tubeOrHole := min(t.Minor, t.Major-t.Minor)
	return tubeOrHole, tubeOrHole
}

func (t Torus) Nearest(dst, x []float64) float64 {
	cosU, sinU, fromAxis := polar(x[0], x[1])
	cosT, sinT, fromCore := polar(fromAxis-t.Major, x[2])
	t.place(dst, cosU, sinU, cosT, sinT)
	return math.Abs(fromCore - t.Minor)
}

func (t Torus) draw(dst []float64, random *rand.Rand) {
	for {
		sinT, cosT := math.Sincos(2 * math.Pi * random.Float64())
		if random.Float64()*(t.Major+t.Minor) < t.Major+t.Minor*cosT {
			sinU, cosU := math.Sincos(2 * math.Pi * random.Float64())
			t.place(dst, cosU, sinU, cosT, sinT)
			return
		}
	}
}

func (t Torus) place(dst []float64, cosU, sinU, cosT, sinT float64) {
	ring := t.Major + t.Minor*cosT
	dst[0], dst[1], dst[2] = ring*cosU, ring*sinU, t.Minor*sinT
}

// polar gives the direction and length of (x, y). The origin takes the first axis.
func polar(x, y float64) (cos, sin, length float64) {
	length = math.Hypot(x, y)
	if length == 0 {
		return 1, 0, 0
	}
	return x / length, y / length, length
}
