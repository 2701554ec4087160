package onnx

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/floats"
	"google.golang.org/protobuf/proto"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models/onnx/internal/rewrite"
)

// An unrolled holds a session's network with a whole plan around it.
type unrolled struct {
	once sync.Once
	// first is the plan's first update, by which it is known again.
	first   *diffusion.Update
	session *Session
}

// RunPlan is plan.Run as one graph, so that the particles stay on the GPU between its updates. The
// session is a denoiser's, with the inputs x and σ. Only the first plan that it is given runs so.
// RunPlan does nothing, and reports so, for any other plan, and for particles that the CPU would take.
func (s *Session) RunPlan(
	ctx context.Context, plan diffusion.Plan, particles cloud.Cloud, streams []*rand.Rand,
) (samples cloud.Cloud, ran bool, err error) {
	gpu := s.route(particles.Len())
	if !gpu.device.IsGPU() {
		return cloud.Cloud{}, false, nil
	}
	whole := &gpu.unrolled
	whole.once.Do(func() { whole.first, whole.session = &plan[0], gpu.unroll(plan) })
	if whole.session == nil || whole.first != &plan[0] {
		return cloud.Cloud{}, false, nil
	}
	if err := ctx.Err(); err != nil {
		return cloud.Cloud{}, true, err
	}
	samples, err = whole.session.runUnrolled(particles, streams)
	if gpu != s && errors.Is(err, ErrRuntime) {
		s.contest.disqualify()
		// The CPU can start again, unless noise has been drawn from the streams.
		return cloud.Cloud{}, len(whole.session.network.Inputs) > 1, err
	}
	return samples, true, err
}

// unroll returns nil for a network that cannot be rewritten. Its calls then run one by one, and report any fault.
func (s *Session) unroll(plan diffusion.Plan) *Session {
	n := s.network
	file, err := parse(n.file, n.Signature)
	if err != nil || len(n.Inputs) != 2 {
		return nil
	}
	x, sigma := n.Inputs[0], n.Inputs[1]
	names := rewrite.Unroll(file, x.Name, sigma.Name, x.Width, plan)
	if names == nil {
		return nil
	}
	n.Inputs = nil
	for _, name := range names {
		n.Inputs = append(n.Inputs, Port{name, x.Width})
	}
	n.file, err = proto.Marshal(file)
	if err != nil {
		return nil
	}
	session, _ := s.device.start(n, s.pace)
	return session
}

// runUnrolled draws each update's noise from the streams in the order of plan.Run.
func (s *Session) runUnrolled(particles cloud.Cloud, streams []*rand.Rand) (cloud.Cloud, error) {
	inputs := []cloud.Cloud{particles}
	for range s.network.Inputs[1:] {
		z := cloud.New(particles.Len(), particles.Dim)
		for i := range z.Coords {
			z.Coords[i] = streams[i/z.Dim].NormFloat64()
		}
		inputs = append(inputs, z)
	}
	samples := cloud.New(particles.Len(), particles.Dim)
	if err := s.Run([]cloud.Cloud{samples}, inputs); err != nil {
		return cloud.Cloud{}, err
	}
	if sum := floats.Sum(samples.Coords); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return cloud.Cloud{}, diffusion.ErrNotFinite
	}
	return samples, nil
}
