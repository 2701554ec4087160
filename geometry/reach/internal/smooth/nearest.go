package smooth

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// A patch holds for patchReach scales round its place, which spans the gaps between them.
	patchReach = 1.2
	// The feet on the patches round the nearest are averaged under weights of deviation blendWidth, in scales.
	blendWidth = 0.5
	// A foot has settled once a step is under settledStep scales.
	settledStep, mostSteps = 1e-3, 12
)

// projector holds the memory of one goroutine's projections.
type projector struct {
	search           *neighbours.Searcher
	u, step          []float64
	foot, miss, best []float64
}

func (s *Surface) projector() *projector {
	if p, ok := s.tools.Get().(*projector); ok {
		return p
	}
	vector := func() []float64 { return make([]float64, s.cells.means.Dim) }
	return &projector{s.index.NewSearcher(), make([]float64, s.Dim), make([]float64, s.Dim), vector(), vector(), vector()}
}

// footOn returns the nearest point of a patch to x, within the given reach. It lasts until the next call.
func (t *projector) footOn(p *Patch, x []float64, reach float64) []float64 {
	dim, width := len(t.u), len(x)
	clear(t.u)
	copy(t.foot, p.Point)
	for range mostSteps {
		floats.SubTo(t.miss, x, t.foot)
		// Newton's step along each axis, kept from growing without end near a centre of curvature.
		for a := range dim {
			slope := kernel.Dot(t.miss, p.Tangents.At(a))
			for b, v := range t.u {
				slope += v * kernel.Dot(t.miss, p.second[(a*dim+b)*width:])
			}
			stiffness := 1 + square(p.Curvature)*kernel.Dot(t.u, t.u) - kernel.Dot(t.miss, p.second[(a*dim+a)*width:])
			t.step[a] = slope / max(stiffness, 0.5)
		}
		floats.Add(t.u, t.step)
		floats.Scale(min(1, reach/floats.Norm(t.u, 2)), t.u)
		floats.AddScaledTo(t.foot, p.Point, 0.5, bendAlong(t.miss, p.second, t.u))
		for a, v := range t.u {
			kernel.Axpy(t.foot, v, p.Tangents.At(a))
		}
		if floats.Norm(t.step, 2) < settledStep*reach {
			break
		}
	}
	return t.foot
}

// Project sets dst to the point of the surface nearest to x. The surface must have a patch.
func (s *Surface) Project(dst, x []float64) {
	t := s.projector()
	defer s.tools.Put(t)
	near, least := t.search.Nearest(x, 2+2*s.Dim), math.Inf(1)
	copy(t.best, x)
	for _, n := range near[:min(len(near), 1+s.Dim)] {
		foot := t.footOn(s.Patches[n.Index], x, patchReach*s.Scale)
		if distance := kernel.SquaredDistance(foot, x); distance < least {
			least = distance
			copy(t.best, foot)
		}
	}
	clear(dst)
	total := 0.0
	for _, n := range near {
		p := s.Patches[n.Index]
		weight := math.Exp(-kernel.SquaredDistance(p.Point, t.best) / (2 * square(blendWidth*s.Scale)))
		kernel.Axpy(dst, weight, t.footOn(p, x, 2*patchReach*s.Scale))
		total += weight
	}
	if total > 0 {
		floats.Scale(1/total, dst)
	} else {
		copy(dst, t.best)
	}
}

// PatchAt is the place in Patches of the one nearest to x. The surface must have a patch.
func (s *Surface) PatchAt(x []float64) int {
	t := s.projector()
	defer s.tools.Put(t)
	return t.search.Nearest(x, 1)[0].Index
}

const (
	// A chord is nearly normal if the cosine of its angle to the normal space is over normalCosine.
	normalCosine = 0.9
	// Sheets that are nearer than two scales are blurred into one, so a chord under shortestChord joins a sheet to itself.
	shortestChord = 1.5
)

// A Neck is a chord that is nearly normal to the surface at both ends.
type Neck struct {
	From, To []float64
	// Radius is that of the ball which touches the surface at From and passes through To, and Error its standard error.
	Radius, Error float64
}

// NeckAt returns the tightest neck from a patch, if one has a radius under the limit.
func (s *Surface) NeckAt(p *Patch, limit float64) (neck Neck, found bool) {
	t := s.projector()
	defer s.tools.Put(t)
	chord := make([]float64, len(p.Point))
	across := func(to []float64, tangents *Patch) float64 {
		return floats.Norm(removeTangents(floats.SubTo(chord, to, p.Point), tangents.Tangents), 2)
	}
	var far *Patch
	neck.Radius = limit
	for _, n := range t.search.Within(p.Point, 2*limit) {
		if n.Distance > 2*neck.Radius {
			break
		}
		other := s.Patches[n.Index]
		if n.Distance < shortestChord*s.Scale {
			continue
		}
		length, height := floats.Distance(other.Point, p.Point, 2), across(other.Point, p)
		radius := square(length) / (2 * height)
		if height > normalCosine*length && radius < neck.Radius && !other.OnRim && across(other.Point, other) > normalCosine*length {
			neck.Radius, far = radius, other
		}
	}
	if far == nil {
		return neck, false
	}
	// The ball first meets the far sheet between its patches.
	height := across(far.Point, p)
	centre := floats.AddScaledTo(make([]float64, len(chord)), p.Point, neck.Radius/height, chord)
	neck.From, neck.To = p.Point, slices.Clone(t.footOn(far, centre, patchReach*s.Scale))
	neck.Radius = min(neck.Radius, kernel.SquaredDistance(neck.From, neck.To)/(2*across(neck.To, p)))
	neck.Error = math.Hypot(p.Drift, far.Drift) / 2
	return neck, true
}

// Kink is a lower bound on one over the radius, from a patch and those near it. It is far above their curvatures where
// sheets meet or cross.
func (s *Surface) Kink(p *Patch) float64 {
	// The patches round a crossing are up to kinkReach scales apart.
	const kinkReach, marginErrors = 5, 5
	return s.tightness(p, kinkReach*s.Scale, marginErrors)
}

// WidestBall is the radius of the widest that touches a patch and holds no other. It looks no further than the limit.
func (s *Surface) WidestBall(p *Patch, limit float64) float64 {
	radius := 1 / p.Curvature
	if neck, found := s.NeckAt(p, min(radius, limit)); found {
		radius = neck.Radius
	}
	// The ball may also meet the shape aslant, where there is no neck.
	return min(radius, 1/s.tightness(p, 2*min(radius, limit), 1))
}

// tightness is Federer's formula from a patch to those within reach, with each height lowered by so many of its errors.
func (s *Surface) tightness(p *Patch, reach, marginErrors float64) (tightness float64) {
	t := s.projector()
	defer s.tools.Put(t)
	for _, n := range t.search.Within(p.Point, reach) {
		other := s.Patches[n.Index]
		if n.Distance < shortestChord*s.Scale || other.OnRim {
			continue
		}
		chord := floats.SubTo(t.miss, other.Point, p.Point)
		length := floats.Norm(chord, 2)
		doubt := math.Hypot(other.Drift, p.Drift*length/s.Scale)
		tightness = max(tightness, 2*(floats.Norm(removeTangents(chord, p.Tangents), 2)-marginErrors*doubt)/square(length))
	}
	return tightness
}
