package tube

import (
	"context"
	"time"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// A measurement takes up to mostSamples, and a pilot run a twentieth of that. More than
	// samplesAPoint for each of the data's points would only measure the data's own chance.
	mostSamples, mostPilots, samplesAPoint = 20_000, 1024, 8
	// The pilots that a plan is fitted to are a small part of the samples that judge it.
	leastSamplesAPilot = 4
	// Wide rows are fewer: these bound the numbers in a measurement, and in the data that it is set against.
	mostSampleNumbers, mostDataNumbers = 1_280_000, 4_000_000
	// leastSamples is kept however short the time.
	leastSamples = 32
	// A calibration that ends at five calls takes each sample through about so many, in so many runs,
	// and likewise each pilot.
	sampleCalls, sampleRuns, pilotCalls, pilotRuns = 80, 8, 800, 200
)

// An effort is how much a calibration may do.
type effort struct {
	// samples is the number behind each measurement, and pilots that behind each trial of a plan.
	samples, pilots int
	deadline        time.Time
}

func fullEffort(points cloud.Cloud) effort {
	samples := min(mostSamples, max(samplesAPoint*points.Len(), leastSamplesAPilot*mostPilots))
	samples = min(samples, mostSampleNumbers/points.Dim)
	samples = max(samples, leastSamplesAPilot*leastSamples)
	return effort{samples: samples, pilots: min(mostPilots, samples/leastSamplesAPilot)}
}

func (e effort) overdue() bool { return !e.deadline.IsZero() && time.Now().After(e.deadline) }

// pace times one call and one search of the shape, and cuts the effort to what fits before the deadline.
func (c *calibration) pace(ctx context.Context, deadline time.Time) error {
	if c.deadline = deadline; deadline.IsZero() {
		return nil
	}
	const trialNumbers = 1 << 17
	rows := max(leastSamples, min(mostPilots, trialNumbers/c.denoiser.Dim()))
	began := time.Now()
	trial, err := c.sample(ctx, diffusion.DPMSolver([]float64{c.finest}), rows)
	if err != nil {
		return err
	}
	call := time.Since(began).Seconds() / float64(rows)
	began = time.Now()
	c.judge.offShape(trial, 1)
	search := time.Since(began).Seconds() / float64(rows)
	needed := call*float64(sampleCalls*c.samples+pilotCalls*c.pilots) + search*float64(sampleRuns*min(c.samples, mostProbes)+pilotRuns*c.pilots)
	share := min(1, time.Until(deadline).Seconds()/needed)
	c.samples = max(leastSamples, int(share*float64(c.samples)))
	c.pilots = max(leastSamples, int(share*float64(c.pilots)))
	return nil
}
