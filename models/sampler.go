package models

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models/onnx"
)

// A Request chooses a sampler. A field left at zero takes the model's default.
type Request struct {
	Sampler string
	// Steps is the number of network calls for each sample.
	Steps int
	// Start is the DDPM step at which sampling starts, from N(0, I).
	Start int
}

// A RequestError says which field of a Request cannot be met: "sampler", "steps" or "start".
type RequestError struct {
	Param, Problem string
}

func (e *RequestError) Error() string { return e.Param + " " + e.Problem }

// BadRequest returns a *RequestError.
func BadRequest(param, format string, args ...any) error {
	return &RequestError{Param: param, Problem: fmt.Sprintf(format, args...)}
}

// A Sampler draws a model's samples, in the data's units.
type Sampler struct {
	Name string
	// Evaluations is the number of network calls for each sample.
	Evaluations int
	// StartSigma is the noise level of a late start, in the units of the data or its latents, or else 0.
	StartSigma float64
	// Cost is that of one sample.
	Cost Cost

	// Dim counts the columns of a sample.
	Dim int
	// Steps counts the calls that Run makes.
	Steps int
	// Run returns the n samples from number first on, in the diffusion's own space. observe may be nil.
	Run func(ctx context.Context, seed uint64, first, n int, observe Observer) (cloud.Cloud, error)
	// Express takes points of that space to the data's.
	Express func(cloud.Cloud) (cloud.Cloud, error)
	// UsesGPU, unless it is nil, reports whether Run's large calls now go to a GPU.
	UsesGPU func() bool
}

// An Observer is offered the particles before each step. It pays for them only if it asks.
type Observer = func(step int, sigma float64, particles func() cloud.Cloud)

// Then has the sampler put its samples through one more map, to so many columns.
func (s *Sampler) Then(next func(cloud.Cloud) (cloud.Cloud, error), dim int) {
	s.Dim = dim
	before := s.Express
	s.Express = func(points cloud.Cloud) (cloud.Cloud, error) {
		points, err := before(points)
		if err != nil {
			return points, err
		}
		return next(points)
	}
}

// Draw returns the n samples from number first on.
func (s *Sampler) Draw(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error) {
	points, err := s.Run(ctx, seed, first, n, nil)
	if err != nil {
		return points, err
	}
	return s.Express(points)
}

// BatchRows is the most samples that Stream hands over at once.
// Under the device "auto" it grows once a GPU has taken over.
func (s *Sampler) BatchRows() int {
	if s.UsesGPU != nil && s.UsesGPU() {
		return onnx.GPURowsOf(s.Dim)
	}
	return onnx.BlockRows * min(max(512/s.Dim, 2), 16)
}

// Stream hands n samples to emit, in order, a batch at a time, so memory does not grow with n.
// The next batch is drawn while emit works on the last.
func (s *Sampler) Stream(ctx context.Context, seed uint64, n int, emit func(cloud.Cloud) error) error {
	if n > 0 && n <= s.BatchRows() {
		batch, err := s.Draw(ctx, seed, 0, n)
		if err != nil {
			return err
		}
		return emit(batch)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	batches := make(chan cloud.Cloud)
	var drawErr, emitErr error
	go func() {
		defer close(batches)
		var batch cloud.Cloud
		for first := 0; first < n; first += batch.Len() {
			if batch, drawErr = s.Draw(ctx, seed, first, min(s.BatchRows(), n-first)); drawErr != nil {
				return
			}
			batches <- batch
		}
	}()
	for batch := range batches {
		if emitErr == nil {
			if emitErr = emit(batch); emitErr != nil {
				cancel()
			}
		}
	}
	return cmp.Or(emitErr, drawErr)
}

// Sample returns the samples of Stream in one cloud.
func (s *Sampler) Sample(ctx context.Context, seed uint64, n int) (cloud.Cloud, error) {
	samples := cloud.Cloud{Dim: s.Dim, Coords: make([]float64, 0, max(n, 0)*s.Dim)}
	err := s.Stream(ctx, seed, n, func(batch cloud.Cloud) error {
		samples.Coords = append(samples.Coords, batch.Coords...)
		return nil
	})
	return samples, err
}

// A Frame is the particles on their way to being samples, in the same columns as those. They are
// the variance-preserving process's, so they start about as wide as the data.
type Frame struct {
	// Call counts the network calls made so far.
	Call int
	// Sigma is the noise level that is left: in the units of the data or its latents for a DDPM, and
	// in those of the standard space for a Riemannian diffusion.
	Sigma     float64
	Particles cloud.Cloud
}

// Frames is the number of frames that Trace gives when asked for at most so many.
func (s *Sampler) Frames(most int) int { return min(most, s.Steps+1) }

// Trace draws n samples together, and hands emit at most the given number of frames, two or more,
// spread evenly over the calls. The first is the start, and the last holds the samples.
func (s *Sampler) Trace(ctx context.Context, seed uint64, n, frames int, emit func(Frame) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	show := func(call int, sigma float64, particles cloud.Cloud) error {
		particles, err := s.Express(particles)
		if err != nil {
			return err
		}
		return emit(Frame{call, sigma, particles})
	}
	shown, gaps := 0, s.Frames(frames)-1
	samples, err := s.Run(ctx, seed, 0, n, func(step int, sigma float64, particles func() cloud.Cloud) {
		if step*gaps >= shown*s.Steps {
			shown++
			if err := show(step, sigma, particles()); err != nil {
				cancel(err)
			}
		}
	})
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return err
	}
	return show(s.Evaluations, 0, samples)
}
