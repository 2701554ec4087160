package pipeline

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"time"

	"github.com/tubular/tubular/geometry/holdout"
	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/trainer"
)

// A run is what every kind of training shares: the device, the claimed folder and the checkpoint.
type run struct {
	Options
	// stage is the budget of the stage that is being learned.
	stage      budget
	device     *trainer.Device
	draft      *models.Draft
	hashes     []string
	checkpoint *trainer.Checkpoint
	groups     holdout.Groups
	heldOut    int
	closing    closing
	// fingerprint is that of the table, and is empty for a known shape.
	fingerprint string
	// halfWeights has the trained weights rounded to float16, and a mixture shortened, which halves their files.
	halfWeights bool
}

// trained is a model whose folder is not written yet.
type trained struct {
	manifest models.Manifest
	files    map[string][]byte
	// absorbed holds files that have learned the held-out rows too. They replace their namesakes
	// only after the verdict, which those rows would flatter.
	absorbed map[string][]byte
}

func (t *trained) open() (models.Model, error) { return models.NewFolder(t.manifest, t.files).Open() }

func newRun(options Options) *run {
	if options.Progress == nil {
		options.Progress = func(string, float64) {}
	}
	if options.Note == nil {
		options.Note = func(string) {}
	}
	if options.Began.IsZero() {
		options.Began = time.Now()
	}
	return &run{Options: options, stage: options.budget(usualTime)}
}

// open claims all that the run will need, so that nothing is found missing after the training.
func (r *run) open() (err error) {
	switch {
	case r.Dir == "":
		return errors.New("name the model's folder with -o DIR")
	case r.Steps < 0 || r.PriorSteps < 0 || r.Time < 0:
		return errors.New("a budget cannot be negative")
	}
	if _, err = onnx.LoadRuntime(); err != nil {
		return err
	}
	if r.device, err = trainer.OpenDevice(cmp.Or(r.Device, "auto")); err != nil {
		return err
	}
	if r.draft, err = models.NewDraft(r.Dir, r.Overwrite); err != nil {
		return err
	}
	return atomicfile.Check(r.draft.CheckpointPath())
}

func (r *run) close() {
	if r.draft != nil {
		r.draft.Close()
	}
	if r.device != nil {
		r.device.Close()
	}
}

func (r *run) seed() uint64 { return r.checkpoint.Seed }

// fit trains the job for what is left of the stage's budget, and returns the best weights.
func (r *run) fit(ctx context.Context, job trainer.Job) (trainer.Weights, error) {
	r.Progress("starting to train", 0)
	settings := trainer.Run{Budget: r.stage.forTraining(r.checkpoint.Seconds), Progress: r.Progress, Save: r.save}
	checkpoint, err := trainer.Train(ctx, r.device, job, *r.checkpoint, settings)
	if err != nil {
		return nil, err
	}
	r.checkpoint = checkpoint
	if r.halfWeights {
		checkpoint.Best.RoundToHalf()
	}
	r.Progress("exporting", 0)
	return checkpoint.Best, nil
}

// describe returns the manifest of a stage that ended at a checkpoint. record names its network and export error.
func (r *run) describe(
	kind string, data dataset, last *trainer.Checkpoint, record models.Training, details any,
) (models.Manifest, error) {
	record.Points, record.HeldOut, record.Device = data.Points.Len(), r.heldOut, r.device.Name
	record.Weights, record.Seed, record.KeptStep = last.Best.Count(), last.Seed, last.BestStep
	record.Steps, record.Seconds = last.Step, math.Round(100*last.Seconds)/100
	record.Fingerprint = r.fingerprint
	if r.groups.Reason != "" {
		record.Groups = r.groups.Count
	}
	if !math.IsInf(last.BestLoss, 0) {
		record.ValidationLoss = &last.BestLoss
	}
	for _, at := range last.Curve {
		losses := models.Losses{Step: at.Step, Training: at.Training}
		if !math.IsInf(at.Validation, 0) {
			losses.Validation = &at.Validation
		}
		record.LossCurve = append(record.LossCurve, losses)
	}
	manifest := models.Manifest{Kind: kind, Dimension: data.Points.Dim, Columns: data.Columns, Training: record}
	if details == nil {
		return manifest, nil
	}
	err := manifest.SetDetails(details)
	return manifest, err
}

func (r *run) finish(model *trained) (err error) {
	r.Progress("writing the model", 0)
	model.manifest.About = cmp.Or(r.About, model.manifest.About)
	model.manifest.SetFrame(r.Frame)
	maps.Copy(model.files, model.absorbed)
	if model.files[models.CheckpointFile], err = r.checkpoint.Encode(); err != nil {
		return err
	}
	return r.draft.Finish(model.manifest, model.files)
}
