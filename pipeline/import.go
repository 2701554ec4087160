package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/models/onnx/foreign"
)

// ImportOptions are the settings of Import. Only Dir is needed.
type ImportOptions struct {
	// Dir is the model's folder. Overwrite replaces a model there.
	Dir       string
	Overwrite bool
	// Pixels is the size of an image, where the file leaves it open or takes images as rows.
	Pixels schema.Image
	// Black and White are the network's values for them. Left at zero, they are −1 and 1.
	Black, White float64
	// Classes counts the values of the class input, where the file does not tell.
	Classes int
	// Data, unless it is nil, reads what the network was trained on. It is told the size of an image, or nil.
	Data func(image *schema.Image) (*pointfile.Table, error)
	// Calls is the budget, in network calls on one row or, where it is zero, Time: by default a minute.
	Calls int
	Time  time.Duration
	// Unchecked takes the prediction type on trust.
	Unchecked bool
	// Seed is drawn at random if it is nil. With Calls, it repeats an import exactly on the CPU.
	Seed   *uint64
	Device onnx.Device
	About  string
	// Progress and Note are as in Options.
	Progress func(stage string, done float64)
	Note     func(text string)
}

// An importer holds a network on its way to a model.
type importer struct {
	ImportOptions
	began   time.Time
	network *foreign.Network
	layout  foreign.Layout
	// columns has the image's size, the units and the classes.
	columns schema.Schema
}

// Import makes a model folder of a diffusion network that was trained elsewhere, in an ONNX file, and returns the
// model, which the caller closes. It checks the scheduler against the network's answers, and calibrates the sampler.
func Import(ctx context.Context, path string, scheduler foreign.Scheduler, options ImportOptions) (models.Model, error) {
	im := newImporter(options)
	process, err := scheduler.Process()
	if err != nil {
		return nil, err
	}
	draft, err := models.NewDraft(im.Dir, im.Overwrite)
	if err != nil {
		return nil, err
	}
	defer draft.Close()
	im.Progress("reading the network", 0)
	if err := im.read(path); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	data, err := im.readData()
	if err != nil {
		return nil, err
	}
	loaded, err := im.loadChecked(ctx, scheduler, process)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	distilled, err := im.calibrate(ctx, loaded, data)
	loaded.session.Close()
	if err != nil {
		return nil, err
	}
	manifest, err := im.describe(process, distilled, data)
	if err != nil {
		return nil, err
	}
	if err := draft.Finish(manifest, map[string][]byte{flat.DenoiserFile: loaded.file}); err != nil {
		return nil, err
	}
	return models.OpenFolder(im.Dir)
}

func newImporter(options ImportOptions) *importer {
	im := &importer{ImportOptions: options, began: time.Now()}
	im.Time, im.Device = cmp.Or(im.Time, time.Minute), cmp.Or(im.Device, onnx.CPU)
	if im.Black == 0 && im.White == 0 {
		im.Black, im.White = -1, 1
	}
	if im.Seed == nil {
		im.Seed = new(uint64(rand.Uint32()))
	}
	if im.Progress == nil {
		im.Progress = func(string, float64) {}
	}
	if im.Note == nil {
		im.Note = func(string) {}
	}
	return im
}

// readData returns the data in the network's units, or none.
func (im *importer) readData() (cloud.Cloud, error) {
	const leastRows = 10
	if im.Data == nil {
		return cloud.Cloud{}, nil
	}
	table, err := im.Data(im.columns.Image)
	if err != nil {
		return cloud.Cloud{}, err
	}
	points, notes, err := im.columns.Match(table, "the data")
	if err != nil {
		return cloud.Cloud{}, err
	}
	for _, note := range notes {
		im.Note(note)
	}
	if points.Len() < leastRows {
		return cloud.Cloud{}, fmt.Errorf("the data has %d rows, and at least %d are needed; leave it out", points.Len(), leastRows)
	}
	if len(table.Columns) == points.Dim {
		im.columns.Columns = table.Columns
	}
	return im.columns.FromData(points), nil
}

func (im *importer) calibrate(ctx context.Context, loaded loadedNetwork, data cloud.Cloud) (tube.Distilled, error) {
	// These are diffusers' DPMSolverMultistepScheduler and FlowMatchEulerDiscreteScheduler.
	solver := &tube.Solver{Plan: diffusion.DPMSolver, Spread: loaded.process.Divisor}
	if loaded.process.Prediction == foreign.Flow {
		solver.Plan = diffusion.DDIM
	}
	distilled, err := tube.Distil(ctx, loaded.Network, tube.DistilOptions{
		Budget: tube.Budget{Calls: im.Calls, Deadline: im.began.Add(im.Time)},
		Data:   data, Foreign: solver, Seed: *im.Seed, Progress: im.Progress,
	})
	switch {
	case err != nil:
	case distilled.Samples == 0:
		im.Note("the budget was too small to calibrate the sampler, so it is a plain solver from pure noise; allow more --minutes")
	case distilled.Schedule.Rung(distilled.Schedule.Calls).Miss == 0:
		im.Note("every fitted plan misses by much, so the default takes more calls; allow more --minutes")
	case data.Coords != nil && !distilled.UsedData:
		im.Note("the data has no classes, so each class starts from the network's own samples of it")
	}
	return distilled, err
}

func (im *importer) describe(process foreign.Process, distilled tube.Distilled, data cloud.Cloud) (models.Manifest, error) {
	manifest := models.Manifest{
		Format: flat.ImportedFormat, Kind: flat.Kind, About: im.About, Dimension: im.columns.Dimension, Columns: im.columns.Columns,
		Training: models.Training{
			Network: models.ImportedNetwork, Weights: im.network.Weights, Seed: *im.Seed,
			Device: im.Device.Name, Seconds: time.Since(im.began).Seconds(),
		},
	}
	if im.network.Convolves {
		manifest.Training.Network = models.ImportedConvolutions
	}
	if distilled.UsedData {
		manifest.Training.Points = data.Len()
	}
	imported := &flat.Imported{
		Process: process, Shape: im.layout.Shape, Planes: im.layout.Planes, Image: im.columns.Image, Classes: im.columns.Classes,
		Samples: distilled.Samples, Levels: distilled.Foreign,
	}
	err := manifest.SetDetails(flat.Details{Units: im.columns.Units, Sampler: &distilled.Schedule, Imported: imported})
	return manifest, err
}
