package implicit

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// networkAttempts is how many networks are trained before a cloud is given up.
	networkAttempts = 2
	// networkPoints at most fix the output layer; the rest only have to lie on the result.
	networkPoints = 8000
	// networkMisfit, in units of the cloud's spread, is the structured residual that a network may leave on clean data.
	networkMisfit = 1e-4
)

// Network is a map with one hidden layer of sinusoids and a quadratic skip connection. Each output is
//
//	a + b·x + c‖x‖² + Σⱼ (uⱼ cos ωⱼ·x + vⱼ sin ωⱼ·x).
type Network struct {
	// Frequencies holds the ωⱼ.
	Frequencies cloud.Cloud
	// Outputs holds a row a, b, c, u₁, v₁, u₂, v₂, … for each output.
	Outputs cloud.Cloud
}

// Trainer fits a Network whose outputs vanish on the points, with roughly orthonormal gradients there.
// The points are centred, with a root mean square norm of 1, and their axes are in order of falling spread.
// Each call should start from new random weights.
type Trainer func(ctx context.Context, points cloud.Cloud, outputs int) (Network, error)

// FitNetwork is the paper's Algorithm 1 for a shape of the given dimension. Step 0 trains a network within the cloud's
// affine span, and then solves exactly for its output layer; the other steps are as for an equation. It returns ErrNoFit
// unless the zero set passes the tests of FitCloud, so a shape that no one F describes gets no number.
func FitNetwork(ctx context.Context, points cloud.Cloud, dimension int, train Trainer) (*Fit, error) {
	return inLikelySpans(ctx, points, func(t *trial) (*Fit, error) {
		outputs := t.span.dim - dimension
		// A hidden layer learns some of the noise in its own points, so the output layer is solved and tested on others.
		training := t.inside.Head(t.inside.Len() / 3)
		t.inside = t.inside.Slice(training.Len(), t.inside.Len()).Head(networkPoints)
		for attempt := 0; attempt < networkAttempts && dimension > 0 && outputs > 0; attempt++ {
			network, err := train(ctx, training, outputs)
			if err != nil {
				return nil, err
			}
			trained := candidate{regression{raw: expansion{waves(network.Frequencies), network.Outputs.Coords}}, dimension}
			if fit, err := t.confirmNetwork(ctx, trained); !errors.Is(err, ErrNoFit) {
				return fit, err
			}
		}
		return nil, ErrNoFit
	})
}

func (t *trial) confirmNetwork(ctx context.Context, trained candidate) (*Fit, error) {
	c, err := trained.polish(ctx, t.inside, 8)
	if err != nil {
		return nil, err
	}
	fit, radii, err := t.examine(ctx, c)
	if err != nil {
		return nil, err
	}
	spread, err := t.halfSampleSpread(ctx, c, fit, radii.Radius())
	if err != nil {
		return nil, err
	}
	// Smoothing and the minimum over many noisy curvatures both bias the radius, and halves share some of that bias.
	// On clean data the whole residual is a ripple, and a fast one.
	radius, ripple := radii.Radius(), t.faintRipple(fit)
	if noise := fit.Noise / t.span.unit; noise <= networkMisfit {
		ripple = 10 * noise
	}
	margin := 4*spread + 50*radius*ripple
	return fit.conclude(radii, [2]float64{radius - margin, radius + margin})
}

// halfSampleSpread solves for the output layer again on each half of the points, split in two ways. The root mean
// square change in the radius estimates the standard error of the whole.
func (t *trial) halfSampleSpread(ctx context.Context, c candidate, fit *Fit, radius float64) (float64, error) {
	quarter := func(i int) []float64 { return t.inside.Slice(i*t.inside.Len()/4, (i+1)*t.inside.Len()/4).Coords }
	seeds := sitePoints(fit.landmarks)
	halves, squares := [][2]int{{0, 1}, {2, 3}, {0, 2}, {1, 3}}, 0.0
	for _, half := range halves {
		again, err := c.polish(ctx, cloud.Cloud{Dim: t.span.dim, Coords: slices.Concat(quarter(half[0]), quarter(half[1]))}, 1)
		if err != nil {
			return 0, err
		}
		m := *fit.manifold
		m.function = again.clean().tabulate()
		radii, err := m.radii(ctx, seeds, fitEffort)
		if errors.Is(err, errNoSeeds) {
			err = ErrNoFit
		}
		if err != nil {
			return 0, err
		}
		squares += math.Pow(radii.Radius()-radius, 2)
	}
	return math.Sqrt(squares / float64(len(halves))), nil
}
