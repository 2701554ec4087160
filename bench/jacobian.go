package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/pipeline"
)

// A jacobianSubject is a known shape in so many coordinates, a data set of the benchmark `sampler`
// under its network, or a model folder.
type jacobianSubject struct {
	spec, set, folder string
	ambient           int
	// dimension is the true one, or 0 if that is unknown.
	dimension int
}

func jacobianSubjects() []jacobianSubject {
	return []jacobianSubject{
		{spec: "circle", ambient: 16, dimension: 1},
		{spec: "sphere:n=2", ambient: 16, dimension: 2},
		{spec: "sphere:n=20", ambient: 48, dimension: 20},
		{spec: "ellipse:a=2,b=1", ambient: 2, dimension: 1},
		{spec: "ellipse:a=3,b=1", ambient: 16, dimension: 1},
		{spec: "ellipse:a=6,b=1", ambient: 4, dimension: 1},
		{spec: "torus:R=2,r=1", ambient: 3, dimension: 2},
		{spec: "torus:R=3,r=1", ambient: 16, dimension: 2},
		{spec: "torus:R=5,r=0.5", ambient: 3, dimension: 2},
		{spec: "arcs:a=1,b=2", ambient: 2, dimension: 1},
		{spec: "arcs:a=1,b=2", ambient: 64, dimension: 1},
		{spec: "arcs:a=1,b=5", ambient: 16, dimension: 1},
		{set: "circle", dimension: 1}, {set: "sphere", dimension: 2}, {set: "s20-in-24", dimension: 20},
		{set: "trefoil", dimension: 1}, {set: "swiss-roll", dimension: 2}, {set: "thin-torus", dimension: 2},
		{set: "scanned-torus", dimension: 2}, {set: "bunny", dimension: 2}, {set: "magnetometer"},
	}
}

func (s jacobianSubject) name() string {
	switch {
	case s.spec != "":
		return fmt.Sprintf("%s in R^%d, exact", s.spec, s.ambient)
	case s.set != "":
		return s.set + ", trained"
	}
	return filepath.Base(s.folder)
}

// study prepares the subject as `tubular phase` would, and studies its starts.
func (s jacobianSubject) study(lab lab) (startFindings, error) {
	const particles, imageParticles = 2000, 300
	c := &phase.Case{Options: phase.Options{Seed: 1, Particles: particles}}
	if s.spec != "" {
		known, err := shape.ParseIn(s.spec, s.ambient)
		if err != nil {
			return startFindings{}, err
		}
		c.UseShape(known)
		return studyStarts(lab.ctx, c)
	}
	model, err := s.open(lab)
	if err != nil {
		return startFindings{}, err
	}
	defer model.Close()
	if model.Schema().Image != nil {
		c.Options.Particles, c.Options.Brief = imageParticles, true
	}
	if err := models.PreparePhase(lab.ctx, model, c, cloud.Cloud{}); err != nil {
		return startFindings{}, err
	}
	return studyStarts(lab.ctx, c)
}

func (s jacobianSubject) open(lab lab) (models.Model, error) {
	if s.folder != "" {
		return models.Open(s.folder)
	}
	model, _, err := s.train(lab)
	return model, err
}

func (s jacobianSubject) train(lab lab) (models.Model, samplerSplit, error) {
	sets := samplerDataSets()
	split, err := sets[slices.IndexFunc(sets, func(set samplerDataSet) bool { return set.name == s.set })].load()
	if err != nil {
		return nil, split, err
	}
	model, err := lab.model(s.set, ofPoints(split.training), pipeline.Flat{}, samplerTrainingSteps, 1)
	return model, split, err
}

// eachJacobianSubject visits the model folders that args names, or else the usual subjects.
func eachJacobianSubject(ctx context.Context, args []string, visit func(lab, jacobianSubject) error) error {
	lab, err := newLab(ctx, "sampler")
	if err != nil {
		return err
	}
	var subjects []jacobianSubject
	for _, folder := range args {
		subjects = append(subjects, jacobianSubject{folder: folder})
	}
	if subjects == nil {
		subjects = jacobianSubjects()
	}
	for _, subject := range subjects {
		err := visit(lab, subject)
		if os.IsNotExist(err) {
			printRow(subject.name(), "absent")
		} else if err != nil {
			return fmt.Errorf("%s: %w", subject.name(), err)
		}
	}
	return nil
}

// benchJacobian asks which noise level best predicts the latest safe start.
func benchJacobian(ctx context.Context, args []string) error {
	predictors := []string{"Tube, half outside", "Ridges' onset", "Widest spread", "1.5 cell widths"}
	starts := []string{"N(0, I)", "One Gaussian", "Cells"}
	var predicted, safe [][]float64
	printHeader(slices.Concat([]string{"Subject", "Ridges' peak share"}, predictors, starts)...)
	err := eachJacobianSubject(ctx, args, func(lab lab, subject jacobianSubject) error {
		found, err := subject.study(lab)
		if err != nil {
			return err
		}
		predicted, safe = append(predicted, found.predicted), append(safe, found.safe)
		cells := []any{subject.name(), found.peakShare}
		for _, sigma := range slices.Concat(found.predicted, found.safe) {
			if math.IsNaN(sigma) {
				cells = append(cells, "none")
			} else {
				cells = append(cells, sigma)
			}
		}
		printRow(cells...)
		return nil
	})
	if err != nil {
		return err
	}
	fmt.Println("\nThe safe σ over each predictor, as a geometric mean ×/÷ one standard deviation.")
	printHeader(slices.Concat([]string{"Start", "Subjects"}, predictors)...)
	for k, start := range starts {
		printScatter(start, "with a tube and ridges", predicted, safe, k, 0)
		printScatter(start, "with ridges", predicted, safe, k, 1)
	}
	return nil
}

// printScatter compares the predictors from number first on, on the subjects that have them all and a safe σ for start k.
func printScatter(start, kind string, predicted, safe [][]float64, k, first int) {
	const fewest = 3
	var subjects []int
	for i := range safe {
		if !math.IsNaN(safe[i][k]) && !slices.ContainsFunc(predicted[i][first:], math.IsNaN) {
			subjects = append(subjects, i)
		}
	}
	if len(subjects) < fewest {
		return
	}
	cells := append([]any{start, fmt.Sprint(len(subjects), " ", kind)}, slices.Repeat([]any{""}, first)...)
	for p := first; p < len(predicted[0]); p++ {
		var logRatios []float64
		for _, i := range subjects {
			logRatios = append(logRatios, math.Log(safe[i][k]/predicted[i][p]))
		}
		mean, scatter := stat.MeanStdDev(logRatios, nil)
		cells = append(cells, fmt.Sprintf("%.2f ×/÷ %.1f", math.Exp(mean), math.Exp(scatter)))
	}
	printRow(cells...)
}
