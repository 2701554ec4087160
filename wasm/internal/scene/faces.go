package scene

import (
	"math"

	"github.com/tubular/tubular/geometry/mesh"
)

const (
	// A mesh of more than mostWires edges has vertices enough to show its shape.
	mostWires = 20_000
	// A long face has no vertices along it, so the tube is also drawn round fillingPoints on the faces.
	fillingPoints = 6000
)

// AddFaces makes the scene's cloud a mesh, if there are any.
func (s *Scene) AddFaces(faces []mesh.Face) error {
	if len(faces) == 0 || s.Points > MaxPoints {
		return nil
	}
	m, err := mesh.New(s.points, faces)
	if err != nil || len(m.Edges) > mostWires || !(m.Area() > 0 && m.Area() < math.MaxFloat64) {
		return err
	}
	for _, edge := range m.Edges {
		s.Wires = append(s.Wires, edge.Ends)
	}
	s.filling, _ = m.Sample(fillingPoints)
	return nil
}
