package flat

import (
	"slices"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models/onnx"
)

// DenoiserFile is the network of a ddpm model.
const DenoiserFile = "denoiser.onnx"

// DenoiserSignature is the signature of DenoiserFile for points of dim coordinates.
func DenoiserSignature(dim int) onnx.Signature {
	return onnx.Signature{
		Inputs:  []onnx.Port{{Name: "x", Width: dim}, {Name: "sigma", Width: 1}},
		Outputs: []onnx.Port{{Name: "denoised", Width: dim}},
	}
}

// Signature is DenoiserSignature, with the input label if there are any classes.
func Signature(dim, classes int) onnx.Signature {
	signature := DenoiserSignature(dim)
	if classes > 0 {
		signature.Inputs = append(signature.Inputs, onnx.Port{Name: "label", Width: 1})
	}
	return signature
}

// NewDenoiser wraps a session that has the DenoiserSignature for dim.
func NewDenoiser(session *onnx.Session, dim int) diffusion.Denoiser {
	return NewClassDenoiser(session, dim, nil)
}

// NewClassDenoiser wraps a session that has a Signature. labels has the class of each row that it will be
// given, or one for all, or none for a network without classes.
func NewClassDenoiser(session *onnx.Session, dim int, labels []int) diffusion.Denoiser {
	return sessionDenoiser{session, dim, labels}
}

type sessionDenoiser struct {
	session *onnx.Session
	dim     int
	labels  []int
}

func (d sessionDenoiser) Dim() int { return d.dim }

func (d sessionDenoiser) Denoise(dst, x cloud.Cloud, sigma float64) error {
	levels := cloud.Cloud{Dim: 1, Coords: slices.Repeat([]float64{sigma}, x.Len())}
	if len(d.labels) == 0 {
		return d.session.Run([]cloud.Cloud{dst}, []cloud.Cloud{x, levels})
	}
	labels := cloud.New(x.Len(), 1)
	for i := range labels.Coords {
		labels.Coords[i] = float64(d.labels[i%len(d.labels)])
	}
	return d.session.Run([]cloud.Cloud{dst}, []cloud.Cloud{x, levels, labels})
}
