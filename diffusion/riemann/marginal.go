package riemann

import (
	"fmt"
	"slices"

	"github.com/tubular/tubular/geometry/space"
)

// Marginal is the law of some coordinates of the chart's space under the model's mixture, without its correction.
// They are in rising order, and are whole factors or else lines and angles.
//
// A component's marginal is the same kind of bump, with part of its mean and of its covariance.
func (m Model) Marginal(coordinates []int) (Model, error) {
	mixture, _ := m.parts()
	if mixture == nil {
		return Model{}, errNoMixture
	}
	var factors []space.Factor
	// kept lists the standard coordinates that stay, sources their factors, and own their offsets in each of those.
	var kept, sources []int
	own := map[int][]int{}
	for k, part := range m.Chart.Space.Parts() {
		factor, offsets, err := subfactor(part, mixture.Parts()[k], coordinates)
		if err != nil {
			return Model{}, err
		}
		if offsets == nil {
			continue
		}
		factors, sources, own[k] = append(factors, factor), append(sources, k), offsets
		for _, offset := range offsets {
			kept = append(kept, mixture.Parts()[k].From+offset)
		}
	}
	remaining, err := space.New(factors...)
	if err != nil {
		return Model{}, err
	}
	chart := Chart{Space: remaining, Center: picked(m.Chart.Center, kept), Scale: picked(m.Chart.Scale, kept)}

	components := mixture.restricted(kept)
	for number := 0; number < len(sources) && mixture.factors != nil; number++ {
		for _, c := range mixture.factors[sources[number]].restricted(own[sources[number]]) {
			c.Factor = number + 1
			components = append(components, c)
		}
	}
	marginal, err := NewMixture(chart.Standard(), components)
	if err != nil {
		return Model{}, err
	}
	return Model{Chart: chart, Field: marginal, Finest: marginal.Finest()}, nil
}

// subfactor is the factor that a part's share of the coordinates makes, and their offsets in its standard form.
func subfactor(part, standard space.Part, coordinates []int) (factor space.Factor, offsets []int, err error) {
	for _, coordinate := range coordinates {
		if coordinate >= part.From && coordinate < part.To {
			offsets = append(offsets, coordinate-part.From)
		}
	}
	factor = part.Factor
	switch {
	case offsets == nil:
	case part.Linear() || part.Periodic():
		factor.Dim = len(offsets)
	case len(offsets) < part.Width():
		err = fmt.Errorf("some coordinates of %s, without the others, have no closed form", part)
	default:
		offsets = nil
		for offset := range standard.Width() {
			offsets = append(offsets, offset)
		}
	}
	return factor, offsets, err
}

// restricted gives the joint components on some standard coordinates, which make up whole blocks.
func (m *Mixture) restricted(coordinates []int) (components []Component) {
	var blocks []int
	for k, b := range m.blocks {
		if slices.Contains(coordinates, b.From) {
			blocks = append(blocks, k)
		}
	}
	for _, c := range m.components {
		if c.Factor != 0 {
			continue
		}
		var covariance []float64
		for _, row := range coordinates {
			covariance = append(covariance, picked(c.Covariance[row*m.Width():], coordinates)...)
		}
		c.Mean, c.Covariance, c.Times = picked(c.Mean, coordinates), covariance, picked(c.Times, blocks)
		components = append(components, c)
	}
	return components
}

func picked(values []float64, indices []int) []float64 {
	chosen := make([]float64, len(indices))
	for k, index := range indices {
		chosen[k] = values[index]
	}
	return chosen
}
