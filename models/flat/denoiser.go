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

// NewDenoiser wraps a session that has the DenoiserSignature for dim.
func NewDenoiser(session *onnx.Session, dim int) diffusion.Denoiser {
	return sessionDenoiser{session, dim}
}

type sessionDenoiser struct {
	session *onnx.Session
	dim     int
}

func (d sessionDenoiser) Dim() int { return d.dim }

func (d sessionDenoiser) Denoise(dst, x cloud.Cloud, sigma float64) error {
	levels := cloud.Cloud{Dim: 1, Coords: slices.Repeat([]float64{sigma}, x.Len())}
	return d.session.Run([]cloud.Cloud{dst}, []cloud.Cloud{x, levels})
}
