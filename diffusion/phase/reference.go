package phase

import (
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
)

// dealtParts is the number of parts that a Subject's Sample is dealt into: one for the principal axes, which
// fit their own points better than any others, and one for each side of the sampling floor.
const dealtParts = 3

// deals reports whether the subject's Sample is small enough beside the analysis for points that fall
// on both sides of a comparison to matter.
func (s *study) deals() bool { return s.Sample.Len() >= 2*dealtParts && (s.Brief || s.summarised()) }

// findAxes finds the data's principal axes. Where it deals, it keeps the points that it did not use.
func (s *study) findAxes() (err error) {
	points := s.clean
	if s.deals() {
		// More would only take time.
		most := 2*s.Particles + 2*cleanPoints(s.Sample.Dim)
		shuffled := s.Sample.Subset(most, s.random(forDealing))
		kept := min(shuffled.Len()/dealtParts*(dealtParts-1), 4*s.Particles)
		s.unused, points = shuffled.Head(kept), s.toModel(shuffled.Slice(kept, shuffled.Len()))
	}
	// The last axes that few points span are chance.
	s.axes, err = axesOf(s.ctx, points, min(mostAxes, max(points.Len()/2, 2)))
	return err
}

// A pair is two samples of the data, as distances see them.
type pair struct{ sample, reference cloud.Cloud }

// drawPairs draws the pairs that set the sampling floor. The first one's reference also judges the late starts.
func (s *study) drawPairs() []pair {
	random, pairs := s.random(forReference), make([]pair, floorSamples)
	if s.deals() {
		pool := s.summarise(s.toModel(s.unused))
		for k := range pairs {
			shuffled, half := pool.Subset(pool.Len(), random), pool.Len()/2
			pairs[k] = pair{s.fill(shuffled.Head(half), random), s.fill(shuffled.Slice(half, pool.Len()), random)}
		}
		return pairs
	}
	draw := func() cloud.Cloud { return s.summarise(s.toModel(s.Draw(s.Particles, random))) }
	reference := draw()
	for k := range pairs {
		pairs[k] = pair{draw(), reference}
	}
	return pairs
}

// fill takes one of the shuffled points for each particle, and repeats some only if it must.
func (s *study) fill(shuffled cloud.Cloud, random *rand.Rand) cloud.Cloud {
	if shuffled.Len() >= s.Particles {
		return shuffled.Head(s.Particles)
	}
	return shuffled.Resample(s.Particles, random)
}
