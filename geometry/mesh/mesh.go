// Package mesh holds a surface of triangles in three dimensions: how its faces join and fold, points spread
// evenly over them, and the nearest face to a point or along a ray.
package mesh

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/internal/unionfind"
	"github.com/tubular/tubular/geometry/neighbours"
)

// Vertices within weldGap of the mesh's size are one. The two sides of a seam can differ by float32's rounding.
const weldGap = 5e-7

// A Face is a triangle, as the numbers of three points.
type Face [3]int32

// An Edge is a side of one face or more.
type Edge struct {
	Ends [2]int32
	// Faces holds the first two of its Sides. A boundary has one side, and a branch more than two.
	Faces [2]int32
	Sides int
	// Fold is the angle in radians between the planes of two sides: 0 where they continue each other.
	Fold float64
}

// Mesh is a surface whose faces share their vertices wherever they meet. Their orientation does not matter.
type Mesh struct {
	Points cloud.Cloud
	// Faces names only the first of any points that coincide.
	Faces []Face
	Edges []Edge
	// Components counts the connected pieces, and Loose the distinct points that are in no face.
	Components, Loose int

	component []int
	// sides holds the places in Edges of each face's three.
	sides [][3]int32
	tree  func() *tree
}

// New joins the faces where their vertices coincide, and drops those that repeat another or have no three vertices.
func New(points cloud.Cloud, faces []Face) (*Mesh, error) {
	if points.Dim != 3 {
		return nil, errors.New("the points of a mesh must have three coordinates")
	}
	_, size, err := points.Extent()
	if err != nil {
		return nil, err
	}
	m := &Mesh{Points: points}
	first := weld(points, weldGap*size)
	for _, face := range faces {
		if slices.Min(face[:]) < 0 || int(slices.Max(face[:])) >= points.Len() {
			return nil, errors.New("a face names a point that is not there")
		}
		face = Face{first[face[0]], first[face[1]], first[face[2]]}
		slices.Sort(face[:])
		if face[0] != face[1] && face[1] != face[2] {
			m.Faces = append(m.Faces, face)
		}
	}
	slices.SortFunc(m.Faces, func(a, b Face) int { return slices.Compare(a[:], b[:]) })
	m.Faces = slices.Compact(m.Faces)
	m.findEdges()
	m.findComponents(first)
	m.tree = sync.OnceValue(m.newTree)
	return m, nil
}

// weld gives, for each point, the first that lies within the gap of it.
func weld(points cloud.Cloud, gap float64) []int32 {
	first := slices.Repeat([]int32{-1}, points.Len())
	search := neighbours.New(points).NewSearcher()
	for i := range first {
		if first[i] >= 0 {
			continue
		}
		for _, twin := range search.Within(points.At(i), gap) {
			if first[twin.Index] < 0 {
				first[twin.Index] = int32(i)
			}
		}
		first[i] = int32(i)
	}
	return first
}

func (m *Mesh) findEdges() {
	type side struct {
		ends           uint64
		face, opposite int32
	}
	sides := make([]side, 0, 3*len(m.Faces))
	for i, f := range m.Faces {
		for k, ends := range [3][2]int32{{f[1], f[2]}, {f[0], f[2]}, {f[0], f[1]}} {
			sides = append(sides, side{uint64(ends[0])<<32 | uint64(ends[1]), int32(i), int32(k)})
		}
	}
	slices.SortFunc(sides, func(a, b side) int { return cmp.Compare(a.ends, b.ends) })
	m.sides = make([][3]int32, len(m.Faces))
	for i, s := range sides {
		if i == 0 || s.ends != sides[i-1].ends {
			m.Edges = append(m.Edges, Edge{Ends: [2]int32{int32(s.ends >> 32), int32(s.ends)}, Faces: [2]int32{s.face, s.face}})
		}
		edge := &m.Edges[len(m.Edges)-1]
		edge.Sides++
		m.sides[s.face][s.opposite] = int32(len(m.Edges) - 1)
		if edge.Sides == 2 {
			edge.Faces[1] = s.face
			edge.Fold = m.wing(*edge, 0).angleTo(m.wing(*edge, 1).Times(-1))
		}
	}
}

// wing runs from an edge, at right angles, to the far corner of one of its faces.
func (m *Mesh) wing(e Edge, side int) Vector {
	face := m.Faces[e.Faces[side]]
	far := face[0] ^ face[1] ^ face[2] ^ e.Ends[0] ^ e.Ends[1]
	along, out := m.span(e).Unit(), m.Vertex(far).Minus(m.Vertex(e.Ends[0]))
	return out.Minus(along.Times(out.Dot(along)))
}

func (m *Mesh) span(e Edge) Vector { return m.Vertex(e.Ends[1]).Minus(m.Vertex(e.Ends[0])) }

func (m *Mesh) findComponents(first []int32) {
	pieces, isUsed := unionfind.New(len(first)), make([]bool, len(first))
	for _, e := range m.Edges {
		pieces.Join(int(e.Ends[0]), int(e.Ends[1]))
		isUsed[e.Ends[0]], isUsed[e.Ends[1]] = true, true
	}
	numbers := pieces.Number(func(point int) bool { return isUsed[point] })
	m.Components, m.component = len(numbers), slices.Repeat([]int{-1}, len(first))
	for point, vertex := range first {
		if isUsed[vertex] {
			m.component[point] = numbers[pieces[vertex]]
		} else if int(vertex) == point {
			m.Loose++
		}
	}
}

// Component numbers a point's connected piece from 0, largest first. It is −1 for a point in no face.
func (m *Mesh) Component(point int) int { return m.component[point] }

// Vertex is one of the points.
func (m *Mesh) Vertex(point int32) Vector { return Vector(m.Points.At(int(point))) }

// Middle is the point halfway along an edge.
func (m *Mesh) Middle(e Edge) Vector { return m.Vertex(e.Ends[0]).Plus(m.span(e).Times(0.5)) }

func (m *Mesh) corners(face int) (a, b, c Vector) {
	f := m.Faces[face]
	return m.Vertex(f[0]), m.Vertex(f[1]), m.Vertex(f[2])
}

// Normal is a unit vector at right angles to a face, on either side.
func (m *Mesh) Normal(face int) Vector { return m.doubleArea(face).Unit() }

func (m *Mesh) doubleArea(face int) Vector {
	a, b, c := m.corners(face)
	return b.Minus(a).Cross(c.Minus(a))
}

// HasBoundary reports an edge with only one side.
func (m *Mesh) HasBoundary() bool {
	return slices.ContainsFunc(m.Edges, func(e Edge) bool { return e.Sides == 1 })
}

// Tilt bounds the angle between a face and a smooth shape through its vertices, by the largest fold at its sides.
func (m *Mesh) Tilt(face int) (angle float64) {
	for _, edge := range m.sides[face] {
		angle = math.Max(angle, m.Edges[edge].Fold)
	}
	return angle
}
