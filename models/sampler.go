package models

import (
	"context"
	"fmt"

	"github.com/tubular/tubular/geometry/cloud"
)

// A kind is what differs between the kinds of model.
type kind struct {
	// check reports what a manifest of this kind lacks.
	check      func(*Manifest) error
	newSampler func(*Model, Request) (*Sampler, error)
}

func kinds() map[string]kind {
	autoencoder := kind{checkAutoencoder, newAutoencoderSampler}
	return map[string]kind{
		KindDDPM: {checkDDPM, newDDPMSampler},
		KindRDM:  {checkRDM, newRDMSampler},
		KindVAE:  autoencoder, KindSVAE: autoencoder, KindMVAE: autoencoder, KindAE: autoencoder,
	}
}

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

func badRequest(param, format string, args ...any) error {
	return &RequestError{Param: param, Problem: fmt.Sprintf(format, args...)}
}

// A Sampler draws a model's samples, in the data's units.
type Sampler struct {
	Name string
	// Evaluations is the number of network calls for each sample.
	Evaluations int

	dim int
	// draw returns the n samples from number first on.
	draw func(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error)
}

// NewSampler returns the sampler that a request asks for, or a *RequestError.
func (m *Model) NewSampler(request Request) (*Sampler, error) {
	return kinds()[m.Kind].newSampler(m, request)
}

// Stream hands n samples to emit, in order, a batch at a time, so memory does not grow with n.
// The next batch is drawn while emit works on the last.
func (s *Sampler) Stream(ctx context.Context, seed uint64, n int, emit func(cloud.Cloud) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	batchRows := blockRows * min(max(512/s.dim, 2), 16)
	batches := make(chan cloud.Cloud, 1)
	var drawErr, emitErr error
	go func() {
		defer close(batches)
		for first := 0; first < n; first += batchRows {
			var batch cloud.Cloud
			if batch, drawErr = s.draw(ctx, seed, first, min(batchRows, n-first)); drawErr != nil {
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
	if emitErr != nil {
		return emitErr
	}
	return drawErr
}

// Sample returns the samples of Stream in one cloud.
func (s *Sampler) Sample(ctx context.Context, seed uint64, n int) (cloud.Cloud, error) {
	samples := cloud.Cloud{Dim: s.dim, Coords: make([]float64, 0, max(n, 0)*s.dim)}
	err := s.Stream(ctx, seed, n, func(batch cloud.Cloud) error {
		samples.Coords = append(samples.Coords, batch.Coords...)
		return nil
	})
	return samples, err
}
