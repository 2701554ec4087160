package mesh

import (
	"cmp"
	"math"
	"slices"
)

const leafFaces = 4

// tree is a box round some faces, with either those or two smaller boxes.
type tree struct {
	low, high Vector
	faces     []int
	halves    [2]*tree
}

func (m *Mesh) newTree() *tree {
	faces, centres := make([]int, len(m.Faces)), make([]Vector, len(m.Faces))
	for face := range faces {
		a, b, c := m.corners(face)
		faces[face], centres[face] = face, a.Plus(b).Plus(c)
	}
	return m.subtree(faces, centres)
}

func emptyBox() *tree {
	far := math.Inf(1)
	return &tree{low: Vector{far, far, far}, high: Vector{-far, -far, -far}}
}

func (t *tree) include(points ...Vector) {
	for _, point := range points {
		for j, v := range point {
			t.low[j], t.high[j] = min(t.low[j], v), max(t.high[j], v)
		}
	}
}

// subtree halves the faces along the axis in which their centres spread most.
func (m *Mesh) subtree(faces []int, centres []Vector) *tree {
	t, spread := emptyBox(), emptyBox()
	if len(faces) <= leafFaces {
		t.faces = faces
		for _, face := range faces {
			t.include(m.corners(face))
		}
		return t
	}
	for _, face := range faces {
		spread.include(centres[face])
	}
	widths := spread.high.Minus(spread.low)
	axis := max(slices.Index(widths[:], slices.Max(widths[:])), 0)
	slices.SortFunc(faces, func(a, b int) int { return cmp.Compare(centres[a][axis], centres[b][axis]) })
	t.halves = [2]*tree{m.subtree(faces[:len(faces)/2], centres), m.subtree(faces[len(faces)/2:], centres)}
	t.include(t.halves[0].low, t.halves[0].high, t.halves[1].low, t.halves[1].high)
	return t
}

// search finds the face of least cost, if that is below best, given a lower bound on the costs within a box.
func (t *tree) search(best *float64, found *int, bound func(*tree) float64, cost func(face int) float64) {
	for _, face := range t.faces {
		if value := cost(face); value < *best {
			*best, *found = value, face
		}
	}
	if t.halves[0] == nil {
		return
	}
	bounds, first := [2]float64{bound(t.halves[0]), bound(t.halves[1])}, 0
	if bounds[1] < bounds[0] {
		first = 1
	}
	for _, half := range [2]int{first, 1 - first} {
		if bounds[half] < *best {
			t.halves[half].search(best, found, bound, cost)
		}
	}
}

// Nearest returns the point of the mesh nearest to x, and its face. The mesh must have one.
func (m *Mesh) Nearest(x Vector) (point Vector, face int) {
	best := math.Inf(1)
	toBox := func(t *tree) float64 {
		var gap Vector
		for j, v := range x {
			gap[j] = max(t.low[j]-v, v-t.high[j], 0)
		}
		return gap.Length()
	}
	m.tree().search(&best, &face, toBox, func(face int) float64 { return m.nearestOn(face, x).Minus(x).Length() })
	return m.nearestOn(face, x), face
}

// nearestOn is the foot of x in a face's plane if that lies within it, and else the nearest point of its sides.
func (m *Mesh) nearestOn(face int, x Vector) (nearest Vector) {
	a, b, c := m.corners(face)
	normal, best, isWithin := m.Normal(face), math.Inf(1), true
	for _, ends := range [3][2]Vector{{a, b}, {b, c}, {c, a}} {
		side, offset := ends[1].Minus(ends[0]), x.Minus(ends[0])
		if side.Cross(offset).Dot(normal) > 0 {
			continue
		}
		isWithin = false
		point := ends[0].Plus(side.Times(min(max(offset.Dot(side)/side.Dot(side), 0), 1)))
		if distance := point.Minus(x).Length(); distance < best {
			nearest, best = point, distance
		}
	}
	if isWithin {
		return x.Minus(normal.Times(x.Minus(a).Dot(normal)))
	}
	return nearest
}

// Across follows the normal from a point of a face, both ways, to the first other face within the limit.
// It returns the distance and that face, or −1 for none.
func (m *Mesh) Across(x Vector, from int, limit float64) (distance float64, face int) {
	normal := m.Normal(from)
	toBox := func(t *tree) float64 {
		enter, leave := math.Inf(-1), math.Inf(1)
		for j, v := range x {
			if normal[j] != 0 {
				a, b := (t.low[j]-v)/normal[j], (t.high[j]-v)/normal[j]
				enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
			} else if v < t.low[j] || v > t.high[j] {
				return math.Inf(1)
			}
		}
		if enter > leave {
			return math.Inf(1)
		}
		return max(enter, -leave, 0)
	}
	// Möller and Trumbore, "Fast, Minimum Storage Ray/Triangle Intersection".
	toFace := func(other int) float64 {
		a, b, c := m.corners(other)
		ab, ac, offset := b.Minus(a), c.Minus(a), x.Minus(a)
		p, q := normal.Cross(ac), offset.Cross(ab)
		volume := ab.Dot(p)
		u, v := offset.Dot(p)/volume, normal.Dot(q)/volume
		if u >= 0 && v >= 0 && u+v <= 1 && !m.touch(from, other) {
			return math.Abs(ac.Dot(q) / volume)
		}
		return math.Inf(1)
	}
	distance, face = limit, -1
	m.tree().search(&distance, &face, toBox, toFace)
	return distance, face
}

func (m *Mesh) touch(a, b int) bool {
	return slices.ContainsFunc(m.Faces[a][:], func(vertex int32) bool { return slices.Contains(m.Faces[b][:], vertex) })
}
