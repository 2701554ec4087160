package exact

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// A cloud of more than cachedNumbers does not stay in the cache, so sharedQueries share each pass over it.
const cachedNumbers, sharedQueries = 1 << 16, 16

// OfCloud returns the kernel denoiser of a cloud that has at least one point: the mean of its
// points under Gaussian weights. A sampler that runs it ends on those very points.
// Each answer takes time in proportion to the cloud's size.
func OfCloud(points cloud.Cloud) diffusion.Denoiser {
	d := cloudDenoiser{block: kernel.NewBlock(points), origin: points.Mean(), columns: cloud.New(points.Dim, points.Len())}
	for i := range points.Len() {
		for j, v := range points.At(i) {
			d.columns.At(j)[i] = v - d.origin[j]
		}
	}
	return d
}

type cloudDenoiser struct {
	block  kernel.Block
	origin []float64
	// columns holds each coordinate of all the points, less the origin's.
	columns cloud.Cloud
}

func (d cloudDenoiser) Dim() int { return len(d.origin) }

func (d cloudDenoiser) Denoise(dst, x cloud.Cloud, sigma float64) error {
	if err := check(d, x, sigma); err != nil {
		return err
	}
	together := 1
	if len(d.columns.Coords) > cachedNumbers {
		together = sharedQueries
	}
	n := d.block.Len()
	stride := kernel.Padded(n)
	scratch := cloud.New(parallel.Workers(), together*stride)
	return parallel.For(context.Background(), x.Len(), chunkPoints, func(worker, from, to int) {
		weights := cloud.Cloud{Dim: stride, Coords: scratch.At(worker)}
		var totals [sharedQueries]float64
		for first := from; first < to; first += together {
			queries := x.Slice(first, min(first+together, to))
			d.block.SquaredDistanceRows(weights.Coords, stride, queries)
			count := queries.Len()
			for i := range count {
				row := weights.At(i)[:n]
				kernel.Decay(row, kernel.Min(row), 1/(2*sigma*sigma))
				totals[i] = floats.Sum(row)
			}
			for j, origin := range d.origin {
				for i := range count {
					dst.At(first + i)[j] = origin + kernel.Dot(weights.At(i)[:n], d.columns.At(j))/totals[i]
				}
			}
		}
	})
}
