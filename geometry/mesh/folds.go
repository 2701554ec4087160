package mesh

import (
	"math"
	"slices"
)

const (
	degree = math.Pi / 180
	// A fold of sharpFold is a crease in any mesh: a tube would need under five sides to fold so. One of over
	// faintFold is a crease if it is foldContrast times any that runs beside it.
	sharpFold, faintFold, foldContrast = 80 * degree, 10 * degree, 4
	// A fold counts only if it lifts a vertex by over noiseLifts deviations of the noise.
	noiseLifts = 10
	// The plane of a face with an angle over sliverAngle says little of the shape's.
	sliverAngle = 140 * degree
	// Edges within parallelAngle of each other run side by side.
	parallelAngle = 50 * degree
)

// Folds describes how a mesh bends, beyond what noise explains.
type Folds struct {
	// Creases are the edges where no smooth shape would fold so, with the sharpest first, and Branches those of three sides or more.
	Creases, Branches []Edge
	// Steepest is the largest fold, in radians.
	Steepest float64
}

// Folds examines every edge, given the deviation of the vertices from the shape.
func (m *Mesh) Folds(noise float64) (folds Folds) {
	for _, e := range m.Edges {
		if e.Sides > 2 {
			folds.Branches = append(folds.Branches, e)
		}
		if e.Sides != 2 || e.Fold <= min(folds.Steepest, faintFold) {
			continue
		}
		lift := e.Fold * min(m.wing(e, 0).Length(), m.wing(e, 1).Length())
		if lift <= noiseLifts*noise || m.isSliver(e.Faces[0]) || m.isSliver(e.Faces[1]) {
			continue
		}
		folds.Steepest = max(folds.Steepest, e.Fold)
		if e.Fold >= sharpFold || e.Fold > faintFold && e.Fold > foldContrast*m.foldBeside(e) {
			folds.Creases = append(folds.Creases, e)
			if e.Fold > folds.Creases[0].Fold {
				folds.Creases[0], folds.Creases[len(folds.Creases)-1] = e, folds.Creases[0]
			}
		}
	}
	return folds
}

// isSliver reports a face whose corners lie nearly in a line, unless it is part of a wider flat one.
func (m *Mesh) isSliver(face int32) bool {
	a, b, c := m.corners(int(face))
	widest := max(b.Minus(a).angleTo(c.Minus(a)), a.Minus(b).angleTo(c.Minus(b)), a.Minus(c).angleTo(b.Minus(c)))
	isFlat := func(edge int32) bool { return m.Edges[edge].Sides == 2 && m.Edges[edge].Fold < leastFold }
	return widest > sliverAngle && !slices.ContainsFunc(m.sides[face][:], isFlat)
}

// foldBeside is the largest fold that runs beside an edge, within three faces of it. Where a smooth shape bends
// across an edge it bends beside it too, and at a crease it does not.
func (m *Mesh) foldBeside(e Edge) (fold float64) {
	const rings = 3
	along, faces := m.span(e).Unit(), slices.Clone(e.Faces[:])
	for ring, from := 0, 0; ring < rings; ring++ {
		outer := faces[from:]
		from = len(faces)
		for _, face := range outer {
			for _, side := range m.sides[face] {
				other := m.Edges[side]
				isParallel := math.Abs(m.span(other).Unit().Dot(along)) > math.Cos(parallelAngle)
				// An edge that touches this one may be the same crease.
				if isParallel && !slices.Contains(e.Ends[:], other.Ends[0]) && !slices.Contains(e.Ends[:], other.Ends[1]) {
					fold = max(fold, other.Fold)
				}
				if next := other.Faces[0] ^ other.Faces[1] ^ face; other.Sides == 2 && !slices.Contains(faces, next) {
					faces = append(faces, next)
				}
			}
		}
	}
	return fold
}
