package serve

import (
	"context"
	"net/http"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

func phaseCurves(c *call, request *PhaseRequest) (job, error) {
	m, err := models.OneClass(c.model, request.Class, false)
	if err != nil {
		return job{}, err
	}
	subject, _ := models.PhaseSubject(m)
	for field, alone := range map[string]phase.Options{"starts": {Starts: request.Starts}, "tube_radii": {TubeRadii: request.TubeRadii}} {
		if err := alone.Check(); err != nil {
			return job{}, blameClient(err, http.StatusBadRequest, "invalid_value", field)
		}
	}
	options := phase.Options{Seed: c.seed(request.Seed), Starts: request.Starts, TubeRadii: request.TubeRadii}
	dim, callSeconds, limit := subject.Info().Dimension, float64(subject.CallCost()), float64(c.limits.Cost)
	options.Brief = request.Brief || options.ParticlesWithin(limit, dim, callSeconds) < phase.MinParticles
	most := options.ParticlesWithin(limit, dim, callSeconds)
	options.Particles = valueOr(request.Particles, min(phase.DefaultParticles, max(most, phase.MinParticles)))
	// The data's stand-ins are held, and as many forward particles.
	samples, _ := options.OwnSamples(dim)
	held := 2 * samples
	needs := price{work: models.Cost(options.Seconds(dim, callSeconds) / float64(held)), values: dim}.of(held, held)
	return job{cost: needs, long: true, work: func(ctx context.Context) (answer, error) {
		analysis := phase.Case{Options: options}
		if err := models.PreparePhase(ctx, m, &analysis, cloud.Cloud{}); err != nil {
			return answer{}, err
		}
		report, err := analysis.Analyse(ctx)
		return answer{json: PhaseResponse{m.Info().Digest, report}}, err
	}}, checkCount("particles", options.Particles, most)
}
