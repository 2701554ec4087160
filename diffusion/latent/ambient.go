package latent

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

// Embed puts points into the flat space of a DDPM, of dim ≥ CodeWidth coordinates: their codes, with
// each sphere at its own radius, and then zeros.
func (l Latent) Embed(points cloud.Cloud, dim int) cloud.Cloud {
	codes, embedded, blocks := l.Codes(points), cloud.New(points.Len(), dim), l.Blocks()
	for i := range points.Len() {
		copy(embedded.At(i), codes.At(i))
		for _, block := range blocks {
			if l.Family != WrappedNormal {
				floats.Scale(block.Radius(), block.Of(embedded.At(i)))
			}
		}
	}
	return embedded
}

// Project takes any points of that flat space to the nearest latents. It undoes Embed.
func (l Latent) Project(embedded cloud.Cloud) cloud.Cloud {
	codes := cloud.New(embedded.Len(), l.CodeWidth())
	for i := range codes.Len() {
		copy(codes.At(i), embedded.At(i))
	}
	return l.Points(codes)
}

// An AmbientPrior is a DDPM of embedded latents, as a density on the latent space: its reverse SDE
// runs down to the noise level Floor, and the result is projected.
type AmbientPrior struct {
	Latent Latent
	// Denoiser and Floor are in model units, where an embedded point is Center + Scale·x.
	Denoiser diffusion.Denoiser
	Center   []float64
	Scale    float64
	Floor    float64
}

// ambientLevels is the number of noise levels in the integral of LogBound.
const ambientLevels = 48

// LogBound gives, for each point, a random number whose mean is at most the prior's log-density there.
// It lifts the point off the latent space by noise of spread Floor, and takes the flat CT-ELBO
//
//	log p(y) ≥ E[log N(y + √T·z) − ∫ (½‖a‖² + div a) ds],  a = (D(y + √s·z, σ) − y − √s·z)/σ²,
//
// with σ² = s + Floor², less the lift's own log-density. Point i uses streams[i].
func (p AmbientPrior) LogBound(ctx context.Context, points cloud.Cloud, streams []*rand.Rand) ([]float64, error) {
	y, bound := p.lift(points, streams)
	top, dim := diffusion.SigmaAt(diffusion.Steps), float64(y.Dim)
	stride := math.Log(top/p.Floor) / ambientLevels
	for level := range ambientLevels {
		sigma := p.Floor * math.Exp((float64(level)+0.5)*stride)
		rates, err := p.lossRates(y, sigma, streams)
		if err := errors.Join(ctx.Err(), err); err != nil {
			return nil, err
		}
		floats.AddScaled(bound, -2*stride*sigma*sigma, rates)
	}
	// The DDPM starts from N(0, (1 + top²)·I).
	variance := 1 + top*top
	for i := range bound {
		square := floats.Dot(y.At(i), y.At(i)) + dim*(top*top-p.Floor*p.Floor)
		bound[i] -= (square/variance + dim*math.Log(2*math.Pi*variance)) / 2
	}
	return bound, nil
}

// lift returns the points in model units, moved at random in the directions that Project undoes,
// and for each the log of the volume that the lift spreads a unit of the latent space over.
func (p AmbientPrior) lift(points cloud.Cloud, streams []*rand.Rand) (y cloud.Cloud, logVolume []float64) {
	y, logVolume = p.Latent.Embed(points, len(p.Center)), make([]float64, points.Len())
	spread, blocks := p.Scale*p.Floor, p.Latent.Blocks()
	for i, stream := range streams {
		offset := func() float64 {
			z := stream.NormFloat64()
			logVolume[i] += (z*z+math.Log(2*math.Pi))/2 + math.Log(spread)
			return spread * z
		}
		x := y.At(i)
		for _, block := range blocks {
			if p.Latent.Family == WrappedNormal {
				logVolume[i] -= block.LogStretch(floats.Norm(block.Of(x), 2))
				continue
			}
			growth := offset() / block.Radius()
			floats.Scale(math.Exp(growth), block.Of(x))
			logVolume[i] += float64(block.Dim+1) * growth
		}
		for j := blocks[len(blocks)-1].To; j < len(x); j++ {
			x[j] = offset()
		}
		floats.Sub(x, p.Center)
		floats.Scale(1/p.Scale, x)
		logVolume[i] -= float64(len(x)) * math.Log(p.Scale)
	}
	return y, logVolume
}

// lossRates estimates ½‖a‖² + div a at one level. E[div a] = E⟨a, z⟩/√s, and a pair of opposite
// noises z takes most of that estimate's variance away.
func (p AmbientPrior) lossRates(y cloud.Cloud, sigma float64, streams []*rand.Rand) ([]float64, error) {
	time := sigma*sigma - p.Floor*p.Floor
	noised, denoised := cloud.New(2*y.Len(), y.Dim), cloud.New(2*y.Len(), y.Dim)
	for i, stream := range streams {
		for j, v := range y.At(i) {
			noise := math.Sqrt(time) * stream.NormFloat64()
			noised.At(2 * i)[j], noised.At(2*i + 1)[j] = v+noise, v-noise
		}
	}
	if err := p.Denoiser.Denoise(denoised, noised, sigma); err != nil {
		return nil, err
	}
	rates := make([]float64, y.Len())
	for row := range noised.Len() {
		for j, x := range noised.At(row) {
			score := (denoised.At(row)[j] - x) / (sigma * sigma)
			rates[row/2] += score * (score/2 + (x-y.At(row / 2)[j])/time) / 2
		}
	}
	return rates, nil
}
