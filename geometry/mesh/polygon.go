package mesh

import (
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
)

// Cutting off ears takes time that grows with the square of the corners, so a polygon of more than
// mostClipped, or one that has given triesPerCorner tries for each, is taken to be convex.
const mostClipped, triesPerCorner = 400, 6

// Triangulate appends triangles that fill a polygon, which need not be convex, of points in three dimensions.
func Triangulate(faces []Face, points cloud.Cloud, polygon []int32) []Face {
	if len(polygon) > 3 && len(polygon) <= mostClipped {
		faces, polygon = clipEars(faces, points, slices.Clone(polygon))
	}
	for i := 2; i < len(polygon); i++ {
		faces = append(faces, Face{polygon[0], polygon[i-1], polygon[i]})
	}
	return faces
}

// clipEars cuts off corners whose triangle holds no other corner, and returns what is left of the polygon.
func clipEars(faces []Face, points cloud.Cloud, polygon []int32) ([]Face, []int32) {
	at := func(corner int32) Vector { return Vector(points.At(int(corner))) }
	turn := func(a, b, c int32) Vector { return at(b).Minus(at(a)).Cross(at(c).Minus(at(a))) }
	var normal Vector
	for i := 2; i < len(polygon); i++ {
		normal = normal.Plus(turn(polygon[0], polygon[i-1], polygon[i]))
	}
	for i, tries := 1, triesPerCorner*len(polygon); len(polygon) > 3 && tries > 0; i, tries = i+1, tries-1 {
		n := len(polygon)
		i %= n
		a, b, c := polygon[(i+n-1)%n], polygon[i], polygon[(i+1)%n]
		isInside := func(p int32) bool {
			return p != a && p != b && p != c &&
				turn(a, b, p).Dot(normal) >= 0 && turn(b, c, p).Dot(normal) >= 0 && turn(c, a, p).Dot(normal) >= 0
		}
		if turn(a, b, c).Dot(normal) > 0 && !slices.ContainsFunc(polygon, isInside) {
			faces, polygon = append(faces, Face{a, b, c}), slices.Delete(polygon, i, i+1)
		}
	}
	return faces, polygon
}
