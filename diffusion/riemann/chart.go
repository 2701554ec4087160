package riemann

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// A Chart takes a space to its standard space, and there standardises the lines, by (log₀(x) − Center)/Scale.
type Chart struct {
	Space space.Space
	// Center and Scale have an entry for each standard coordinate: 0 and 1 off the lines.
	Center []float64
	Scale  []float64
}

// NewChart returns the chart that gives the points mean 0 and variance 1 along every line.
func NewChart(s space.Space, points cloud.Cloud) (Chart, error) {
	c := plainChart(s)
	raw, _ := c.ToStandard(points)
	column := make([]float64, raw.Len())
	for number, part := range c.Standard().Parts() {
		for j := part.From; j < part.To && !part.Compact(); j++ {
			for i := range column {
				column[i] = raw.At(i)[j]
			}
			c.Center[j], c.Scale[j] = stat.MeanStdDev(column, nil)
			if !(c.Scale[j] > 1e-12*math.Abs(c.Center[j])) {
				return Chart{}, fmt.Errorf("factor %d (%s): the points do not vary along its axis %d, so they have no density; use fewer dimensions", number+1, s.Parts()[number], j-part.From+1)
			}
		}
	}
	return c, nil
}

func plainChart(s space.Space) Chart {
	c := Chart{Space: s}
	width := c.Standard().Width()
	c.Center, c.Scale = make([]float64, width), slices.Repeat([]float64{1}, width)
	return c
}

// Check reports whether a chart from a file is usable.
func (c Chart) Check() error {
	if c.Space.Width() == 0 {
		return errors.New("the chart names no manifold")
	}
	if width := c.Standard().Width(); len(c.Center) != width || len(c.Scale) != width || !(floats.Min(c.Scale) > 0) {
		return fmt.Errorf("the chart of %s needs %d centres and %d positive scales", c.Space, width, width)
	}
	return nil
}

// Standard is the space that the chart leads to.
func (c Chart) Standard() space.Space { return c.Space.Standard() }

// ToStandard maps points to the standard space. A log-density there, plus the point's entry
// of logJacobian, is the log-density against the volume of the chart's own space.
func (c Chart) ToStandard(points cloud.Cloud) (standard cloud.Cloud, logJacobian []float64) {
	targets := c.Standard().Parts()
	standard, logJacobian = cloud.New(points.Len(), len(c.Center)), make([]float64, points.Len())
	for k, part := range c.Space.Parts() {
		for i := range points.Len() {
			logJacobian[i] += part.ToStandard(targets[k].Of(standard.At(i)), part.Of(points.At(i)))
		}
	}
	for i := range points.Len() {
		floats.Sub(standard.At(i), c.Center)
		floats.Div(standard.At(i), c.Scale)
	}
	for _, scale := range c.Scale {
		floats.AddConst(-math.Log(scale), logJacobian)
	}
	return standard, logJacobian
}

// FromStandard is the inverse of ToStandard.
func (c Chart) FromStandard(standard cloud.Cloud) cloud.Cloud {
	sources, points := c.Standard().Parts(), cloud.New(standard.Len(), c.Space.Width())
	standard = standard.Clone()
	for i := range standard.Len() {
		floats.Mul(standard.At(i), c.Scale)
		floats.Add(standard.At(i), c.Center)
	}
	for k, part := range c.Space.Parts() {
		for i := range points.Len() {
			part.FromStandard(part.Of(points.At(i)), sources[k].Of(standard.At(i)))
		}
	}
	return points
}

// Horizon is the time at which the noised data has become the prior.
func (c Chart) Horizon() float64 { return newProcess(c.Standard()).horizon }
