package tube

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// TeacherCalls solve the flow from pure noise to within about 1% of a sample's distance from the mean.
const TeacherCalls = 30

// waypointRadii is the waypoint's level as a share of the samples' radius. It is near where short plans start.
const waypointRadii = 0.25

// paths are fine-grained solutions of the flow.
type paths struct {
	// noise is the standard normal that each starts from.
	noise, samples cloud.Cloud
	labels         []int
	// waypoints are the particles at one level on the way.
	waypoints cloud.Cloud
}

func (p paths) count() int { return p.samples.Len() }

func (p paths) pick(rows []int) paths {
	picked := paths{noise: p.noise.Pick(rows), samples: p.samples.Pick(rows), waypoints: p.waypoints.Pick(rows)}
	if p.labels != nil {
		for _, row := range rows {
			picked.labels = append(picked.labels, p.labels[row])
		}
	}
	return picked
}

func (p paths) slice(from, to int) paths {
	rows := make([]int, to-from)
	for i := range rows {
		rows[i] = from + i
	}
	return p.pick(rows)
}

// A teacher draws a network's own samples.
type teacher struct {
	Network
	seed uint64
	plan diffusion.Plan
	paths
	// waypoint is the number of the update at whose level the waypoints lie. The first paths choose it.
	waypoint int
}

func newTeacher(network Network, seed uint64) *teacher {
	none := cloud.Cloud{Dim: network.Dim}
	return &teacher{
		Network: network, seed: seed, plan: FinePlan(network.Steps, network.Steps.Top(), TeacherCalls),
		paths: paths{noise: none, samples: none, waypoints: none},
	}
}

func (t *teacher) waypointLevel() float64 { return t.plan[t.waypoint].Sigma }

// draw adds n paths.
func (t *teacher) draw(ctx context.Context, n int) error {
	isFirst := t.count() == 0
	noise, labels := standardNoise(t.seed, t.count(), n, t.Dim), t.Network.labels(t.count(), n)
	particles := noise.Clone()
	floats.Scale(math.Hypot(1, t.plan[0].Sigma), particles.Coords)
	passed := map[int]cloud.Cloud{}
	samples, err := t.plan.Run(ctx, t.Denoiser(labels), particles, nil, func(i int, x cloud.Cloud) {
		if isFirst || i == t.waypoint {
			passed[i] = x.Clone()
		}
	})
	if err != nil {
		return err
	}
	t.clamp(samples)
	for isFirst && t.waypoint+1 < len(t.plan) && t.plan[t.waypoint+1].Sigma > waypointRadii*radius(samples) {
		t.waypoint++
	}
	t.noise.Coords = append(t.noise.Coords, noise.Coords...)
	t.samples.Coords = append(t.samples.Coords, samples.Coords...)
	t.waypoints.Coords = append(t.waypoints.Coords, passed[t.waypoint].Coords...)
	t.paths.labels = append(t.paths.labels, labels...)
	return nil
}

// radius estimates the root mean square distance from the mean of the law of two or more points.
func radius(points cloud.Cloud) float64 {
	n := float64(points.Len())
	return floats.Norm(points.Spreads(), 2) * math.Sqrt(n/(n-1))
}
