package serve

import (
	"cmp"
	"context"
	"net/http"
	"sort"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

func phaseCurves(c *call, request *PhaseRequest) (job, error) {
	m := c.model
	subject, _ := models.PhaseSubject(m)
	for field, alone := range map[string]phase.Options{"starts": {Starts: request.Starts}, "tube_radii": {TubeRadii: request.TubeRadii}} {
		if err := alone.Check(); err != nil {
			return job{}, blameClient(err, http.StatusBadRequest, "invalid_value", field)
		}
	}
	options := phase.Options{Seed: c.seed(request.Seed), Starts: request.Starts, TubeRadii: request.TubeRadii}
	costOf := func(particles int) models.Cost {
		return models.PhaseCost(subject, particles, cmp.Or(len(options.Starts), len(phase.AllStarts())), 1+len(options.TubeRadii))
	}
	most := sort.Search(phase.MaxParticles, func(fewer int) bool { return costOf(fewer+1) > c.limits.Cost })
	options.Particles = valueOr(request.Particles, min(phase.DefaultParticles, max(most, phase.MinParticles)))
	const heldPoints = 20_000
	needs := price{work: costOf(options.Particles) / heldPoints, values: subject.Info().Dimension}.of(heldPoints, heldPoints)
	return job{cost: needs, long: true, work: func(ctx context.Context) (answer, error) {
		analysis := phase.Case{Options: options}
		if err := models.PreparePhase(ctx, m, &analysis, cloud.Cloud{}); err != nil {
			return answer{}, err
		}
		report, err := analysis.Analyse(ctx)
		return answer{json: PhaseResponse{m.Info().Digest, report}}, err
	}}, checkCount("particles", options.Particles, most)
}
