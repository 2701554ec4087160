package models

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// AsCoder fails for a model without a latent space.
func AsCoder(m Model) (Coder, error) {
	if coder, ok := m.(Coder); ok {
		return coder, nil
	}
	const cure = "train one with --kind vae, svae, mvae or ae"
	return nil, fmt.Errorf("%s is a model of kind %s, which has no latent space; %s", m.Info().Name, m.Info().Kind, cure)
}

// AsDensity fails for a model without a density.
func AsDensity(m Model) (Density, DensityMethod, error) {
	if density, ok := m.(Density); ok {
		method, err := density.DensityMethod()
		return density, method, err
	}
	const cure = "measure distances to the shape instead, or train with --kind rdm"
	return nil, "", fmt.Errorf("%s is a %s, and a flat model of a thin shape has no density; %s", m.Info().Name, m.Info().Kind, cure)
}

// BodyOf returns the diffusion of a model's coordinates, where it has other columns too, and else the model.
func BodyOf(m Model) Model {
	if composite, ok := m.(Composite); ok && composite.Body() != nil {
		return composite.Body()
	}
	return m
}

// BodyPoints takes a model's points to those of BodyOf it, and leaves out the rows that lack a coordinate.
func BodyPoints(m Model, points cloud.Cloud) (cloud.Cloud, error) {
	composite, ok := m.(Composite)
	if !ok || composite.Body() == nil {
		return points, nil
	}
	return composite.Body().Schema().Points(&pointfile.Table{Points: composite.BodyRows(points)})
}

// DiffusionOf returns the model itself, its body or the prior on its latents, and fails where none has a score.
func DiffusionOf(m Model) (Scorer, error) {
	if classes := denoisersOf(m); classes > 0 {
		return nil, fmt.Errorf("%s has a score for each of its %d classes, and none for all", m.Info().Name, classes)
	}
	if scorer, ok := BodyOf(m).(Scorer); ok {
		return scorer, nil
	}
	if coder, ok := m.(Coder); ok && coder.Prior() != nil {
		return coder.Prior(), nil
	}
	if _, ok := m.(Coder); !ok {
		return nil, fmt.Errorf("%s is a model of kind %s, which has no score", m.Info().Name, m.Info().Kind)
	}
	return nil, fmt.Errorf("%s has no diffusion prior, so has no score; train one with --prior ddpm or rdm", m.Info().Name)
}

// Load loads the networks that sample and encode, and tries them on one sample, so that a server
// finds a faulty folder when it starts.
func Load(ctx context.Context, m Model) error {
	sampler, err := m.NewSampler(Request{})
	if err != nil {
		return err
	}
	sample, err := sampler.Sample(ctx, 0, 1)
	if err == nil {
		err = CheckFinite(sample)
	}
	if coder, ok := m.(Coder); ok && err == nil {
		_, err = coder.Encode(sample)
	}
	if err != nil {
		return fmt.Errorf("the trial of %s failed: %w", m.Info().Name, err)
	}
	// The outputs that only densities need are slow to load, so they are just looked for.
	for file, signature := range m.Networks() {
		if err := m.Info().checkNetwork(file, signature); err != nil {
			return err
		}
	}
	return nil
}

// CheckFinite fails where a network's answers are not all finite.
func CheckFinite(answers ...cloud.Cloud) error {
	for _, answer := range answers {
		if sum := floats.Sum(answer.Coords); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return errors.New("the network's answer is not finite; look for values far outside those that it was trained on")
		}
	}
	return nil
}

// InBlocks hands over the rows a few at a time, with the number of the first, until the context ends.
func InBlocks(ctx context.Context, rows cloud.Cloud, work func(first int, block cloud.Cloud) error) error {
	// So many images decode in a fraction of a second, and keep two cores busy.
	const blockRows = 512
	for first := 0; first < rows.Len(); first += blockRows {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := work(first, rows.Slice(first, min(first+blockRows, rows.Len()))); err != nil {
			return err
		}
	}
	return nil
}

// DecodeAll hands emit the decoded points, a block at a time.
func DecodeAll(ctx context.Context, m Coder, points cloud.Cloud, emit func(means cloud.Cloud) error) error {
	return InBlocks(ctx, points, func(_ int, block cloud.Cloud) error {
		means, err := m.Decode(block)
		if err != nil {
			return err
		}
		return emit(means)
	})
}

// Reconstruct encodes and decodes the rows, and returns their latents and the mean squared error of one
// number. emit, unless nil, is handed blocks of the rows and of their reconstructions.
func Reconstruct(
	ctx context.Context, m Coder, rows cloud.Cloud, emit func(rows, means cloud.Cloud) error,
) (latents cloud.Cloud, meanSquare float64, err error) {
	posteriors, err := m.Encode(rows)
	if err != nil {
		return latents, 0, err
	}
	done := 0
	err = DecodeAll(ctx, m, posteriors.Centres, func(means cloud.Cloud) error {
		originals := rows.Slice(done, done+means.Len())
		miss := floats.Distance(means.Coords, originals.Coords, 2)
		meanSquare, done = meanSquare+miss*miss/float64(len(rows.Coords)), done+means.Len()
		if emit == nil {
			return nil
		}
		return emit(originals, means)
	})
	return posteriors.Centres, meanSquare, err
}

// DrawLatents draws a point from the posterior of each row, as the likelihood sees that row.
func DrawLatents(ctx context.Context, m Coder, rows cloud.Cloud, seed uint64) (cloud.Cloud, error) {
	design := m.Design()
	return pickLatents(ctx, m, rows, seed, func(dst, centre, spread []float64, random *rand.Rand) {
		design.Posterior(centre, spread)(dst, random)
	})
}

// CentralLatents gives the centres of the posteriors that DrawLatents draws from.
func CentralLatents(ctx context.Context, m Coder, rows cloud.Cloud, seed uint64) (cloud.Cloud, error) {
	return pickLatents(ctx, m, rows, seed, func(dst, centre, _ []float64, _ *rand.Rand) { copy(dst, centre) })
}

func pickLatents(
	ctx context.Context, m Coder, rows cloud.Cloud, seed uint64, pick func(dst, centre, spread []float64, random *rand.Rand),
) (cloud.Cloud, error) {
	// No training step has a stream of this number.
	const latentStream = math.MinInt32 + 2
	design, random := m.Design(), diffusion.Stream(seed, latentStream)
	points := cloud.New(rows.Len(), design.Space.Width())
	return points, InBlocks(ctx, rows, func(first int, block cloud.Cloud) error {
		posteriors, err := m.Encode(design.Observed(block, random))
		if err != nil {
			return err
		}
		for i := range block.Len() {
			pick(points.At(first+i), posteriors.Centres.At(i), posteriors.Spreads.At(i), random)
		}
		return nil
	})
}
