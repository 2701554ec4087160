package implicit

import (
	"github.com/tubular/tubular/geometry/internal/unionfind"
	"github.com/tubular/tubular/geometry/neighbours"
)

// components counts the connected pieces among the sites of a subdivision, given the diagonal of each one's cell.
// Two sites are joined if their cells may touch and the chord between them is nearly tangent at both ends.
func components(sites []*site, spacing []float64, dimension int) int {
	pieces, searcher := unionfind.New(len(sites)), neighbours.New(sitePoints(sites)).NewSearcher()
	for i, a := range sites {
		for _, near := range searcher.NearestWithin(a.x, 8<<dimension, 1.5*spacing[i]) {
			b := sites[near.Index]
			allowed := near.Distance*min(0.3+near.Distance*max(a.curvature, b.curvature)/2, 0.6) + 1e-3*min(spacing[i], spacing[near.Index])
			touch := near.Distance <= 0.75*(spacing[i]+spacing[near.Index])
			if touch && max(squaredRise(a, b.x), squaredRise(b, a.x)) <= allowed*allowed {
				pieces.Join(i, near.Index)
			}
		}
	}
	return len(pieces.Number(func(int) bool { return true }))
}
