package rdm

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

// CorrectionSignature takes a point of the standard space and ρ² = time + Finest, and gives ρ·c and
// ρ²·div c for the correction c to the mixture's score.
func CorrectionSignature(width int) onnx.Signature {
	return onnx.Signature{
		Inputs:  []onnx.Port{{Name: "x", Width: width}, {Name: "variance", Width: 1}},
		Outputs: []onnx.Port{{Name: "correction", Width: width}, {Name: "divergence", Width: 1}},
	}
}

// NewCorrection is the field of a folder's CorrectionFile, on a standard space of that width.
func NewCorrection(store *models.Store, width int, finest float64) (riemann.Field, error) {
	c := correction{store, width, finest}
	_, err := c.session(1)
	return c, err
}

type correction struct {
	store  *models.Store
	width  int
	finest float64
}

// session computes only so many outputs. The divergence costs a pass for each coordinate, and samplers need none.
func (c correction) session(outputs int) (*onnx.Session, error) {
	signature := CorrectionSignature(c.width)
	signature.Outputs = signature.Outputs[:outputs]
	return c.store.Session(CorrectionFile, signature)
}

func (c correction) Score(dst cloud.Cloud, divergence []float64, x cloud.Cloud, times []float64) error {
	variances, outputs := cloud.New(x.Len(), 1), []cloud.Cloud{dst}
	copy(variances.Coords, times)
	floats.AddConst(c.finest, variances.Coords)
	if divergence != nil {
		outputs = append(outputs, cloud.Cloud{Dim: 1, Coords: divergence[:x.Len()]})
	}
	session, err := c.session(len(outputs))
	if err != nil {
		return err
	}
	if err := session.Run(outputs, []cloud.Cloud{x, variances}); err != nil {
		return err
	}
	for i, variance := range variances.Coords {
		floats.Scale(1/math.Sqrt(variance), dst.At(i))
		if divergence != nil {
			divergence[i] /= variance
		}
	}
	return nil
}
