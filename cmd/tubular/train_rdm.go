package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/trainer"
)

// mostRiemannianDims bounds the exact divergence, which takes a pass for each coordinate.
const mostRiemannianDims = 128

type rdmOptions struct {
	manifold, angles, objective, plot string
	components                        int
}

func rdmFlags(cmd *cobra.Command) *rdmOptions {
	var options rdmOptions
	flags := cmd.Flags()
	flags.StringVar(&options.manifold, "manifold", "", "the space of an rdm model or of an autoencoder's latents, such as s2, t7 or e2,h2:-0.25,s2")
	flags.StringVar(&options.angles, "angles", "", "how an rdm model's file writes angles: latlon, degrees or radians (default: the space's own coordinates)")
	flags.StringVar(&options.objective, "objective", string(trainer.Regression), "the loss of an rdm model: regression, or elbo for the paper's CT-ELBO with its divergence")
	flags.IntVar(&options.components, "components", 0, "the most components in an rdm model's mixture (default: one for 20 points, up to 384)")
	flags.StringVar(&options.plot, "plot", "", "draw an rdm model's density, as PNG, SVG or PDF")
	return &options
}

// read checks the options, and returns the space and the objective that they name.
func (o rdmOptions) read() (space.Space, trainer.Objective, error) {
	objective := trainer.Objective(strings.ToLower(o.objective))
	s, err := space.Parse(o.manifold)
	switch {
	case o.manifold == "":
		err = errors.New("name the data's space with --manifold, such as s2 with --angles latlon, or t2 with --angles degrees")
	case err != nil:
		err = fmt.Errorf("--manifold: %w", err)
	case s.Dim() > mostRiemannianDims:
		err = fmt.Errorf("the manifold has %d dimensions, and an rdm model takes at most %d; use fewer", s.Dim(), mostRiemannianDims)
	case objective != trainer.Regression && objective != trainer.ELBO:
		err = fmt.Errorf("there is no objective %q; use %s or %s", o.objective, trainer.Regression, trainer.ELBO)
	case o.components < 0:
		err = errors.New("--components must be at least 1")
	default:
		err = checkDensityPlot(o.plot, s)
	}
	return s, objective, err
}

// trainRDM reads the rows as points of the manifold, and trains a Riemannian diffusion on them.
func trainRDM(run *trainingRun) (*trainedModel, error) {
	options := run.options.rdm
	s, objective, err := options.read()
	if err != nil {
		return nil, err
	}
	units, err := space.NewUnits(s, space.Angles(strings.ToLower(options.angles)), run.table.Points, run.table.Columns)
	if err != nil {
		return nil, nameRow(err, run.table)
	}
	notifyPlaces(run.cmd, run.table, units)
	points, err := units.Points(run.table.Points)
	if err != nil {
		return nil, nameRow(err, run.table)
	}
	trained, err := trainRiemannian(run, units, points, objective)
	if err == nil && options.plot != "" {
		trained.then = func(model *models.Model) error { return plotDensity(run.cmd, options.plot, model, points) }
	}
	return trained, err
}

// nameRow adds the file's own line to an error about a row.
func nameRow(err error, table *pointfile.Table) error {
	if failure, ok := errors.AsType[*space.RowError](err); ok {
		return fmt.Errorf("row %d (%s): %s", failure.Row+1, table.Where(failure.Row), failure.Problem)
	}
	return err
}

// trainRiemannian fits a mixture to points of the units' space, and then trains and exports its correction.
func trainRiemannian(run *trainingRun, units space.Units, points cloud.Cloud, objective trainer.Objective) (*trainedModel, error) {
	began, budget := time.Now(), run.budget
	training, heldOut := run.split(points)
	chart, err := riemann.NewChart(units.Space, training)
	if err != nil {
		return nil, err
	}
	standard := func(points cloud.Cloud) cloud.Cloud { x, _ := chart.ToStandard(points); return x }
	fitted, err := fitMixture(run, chart.Standard(), standard(training), standard(heldOut))
	if err != nil {
		return nil, err
	}
	network := trainer.NewRiemannian(chart.Standard(), fitted)
	job := network.Job(objective)
	// The mixture's time counts, but the network always gets half.
	run.budget.Time -= min(time.Since(began), run.budget.Time/2)
	if _, err := run.fit(job); err != nil {
		return nil, err
	}
	record := &models.Riemannian{
		Units: units, Center: chart.Center, Scale: chart.Scale, Finest: fitted.Finest,
		Objective: string(objective), Components: len(fitted.Mixture.Components()),
	}
	e := correctionExport{run: run, budget: budget, fitted: fitted, network: network, base: riemann.Model{Chart: chart, Field: fitted.Mixture, Finest: fitted.Finest}}
	if record.ValidationNLL, record.MixtureNLL, err = e.keepIfBetter(heldOut); err != nil {
		return nil, err
	}
	if run.halfWeights {
		fitted.Mixture = fitted.Mixture.Shortened()
	}
	mixture, err := json.Marshal(fitted.Mixture.Components())
	return &trainedModel{
		manifest: models.Manifest{Riemannian: record, Training: models.Training{Network: network.Name(), ExportError: e.difference}},
		files:    map[string][]byte{models.MixtureFile: mixture, models.CorrectionFile: e.onnx},
	}, err
}

