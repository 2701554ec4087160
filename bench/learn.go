package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
	"github.com/tubular/tubular/pipeline"
)

// A lab trains models through the pipeline, and keeps them, so a benchmark that was stopped goes on
// where it was. Remove its folder to measure afresh.
type lab struct {
	ctx         context.Context
	dir, device string
}

func newLab(ctx context.Context, name string) (lab, error) {
	dir, err := workFolder(name)
	return lab{ctx, dir, onnx.CPU.Name}, err
}

// A trainingSet is a table that is read or drawn only if it is needed, or a known shape.
type trainingSet struct {
	table func() (*pointfile.Table, error)
	shape *shape.Known
}

func ofFile(path string) trainingSet {
	return trainingSet{table: func() (*pointfile.Table, error) { return readTable(path) }}
}

func ofPoints(points cloud.Cloud) trainingSet {
	return trainingSet{table: func() (*pointfile.Table, error) { return &pointfile.Table{Points: points}, nil }}
}

// folder is that of the model with a name and a budget.
func (l lab) folder(name string, steps, seed int) string {
	return filepath.Join(l.dir, fmt.Sprintf("%s-steps%d-seed%d", name, steps, seed))
}

// model opens the model of that name and budget, and first trains it if it is not finished.
func (l lab) model(name string, data trainingSet, recipe pipeline.Recipe, steps, seed int) (models.Model, error) {
	options := pipeline.Options{Dir: l.folder(name, steps, seed), Steps: steps, PriorSteps: steps, Seed: new(uint64(seed)), Device: l.device}
	if modified(filepath.Join(options.Dir, models.ManifestFile)) > 0 {
		return models.OpenFolder(options.Dir)
	}
	fmt.Fprintln(os.Stderr, "training", filepath.Base(options.Dir))
	if data.shape != nil {
		return pipeline.TrainOnShape(l.ctx, *data.shape, recipe, options)
	}
	table, err := data.table()
	if err != nil {
		return nil, err
	}
	return pipeline.Train(l.ctx, table, recipe, options)
}

// modified is when a file was last written, and 0 if it is missing.
func modified(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.ModTime().UnixNano()
}
