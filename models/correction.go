package models

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
)

// CorrectionSignature takes a point of the standard space and ρ² = time + Finest, and gives ρ·c and
// ρ²·div c for the correction c to the mixture's score.
func CorrectionSignature(width int) Signature {
	return Signature{Inputs: []Port{{"x", width}, {"variance", 1}}, Outputs: []Port{{"correction", width}, {"divergence", 1}}}
}

// Correction is the field of the model's CorrectionFile, on a standard space of that width.
func (m *Model) Correction(width int, finest float64) (riemann.Field, error) {
	c := correction{m, width, finest}
	_, err := c.session(1)
	return c, err
}

type correction struct {
	model  *Model
	width  int
	finest float64
}

// session computes only so many outputs. The divergence costs a pass for each coordinate, and samplers need none.
func (c correction) session(outputs int) (*Session, error) {
	signature := CorrectionSignature(c.width)
	signature.Outputs = signature.Outputs[:outputs]
	return c.model.session(CorrectionFile, signature)
}

func (c correction) Score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error {
	// ONNX Runtime rounds the rows left over from a full vector in another way, so a point's
	// answer would depend on its batch without the padding.
	const lanes = 16
	rows := (x.Len() + lanes - 1) / lanes * lanes
	padded, variances, outputs := cloud.New(rows, x.Dim), cloud.New(rows, 1), []cloud.Cloud{cloud.New(rows, x.Dim)}
	copy(padded.Coords, x.Coords)
	copy(variances.Coords, times)
	floats.AddConst(c.finest, variances.Coords)
	if divergence != nil {
		outputs = append(outputs, cloud.New(rows, 1))
	}
	session, err := c.session(len(outputs))
	if err != nil {
		return err
	}
	if err := session.Run(outputs, []cloud.Cloud{padded, variances}); err != nil {
		return err
	}
	for i, variance := range variances.Coords[:x.Len()] {
		floats.ScaleTo(dst.At(i), 1/math.Sqrt(variance), outputs[0].At(i))
		if divergence != nil {
			divergence[i] = outputs[1].Coords[i] / variance
		}
	}
	return nil
}
