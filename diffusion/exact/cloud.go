package exact

import (
	"context"
	"math"
	"slices"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

// A cloud of more than cachedNumbers does not stay in the cache, so sharedQueries share each pass over it.
const cachedNumbers, sharedQueries = 1 << 16, 16

// OfCloud returns the kernel denoiser of a cloud that has at least one point: the mean of its
// points under Gaussian weights. A sampler that runs it ends on those very points.
// Each answer takes time in proportion to the number of points that the noise reaches.
func OfCloud(points cloud.Cloud) diffusion.Denoiser {
	// In a tree's order, each tile holds points that lie together.
	points = points.Pick(neighbours.New(points).Order())
	d := cloudDenoiser{
		block: kernel.NewBlock(points), tiles: boundTiles(points), origin: points.Mean(),
		columns: cloud.New(points.Dim, points.Len()), ones: slices.Repeat([]float64{1}, points.Len()),
	}
	for i := range points.Len() {
		for j, v := range points.At(i) {
			d.columns.At(j)[i] = v - d.origin[j]
		}
	}
	return d
}

type cloudDenoiser struct {
	block  kernel.Block
	tiles  tileBounds
	origin []float64
	// columns holds each coordinate of all the points, less the origin's.
	columns cloud.Cloud
	ones    []float64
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
	stride := kernel.Padded(d.block.Len())
	scratch := cloud.New(parallel.Workers(), together*stride)
	return parallel.For(context.Background(), x.Len(), chunkPoints, func(worker, from, to int) {
		weights := cloud.Cloud{Dim: stride, Coords: scratch.At(worker)}
		search := d.tiles.newSearch()
		for first := from; first < to; first += together {
			queries := x.Slice(first, min(first+together, to))
			for _, s := range search.inReach(queries, sigma) {
				d.block.Slice(s.from, s.to).SquaredDistanceRows(weights.Coords[s.from:], stride, queries)
			}
			for i := range queries.Len() {
				// A query's answer must not depend on its company.
				if together > 1 {
					search.inReach(queries.Slice(i, i+1), sigma)
				}
				d.weigh(dst.At(first+i), weights.At(i), search.spans, sigma)
			}
		}
	})
}

// weigh turns the squared distances within the spans into weights, and sets mean to the points' mean under them.
func (d cloudDenoiser) weigh(mean, weights []float64, spans []span, sigma float64) {
	nearest, total := math.Inf(1), 0.0
	for _, s := range spans {
		nearest = min(nearest, kernel.Min(weights[s.from:s.to]))
	}
	clear(mean)
	for _, s := range spans {
		part := weights[s.from:s.to]
		kernel.Decay(part, nearest, 1/(2*sigma*sigma))
		total += kernel.Dot(part, d.ones)
		for j := range mean {
			mean[j] += kernel.Dot(part, d.columns.At(j)[s.from:])
		}
	}
	for j, origin := range d.origin {
		mean[j] = origin + mean[j]/total
	}
}
