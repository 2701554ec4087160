package transport

import "context"

// nearestPlan sends every point to its nearest point of the other cloud, which no plan can beat.
// That fits the masses only where one cloud is nearly a copy of the other; otherwise ok is false,
// as a rule after a few points.
func nearestPlan(ctx context.Context, a, b measure, c cost) (_ solution, ok bool) {
	if a.points.Len() != b.points.Len() {
		return solution{}, false
	}
	findNearest, taken := c.nearestAmong(b.points), make([]bool, b.points.Len())
	var sum, total float64
	for i, mass := range a.level(0) {
		nearest, least := findNearest(a.points.At(i))
		if taken[nearest] || b.level(0)[nearest] != mass || ctx.Err() != nil {
			return solution{}, false
		}
		taken[nearest] = true
		sum += float64(mass) * least
		total += float64(mass)
	}
	return solution{cost: sum / total, bound: sum / total}, true
}
