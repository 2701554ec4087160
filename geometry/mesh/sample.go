package mesh

import (
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
)

// Area is that of all the faces.
func (m *Mesh) Area() (area float64) {
	for face := range m.Faces {
		area += m.doubleArea(face).Length() / 2
	}
	return area
}

// Sample spreads so many points over the faces, evenly by area, and gives the face of each. It draws no random
// numbers: each face takes its share of the points, on a golden-ratio lattice.
func (m *Mesh) Sample(count int) (points cloud.Cloud, faces []int) {
	points.Dim = 3
	total, due := 2*m.Area(), 0.0
	for face := 0; face < len(m.Faces) && total > 0; face++ {
		share := float64(count) * m.doubleArea(face).Length() / total
		due += share
		a, b, c := m.corners(face)
		for next := float64(len(faces)) + 0.5; next < due; next++ {
			out, across := math.Sqrt(min((due-next)/share, 1)), math.Mod(next*math.Phi, 1)
			point := a.Plus(b.Minus(a).Times(out * across)).Plus(c.Minus(a).Times(out * (1 - across)))
			points.Coords, faces = append(points.Coords, point[:]...), append(faces, face)
		}
	}
	return points, faces
}

const (
	// A ruling is an edge over rulingLength times as long as the faces beside it are wide.
	rulingLength = 3
	// An edge that folds by under leastFold, in radians, only cuts a flat face in two.
	leastFold = 1e-3
)

// Rulings returns up to about so many points along the long edges between narrow faces, as far apart as those edges
// are. A cylinder or a cone is meshed so, with no vertices on the way, and such edges lie on it exactly.
func (m *Mesh) Rulings(most int) cloud.Cloud {
	steps := func(e Edge) float64 {
		return m.span(e).Length() / max(m.wing(e, 0).Length(), m.wing(e, 1).Length())
	}
	rulings := slices.DeleteFunc(slices.Clone(m.Edges), func(e Edge) bool {
		return e.Sides != 2 || e.Fold < leastFold || steps(e) < rulingLength || math.IsInf(steps(e), 1)
	})
	total := 0.0
	for _, e := range rulings {
		total += steps(e)
	}
	points := cloud.Cloud{Dim: 3}
	for _, e := range rulings {
		count := math.Round(steps(e) * min(1, float64(most)/total))
		for step := 1.0; step < count; step++ {
			point := m.Vertex(e.Ends[0]).Plus(m.span(e).Times(step / count))
			points.Coords = append(points.Coords, point[:]...)
		}
	}
	return points
}
