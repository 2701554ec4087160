package exact

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
	"github.com/tubular/tubular/internal/parallel"
)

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
	scratch := cloud.New(parallel.Workers(), d.block.Len())
	return parallel.For(context.Background(), x.Len(), chunkPoints, func(worker, from, to int) {
		weights := scratch.At(worker)
		for i := from; i < to; i++ {
			d.block.SquaredDistances(weights, x.At(i))
			kernel.Decay(weights, kernel.Min(weights), 1/(2*sigma*sigma))
			total := floats.Sum(weights)
			for j, origin := range d.origin {
				dst.At(i)[j] = origin + kernel.Dot(weights, d.columns.At(j))/total
			}
		}
	})
}
