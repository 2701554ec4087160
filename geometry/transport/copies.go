package transport

import (
	"context"
	"math"

	"github.com/tubular/tubular/geometry/neighbours"
)

// nearestPlan sends every point to its nearest point of the other cloud, which no plan can beat.
// That fits the masses only where one cloud is nearly a copy of the other; otherwise ok is false,
// as a rule after a few points.
func nearestPlan(ctx context.Context, a, b measure, order int) (_ solution, ok bool) {
	if a.points.Len() != b.points.Len() {
		return solution{}, false
	}
	searcher, taken := neighbours.New(b.points).NewSearcher(), make([]bool, b.points.Len())
	var cost, total float64
	for i, mass := range a.level(0) {
		nearest := searcher.Nearest(a.points.At(i), 1)[0]
		if taken[nearest.Index] || b.level(0)[nearest.Index] != mass || ctx.Err() != nil {
			return solution{}, false
		}
		taken[nearest.Index] = true
		cost += float64(mass) * math.Pow(nearest.Distance, float64(order))
		total += float64(mass)
	}
	return solution{cost: cost / total, bound: cost / total}, true
}
