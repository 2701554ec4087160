package flat

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx/foreign"
)

const (
	// ImportedFormat is the oldest folder format that holds an imported model.
	ImportedFormat = 2
	// MostClasses bounds the values of a class input.
	MostClasses = 100_000
)

// Imported is what a manifest says of a network that was trained elsewhere.
type Imported struct {
	foreign.Process
	// Shape is that of one of the network's own samples. Planes is as in foreign.Layout.
	Shape  []int `json:"shape"`
	Planes int   `json:"planes,omitempty"`
	// Image is the size of a row as a picture, or nil.
	Image   *schema.Image `json:"image,omitempty"`
	Classes int           `json:"classes,omitempty"`
	// Samples counts the network's own that calibrated the sampler.
	Samples int `json:"samples"`
	// Levels are for diffusers' own solver, from pure noise.
	Levels []tube.Levels `json:"levels"`
}

func (i *Imported) check(dim int, schedule *tube.Schedule) error {
	switch image := i.Image; {
	case image != nil && (image.Size() != dim || image.Height < 1 || image.Width < 1 || image.Channels != 1 && image.Channels != 3):
		return errors.New("its image and its dimension disagree")
	case i.Planes > 1 && dim%i.Planes != 0:
		return errors.New("its planes and its dimension disagree")
	case i.Classes < 0 || i.Classes > MostClasses || i.Classes > 0 && len(schedule.Start) > 1 && len(schedule.Start) != i.Classes:
		return errors.New("its classes and its sampler's start disagree")
	}
	return i.Check()
}

func (m *model) NoiseSchedule() diffusion.NoiseSchedule {
	if m.own.Imported == nil {
		return diffusion.DDPMSchedule()
	}
	return m.own.Imported.Steps
}

// express takes particles to the data's units, and an image's into [0, 1].
func (m *model) express(x cloud.Cloud) (cloud.Cloud, error) {
	rows := m.own.ToData(x)
	if m.Schema().Image != nil {
		for k, v := range rows.Coords {
			rows.Coords[k] = min(max(v, 0), 1)
		}
	}
	return rows, nil
}

// An ImportedSummary describes a network that was trained elsewhere, and its calibrated sampler.
type ImportedSummary struct {
	Name       string             `json:"name"`
	Kind       string             `json:"kind"`
	About      string             `json:"about,omitempty"`
	Dimension  int                `json:"dimension"`
	Columns    []string           `json:"columns,omitempty"`
	Image      *schema.Image      `json:"image,omitempty"`
	Classes    int                `json:"classes,omitempty"`
	Weights    int                `json:"weights"`
	Prediction foreign.Prediction `json:"prediction_type"`
	Steps      int                `json:"schedule_steps"`
	Seed       uint64             `json:"seed"`
	Seconds    float64            `json:"seconds"`
	// Samples and Points count the network's own samples and the data's rows that calibrated the sampler.
	Samples int `json:"samples"`
	Points  int `json:"points"`
	Sampler struct {
		Calls int `json:"calls"`
		// Misses has the tube.Rung's Miss for each number of calls that was fitted.
		Misses map[int]float64 `json:"misses"`
	} `json:"sampler"`
}

func (m *model) importedSummary() ImportedSummary {
	i := m.own.Imported
	s := ImportedSummary{
		Name: m.Name, Kind: m.Kind, About: m.About, Dimension: m.Dimension, Columns: m.Columns, Image: i.Image,
		Classes: i.Classes, Weights: m.Training.Weights, Prediction: i.Prediction, Steps: i.Steps.Steps(),
		Seed: m.Training.Seed, Seconds: m.Training.Seconds, Samples: i.Samples, Points: m.Training.Points,
	}
	s.Sampler.Calls, s.Sampler.Misses = m.own.Sampler.Calls, map[int]float64{}
	for _, rung := range m.own.Sampler.Rungs {
		if rung.Miss > 0 {
			s.Sampler.Misses[len(rung.Plan)] = rung.Miss
		}
	}
	return s
}

func (s ImportedSummary) String() string {
	var lines models.Lines
	lines.Add("model\t%s, of kind %s, imported", s.Name, s.Kind)
	if s.About != "" {
		lines.Add("about\t%s", s.About)
	}
	samples := fmt.Sprintf("rows of %d numbers", s.Dimension)
	if s.Image != nil {
		samples = s.Image.String() + " images"
	}
	if s.Classes > 0 {
		samples += fmt.Sprintf(", in %d classes", s.Classes)
	}
	lines.Add("samples\t%s", samples)
	lines.Add("network\t%d weights; predicts %s, on %d steps", s.Weights, s.Prediction, s.Steps)
	if s.Samples == 0 {
		lines.Add("sampler\t%s from pure noise, not calibrated", diffusion.Calls(s.Sampler.Calls))
		return lines.String()
	}
	var data string
	if s.Points > 0 {
		data = fmt.Sprintf(" and %d rows of data", s.Points)
	}
	lines.Add("calibrated\ton %d of its own samples%s, in %.0f s, seed %d", s.Samples, data, s.Seconds, s.Seed)
	var misses []string
	for _, calls := range slices.Sorted(maps.Keys(s.Sampler.Misses)) {
		misses = append(misses, fmt.Sprintf("%d: %.1f%%", calls, 100*s.Sampler.Misses[calls]))
	}
	lines.Add("sampler\t%s", diffusion.Calls(s.Sampler.Calls))
	lines.Add("miss\tby calls, %s", strings.Join(misses, ", "))
	return lines.String()
}
