package view

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
)

// A bump is a round cluster, in degrees.
type bump struct{ x, y, deviation, weight float64 }

// mixtureModel is a model without a network.
type mixtureModel struct {
	models.Curved
	model riemann.Model
}

func (m mixtureModel) Diffusion() (whole, mixtureOnly riemann.Model, err error) {
	return m.model, m.model, nil
}

func surfaceWith(t *testing.T, signature string, bumps []bump) Surface {
	s, err := space.Parse(signature)
	if err != nil {
		t.Fatal(err)
	}
	surface, _ := surfaceOn(s)
	width := s.Width()
	var components []riemann.Component
	for _, b := range bumps {
		variance := b.deviation * b.deviation * degree * degree
		c := riemann.Component{Mean: make([]float64, width), Covariance: make([]float64, width*width)}
		c.Weights[1], c.Times = b.weight, []float64{variance, variance}[:4-width]
		surface.lift(c.Mean, b.x, b.y)
		for i := range width {
			c.Covariance[i*width+i] = variance
		}
		components = append(components, c)
	}
	mixture, err := riemann.NewMixture(s, components)
	if err != nil {
		t.Fatal(err)
	}
	chart := riemann.Chart{Space: s, Center: make([]float64, width), Scale: []float64{1, 1, 1}[:width]}
	surface.model = mixtureModel{model: riemann.Model{Chart: chart, Field: mixture, Finest: mixture.Finest()}}
	return surface
}

func TestAMapFramesTheMassAndItsCellsSumToOne(t *testing.T) {
	for name, c := range map[string]struct {
		signature string
		bumps     []bump
		// height is the most that the frame may have.
		height  float64
		blurred bool
	}{
		"a street":              {"s2", []bump{{2.35, 48.85, 1e-4, 1}}, 0.002, false},
		"a city and an outlier": {"s2", []bump{{13.4, 52.5, 0.01, 0.991}, {-70, -30, 1, 0.009}}, 0.2, false},
		"the date line":         {"s2", []bump{{179, -17, 0.5, 0.5}, {-179, -17, 0.5, 0.5}}, 8, false},
		"the north pole":        {"s2", []bump{{0, 90, 0.01, 1}}, 0.2, false},
		"near the south pole":   {"s2", []bump{{100, -88, 0.5, 1}}, 10, false},
		"three cities":          {"s2", []bump{{13, 52, 0.01, 0.5}, {140, 36, 0.01, 0.3}, {-71, -33, 0.01, 0.2}}, 180, true},
		"two towns":             {"s2", []bump{{13, 52, 1e-3, 0.7}, {14, 51, 1e-3, 0.3}}, 3, true},
		"a torus's corner":      {"t2", []bump{{180, -180, 0.1, 1}}, 2, false},
		"specks on a torus":     {"t2", []bump{{-40, 20, 0.01, 0.6}, {30, 20, 0.01, 0.4}}, 150, true},
	} {
		const rows = 30
		d, err := surfaceWith(t, c.signature, c.bumps).Sketch(t.Context(), rows, nil)
		if err != nil {
			t.Fatal(err)
		}
		width, height := d.X[1]-d.X[0], d.Y[1]-d.Y[0]
		masses := make([]float64, len(d.Values))
		var nearFirst float64
		for cell, value := range d.Values {
			x, y := d.X[cell%len(d.X)], d.Y[cell/len(d.X)]
			masses[cell] = math.Exp(value) * width * height * degree * degree
			if c.signature == "s2" {
				masses[cell] *= math.Cos(y * degree)
			}
			if math.Abs(x-c.bumps[0].x) < 5*width && math.Abs(y-c.bumps[0].y) < 5*height {
				nearFirst += masses[cell]
			}
		}
		mass := floats.Sum(masses)
		if math.Abs(mass-1) > 0.02 || math.Abs(mass-d.Mass) > 1e-9 || rows*height > c.height+1e-9 || (d.Blur > 0) != c.blurred {
			t.Errorf("%s: a frame %g° high has the mass %g, given as %g, and the blur %g", name, rows*height, mass, d.Mass, d.Blur)
		}
		if c.blurred && math.Abs(nearFirst-c.bumps[0].weight) > 0.02 {
			t.Errorf("%s: the first cluster has the mass %g", name, nearFirst)
		}
	}
}
