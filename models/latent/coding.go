package latent

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

func (m *model) Encode(rows cloud.Cloud) (none models.Posteriors, _ error) {
	if rows.Dim != m.Dimension {
		return none, fmt.Errorf("the data has %d columns and the model %d; choose them with --columns", rows.Dim, m.Dimension)
	}
	signature := EncoderSignature(m.design, m.Dimension)
	session, err := m.Session(EncoderFile, signature)
	if err != nil {
		return none, err
	}
	codes, spreads := cloud.New(rows.Len(), m.design.CodeWidth()), cloud.New(rows.Len(), m.design.SpreadWidth())
	outputs := []cloud.Cloud{codes, spreads}[:len(signature.Outputs)]
	if err := session.Run(outputs, []cloud.Cloud{m.units.FromData(rows)}); err != nil {
		return none, err
	}
	centres := m.design.Points(codes)
	return models.Posteriors{Centres: centres, Spreads: spreads}, models.CheckFinite(centres, spreads)
}

func (m *model) Decode(points cloud.Cloud) (cloud.Cloud, error) {
	outputs, err := m.runDecoder(points, 0, 1)
	if err != nil {
		return cloud.Cloud{}, err
	}
	means := outputs[0]
	if m.Schema().Bounded() {
		// ONNX Runtime's sigmoid may pass either end by a rounding.
		for i, mean := range means.Coords {
			means.Coords[i] = min(max(mean, 0), 1)
		}
	}
	return m.units.ToData(means), models.CheckFinite(means)
}

// runDecoder gives the decoder's outputs from number from up to to.
func (m *model) runDecoder(points cloud.Cloud, from, to int) (outputs []cloud.Cloud, err error) {
	signature := DecoderSignature(m.design, m.Dimension)
	signature.Outputs = signature.Outputs[from:to]
	session, err := m.Session(DecoderFile, signature)
	if err != nil {
		return nil, err
	}
	for _, port := range signature.Outputs {
		outputs = append(outputs, cloud.New(points.Len(), port.Width))
	}
	return outputs, session.Run(outputs, []cloud.Cloud{m.design.Codes(points)})
}

// logLikelihoods is log p(x | z) at each latent point z, for one row x in the data's units.
func (m *model) logLikelihoods(x []float64, points cloud.Cloud) ([]float64, error) {
	values := make([]float64, points.Len())
	if m.design.Likelihood == latent.Bernoulli {
		outputs, err := m.runDecoder(points, 1, 3)
		for i := 0; i < len(values) && err == nil; i++ {
			values[i] = floats.Dot(x, outputs[0].At(i)) - outputs[1].Coords[i]
		}
		return values, err
	}
	variance := m.design.Variance
	if !m.Schema().Bounded() {
		variance *= m.units.Scale * m.units.Scale
	}
	means, err := m.Decode(points)
	for i := 0; i < len(values) && err == nil; i++ {
		miss := means.At(i)
		floats.Sub(miss, x)
		values[i] = -(floats.Dot(miss, miss)/variance + float64(len(x))*math.Log(2*math.Pi*variance)) / 2
	}
	return values, err
}