// fitMixture takes up to half of a budget of time. A resumed run gets the mixture that it had.
func fitMixture(run *trainingRun, standard space.Space, training, heldOut cloud.Cloud) (*riemann.Fitted, error) {
	options := riemann.FitOptions{Seed: run.seed(), Components: run.options.rdm.components, Trials: run.checkpoint.Trials, Progress: run.progress.update}
	if run.budget.Steps == 0 {
		options.Time = max(run.budget.Time/2, 1)
	}
	fitted, err := riemann.Fit(run.cmd.Context(), standard, training, heldOut, options)
	if err != nil {
		return nil, err
	}
	if run.checkpoint.Trials = fitted.Trials; fitted.Hurried {
		run.progress.clear()
		notify(run.cmd, "time cut the mixture short at %d components; a new run with more --minutes may fit better", len(fitted.Mixture.Components()))
	}
	return fitted, nil
}

// A correctionExport turns a run's best checkpoint into an ONNX file.
type correctionExport struct {
	run        *trainingRun
	budget     trainer.Budget
	fitted     *riemann.Fitted
	network    *trainer.Riemannian
	base       riemann.Model
	onnx       []byte
	difference float64
}

// keepIfBetter exports the network, and returns the held-out points' exact NLL with and without it.
// A network that does not clearly lower it is exported as it began, with no effect.
func (e *correctionExport) keepIfBetter(heldOut cloud.Cloud) (with, without float64, err error) {
	if err := e.export(); err != nil {
		return 0, 0, err
	}
	exported := models.InMemory(models.Manifest{}, map[string][]byte{models.CorrectionFile: e.onnx})
	defer exported.Close()
	correction, err := exported.Correction(e.fitted.Mixture.Width(), e.base.Finest)
	if err != nil {
		return 0, 0, err
	}
	whole, alone, err := e.likelihoods(e.base.Corrected(correction), heldOut)
	if err != nil {
		return 0, 0, err
	}
	if without = -stat.Mean(alone, nil); riemann.ClearlyAbove(whole, alone) {
		return -stat.Mean(whole, nil), without, nil
	}
	checkpoint := e.run.checkpoint
	checkpoint.BestStep, checkpoint.BestLoss = 0, 0
	for _, variable := range checkpoint.Best {
		clear(variable.Values)
	}
	return without, without, e.export()
}

// likelihoods gives those of the first held-out points, with and without the correction. It stops
// early once it has had a tenth of a budget of time.
func (e *correctionExport) likelihoods(corrected riemann.Model, heldOut cloud.Cloud) (whole, alone []float64, err error) {
	const batch, most = 128, 1024
	ctx, began, n := e.run.cmd.Context(), time.Now(), min(heldOut.Len(), most)
	for len(whole) < n && (len(whole) == 0 || e.budget.Steps > 0 || time.Since(began) < e.budget.Time/10) {
		e.run.progress.update("validating", float64(len(whole))/float64(n))
		points := heldOut.Slice(len(whole), min(len(whole)+batch, n))
		with, withErr := corrected.LogLikelihood(ctx, points, riemann.Tolerance, nil)
		without, err := e.base.LogLikelihood(ctx, points, riemann.Tolerance, nil)
		if err := cmp.Or(withErr, err); err != nil {
			return nil, nil, err
		}
		whole, alone = append(whole, with...), append(alone, without...)
	}
	return whole, alone, nil
}

func (e *correctionExport) export() (err error) {
	e.onnx, e.difference, err = exporter.Export(exporter.Spec{
		Network:   e.network.Network,
		Weights:   e.run.checkpoint.Best,
		Signature: models.CorrectionSignature(e.fitted.Mixture.Width()),
		Metadata:  map[string]string{"manifold": e.base.Chart.Standard().String(), "finest": fmt.Sprint(e.base.Finest)},
		Examples: func(random *rand.Rand, n int) []cloud.Cloud {
			examples := e.fitted.Training(n+n%2, random)
			floats.AddConst(e.base.Finest, examples.Times)
			return []cloud.Cloud{examples.Points.Slice(0, n), {Dim: 1, Coords: examples.Times[:n]}}
		},
	})
	return err
}
