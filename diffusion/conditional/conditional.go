package conditional

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

const (
	// stride is the longest step of a guided flow, in log σ.
	stride = 0.7
	// cellBlur widens a flat model's cells, as a share of their width, to smooth the density's ripple between them.
	cellBlur = 0.25
	// A flat flow starts from noise of cellNoise times that width. Near a shape, the guide's Gaussians hold only
	// within tubeNoise of the radius, so it starts lower, down to one width.
	cellNoise, tubeNoise = 2.5, 1. / 3
	// mostCurvedNoise bounds the start in a standard space. Under more, a sphere no longer looks flat to the guide.
	mostCurvedNoise = 0.6
	// mostRotationNoise is that bound where there are rotations: 9° about each axis. Recorded ones lie in thin bands,
	// and from higher up the guide leaves the band for other parts of the model.
	mostRotationNoise = 0.08
)

// A Model is a diffusion, seen through the columns of its rows. Several goroutines may use it at once.
type Model struct {
	layout   space.Layout
	chart    riemann.Chart
	standard space.Space
	branches []branch
	// curved and start are those of a Curved model.
	curved riemann.Model
	start  riemann.Start
	// field is nil where the mixture is the whole model.
	field riemann.Field
	// sigmas are the noise levels of the guided flow, and blur is the noise that the mixture's terms include.
	sigmas []float64
	blur   float64
	// radius is that of a flat model's shape, or 0.
	radius float64
	// inner, unless nil, is the model with quaternions for this one's rotation matrices, and does its work.
	inner *Model
}

func newModel(units space.Units, chart riemann.Chart) *Model {
	return &Model{layout: units.Layout(), chart: chart, standard: chart.Standard()}
}

// Flat is the model of a denoiser and its tube sampler. It takes up to space.MaxDim columns.
// radius is that of the data's shape, in the data's units, or 0 if there is none.
func Flat(denoiser diffusion.Denoiser, schedule *tube.Schedule, units schema.Units, radius float64) (*Model, error) {
	lines, err := space.New(space.Factor{Kind: space.Euclidean, Dim: denoiser.Dim()})
	if err != nil {
		return nil, err
	}
	scales := make([]float64, denoiser.Dim())
	floats.AddConst(units.Scale, scales)
	m := newModel(space.Units{Space: lines}, riemann.Chart{Space: lines, Center: units.Center, Scale: scales})
	width := max(schedule.Start.CellWidth(), 2*schedule.Finest)
	noise := cellNoise * width
	if radius > 0 {
		m.radius = radius / units.Scale
		noise = min(noise, max(tubeNoise*m.radius, width))
	}
	m.field, m.sigmas = denoiserField{denoiser}, levels(noise, schedule.Finest)
	// One cell has no ripple.
	m.blur = schedule.Finest
	if len(schedule.Start) > 1 {
		m.blur = cellBlur * width
	}
	m.branches = []branch{{groups: []group{cellGroup(schedule.Start, m.blur, units)}}}
	return m, nil
}

// Curved is the model of a Riemannian diffusion and its start.
func Curved(model riemann.Model, start riemann.Start, units space.Units) *Model {
	m := newModel(units, model.Chart)
	if short := units.WithoutMatrices(); short.Columns() < units.Columns() {
		m.inner = Curved(model, start, short)
		return m
	}
	if start.Steps > 0 {
		finest := math.Sqrt(model.Finest) / 2
		most := mostCurvedNoise
		if units.Space.HasRotations() {
			most = mostRotationNoise
		}
		m.field, m.sigmas = model.Field, levels(max(min(model.StartSigma(start), most), 2*finest), finest)
	}
	m.curved, m.start, m.branches = model, start, m.curvedBranches(start.Mixture())
	return m
}

func levels(high, low float64) []float64 {
	return diffusion.LogLevels(high, low, 1+int(math.Ceil(math.Log(high/low)/stride)))
}

// rows writes points of the standard space as rows.
func (m *Model) rows(x cloud.Cloud) cloud.Cloud { return m.layout.Rows(m.chart.FromStandard(x)) }

// denoiserField is the score of a denoiser, by Tweedie's formula. All its points have one time, and it has no divergence.
type denoiserField struct{ diffusion.Denoiser }

func (d denoiserField) Score(dst cloud.Cloud, _ []float64, x cloud.Cloud, times []float64) error {
	if err := d.Denoise(dst, x, math.Sqrt(times[0])); err != nil {
		return err
	}
	floats.Sub(dst.Coords, x.Coords)
	floats.Scale(1/times[0], dst.Coords)
	return nil
}
