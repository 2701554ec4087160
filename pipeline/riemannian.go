package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/rdm"
	"github.com/tubular/tubular/trainer"
)

// mostRiemannianDims bounds the exact divergence, which takes a pass for each coordinate.
const mostRiemannianDims = 128

// Riemannian is the recipe of a diffusion on a curved space, the kind rdm.
type Riemannian struct {
	// Manifold is the data's space, such as s2, t7 or e2,h2:-0.25,s2. With Angles of latlon it is s2 by default.
	Manifold string
	// Angles is how the rows write angles, or empty for the space's own coordinates.
	Angles    space.Angles
	Objective trainer.Objective
	// Components, if positive, lowers the cap on the mixture's size.
	Components int
	// learnsHeldOut has a mixture that needs no network end by learning from the held-out rows. An autoencoder's
	// prior may not, as the whole model is then scored on them.
	learnsHeldOut bool
}

// Space is the space that the recipe names.
func (c Riemannian) Space() (space.Space, error) {
	if c.Manifold == "" && strings.EqualFold(string(c.Angles), string(space.LatLon)) {
		c.Manifold = "s2"
	}
	s, err := space.Parse(c.Manifold)
	switch {
	case c.Manifold == "":
		return s, errors.New("name the data's space with --manifold, such as s2 with --angles latlon, or t2 with --angles degrees")
	case err != nil:
		return s, fmt.Errorf("--manifold: %w", err)
	case s.Dim() > mostRiemannianDims:
		return s, fmt.Errorf("the manifold has %d dimensions, and an rdm model takes at most %d; use fewer",
			s.Dim(), mostRiemannianDims)
	}
	return s, nil
}

func (c Riemannian) complete() (Recipe, error) {
	s, err := c.Space()
	if err != nil {
		return nil, err
	}
	if c.Components < 0 {
		return nil, errors.New("--components must be at least 1")
	}
	c.Manifold, c.Angles = s.String(), space.Angles(strings.ToLower(string(c.Angles)))
	err = choose("objective", &c.Objective, trainer.Regression, trainer.ELBO)
	return c, err
}

func (Riemannian) read(*dataset) error { return nil }

func (c Riemannian) learn(ctx context.Context, r *run, data dataset) (*trained, error) {
	s, err := c.Space()
	if err != nil {
		return nil, err
	}
	columns, err := schema.OnSpace(data.Table, s, c.Angles)
	if err != nil {
		return nil, err
	}
	for _, note := range columns.Notes(data.Table) {
		r.Note(note)
	}
	points, err := columns.Points(data.Table)
	if err != nil {
		return nil, err
	}
	c.learnsHeldOut = true
	return c.learnPoints(ctx, r, data, *columns.Curved, points)
}

// learnPoints fits a mixture to points of the units' space, and then trains and exports its correction.
func (c Riemannian) learnPoints(ctx context.Context, r *run, data dataset, units space.Units, points cloud.Cloud) (*trained, error) {
	began, whole := time.Now(), r.stage
	if err := r.group(ctx, data, units.Space.Seamless(points), true); err != nil {
		return nil, err
	}
	training, heldOut, err := r.split(ctx, data, points, true)
	if err != nil {
		return nil, err
	}
	chart, err := riemann.NewChart(units.Space, training)
	if err != nil {
		return nil, err
	}
	standard := func(points cloud.Cloud) cloud.Cloud { x, _ := chart.ToStandard(points); return x }
	fitted, err := c.fitMixture(ctx, r, chart.Standard(), standard(training), standard(heldOut))
	if err != nil {
		return nil, err
	}
	network := trainer.NewRiemannian(chart.Standard(), fitted)
	job := network.Job(c.Objective)
	// The mixture's time counts, but the network always gets half.
	r.stage.Time -= min(time.Since(began), r.stage.Time/2)
	if _, err := r.fit(ctx, job); err != nil {
		return nil, err
	}
	record := &rdm.Riemannian{
		Units: units, Center: chart.Center, Scale: chart.Scale, Finest: fitted.Finest,
		Objective: string(c.Objective),
	}
	base := riemann.Model{Chart: chart, Field: fitted.Mixture, Finest: fitted.Finest}
	e := correctionExport{run: r, budget: whole, fitted: fitted, network: network, base: base}
	if record.ValidationNLL, record.MixtureNLL, err = e.keepIfBetter(ctx, heldOut); err != nil {
		return nil, err
	}
	model, mixture := &trained{}, fitted.Mixture
	if model.files, err = r.mixtureFile(mixture); err != nil {
		return nil, err
	}
	model.files[rdm.CorrectionFile] = e.file
	if c.learnsHeldOut && r.checkpoint.BestStep == 0 {
		if mixture, err = fitted.WithHeldOut(ctx); err != nil {
			return nil, err
		}
		if model.absorbed, err = r.mixtureFile(mixture); err != nil {
			return nil, err
		}
	}
	record.Components = len(mixture.Components())
	exported := models.Training{Network: network.Name(), ExportError: e.difference}
	model.manifest, err = r.describe(rdm.Kind, data, r.checkpoint, exported, rdm.Details{Riemannian: record})
	model.manifest.Format = rdm.FormatOf(mixture)
	return model, err
}

func (r *run) mixtureFile(mixture *riemann.Mixture) (map[string][]byte, error) {
	if r.halfWeights {
		mixture = mixture.Shortened()
	}
	contents, err := json.Marshal(mixture.Components())
	return map[string][]byte{rdm.MixtureFile: contents}, err
}

// fitMixture takes up to half of a budget of time. A resumed run gets the mixture that it had.
func (c Riemannian) fitMixture(
	ctx context.Context, r *run, standard space.Space, training, heldOut cloud.Cloud,
) (*riemann.Fitted, error) {
	options := riemann.FitOptions{
		Seed: r.seed(), Components: c.Components, Groups: r.groups.Count,
		Trials: r.checkpoint.Trials, Progress: r.Progress,
	}
	if r.stage.Steps == 0 {
		options.Time = max(r.stage.Time/2, 1)
	}
	fitted, err := riemann.Fit(ctx, standard, training, heldOut, options)
	if err != nil {
		return nil, err
	}
	r.checkpoint.Trials = fitted.Trials
	if fitted.CutShort {
		r.Note(fmt.Sprintf("time cut the mixture short at %d components; a new run with more --minutes may fit better",
			len(fitted.Mixture.Components())))
	}
	return fitted, nil
}
