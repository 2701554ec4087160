package riemann

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/parallel"
)

const (
	// mostDetailedWidth is the most coordinates in which points lie close enough to show more
	// detail than a mixture holds.
	mostDetailedWidth = 4
	// leastDetail is the least variance that a float32 network resolves. On the globe it is 64 m squared.
	leastDetail = 1e-10
	// kernelsSummed is the number of nearest kernels that make up the density at a point.
	kernelsSummed = 256
)

// blurRanks are the neighbours whose distances set a point's blurs.
var blurRanks = []int{1, 2, 4, 8, 16, 32, 64}

// kernelEstimates are kernel density estimates, one for each of blurRanks.
type kernelEstimates struct {
	// times has a row for each training point, and heldOut each estimate's log-densities.
	times   cloud.Cloud
	heldOut [][]float64
}

func (f *fitter) estimateByKernels() (*kernelEstimates, error) {
	unrolled, queries := f.unrollAll(f.points, f.shares), f.unrollAll(f.heldOut, f.shares)
	index, least := neighbours.New(unrolled), max(f.grain, leastDetail/floats.Min(f.shares))
	k := &kernelEstimates{times: cloud.New(unrolled.Len(), len(blurRanks))}
	for from := 0; from < unrolled.Len(); from += mostFitted {
		rows := index.Order()[from:min(from+mostFitted, unrolled.Len())]
		if err := f.proceed("measuring the detail", float64(from)/float64(unrolled.Len())); err != nil {
			return nil, err
		}
		err := parallel.For(f.ctx, len(rows), 1024, func(_, from, to int) {
			searcher := index.NewSearcher()
			for _, i := range rows[from:to] {
				nearest := searcher.Nearest(unrolled.At(i), slices.Max(blurRanks)+1)
				for j, rank := range blurRanks {
					k.times.At(i)[j] = max(least, f.kernelTime(nearest[min(rank, len(nearest)-1)].Distance))
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	logScale := -math.Log(float64(unrolled.Len()))
	for i, b := range f.blocks {
		logScale -= b.Dim / 2 * math.Log(2*math.Pi*f.shares[i])
	}
	k.heldOut = make([][]float64, len(blurRanks))
	searcher, dim := index.NewSearcher(), float64(f.Dim())
	for i := 0; i < queries.Len() && f.ctx.Err() == nil; i++ {
		nearest := searcher.Nearest(queries.At(i), kernelsSummed)
		for j := range blurRanks {
			var sum float64
			for _, neighbour := range nearest {
				time := k.times.At(neighbour.Index)[j]
				sum += math.Exp(-(neighbour.Distance*neighbour.Distance/time + dim*math.Log(time)) / 2)
			}
			k.heldOut[j] = append(k.heldOut[j], logScale+math.Log(sum))
		}
	}
	return k, f.ctx.Err()
}

// best is the blend of the estimates that best explains the held-out points, as a blur, with their log-densities.
// fallback holds other log-densities of them, which cover for those that lie far from every kernel.
func (k *kernelEstimates) best(shares, fallback []float64) (blur, []float64) {
	const fallbackShare = 0.01
	covered := make([][]float64, len(k.heldOut))
	for j, own := range k.heldOut {
		for i := range own {
			terms := []float64{math.Log(1-fallbackShare) + own[i], math.Log(fallbackShare) + fallback[i]}
			covered[j] = append(covered[j], floats.LogSumExp(terms))
		}
	}
	chances, logDensity := blend(covered, 1)
	return blur{times: k.times, chances: chances, shares: shares}, logDensity
}

// finest is a variance that nearly all of the blur's draws exceed. It goes by the chances, which the held-out
// points set: the gaps between twins, or along a track, are no detail of the density.
func (b blur) finest() float64 {
	const below = 0.03
	var times, weights []float64
	for row := 0; row < b.times.Len(); row += 1 + b.times.Len()/scaleProbes {
		times, weights = append(times, b.times.At(row)...), append(weights, b.chances...)
	}
	stat.SortWeighted(times, weights)
	return stat.Quantile(below, stat.Empirical, times, weights) * floats.Min(b.shares)
}
