// Package rdm is the Riemannian diffusion model, whose score is a mixture's plus a network's correction.
package rdm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

const (
	// Kind is the name of the kind in a manifest.
	Kind = "rdm"
	// MixtureFile lists the mixture's components.
	MixtureFile = "mixture.json"
	// CorrectionFile is the network, with the CorrectionSignature.
	CorrectionFile = "correction.onnx"

	// A score pays curvedCost for each coordinate, and componentCost more for each of its mixture's components.
	curvedCost, componentCost models.Cost = 7e-7, 2e-8
)

func init() {
	models.Register(models.Registration{Kinds: []string{Kind}, Files: []string{MixtureFile, CorrectionFile}, Open: open})
}

// Details are the kind's own fields of a manifest.
type Details struct {
	Riemannian *Riemannian `json:"rdm"`
}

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

type model struct {
	*models.Folder
	models.Guided
	own   *Riemannian
	chart riemann.Chart
	// mixture is prepared once, since a server asks for a sampler with every request.
	mixture func() (*riemann.Mixture, error)
	start   atomic.Pointer[riemann.Start]
}

func open(folder *models.Folder) (models.Model, error) {
	var details Details
	if err := folder.ReadDetails(&details, MixtureFile, CorrectionFile); err != nil {
		return nil, err
	}
	r := details.Riemannian
	if r == nil {
		return nil, errors.New("it lacks its manifold")
	}
	m := &model{Folder: folder, own: r, chart: riemann.Chart{Space: r.Space, Center: r.Center, Scale: r.Scale}}
	m.mixture = sync.OnceValues(m.readMixture)
	m.Guided = models.NewGuided(m, m.conditioned)
	if err := r.Check(); err != nil {
		return nil, err
	}
	if r.Columns() != m.Dimension || !(r.Finest > 1e-30) {
		return nil, errors.New("it needs the columns of its manifold and a positive finest variance")
	}
	return m, m.chart.Check()
}

// FormatOf is the oldest format that holds a mixture. Format 1 has no mixtures of single factors, and
// its readers would take their components for whole ones.
func FormatOf(mixture *riemann.Mixture) int {
	if slices.ContainsFunc(mixture.Components(), func(c riemann.Component) bool { return c.Factor != 0 }) {
		return 2
	}
	return 1
}

func (m *model) readMixture() (*riemann.Mixture, error) {
	var components []riemann.Component
	if err := json.Unmarshal(m.File(MixtureFile), &components); err != nil {
		return nil, err
	}
	return riemann.NewMixture(m.chart.Standard(), components)
}

func (m *model) Schema() schema.Schema {
	return schema.Schema{Dimension: m.Dimension, Columns: m.Columns, Curved: &m.own.Units}
}

func (m *model) Networks() map[string]onnx.Signature {
	return map[string]onnx.Signature{CorrectionFile: CorrectionSignature(len(m.chart.Center))}
}

func (m *model) CallCost() models.Cost {
	each := curvedCost + models.Cost(m.own.Components)*componentCost
	return m.NetworkCost(m.Training.Weights) + models.Cost(len(m.chart.Center))*each
}

func (m *model) Diffusion() (whole, mixtureOnly riemann.Model, err error) {
	mixture, err := m.mixture()
	if err != nil {
		return whole, mixtureOnly, fmt.Errorf("%s is damaged: %w", m.Path(MixtureFile), err)
	}
	correction, err := NewCorrection(m.Store, len(m.chart.Center), m.own.Finest)
	if err != nil {
		return whole, mixtureOnly, err
	}
	mixtureOnly = riemann.Model{Chart: m.chart, Field: mixture, Finest: m.own.Finest}
	return mixtureOnly.Corrected(correction), mixtureOnly, nil
}

// effective leaves out a network that was zeroed.
func (m *model) effective(whole, mixtureOnly riemann.Model) riemann.Model {
	if m.Training.KeptStep == 0 {
		return mixtureOnly
	}
	return whole
}

func (m *model) NoiseRange() (low, high float64) { return 0, math.Sqrt(m.chart.Horizon()) }

func (m *model) Score(points cloud.Cloud, sigma float64) (models.Score, error) {
	whole, _, err := m.Diffusion()
	if err != nil {
		return models.Score{}, err
	}
	vectors, denoised, err := whole.Denoise(points, sigma*sigma)
	if err != nil {
		return models.Score{}, err
	}
	return models.Score{Vectors: vectors, Denoised: m.own.Rows(denoised)}, models.CheckFinite(denoised)
}

func (m *model) ValidationNLL() float64 { return m.own.ValidationNLL }

func (m *model) DensityMethod() (models.DensityMethod, error) { return models.Exact, nil }

func (m *model) DensityCost(int) models.Cost { return models.LikelihoodCost(m) }

func (m *model) LogDensities(ctx context.Context, points cloud.Cloud, _ int, _ uint64) (models.Densities, error) {
	whole, mixtureOnly, err := m.Diffusion()
	if err != nil {
		return models.Densities{}, err
	}
	logDensity, err := m.effective(whole, mixtureOnly).LogLikelihood(ctx, points, riemann.Tolerance, nil)
	return models.Densities{LogDensity: logDensity}, err
}

// A Summary adds the diffusion's own record.
type Summary struct {
	models.Summary
	Details
}

func (m *model) Summary() fmt.Stringer { return Summary{m.Summarise(), Details{m.own}} }

func (s Summary) String() string {
	const line = "%sdensity\ton %s, from a mixture of %d: validation NLL %.3f on the held-out rows, and %.3f without the network\n"
	r := s.Riemannian
	return fmt.Sprintf(line, s.Summary, r.Space, r.Components, r.ValidationNLL, r.MixtureNLL)
}
