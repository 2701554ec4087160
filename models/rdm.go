package models

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

const (
	// KindRDM is a Riemannian diffusion model, whose score is a mixture's plus a network's correction.
	KindRDM = "rdm"
	// MixtureFile lists the mixture's components.
	MixtureFile = "mixture.json"
	// CorrectionFile is the network, with the CorrectionSignature.
	CorrectionFile = "correction.onnx"

	mostRiemannianSteps = 1000
)

// Riemannian describes a Riemannian diffusion.
type Riemannian struct {
	space.Units
	// Center and Scale are those of the riemann.Chart, and Finest that of the riemann.Model.
	Center     []float64 `json:"center"`
	Scale      []float64 `json:"scale"`
	Finest     float64   `json:"finest"`
	Objective  string    `json:"objective"`
	Components int       `json:"components"`
	// ValidationNLL and MixtureNLL are exact, on the held-out points, with and without the network.
	ValidationNLL float64 `json:"validation_nll"`
	MixtureNLL    float64 `json:"validation_nll_without_network"`
}

func (r *Riemannian) chart() riemann.Chart {
	return riemann.Chart{Space: r.Space, Center: r.Center, Scale: r.Scale}
}

func checkRDM(m *Manifest) error {
	r := m.Riemannian
	if r == nil || m.Files[MixtureFile] == "" || m.Files[CorrectionFile] == "" {
		return fmt.Errorf("it lacks its manifold, %s or %s", MixtureFile, CorrectionFile)
	}
	if err := cmp.Or(r.Check(), r.chart().Check()); err != nil {
		return err
	}
	if r.Columns() != m.Dimension || !(r.Finest > 1e-30) {
		return errors.New("it needs the columns of its manifold and a positive finest variance")
	}
	return nil
}

// Diffusion returns the model's Riemannian diffusion, and the same without its network.
func (m *Model) Diffusion() (whole, mixtureOnly riemann.Model, err error) {
	if m.Riemannian == nil {
		return whole, mixtureOnly, fmt.Errorf("%s is a model of kind %s, which has no Riemannian diffusion", m.Name, m.Kind)
	}
	chart := m.Riemannian.chart()
	mixture, err := m.mixture(chart.Standard())
	if err != nil {
		return whole, mixtureOnly, fmt.Errorf("%s is damaged: %w", m.path(MixtureFile), err)
	}
	correction, err := m.Correction(chart.Standard().Width(), m.Riemannian.Finest)
	if err != nil {
		return whole, mixtureOnly, err
	}
	mixtureOnly = riemann.Model{Chart: chart, Field: mixture, Finest: m.Riemannian.Finest}
	return mixtureOnly.Corrected(correction), mixtureOnly, nil
}

// mixture prepares the mixture once, since a server asks for a sampler with every request.
func (m *Model) mixture(standard space.Space) (_ *riemann.Mixture, err error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.prepared == nil {
		var components []riemann.Component
		if err = json.Unmarshal(m.contents[MixtureFile], &components); err == nil {
			m.prepared, err = riemann.NewMixture(standard, components)
		}
	}
	return m.prepared, err
}

// mixtureStart is found once, since it takes a few thousand calls of the network.
func (m *Model) mixtureStart() (riemann.Start, error) {
	if known := m.start.Load(); known != nil {
		return *known, nil
	}
	model, mixtureOnly, err := m.Diffusion()
	if err != nil {
		return riemann.Start{}, err
	}
	if m.Training.KeptStep == 0 {
		model = mixtureOnly // the network was zeroed
	}
	start, err := model.FindStart()
	if err == nil {
		m.start.Store(&start)
	}
	return start, err
}

func newRDMSampler(m *Model, request Request) (*Sampler, error) {
	name, sample, steps := cmp.Or(strings.ToLower(request.Sampler), "mixture"), riemann.Model.SampleODE, riemann.ODESteps
	switch name {
	case "mixture":
		start, err := m.mixtureStart()
		if err != nil {
			return nil, err
		}
		steps = start.Steps
		sample = func(model riemann.Model, ctx context.Context, steps int, seed uint64, first, n int) (cloud.Cloud, error) {
			return model.SampleFrom(ctx, start, steps, seed, first, n)
		}
	case "ode":
	case "sde":
		sample, steps = riemann.Model.SampleSDE, riemann.SDESteps
	default:
		return nil, badRequest("sampler", "must be mixture, ode or sde for a model of kind %s", m.Kind)
	}
	if request.Start != 0 {
		return nil, badRequest("start", "does not apply to a model of kind %s, whose samplers choose their own", m.Kind)
	}
	if request.Steps < 0 || request.Steps > mostRiemannianSteps {
		return nil, badRequest("steps", "must be from 1 to %d", mostRiemannianSteps)
	}
	steps = cmp.Or(request.Steps, steps)
	model, _, err := m.Diffusion()
	if err != nil {
		return nil, err
	}
	run := func(ctx context.Context, seed uint64, first, n int, observe observer) (cloud.Cloud, error) {
		watched := model
		watched.Observer = observe
		return sample(watched, ctx, steps, seed, first, n)
	}
	return &Sampler{
		Name: name, Evaluations: steps, Cost: Cost(max(steps, 1)) * m.CallCost(), dim: m.Dimension, steps: steps, run: run,
		express: func(points cloud.Cloud) (cloud.Cloud, error) { return m.Riemannian.Rows(points), checkFinite(points) },
	}, nil
}
