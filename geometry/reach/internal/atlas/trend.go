package atlas

import "math"

const (
	// Readings within innerRing chart radii of an edge are compared with those out to outerRing.
	innerRing, outerRing = 0.55, 1.3
	// markedRise is the least ratio of the two that counts as a trend.
	markedRise = 1.08
	// mostTrends is the number of charts with edges that are examined.
	mostTrends = 64
)

// ring holds sums over readings, weighted by their precision.
type ring struct{ weight, curvature, deviation, distance float64 }

func (r *ring) add(site *Site, distance float64) {
	weight := site.Share / square(site.Errors.Curvature)
	r.weight, r.curvature, r.distance = r.weight+weight, r.curvature+weight*site.Curvature, r.distance+weight*distance
	r.deviation += weight * site.Errors.Curvature
}

// EdgeCurvature is the most that the curvature may reach on an edge towards which it rises, or 0. With
// points on one side only, noisy readings on the edge itself are too vague to count.
func (a *Atlas) EdgeCurvature() float64 {
	highest, examined := 0.0, 0
	for _, chart := range a.Charts {
		if len(chart.Edges) > 0 && examined < mostTrends {
			highest, examined = max(highest, a.carriedTo(a.Points.At(chart.Edges[0].Point), chart)), examined+1
		}
	}
	return highest
}

// carriedTo extrapolates a marked rise in curvature to an edge point of the chart, as far as the
// readings next to it allow.
func (a *Atlas) carriedTo(edge []float64, of *Chart) float64 {
	var rim, inner, outer ring
	for _, chart := range a.Charts {
		for i := range chart.Sites {
			site := &chart.Sites[i]
			switch away := distance(site.Point, edge) / of.Radius; {
			case site.Superseded || chart.Component != of.Component:
			case away < innerRing:
				inner.add(site, away)
				if away < innerRing/2 {
					rim.add(site, away)
				}
			case away < outerRing:
				outer.add(site, away)
			}
		}
	}
	near, far := inner.curvature/inner.weight, outer.curvature/outer.weight
	if rim.weight == 0 || !(near > markedRise*far) || rim.curvature/rim.weight < near {
		return 0
	}
	left, gone := inner.distance/inner.weight, outer.distance/outer.weight-inner.distance/inner.weight
	return min(near*math.Pow(near/far, 1.5*left/gone), (rim.curvature+2.5*rim.deviation)/rim.weight)
}
