package pipeline

import (
	"context"
	"time"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/models/onnx"
)

const (
	// Distilling takes a quarter of the training's time, or a call for every two rows trained on, within these bounds.
	calibrationTimeShare, rowsACall = 4, 2
	leastCalls, mostCalls           = 5_000, 1_000_000
)

// calibrate finds the fewest calls whose samples are as near the data as a fine-grained solution's.
func (r *run) calibrate(ctx context.Context, network []byte, data tube.Data) (*tube.Schedule, error) {
	session, err := onnx.CPU.NewSession(network, flat.DenoiserSignature(data.Points.Dim))
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return tube.CalibrateBy(ctx, r.stage.deadline, flat.NewDenoiser(session, data.Points.Dim), data, r.seed(), r.Progress)
}

// distil fits the sampler to the network's own fine-grained samples, as a network with classes needs, and one on
// a grid, whose points are too wide for a distance to the data to tell plans apart. It was trained on so many rows.
func (r *run) distil(ctx context.Context, file []byte, dim, classes, rows int) (*tube.Schedule, error) {
	session, err := onnx.CPU.NewSession(file, flat.Signature(dim, classes))
	if err != nil {
		return nil, err
	}
	defer session.Close()
	budget := tube.Budget{Calls: min(max(rows/rowsACall, leastCalls), mostCalls)}
	if r.stage.Steps == 0 {
		budget = tube.Budget{Deadline: time.Now().Add(r.stage.Time/calibrationTimeShare + time.Second)}
	}
	network := tube.Network{
		Dim: dim, Classes: classes, Steps: diffusion.DDPMSchedule(),
		Denoiser: func(labels []int) diffusion.Denoiser { return flat.NewClassDenoiser(session, dim, labels) },
	}
	options := tube.DistilOptions{Budget: budget, Seed: r.seed(), Progress: r.Progress}
	distilled, err := tube.Distil(ctx, network, options)
	return &distilled.Schedule, err
}
