package pipeline

import (
	"context"
	"fmt"
	"math"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/models/onnx/foreign"
)

const (
	// A misfit up to goodMisfit passes at once. Small networks have up to looseMisfit when they are read rightly,
	// and none that is of use has hopelessMisfit.
	goodMisfit, looseMisfit, hopelessMisfit = 0.08, 0.2, 0.6
	// Another reading is taken to be the right one if it has at most this share of the stated one's misfit.
	clearlyBetter = 0.5
)

// A loadedNetwork is a wrapped file, and a session that runs it.
type loadedNetwork struct {
	tube.Network
	process foreign.Process
	file    []byte
	session *onnx.Session
}

func (im *importer) load(process foreign.Process) (loadedNetwork, error) {
	file, err := im.network.Wrap(process, im.layout)
	if err != nil {
		return loadedNetwork{}, err
	}
	dim, classes := im.columns.Dimension, im.columns.Classes
	session, err := im.Device.NewSession(file, flat.Signature(dim, classes))
	if err != nil {
		return loadedNetwork{}, fmt.Errorf("%w cannot load it: %w", onnx.ErrRuntime, err)
	}
	denoiser := func(labels []int) diffusion.Denoiser { return flat.NewClassDenoiser(session, dim, labels) }
	network := tube.Network{Dim: dim, Classes: classes, Denoiser: denoiser, Steps: process.Steps}
	if im.columns.Image != nil {
		network.Low, network.High = im.Black, im.White
	}
	loaded := loadedNetwork{network, process, file, session}
	if err := loaded.tryOneRow(); err != nil {
		session.Close()
		return loadedNetwork{}, err
	}
	return loaded, nil
}

func (l loadedNetwork) tryOneRow() error {
	labels := make([]int, min(l.Classes, 1))
	return l.Denoiser(labels).Denoise(cloud.New(1, l.Dim), cloud.New(1, l.Dim), l.Steps.Top())
}

// loadChecked loads the network, once it is known to fit the scheduler.
func (im *importer) loadChecked(ctx context.Context, scheduler foreign.Scheduler, process foreign.Process) (loadedNetwork, error) {
	loaded, err := im.load(process)
	if err != nil {
		// Tracing leaves the example's batch size in some graphs that declare it open.
		im.layout.OneRow = true
		var again error
		loaded, again = im.load(process)
		if again != nil {
			return loaded, err
		}
	}
	if im.Unchecked {
		return loaded, nil
	}
	if err := im.check(ctx, scheduler, loaded); err != nil {
		loaded.session.Close()
		return loadedNetwork{}, err
	}
	return loaded, nil
}

// check fails where the network's answers show that it was trained under another scheduler.
func (im *importer) check(ctx context.Context, stated foreign.Scheduler, loaded loadedNetwork) error {
	im.Progress("checking the prediction type", 0)
	misfit, err := tube.Misfit(ctx, loaded.Network)
	if err != nil || misfit <= goodMisfit {
		return err
	}
	stated.Prediction = loaded.process.Prediction
	best, err := im.bestOf(ctx, otherPredictions(stated), reading{misfit: misfit})
	if err == nil && best.misfit > looseMisfit {
		best, err = im.bestOf(ctx, otherSchedules(stated), best)
	}
	switch {
	case err != nil:
		return err
	case best.misfit <= clearlyBetter*min(misfit, hopelessMisfit):
		return fmt.Errorf("its answers do not fit the prediction type %s and this schedule (misfit %.2g), but they fit %s (%.2g); "+
			"import it with that, or add --skip-check", stated.Prediction, misfit, best.flags, best.misfit)
	case misfit > hopelessMisfit:
		return fmt.Errorf("its answers fit neither the prediction type %s (misfit %.2g) nor another; check its schedule and the "+
			"scale of its timesteps, or add --skip-check", stated.Prediction, misfit)
	case misfit > looseMisfit:
		im.Note(fmt.Sprintf("the network's answers fit %s only loosely (misfit %.2g), and no other reading much better; "+
			"check its schedule, and look at its samples", stated.Prediction, misfit))
	}
	return nil
}

// bestOf returns the reading of least misfit, among some and the best so far.
func (im *importer) bestOf(ctx context.Context, readings []reading, best reading) (reading, error) {
	for _, other := range readings {
		var err error
		other.misfit, err = im.misfitUnder(ctx, other.Scheduler)
		if err != nil {
			return best, err
		}
		if other.misfit < best.misfit {
			best = other
		}
	}
	return best, nil
}

func (im *importer) misfitUnder(ctx context.Context, scheduler foreign.Scheduler) (float64, error) {
	process, err := scheduler.Process()
	if err != nil {
		// A flow's scheduler need not have usable betas.
		return math.Inf(1), ctx.Err()
	}
	loaded, err := im.load(process)
	if err != nil {
		// A timestep may lie beyond the network's table of them.
		return math.Inf(1), ctx.Err()
	}
	defer loaded.session.Close()
	return tube.Misfit(ctx, loaded.Network)
}

// A reading is a scheduler, and the flags that lead to it from the stated one.
type reading struct {
	foreign.Scheduler
	flags  string
	misfit float64
}

func otherPredictions(stated foreign.Scheduler) (readings []reading) {
	for _, prediction := range foreign.Predictions() {
		other := reading{Scheduler: stated, flags: "--prediction " + string(prediction)}
		other.Prediction = prediction
		if prediction != stated.Prediction {
			readings = append(readings, other)
		}
	}
	return readings
}

// otherSchedules has the commonest betas under each prediction type, and a flow whose time runs to 1.
func otherSchedules(stated foreign.Scheduler) []reading {
	unit := reading{Scheduler: stated, flags: "--prediction " + string(foreign.Flow) + " --timesteps 1"}
	unit.Prediction, unit.TrainSteps = foreign.Flow, 1
	readings := []reading{unit}
	for _, betas := range []string{"linear", "cosine"} {
		for _, prediction := range []foreign.Prediction{foreign.Noise, foreign.Velocity, foreign.Clean} {
			other := reading{Scheduler: stated, flags: fmt.Sprintf("--prediction %s --betas %s", prediction, betas)}
			other.Prediction, other.Betas, other.GivenBetas = prediction, betas, nil
			if betas != stated.Betas || stated.GivenBetas != nil {
				readings = append(readings, other)
			}
		}
	}
	return readings
}
