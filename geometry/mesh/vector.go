package mesh

import "math"

// Vector is a point or a direction in space.
type Vector [3]float64

// Plus is v + w.
func (v Vector) Plus(w Vector) Vector { return Vector{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }

// Minus is v − w.
func (v Vector) Minus(w Vector) Vector { return Vector{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }

// Times is a·v.
func (v Vector) Times(a float64) Vector { return Vector{a * v[0], a * v[1], a * v[2]} }

// Dot is v·w.
func (v Vector) Dot(w Vector) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

// Cross is v × w.
func (v Vector) Cross(w Vector) Vector {
	return Vector{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

// Length is ‖v‖.
func (v Vector) Length() float64 { return math.Sqrt(v.Dot(v)) }

// Unit is v / ‖v‖, or 0 for 0.
func (v Vector) Unit() Vector {
	length := v.Length()
	if length == 0 {
		return v
	}
	return v.Times(1 / length)
}

// angleTo is the angle between v and w, in radians.
func (v Vector) angleTo(w Vector) float64 { return math.Atan2(v.Cross(w).Length(), v.Dot(w)) }
