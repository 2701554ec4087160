package tube

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/transport"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// mostProbes samples fix a mean distance from the shape to about 1%.
	mostProbes = 8192
	// A search in many dimensions reads every point, so the index keeps at most so many numbers, in at
	// least so many points.
	indexNumbers, leastIndexed = 200_000, 500
)

// Quality says how near some samples are to the data.
type Quality struct {
	// SlicedW1 is the sliced Wasserstein distance to the data.
	SlicedW1 float64 `json:"sliced_w1"`
	// OffShape is the mean distance from the shape, or from the nearest point where there is no shape.
	OffShape float64 `json:"off_shape"`
}

// A judge measures samples against the data.
type judge struct {
	data Data
	// index holds the points from which distances are taken where there is no shape.
	index *neighbours.Index
}

// newJudge takes data whose points are in random order.
func newJudge(data Data) *judge {
	j := &judge{data: data}
	if data.Shape == nil {
		j.index = neighbours.New(data.Points.Head(max(leastIndexed, indexNumbers/data.Points.Dim)))
	}
	return j
}

func (j *judge) quality(ctx context.Context, samples cloud.Cloud) (Quality, error) {
	sliced, err := j.sliced(ctx, samples)
	return Quality{SlicedW1: sliced, OffShape: j.offShape(samples, 1)}, err
}

func (j *judge) sliced(ctx context.Context, samples cloud.Cloud) (float64, error) {
	const directions = 24
	return transport.Sliced(ctx, samples, j.data.Points, directions, 0)
}

// offShape is the mean distance from the shape, or else from the data's rank-th nearest point.
func (j *judge) offShape(samples cloud.Cloud, rank int) float64 {
	const chunk = 16
	probes := samples.Head(mostProbes)
	distances := make([]float64, probes.Len())
	_ = parallel.For(context.Background(), probes.Len(), chunk, func(_, from, to int) {
		if j.index != nil {
			searcher := j.index.NewSearcher()
			for i := from; i < to; i++ {
				distances[i] = searcher.Nearest(probes.At(i), rank)[rank-1].Distance
			}
			return
		}
		nearest := make([]float64, probes.Dim)
		for i := from; i < to; i++ {
			distances[i] = j.data.Shape.Nearest(nearest, probes.At(i))
		}
	})
	return floats.Sum(distances) / float64(len(distances))
}

// ownOffShape is offShape for the data itself, in which no point counts as its own neighbour.
func (j *judge) ownOffShape() float64 {
	if j.index != nil {
		return j.offShape(j.data.Points.Head(j.index.Len()), 2)
	}
	return j.offShape(j.data.Points, 1)
}

// samplingFloor is the sliced W1 of n perfect samples.
func (j *judge) samplingFloor(ctx context.Context, n int) (float64, error) {
	const draws = 2
	floor := 0.0
	for draw := range draws {
		sliced, err := j.sliced(ctx, j.data.Points.Resample(n, diffusion.Stream(0, draw)))
		if err != nil {
			return 0, err
		}
		floor += sliced / draws
	}
	return floor, nil
}
