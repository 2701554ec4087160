package phase

import (
	"cmp"
	"sort"

	"github.com/tubular/tubular/diffusion/jacobian"
)

const (
	// leastFullParticles is the fewest with which a full analysis is worth more than a brief one of many.
	leastFullParticles = 200
	// mostNumbers bounds particles × coordinates, and blockNumbers the numbers that go through a denoiser at once.
	mostNumbers, blockNumbers = MaxParticles * 1024, 1 << 21
	// Forward particles cost no denoiser calls, so there are this many, within half of mostNumbers.
	forwardParticles = 10_000
	// A model's own samples take so many calls each in a full analysis, and in a brief one.
	fullSampleCalls, briefSampleCalls = 40, 20
)

// MostParticles is the largest number of particles of dim coordinates that Analyse accepts.
func MostParticles(dim int) int { return min(MaxParticles, mostNumbers/dim) }

func cleanPoints(dim int) int { return min(forwardParticles, mostNumbers/2/dim) }

// OwnSamples says how many of a model's samples, of how many calls each, can stand in for its data.
func (o Options) OwnSamples(dim int) (count, calls int) {
	dealt := dealtParts * cmp.Or(o.Particles, DefaultParticles)
	switch {
	case o.Brief:
		return dealt, briefSampleCalls
	case dim > mostPlainDim:
		return max(dealt, cleanPoints(dim)), fullSampleCalls
	}
	return cleanPoints(dim), fullSampleCalls
}

// Seconds estimates the processor time of an analysis, where one point's denoising takes callSeconds.
// It is worked out and never timed, so that one seed gives one result.
func (o Options) Seconds(dim int, callSeconds float64) float64 {
	// These are the seconds for each pair of points in a Wasserstein distance, for each of the pair's
	// coordinates, and for one look at a tube.
	const pairSeconds, coordinateSeconds, lookSeconds = 2e-8, 4e-10, 1e-7
	const ridgeCalls, chainCalls = 1 + jacobian.LanczosSteps, 1000
	n, starts := float64(cmp.Or(o.Particles, DefaultParticles)), float64(len(o.starts()))
	// Each start has so many runs of so many calls. The other measurements take some calls for each
	// particle, and some on fixed points.
	runs, runCalls, otherCalls, fixedCalls := 27.0, 30.0, float64(chainCalls), 300_000.0
	if o.Brief {
		runs, runCalls, fixedCalls = float64(len(spreadMultiples)+1), 17, 0
		otherCalls = dealtParts*briefSampleCalls + 12*ridgeCalls
	}
	transport := 0.0
	if dim <= mostPlainDim {
		transport = 2 * n * n * (pairSeconds + float64(dim)*coordinateSeconds)
	}
	looks := float64(1+len(o.TubeRadii)) * n * chainCalls * lookSeconds
	return starts*runs*(n*runCalls*callSeconds+transport) + (n*otherCalls+fixedCalls)*callSeconds + looks
}

// ParticlesWithin is the most particles that so many seconds allow. It may be less than MinParticles.
func (o Options) ParticlesWithin(seconds float64, dim int, callSeconds float64) int {
	return sort.Search(MostParticles(dim), func(fewer int) bool {
		o.Particles = fewer + 1
		return o.Seconds(dim, callSeconds) > seconds
	})
}

// Fitted settles Brief and Particles by the Budget, where they are left open.
func (o Options) Fitted(dim int, callSeconds float64) Options {
	most := DefaultParticles
	if o.Budget > 0 {
		o.Brief = o.Brief || o.ParticlesWithin(o.Budget, dim, callSeconds) < leastFullParticles
		most = min(most, o.ParticlesWithin(o.Budget, dim, callSeconds))
	}
	o.Particles = cmp.Or(o.Particles, max(most, MinParticles))
	return o
}
