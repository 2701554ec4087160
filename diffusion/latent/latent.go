// Package latent holds the latent spaces of autoencoders: their posteriors and plain priors, and
// the bounds on the likelihood of data whose latents have a learned prior.
//
// A latent is a point of a space.Space. Networks see it as a code: under wrapped normals, log₀ of
// the point in orthonormal coordinates, which keeps its meaning while the curvature is learned;
// otherwise unit vectors, one for each sphere and one for each angle of a torus.
package latent

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// A Family is the form of the posterior, which also sets the plain prior.
type Family string

const (
	// WrappedNormal has a deviation for each dimension, and a prior of deviation 1 at the origin.
	WrappedNormal Family = "wrapped-normal"
	// VonMisesFisher lives on one sphere, with κ = 1/spread², and has a uniform prior.
	VonMisesFisher Family = "von-mises-fisher"
	// Deterministic is a single point of spheres and tori, with a uniform prior.
	Deterministic Family = "deterministic"
)

// MaxDim is the largest dimension of a latent space, and MaxFlatDim that of one flat factor, as a Grid has.
const MaxDim, MaxFlatDim = 128, 1024

// A Latent is a space and a family of posteriors on it.
type Latent struct {
	Space  space.Space `json:"manifold"`
	Family Family      `json:"posterior"`
}

// Check reports whether the family can live on the space.
func (l Latent) Check() error {
	parts := l.Space.Parts()
	switch {
	case len(parts) == 0 || l.Space.Dim() > MaxFlatDim || l.Space.Dim() > MaxDim && (len(parts) > 1 || !parts[0].Linear()):
		return fmt.Errorf("a latent space has from 1 to %d dimensions, or up to %d if it is flat", MaxDim, MaxFlatDim)
	case l.Space.HasRotations():
		return errors.New("so3 is for data that holds rotations, and no latent space; use s3")
	case l.Family == VonMisesFisher && (len(parts) > 1 || !parts[0].Spherical()):
		return errors.New("a von Mises–Fisher posterior needs one sphere, such as s10")
	case l.Family == Deterministic && slices.ContainsFunc(parts, func(p space.Part) bool { return !p.Spherical() && !p.Periodic() }):
		return errors.New("a plain autoencoder needs spheres and tori, such as s2 or t2")
	case !slices.Contains([]Family{WrappedNormal, VonMisesFisher, Deterministic}, l.Family):
		return fmt.Errorf("there is no posterior %q", l.Family)
	}
	return nil
}

// A Block is a range of a code's numbers that belongs to one factor, or to one angle of a torus.
type Block struct {
	space.Factor
	From, To int
}

// Of returns the block's numbers in a code. They share its memory.
func (b Block) Of(code []float64) []float64 { return code[b.From:b.To:b.To] }

// Blocks lists a code's blocks. A torus gives a block of dimension 1 for each angle.
func (l Latent) Blocks() (blocks []Block) {
	width := 0
	for _, part := range l.Space.Parts() {
		factor, count := part.Factor, 1
		if part.Periodic() {
			factor.Dim, factor.Curvature, count = 1, 1, part.Dim
		}
		for range count {
			block := Block{factor, width, width + factor.Dim}
			if l.Family != WrappedNormal {
				block.To++
			}
			blocks, width = append(blocks, block), block.To
		}
	}
	return blocks
}

// CodeWidth is the length of a code.
func (l Latent) CodeWidth() int {
	blocks := l.Blocks()
	return blocks[len(blocks)-1].To
}

// SpreadWidth is the number of spreads of a posterior.
func (l Latent) SpreadWidth() int {
	return map[Family]int{WrappedNormal: l.Space.Dim(), VonMisesFisher: 1}[l.Family]
}

// Codes converts points of the space to codes.
func (l Latent) Codes(points cloud.Cloud) cloud.Cloud {
	codes, parts := cloud.New(points.Len(), l.CodeWidth()), l.Space.Parts()
	for i := range points.Len() {
		code := codes.At(i)
		if l.Family == WrappedNormal {
			l.Space.LogOrigin(code, points.At(i))
			continue
		}
		for _, part := range parts {
			if x := part.Of(points.At(i)); part.Spherical() {
				code = code[len(floats.ScaleTo(code[:len(x)], 1/part.Radius(), x)):]
			} else {
				for _, angle := range x {
					code[1], code[0] = math.Sincos(angle)
					code = code[2:]
				}
			}
		}
	}
	return codes
}

// Points is the inverse of Codes. Vectors that should have unit length may have any.
func (l Latent) Points(codes cloud.Cloud) cloud.Cloud {
	points, parts := cloud.New(codes.Len(), l.Space.Width()), l.Space.Parts()
	for i := range codes.Len() {
		code, point := codes.At(i), points.At(i)
		if l.Family == WrappedNormal {
			l.Space.ExpOrigin(point, code)
			continue
		}
		for _, part := range parts {
			if x := part.Of(point); part.Spherical() {
				code = code[copy(x, code):]
			} else {
				for j := range x {
					x[j], code = math.Atan2(code[1], code[0]), code[2:]
				}
			}
		}
		l.Space.Project(point, point)
	}
	return points
}

// A Posterior draws a point, and returns its log-density against the space's volume.
// A deterministic one has no density, and returns 0. It serves one goroutine.
type Posterior func(dst []float64, random *rand.Rand) (logDensity float64)

// Posterior returns the posterior with the given centre, a point, and SpreadWidth spreads.
func (l Latent) Posterior(centre, spreads []float64) Posterior {
	switch l.Family {
	case WrappedNormal:
		return l.Space.NewDiagonalNormal(centre, spreads).Sample
	case VonMisesFisher:
		return newVonMisesFisher(centre, 1/(spreads[0]*spreads[0])).sample
	}
	return func(dst []float64, _ *rand.Rand) float64 { copy(dst, centre); return 0 }
}

// SamplePrior draws a point from the plain prior with each stream.
func (l Latent) SamplePrior(streams []*rand.Rand) cloud.Cloud {
	points, origin := cloud.New(len(streams), l.Space.Width()), l.Space.Origin()
	for i, stream := range streams {
		if l.Family == WrappedNormal {
			l.Space.SampleWrappedNormal(points.At(i), origin, 1, stream)
		} else {
			l.Space.SamplePrior(points.At(i), 1, stream)
		}
	}
	return points
}

// LogPrior is the plain prior's log-density at each point.
func (l Latent) LogPrior(points cloud.Cloud) []float64 {
	logDensity, origin := make([]float64, points.Len()), l.Space.Origin()
	for i := range logDensity {
		if l.Family == WrappedNormal {
			logDensity[i] = l.Space.LogWrappedNormal(points.At(i), origin, 1)
		} else {
			logDensity[i] = l.Space.LogPrior(points.At(i), 1)
		}
	}
	return logDensity
}

// Geodesic returns n ≥ 2 evenly spaced points of the shortest path between two points, with its ends.
func (l Latent) Geodesic(from, to []float64, n int) cloud.Cloud {
	path, velocity := cloud.New(n, len(from)), make([]float64, len(from))
	l.Space.Log(velocity, from, to)
	for i := range n {
		l.Space.Exp(path.At(i), from, floats.ScaleTo(path.At(i), float64(i)/float64(n-1), velocity))
	}
	return path
}
