package tube

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// An error that all samples share changes their law, where one of each sample's own mostly swaps it for another.
// Least squares alone would also shrink every spread. So errors in the mean and the spreads count for so much more.
const meanWeight, spreadWeight = 3, 6

// pilots are particles, and the samples that a plan should make of them.
type pilots struct {
	denoiser diffusion.Denoiser
	// at gives the particles for a plan that starts at some level.
	at      func(sigma float64) cloud.Cloud
	targets cloud.Cloud
	clamp   func(samples cloud.Cloud)
	// axes are those of the network's samples.
	axes cloud.Axes
}

// A flight is one run of a plan on the pilots.
type flight struct {
	calls []recordedCall
	// residuals has the errors whose squares a fit lowers, and loss their sum.
	residuals []float64
	loss      float64
	// miss is the root mean square distance from the targets.
	miss float64
}

type recordedCall struct {
	sigma     float64
	x, answer []float64
}

// A recorder is a denoiser that keeps its calls, and answers from an earlier flight's for as long as they are the same.
type recorder struct {
	diffusion.Denoiser
	earlier, calls []recordedCall
}

func (r *recorder) Denoise(dst, x cloud.Cloud, sigma float64) error {
	i := len(r.calls)
	if i < len(r.earlier) && r.earlier[i].sigma == sigma && slices.Equal(r.earlier[i].x, x.Coords) {
		copy(dst.Coords, r.earlier[i].answer)
		r.calls = append(r.calls, r.earlier[i])
		return nil
	}
	err := r.Denoiser.Denoise(dst, x, sigma)
	r.calls = append(r.calls, recordedCall{sigma, slices.Clone(x.Coords), slices.Clone(dst.Coords)})
	return err
}

// fly runs a plan, and pays only for the calls in which it differs from the earlier flight.
func (p pilots) fly(ctx context.Context, plan diffusion.Plan, earlier flight) (flight, error) {
	record := &recorder{Denoiser: p.denoiser, earlier: earlier.calls}
	samples, err := plan.Run(ctx, record, p.at(plan[0].Sigma), nil, nil)
	if err != nil {
		return flight{}, err
	}
	p.clamp(samples)
	misses := cloud.New(samples.Len(), samples.Dim)
	floats.SubTo(misses.Coords, samples.Coords, p.targets.Coords)
	mean, spreads := misses.Mean(), p.bandSpreads(samples)
	floats.Sub(spreads, p.bandSpreads(p.targets))
	floats.Scale(meanWeight, mean)
	floats.Scale(spreadWeight, spreads)
	floats.Scale(1/math.Sqrt(float64(samples.Len())), misses.Coords)
	residuals := slices.Concat(misses.Coords, mean, spreads)
	return flight{record.calls, residuals, floats.Dot(residuals, residuals), floats.Norm(misses.Coords, 2)}, nil
}

// bandSpreads gives the points' spread along the first axis, the next two, the next four and so on, and then along all the rest.
func (p pilots) bandSpreads(points cloud.Cloud) []float64 {
	offsets := points.Clone()
	for i := range offsets.Len() {
		floats.Sub(offsets.At(i), p.axes.Mean)
	}
	along, rest := project(offsets, p.axes.Directions), floats.Dot(offsets.Coords, offsets.Coords)
	var spreads []float64
	for from := 0; from < along.Dim; from = 2*from + 1 {
		squares := 0.0
		for i := range along.Len() {
			band := along.At(i)[from:min(2*from+1, along.Dim)]
			squares += floats.Dot(band, band)
		}
		spreads, rest = append(spreads, math.Sqrt(squares)), rest-squares
	}
	if along.Dim < points.Dim {
		spreads = append(spreads, math.Sqrt(max(rest, 0)))
	}
	floats.Scale(1/math.Sqrt(float64(points.Len())), spreads)
	return spreads
}
