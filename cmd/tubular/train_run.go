package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/trainer"
)

const (
	// shapePoints is the size of the training set that the paper draws from a shape.
	shapePoints                           = 50_000
	leastTrainingPoints, mostTrainingDims = 20, 4096
	mostHeldOut                           = 4096
	// Streams with negative numbers are no training step's.
	shapeStream, splitStream, latentStream = math.MinInt32, math.MinInt32 + 1, math.MinInt32 + 2
)

// A trainingRun is what every kind of training shares: the data, the device, the claimed folder
// and the checkpoint.
type trainingRun struct {
	cmd      *cobra.Command
	options  trainOptions
	budget   trainer.Budget
	progress *progress
	device   *trainer.Device
	draft    *models.Draft
	table    *pointfile.Table
	// shape is the known shape that the data was drawn from, or nil.
	shape *shape.Known
	// drawn is the table that was drawn from --shape, or nil.
	drawn      *pointfile.Table
	recipes    recipes
	checkpoint *trainer.Checkpoint
	heldOut    int
	// fingerprint is that of the data as it was read, and empty for a shape.
	fingerprint string
	// image is the size of the table's rows as images, or nil.
	image *models.Image
	// halfWeights has the trained weights rounded to float16, and a mixture shortened, which halves their files.
	halfWeights bool
}

func startTrainingRun(cmd *cobra.Command, args []string, options trainOptions) (_ *trainingRun, err error) {
	run := &trainingRun{cmd: cmd, options: options, progress: newProgress(cmd)}
	defer func() {
		if err != nil {
			run.close()
		}
	}()
	if run.budget, err = options.budget(cmd); err != nil {
		return nil, err
	}
	// Without --shape, an autoencoder's --ambient is that of its latents.
	if options.autoencoder == nil || cmd.Flags().Changed("shape") {
		if run.shape, err = options.shape.known(); err != nil {
			return nil, err
		}
	}
	if (run.shape == nil) == (len(args) == 0) {
		return nil, errors.New("give either a file of points or --shape SPEC")
	}
	for _, flag := range []string{"pixels", "columns"} {
		if run.shape != nil && cmd.Flags().Changed(flag) {
			return nil, fmt.Errorf("--%s says how to read a file, and --shape reads none; leave one out", flag)
		}
	}
	// The export at the end needs ONNX Runtime, so its absence must show before the training.
	if _, err = models.LoadRuntime(); err != nil {
		return nil, err
	}
	if run.device, err = trainer.OpenDevice(options.device); err != nil {
		return nil, err
	}
	if run.draft, err = models.NewDraft(options.output, options.overwrite); err != nil {
		return nil, err
	}
	if err = atomicfile.Check(run.draft.CheckpointPath()); err != nil {
		return nil, err
	}
	if run.shape == nil {
		if err = run.read(args[0]); err != nil {
			return nil, err
		}
		run.fingerprint = fingerprint(run.table.Points)
		run.suggestTheGlobe(args[0])
	}
	if err = run.checkSize(args); err != nil {
		return nil, err
	}
	if err = run.resumeOrStart(); err != nil {
		return nil, err
	}
	if run.shape != nil {
		run.table = &pointfile.Table{Points: run.shape.Sample(shapePoints, diffusion.Stream(run.seed(), shapeStream))}
		run.drawn = run.table
	}
	return run, nil
}

func (r *trainingRun) read(path string) (err error) {
	if r.options.autoencoder == nil {
		if namesImages(path) {
			return fmt.Errorf("%s is a folder or an image, and the kind %s learns a file of points; for images, leave out --kind", path, r.options.kind)
		}
		r.table, err = readPoints(r.cmd, path)
		return err
	}
	data, err := r.options.autoencoder.read(r.cmd, path)
	r.table, r.image = data.Table, data.image
	return err
}

func (r *trainingRun) checkSize(args []string) error {
	var n, dim int
	if r.shape != nil {
		n, dim = shapePoints, r.shape.Dim()
	} else {
		n, dim = r.table.Points.Len(), r.table.Points.Dim
	}
	switch {
	case n < leastTrainingPoints && r.image != nil:
		return fmt.Errorf("training needs at least %d images, and %s holds %d; name a folder of them", leastTrainingPoints, args[0], n)
	case n < leastTrainingPoints:
		return fmt.Errorf("%s ends at %s with only %d points, and training needs at least %d", args[0], r.table.Where(n-1), n, leastTrainingPoints)
	case dim > mostTrainingDims && r.image == nil:
		return fmt.Errorf("the points have %d coordinates, and training takes at most %d; use fewer", dim, mostTrainingDims)
	case r.image != nil:
		return imageTraining.check(n, dim)
	}
	return pointTraining.check(n, dim)
}

func (r *trainingRun) seed() uint64 { return r.checkpoint.Seed }

// split shuffles the points, and holds out a tenth of them for validation.
func (r *trainingRun) split(points cloud.Cloud) (training, heldOut cloud.Cloud) {
	shuffled := points.Pick(diffusion.Stream(r.seed(), splitStream).Perm(points.Len()))
	r.heldOut = min(points.Len()/10, mostHeldOut)
	return shuffled.Slice(r.heldOut, points.Len()), shuffled.Slice(0, r.heldOut)
}

// fit trains the job for what is left of the budget, and returns the best weights.
func (r *trainingRun) fit(job trainer.Job) (trainer.Weights, error) {
	checkpoint, err := trainer.Train(r.cmd.Context(), r.device, job, *r.checkpoint, trainer.Run{Budget: r.budget, Progress: r.progress.update, Save: r.save})
	if err != nil {
		return nil, err
	}
	if r.checkpoint = checkpoint; r.halfWeights {
		checkpoint.Best.RoundToHalf()
	}
	return checkpoint.Best, nil
}

// describe adds what every kind's manifest holds.
func (r *trainingRun) describe(manifest *models.Manifest, kind string, last *trainer.Checkpoint) {
	manifest.Kind, manifest.About = kind, r.options.about
	manifest.Dimension, manifest.Columns = r.table.Points.Dim, r.table.Columns
	record := &manifest.Training
	record.Points, record.HeldOut, record.Device = r.table.Points.Len(), r.heldOut, r.device.Name
	record.Weights, record.Seed, record.KeptStep = last.Best.Count(), last.Seed, last.BestStep
	record.Steps, record.Seconds = last.Step, math.Round(100*last.Seconds)/100
	if !math.IsInf(last.BestLoss, 0) {
		record.ValidationLoss = &last.BestLoss
	}
}

// finish writes the folder, and describes a model that its kind's training has not.
func (r *trainingRun) finish(trained *trainedModel) (err error) {
	if trained.manifest.Kind == "" {
		r.describe(&trained.manifest, r.options.kind, r.checkpoint)
	}
	trained.manifest.Training.Fingerprint = r.fingerprint
	if trained.files[models.CheckpointFile], err = r.checkpoint.Encode(); err != nil {
		return err
	}
	return r.draft.Finish(trained.manifest, trained.files)
}

func (r *trainingRun) close() {
	if r.draft != nil {
		r.draft.Close()
	}
	if r.device != nil {
		r.device.Close()
	}
}
