package implicit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/shape"
)

// The nearest site may lie on another sheet than the nearest point does, so up to mostStarts are tried.
const mostStarts = 12

// Shape is the zero set within its box. It is nil for a singular set that has no regular point.
func (z *ZeroSet) Shape() shape.Shape {
	if len(z.sites) == 0 {
		return nil
	}
	return zeroShape{z, neighbours.New(sitePoints(z.sites))}
}

type zeroShape struct {
	set   *ZeroSet
	index *neighbours.Index
}

func (s zeroShape) Dim() int { return len(s.set.sites[0].x) }

func (s zeroShape) Nearest(dst, x []float64) float64 {
	probe, radius, least := s.set.manifold.newProbe(), s.set.Radius(), math.Inf(1)
	var feet [][]float64
	for _, near := range s.index.NewSearcher().Nearest(x, mostStarts) {
		start := s.set.sites[near.Index]
		// Within the radius of a foot there is one sheet, which leads back to that foot.
		if slices.ContainsFunc(feet, func(foot []float64) bool { return squaredDistance(foot, start.x) < radius*radius }) {
			continue
		}
		foot := probe.descend(start, x)
		feet = append(feet, foot)
		distance := floats.Distance(foot, x, 2)
		if distance < least {
			least = distance
			copy(dst, foot)
		}
		// Inside the tube, the only foot that is so near is the nearest.
		if least < radius {
			break
		}
	}
	return least
}
