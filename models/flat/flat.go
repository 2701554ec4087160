// Package flat is the model of kind ddpm: a denoiser in flat space, and its calibrated sampler.
package flat

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

// Kind is the name of the kind in a manifest.
const Kind = "ddpm"

func init() {
	models.Register(models.Registration{Kinds: []string{Kind}, Files: []string{DenoiserFile}, Open: open})
}

// Details are the kind's own fields of a manifest.
type Details struct {
	schema.Units
	// Sampler is the calibrated default sampler.
	Sampler *tube.Schedule `json:"sampler"`
	// Imported is nil for a network that Tubular trained.
	Imported *Imported `json:"imported,omitempty"`
}

type model struct {
	*models.Folder
	models.Guided
	own Details
	// labels, unless nil, are the only classes that it samples.
	labels []int
}

func open(folder *models.Folder) (models.Model, error) {
	m := &model{Folder: folder}
	m.Guided = models.NewGuided(m, m.conditioned)
	if err := folder.ReadDetails(&m.own, DenoiserFile); err != nil {
		return nil, err
	}
	if err := m.own.Check(m.Dimension); err != nil {
		return nil, err
	}
	if m.own.Sampler == nil {
		return nil, errors.New("it lacks the sampler")
	}
	if m.own.Imported != nil {
		if err := m.own.Imported.check(m.Dimension, m.own.Sampler); err != nil {
			return nil, err
		}
	}
	return m, m.own.Sampler.Check(m.Dimension)
}

func (m *model) Schema() schema.Schema {
	columns := schema.Schema{Dimension: m.Dimension, Columns: m.Columns, Units: m.own.Units}
	if m.own.Imported != nil {
		columns.Image = m.own.Imported.Image
	}
	if len(m.labels) != 1 {
		columns.Classes = m.classes()
	}
	return columns
}

func (m *model) Networks() map[string]onnx.Signature {
	return map[string]onnx.Signature{DenoiserFile: Signature(m.Dimension, m.classes())}
}

func (m *model) session() (*onnx.Session, error) {
	return m.Session(DenoiserFile, Signature(m.Dimension, m.classes()))
}

func (m *model) CallCost() models.Cost { return m.NetworkCost(m.Training.Weights) }

func (m *model) Denoiser() (diffusion.Denoiser, error) {
	if m.Schema().Classes > 0 {
		return nil, fmt.Errorf("%s has a denoiser for each of its %d classes, and none for all", m.Name, m.classes())
	}
	session, err := m.session()
	if err != nil {
		return nil, err
	}
	return NewClassDenoiser(session, m.Dimension, m.labels), nil
}

func (m *model) NoiseRange() (low, high float64) {
	steps := m.NoiseSchedule()
	return m.own.Scale * min(m.own.Sampler.Finest, steps.SigmaAt(1)), m.own.Scale * steps.Top()
}

func (m *model) Score(points cloud.Cloud, sigma float64) (models.Score, error) {
	denoiser, err := m.Denoiser()
	if err != nil {
		return models.Score{}, err
	}
	denoised := cloud.New(points.Len(), points.Dim)
	if err := denoiser.Denoise(denoised, m.own.FromData(points), sigma/m.own.Scale); err != nil {
		return models.Score{}, err
	}
	// Tweedie's formula.
	score := models.Score{Vectors: cloud.New(points.Len(), points.Dim), Denoised: m.own.ToData(denoised)}
	floats.Scale(1/(sigma*sigma), floats.SubTo(score.Vectors.Coords, score.Denoised.Coords, points.Coords))
	return score, models.CheckFinite(score.Denoised, score.Vectors)
}

// A Summary adds the default sampler's calls and quality.
type Summary struct {
	models.Summary
	Sampler struct {
		Calls     int          `json:"calls"`
		Quality   tube.Quality `json:"quality,omitzero"`
		Reference tube.Quality `json:"reference,omitzero"`
		// Miss is a tube.Rung's. It stands in for the qualities, which are then zero.
		Miss float64 `json:"miss,omitempty"`
	} `json:"sampler"`
}

func (m *model) Summary() fmt.Stringer {
	if m.own.Imported != nil {
		return m.importedSummary()
	}
	inDataUnits := func(q tube.Quality) tube.Quality {
		return tube.Quality{SlicedW1: m.own.Scale * q.SlicedW1, OffShape: m.own.Scale * q.OffShape}
	}
	summary, schedule := Summary{Summary: m.Summarise()}, m.own.Sampler
	summary.Sampler.Calls, summary.Sampler.Miss = schedule.Calls, schedule.Rung(schedule.Calls).Miss
	summary.Sampler.Quality = inDataUnits(schedule.Rung(schedule.Calls).Quality)
	summary.Sampler.Reference = inDataUnits(schedule.Reference)
	return summary
}

func (s Summary) String() string {
	from, t := "the nearest point", s.Sampler
	switch {
	case t.Miss > 0:
		return fmt.Sprintf("%ssampler\t%s, within %.1f%% of the fine-grained samples\n", s.Summary, diffusion.Calls(t.Calls), 100*t.Miss)
	case t.Reference == tube.Quality{}:
		return fmt.Sprintf("%ssampler\t%s, which there was no time to calibrate\n", s.Summary, diffusion.Calls(t.Calls))
	}
	if s.Geometry != nil && s.Geometry.Radius != nil {
		from = "the shape"
	}
	const line = "%ssampler\t%s: sliced W1 %.3g, mean distance from %s %.3g (fine-grained: %.3g, %.3g)\n"
	calls := diffusion.Calls(t.Calls)
	return fmt.Sprintf(line, s.Summary, calls, t.Quality.SlicedW1, from, t.Quality.OffShape, t.Reference.SlicedW1, t.Reference.OffShape)
}
