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

// A Chart takes a space to its standard space. Tori stay, spheres of any model and size become
// unit spheres, and flat and hyperbolic factors become lines, by (log₀(x) − Center)/Scale.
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
func (c Chart) Standard() space.Space {
	var factors []space.Factor
	for _, part := range c.Space.Parts() {
		factor := space.Factor{Kind: space.Euclidean, Dim: part.Dim}
		if part.Kind == space.Torus {
			factor.Kind = space.Torus
		} else if part.Compact() {
			factor.Kind, factor.Curvature = space.Sphere, 1
		}
		factors = append(factors, factor)
	}
	return product(factors...)
}

// product is space.New for factors known to be valid.
func product(factors ...space.Factor) space.Space {
	s, _ := space.New(factors...)
	return s
}

// ToStandard maps points to the standard space. A log-density there, plus the point's entry
// of logJacobian, is the log-density against the volume of the chart's own space.
func (c Chart) ToStandard(points cloud.Cloud) (standard cloud.Cloud, logJacobian []float64) {
	targets := c.Standard().Parts()
	standard, logJacobian = cloud.New(points.Len(), len(c.Center)), make([]float64, points.Len())
	for k, part := range c.Space.Parts() {
		alone := product(part.Factor)
		for i := range points.Len() {
			logJacobian[i] += toStandard(targets[k].Of(standard.At(i)), part.Of(points.At(i)), part.Factor, alone)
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

func toStandard(dst, x []float64, f space.Factor, alone space.Space) (logJacobian float64) {
	switch {
	case f.Kind == space.Torus:
		copy(dst, x)
		return 0
	case !f.Compact():
		alone.LogOrigin(dst, x)
		return -f.LogStretch(floats.Norm(dst, 2))
	case f.Embedded():
		floats.ScaleTo(dst, 1/f.Radius(), x)
	default:
		stretch := 2 / (1 + f.Curvature*floats.Dot(x, x))
		dst[0] = stretch - 1
		floats.ScaleTo(dst[1:], stretch/f.Radius(), x)
	}
	return -float64(f.Dim) * math.Log(f.Radius())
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
		alone := product(part.Factor)
		for i := range points.Len() {
			switch dst, y := part.Of(points.At(i)), sources[k].Of(standard.At(i)); {
			case part.Kind == space.Torus:
				copy(dst, y)
			case !part.Compact():
				alone.ExpOrigin(dst, y)
			case part.Embedded():
				floats.ScaleTo(dst, part.Radius(), y)
			default:
				floats.ScaleTo(dst, part.Radius()/max(1+y[0], 1e-16), y[1:])
			}
		}
	}
	return points
}

// Horizon is the time at which the noised data has become the prior.
func (c Chart) Horizon() float64 { return newProcess(c.Standard()).horizon }
