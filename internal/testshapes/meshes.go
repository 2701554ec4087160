package testshapes

import (
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/mesh"
)

// Mesh is a surface as a file holds it: vertices are repeated along its seams.
type Mesh struct {
	Points cloud.Cloud
	Faces  []mesh.Face
}

// With returns the two meshes as one, with the second moved by a map.
func (m Mesh) With(other Mesh, move func(mesh.Vector) mesh.Vector) Mesh {
	both := Mesh{cloud.Cloud{Dim: 3, Coords: m.Points.Clone().Coords}, append([]mesh.Face(nil), m.Faces...)}
	for _, point := range other.Points.Rows() {
		moved := move(mesh.Vector(point))
		both.Points.Coords = append(both.Points.Coords, moved[:]...)
	}
	first := int32(m.Points.Len())
	for _, f := range other.Faces {
		both.Faces = append(both.Faces, mesh.Face{first + f[0], first + f[1], first + f[2]})
	}
	return both
}

// Grid is a mesh of rows × columns quadrilaterals, each cut in two.
func Grid(rows, columns int, vertex func(row, column int) mesh.Vector) Mesh {
	m := Mesh{Points: cloud.Cloud{Dim: 3}}
	for row := range rows + 1 {
		for column := range columns + 1 {
			v := vertex(row, column)
			m.Points.Coords = append(m.Points.Coords, v[:]...)
			if at, above := int32(m.Points.Len()-1), int32(m.Points.Len()-2-columns); row > 0 && column > 0 {
				m.Faces = append(m.Faces, mesh.Face{above - 1, above, at}, mesh.Face{above - 1, at, at - 1})
			}
		}
	}
	return m
}

// Lathe turns a profile of (radius, height) pairs about the z axis, in so many steps.
func Lathe(steps int, profile ...[2]float64) Mesh {
	return Grid(len(profile)-1, steps, func(row, column int) mesh.Vector {
		sin, cos := math.Sincos(2 * math.Pi * float64(column) / float64(steps))
		return mesh.Vector{profile[row][0] * cos, profile[row][0] * sin, profile[row][1]}
	})
}

// Arc is a profile for Lathe: so many chords of a circle, between two angles that are given in turns.
func Arc(centre [2]float64, radius, from, to float64, chords int) (profile [][2]float64) {
	for i := range chords + 1 {
		sin, cos := math.Sincos(2 * math.Pi * (from + (to-from)*float64(i)/float64(chords)))
		profile = append(profile, [2]float64{centre[0] + radius*cos, centre[1] + radius*sin})
	}
	return profile
}

// Capsule has the radius 1, and no vertices along its cylinder.
func Capsule(steps int, length float64) Mesh {
	bottom, top := Arc([2]float64{0, -length / 2}, 1, -0.25, 0, steps/4), Arc([2]float64{0, length / 2}, 1, 0, 0.25, steps/4)
	return Lathe(steps, append(bottom, top...)...)
}

// Cube has sides of 2, each a grid of cuts × cuts squares.
func Cube(cuts int) (cube Mesh) {
	side := Grid(cuts, cuts, func(row, column int) mesh.Vector {
		return mesh.Vector{2*float64(row)/float64(cuts) - 1, 2*float64(column)/float64(cuts) - 1, 1}
	})
	for k := range 6 {
		cube = cube.With(side, func(v mesh.Vector) mesh.Vector {
			return mesh.Vector{v[k%3], v[(k+1)%3], v[(k+2)%3]}.Times(float64(1 - k/3*2))
		})
	}
	return cube
}

// Icosphere is an icosahedron whose faces were cut in four so many times, on the unit sphere.
func Icosphere(cuts int) Mesh {
	var corners []mesh.Vector
	for k := range 12 {
		v := mesh.Vector{0, float64(1 - k&1*2), math.Phi * float64(1-k&2)}
		corners = append(corners, mesh.Vector{v[k/4], v[(k/4+1)%3], v[(k/4+2)%3]}.Unit())
	}
	m := Mesh{Points: cloud.Cloud{Dim: 3}}
	for i, a := range corners {
		for j, b := range corners[:i] {
			for _, c := range corners[:j] {
				if min(a.Dot(b), b.Dot(c), c.Dot(a)) > 0 {
					m.addSpherical(a, b, c, cuts)
				}
			}
		}
	}
	return m
}

func (m *Mesh) addSpherical(a, b, c mesh.Vector, cuts int) {
	if cuts == 0 {
		first := int32(m.Points.Len())
		m.Points.Coords = append(append(append(m.Points.Coords, a[:]...), b[:]...), c[:]...)
		m.Faces = append(m.Faces, mesh.Face{first, first + 1, first + 2})
		return
	}
	ab, bc, ca := a.Plus(b).Unit(), b.Plus(c).Unit(), c.Plus(a).Unit()
	for _, part := range [4][3]mesh.Vector{{a, ab, ca}, {b, bc, ab}, {c, ca, bc}, {ab, bc, ca}} {
		m.addSpherical(part[0], part[1], part[2], cuts-1)
	}
}
