package models

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
)

// Posteriors are an encoder's answers: for each row, a point of the latent space and its spreads.
type Posteriors struct{ Centres, Spreads cloud.Cloud }

func checkFinite(answers cloud.Cloud) error {
	if sum := floats.Sum(answers.Coords); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errors.New("the network's answer is not finite; look for values far outside those that it was trained on")
	}
	return nil
}

// NeedAutoencoder fails for a model of any other kind.
func (m *Model) NeedAutoencoder() error {
	if m.Autoencoder == nil {
		return fmt.Errorf("%s is a model of kind %s, which has no latent space; train one with --kind vae, svae, mvae or ae", m.Name, m.Kind)
	}
	return nil
}

// Encode gives the posterior of each row of data.
func (m *Model) Encode(data cloud.Cloud) (Posteriors, error) {
	if err := m.NeedAutoencoder(); err != nil {
		return Posteriors{}, err
	}
	if data.Dim != m.Dimension {
		return Posteriors{}, fmt.Errorf("the data has %d columns and the model %d; choose them with --columns", data.Dim, m.Dimension)
	}
	design := m.Autoencoder
	signature := design.EncoderSignature(m.Dimension)
	session, err := m.session(EncoderFile, signature)
	if err != nil {
		return Posteriors{}, err
	}
	if !design.Bounded() {
		data = m.FromData(data)
	}
	codes, spreads := cloud.New(data.Len(), design.CodeWidth()), cloud.New(data.Len(), design.SpreadWidth())
	if err := session.Run([]cloud.Cloud{codes, spreads}[:len(signature.Outputs)], []cloud.Cloud{data}); err != nil {
		return Posteriors{}, err
	}
	centres := design.Points(codes)
	return Posteriors{centres, spreads}, cmp.Or(checkFinite(centres), checkFinite(spreads))
}

// Decode gives the mean of the data at each point of the latent space.
func (m *Model) Decode(points cloud.Cloud) (cloud.Cloud, error) {
	outputs, err := m.runDecoder(points, 0, 1)
	if err != nil {
		return cloud.Cloud{}, err
	}
	means := outputs[0]
	if !m.Autoencoder.Bounded() {
		return m.ToData(means), checkFinite(means)
	}
	// ONNX Runtime's sigmoid may pass either end by a rounding.
	for i, mean := range means.Coords {
		means.Coords[i] = min(max(mean, 0), 1)
	}
	return means, checkFinite(means)
}

// runDecoder gives the decoder's outputs from number from up to to.
func (m *Model) runDecoder(points cloud.Cloud, from, to int) (outputs []cloud.Cloud, err error) {
	if err := m.NeedAutoencoder(); err != nil {
		return nil, err
	}
	signature := m.Autoencoder.DecoderSignature(m.Dimension)
	signature.Outputs = signature.Outputs[from:to]
	session, err := m.session(DecoderFile, signature)
	if err != nil {
		return nil, err
	}
	for _, port := range signature.Outputs {
		outputs = append(outputs, cloud.New(points.Len(), port.Width))
	}
	return outputs, session.Run(outputs, []cloud.Cloud{m.Autoencoder.Codes(points)})
}

// logLikelihoods is log p(x | z) at each latent point z, for one row x in the data's units.
func (m *Model) logLikelihoods(x []float64, points cloud.Cloud) ([]float64, error) {
	values := make([]float64, points.Len())
	if m.Autoencoder.Likelihood == Bernoulli {
		outputs, err := m.runDecoder(points, 1, 3)
		for i := 0; i < len(values) && err == nil; i++ {
			values[i] = floats.Dot(x, outputs[0].At(i)) - outputs[1].Coords[i]
		}
		return values, err
	}
	variance := m.Autoencoder.Variance
	if !m.Autoencoder.Bounded() {
		variance *= m.Scale * m.Scale
	}
	means, err := m.Decode(points)
	for i := 0; i < len(values) && err == nil; i++ {
		miss := means.At(i)
		floats.Sub(miss, x)
		values[i] = -(floats.Dot(miss, miss)/variance + float64(len(x))*math.Log(2*math.Pi*variance)) / 2
	}
	return values, err
}
