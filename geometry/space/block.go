package space

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
)

// A Block is the least piece of a standard space on which noise acts alone, such as a line, a circle or a sphere.
type Block struct {
	Motion
	// Bend is nil on a flat block, which has one coordinate.
	Bend Bend
	// From and To are its range of a point's coordinates, and the other two that of an unrolled point's.
	From, To, UnrolledFrom, UnrolledTo int
	// Ricci is the Ricci curvature, and Decay the rate at which noise shrinks the mean unrolled point.
	Dim, Ricci, Decay float64
	// MixingTime leaves about 1e-5 nats between the noised data and the prior.
	MixingTime float64
	// From FadeFrom to FadeTo, a normal law of that variance stops being close to Brownian motion.
	FadeFrom, FadeTo float64
	// A network sees a Periodic coordinate only through waves that repeat after 2π.
	// On a Radial block, a point is a unit vector, and the network's field loses its part along that.
	Periodic, Radial bool
	// On an Antipodal block x and −x are one point, so a field is odd in its coordinates there and even elsewhere.
	// Its unrolled coordinates are quadratic forms.
	Antipodal bool
}

// Motion is Brownian motion on a block. Its methods take the block's own coordinates.
type Motion interface {
	// Step draws the tangent vector at x that Exp turns into the motion's place after the time.
	Step(dst, x []float64, time float64, random *rand.Rand)
	// Heat is the log of the heat kernel from mean to x, and its Laplacian in x. It writes the gradient.
	Heat(gradient, x, mean []float64, time float64) (logDensity, laplacian float64)
	// Unroll writes coordinates that have no seam, and whose straight distances are chords.
	Unroll(dst, x []float64)
}

// A Bend carries a normal law in the local coordinates u = Log(mean, x) onto a curved block. The law is
// divided by the root of the volume that Exp gives to u, as in the heat kernel's expansion for short times.
type Bend interface {
	// Basis lists orthonormal tangent vectors at x.
	Basis(x []float64) [][]float64
	// Place writes u and what the other methods need of it, and reports whether x is within the law's range.
	Place(p *Polar, u, x, mean []float64) bool
	// Pull turns the gradient in u of the log of a normal into the law's own gradient at x. It returns
	// the terms of the Laplacian that are free of the normal's second derivatives.
	Pull(p *Polar, gradient, u, x, mean []float64) (laplacian float64)
	// Excess is how much the squared gradient of ⟨axis, u⟩ exceeds the axis's squared length.
	Excess(p *Polar, axis, u []float64) float64
	// LogVolume is the log of the volume that Exp gives to u.
	LogVolume(u []float64) float64
}

// A Polar is a point as a Bend has placed it.
type Polar struct {
	// LogFactor is the log of the law's factor there.
	LogFactor float64
	// For the distance r from the mean: r/sin r, and (1 − r·cot r)/r² and (r²/sin² r − 1)/r², which start at ⅓.
	r, stretch, cotangent, sine float64
}

// Of returns the block's coordinates in x. They share x's memory.
func (b *Block) Of(x []float64) []float64 { return x[b.From:b.To:b.To] }

// Unrolled is Of for an unrolled point.
func (b *Block) Unrolled(x []float64) []float64 { return x[b.UnrolledFrom:b.UnrolledTo] }

// Offset is Log(mean, x) on a flat block.
func (b *Block) Offset(x, mean []float64) float64 {
	if b.Periodic {
		return wrapOnce(x[b.From] - mean[b.From])
	}
	return x[b.From] - mean[b.From]
}

// Blocks lists those of the Standard space.
func (s Space) Blocks() (blocks []*Block) {
	unrolled := 0
	for _, p := range s.Standard().parts {
		for from := p.From; from < p.To; {
			b := definitions[p.Kind].block(p.Dim)
			b.From, b.To, b.UnrolledFrom, b.UnrolledTo = from, from+b.To, unrolled, unrolled+b.UnrolledTo
			blocks, from, unrolled = append(blocks, &b), b.To, b.UnrolledTo
		}
	}
	return blocks
}

// standard is the factor of which a compact one is a scaled copy, and for any other its tangent space.
func (f Factor) standard() Factor {
	if !f.Compact() {
		return Factor{Kind: Euclidean, Dim: f.Dim}
	}
	standard := Factor{Kind: definitions[f.Kind].standard, Dim: f.Dim}
	if f.Curvature > 0 {
		standard.Curvature = 1
	}
	return standard
}

// Standard is the space in which noise is added. Tori stay, spheres of any model and size become
// unit spheres, rotations unit quaternions, and flat and hyperbolic factors become lines, by LogOrigin.
func (s Space) Standard() Space {
	var factors []Factor
	for _, p := range s.parts {
		factors = append(factors, p.standard())
	}
	standard, _ := New(factors...) // they are valid, since the space's own are
	return standard
}

// Alone is the part as a space of its own.
func (p Part) Alone() Space {
	p.From, p.To = 0, p.Width()
	return Space{[]Part{p}}
}

// ToStandard maps the part's own coordinates to those of its Standard space. A log-density there,
// plus logJacobian, is the log-density against the part's volume.
func (p Part) ToStandard(dst, x []float64) (logJacobian float64) {
	if !p.Compact() {
		p.Alone().LogOrigin(dst, x)
		return -p.LogStretch(floats.Norm(dst, 2))
	}
	p.geometry.(compact).toStandard(dst, x)
	return p.standard().LogVolume() - p.LogVolume()
}

// FromStandard is the inverse of ToStandard.
func (p Part) FromStandard(dst, y []float64) {
	if p.Compact() {
		p.geometry.(compact).fromStandard(dst, y)
	} else {
		p.Alone().ExpOrigin(dst, y)
	}
}
