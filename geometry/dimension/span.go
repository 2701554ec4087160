package dimension

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// It takes pointsPerAxis points for each axis to whiten a cloud, which is tried for up to mostWhitened axes.
	pointsPerAxis, mostWhitened = 20, 160
	// Whitened points fill their space if their growth is over fillingGrowth of a cube's. Bells and balls
	// grow faster than that, and the most curved manifolds, of half the dimension, about an eighth slower.
	fillingGrowth = 0.95
	// Points that are not whitened fill their space if their chords take fillingSpread of its directions.
	fillingSpread = 0.88
	// Quadratics vanish on the points if they vary equationDrop times less than any other, and under
	// equationShare as much as a typical one. Noise of a twentieth leaves them about a hundredth.
	equationDrop, equationShare = 4, 0.08
)

func (s *space) canWhiten(dim int) bool {
	return dim <= mostWhitened && pointsPerAxis*dim <= min(s.held.Len(), sampleRows)
}

// whitened gives the points along their principal axes, each stretched to the same spread. It keeps those
// before the deepest drop from about the given number on, or all of them if that is the rank.
func whitened(ctx context.Context, points cloud.Cloud, about, rank int) (cloud.Cloud, error) {
	const spareAxes = 8
	axes, err := principal.Leading(ctx, points, about+spareAxes)
	if err != nil {
		return cloud.Cloud{}, err
	}
	spread, dim := axes.Spread, min(about, len(axes.Spread))
	for j := dim + 1; j < min(about+spareAxes/2, len(spread)) && about < rank; j++ {
		if spread[j-1]*spread[dim] > spread[dim-1]*spread[j] {
			dim = j
		}
	}
	if rank < about+spareAxes/2 {
		dim = min(rank, len(spread))
	}
	for dim > 1 && spread[dim-1] == 0 {
		dim--
	}
	white, directions := cloud.New(points.Len(), dim), kernel.NewBlock(axes.Directions.Head(dim))
	for i := range points.Len() {
		directions.Dots(white.At(i), points.At(i))
		floats.Div(white.At(i), spread[:dim])
	}
	return centred(white), nil
}

// fills reports whether whitened points fill their space. It compares them with as many points of a cube.
func fills(ctx context.Context, white cloud.Cloud) (bool, error) {
	cube, random := cloud.New(white.Len(), white.Dim), rand.New(rand.NewPCG(2, 2))
	for k := range cube.Coords {
		cube.Coords[k] = random.Float64()
	}
	own, err := Growth(ctx, white)
	if err != nil {
		return false, err
	}
	filled, err := Growth(ctx, cube)
	return own > fillingGrowth*filled, err
}

// Growth is the exponent with which balls of 4 to 16 points fill up, to about 1%, in the points' own units.
// It reads low in many dimensions, and serves to compare two clouds of the same size. It fails as Measure does.
func Growth(ctx context.Context, points cloud.Cloud) (float64, error) {
	const anchors, neighbours = 768, 16
	c, _, err := censusAndSample(ctx, InMemory(points))
	if err != nil {
		return 0, err
	}
	s, err := newSpace(c, plainMetric(points.Dim))
	if err != nil {
		return 0, err
	}
	v, err := s.survey(ctx, effort{anchors: anchors, members: neighbours, widest: neighbours}, Options{}.progress)
	if err != nil {
		return 0, err
	}
	readings := v.read(nil)
	return readings[len(readings)-1].growth, nil
}

// equations counts the independent quadratics that vanish on whitened points, as one does on a sphere, and one
// for each circle on a torus. It gives 0 if there are too few points to tell.
func equations(white cloud.Cloud) int {
	count := quadraticTerms(white.Dim) - 1
	if white.Dim > mostUnbent || white.Len() < 2*count {
		return 0
	}
	terms := cloud.Cloud{Dim: count}
	for _, x := range white.Head(max(fewestToUnbend, pointsPerTerm*count)).Rows() {
		for j, v := range x {
			// Each term has unit variance under a normal law.
			terms.Coords = append(terms.Coords, v, v*v/math.Sqrt2)
			for _, w := range x[:j] {
				terms.Coords = append(terms.Coords, v*w)
			}
		}
	}
	variances := spectrum(terms)
	for j := count / 2; j < count; j++ {
		if variances[j] < equationShare*variances[count/2] && equationDrop*variances[j] < variances[j-1] {
			return count - j
		}
	}
	return 0
}
