package models

import (
	"fmt"
	"math"
	"strings"

	"gonum.org/v1/gonum/stat"
)

// Lines is text whose cells are separated by tabs, for a tabwriter to align.
type Lines struct{ strings.Builder }

// Add adds a line.
func (l *Lines) Add(format string, args ...any) { fmt.Fprintf(l, format+"\n", args...) }

// Estimate adds a figure in nats, its standard error unless that is nil, and a note.
func (l *Lines) Estimate(name string, value float64, uncertainty *float64, note string, args ...any) {
	figure := fmt.Sprintf("%.3f", value)
	if uncertainty != nil {
		figure += fmt.Sprintf(" ± %.3f", *uncertainty)
	}
	l.Add("%s\t%s\t%s", name, figure, fmt.Sprintf(note, args...))
}

// StandardError is that of the values' mean, or nil for a single value.
func StandardError(values []float64) *float64 {
	if len(values) < 2 {
		return nil
	}
	return new(stat.StdDev(values, nil) / math.Sqrt(float64(len(values))))
}

// A Summary is what every kind's own summary begins with. Lengths are in the data's units.
type Summary struct {
	Name      string    `json:"name"`
	Kind      string    `json:"kind"`
	About     string    `json:"about,omitempty"`
	Dimension int       `json:"dimension"`
	Columns   []string  `json:"columns,omitempty"`
	Geometry  *Geometry `json:"geometry,omitempty"`
	Verdict   *Verdict  `json:"verdict,omitempty"`
	Training
	role string
}

// Summarise returns the part of a summary that every kind has.
func (f *Folder) Summarise() Summary {
	return Summary{f.Name, f.Kind, f.About, f.Dimension, f.Columns, f.Geometry, f.Verdict, f.Training, f.role}
}

func (s Summary) String() string {
	var lines Lines
	if s.role != "" {
		lines.Add("%s\t%s, on %d coordinates", s.role, s.Kind, s.Dimension)
	} else {
		s.describeData(&lines)
	}
	if g := s.Geometry; g != nil && g.Radius != nil {
		lines.Add("geometry\tdimension %d, radius %.4g", g.Dimension, *g.Radius)
	} else if g != nil {
		lines.Add("geometry\tdimension %d, no radius (%s)", g.Dimension, g.Verdict)
	}
	lines.Add("training\t%s of %d weights, %d steps in %.0f s on the %s, seed %d",
		s.Network, s.Weights, s.Steps, s.Seconds, s.Device, s.Seed)
	if s.ValidationLoss != nil {
		lines.Add("kept\tstep %d, with validation loss %.4g", s.KeptStep, *s.ValidationLoss)
	}
	lines.Add("export\tONNX Runtime matches GoMLX to %.1g", s.ExportError)
	return lines.String()
}

func (s Summary) describeData(lines *Lines) {
	const mostNamed = 8
	lines.Add("model\t%s, of kind %s", s.Name, s.Kind)
	if s.About != "" {
		lines.Add("about\t%s", s.About)
	}
	var names, groups string
	if len(s.Columns) > 0 && len(s.Columns) <= mostNamed {
		names = " (" + strings.Join(s.Columns, ", ") + ")"
	}
	if s.Groups > 0 {
		groups = fmt.Sprintf(" in %d groups", s.Groups)
	}
	lines.Add("data\t%d points of %d columns%s%s, %d held out", s.Points, s.Dimension, names, groups, s.HeldOut)
}
