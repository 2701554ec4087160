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
	// detail than a small mixture holds.
	mostDetailedWidth = 4
	// leastDetail is the least variance that a float32 network resolves. On the globe it is 64 m squared.
	leastDetail = 1e-10
	// kernelsSummed is the number of nearest kernels that make up the density at a point.
	kernelsSummed = 256
	// imaginedForWidth is the number of held-out points imagined for each kernel width. A blend of all widths
	// has heavy tails and suits most data, and a few dozen real points should not overturn it.
	imaginedForWidth, imaginedForMixture = 2, 6
)

// kernelWidths set a point's blurs: each reaches about to the neighbour of a rank, times a share of that variance.
var kernelWidths = []struct {
	rank  int
	share float64
}{{2, 0.15}, {1, 1}, {4, 0.3}, {4, 1}, {16, 0.2}, {16, 1}, {64, 0.3}, {64, 2}}

// kernelEstimates are kernel density estimates, one for each of kernelWidths.
type kernelEstimates struct {
	// times has a row for each training point, and heldOut each estimate's log-densities.
	times   cloud.Cloud
	heldOut [][]float64
}

// kernelTimes gives each point its kernels' times. Neighbours are distinct places, since a point's own copies
// say nothing of how far the next new one will fall. It also returns those places' index.
func (f *fitter) kernelTimes() (times cloud.Cloud, index *neighbours.Index, err error) {
	places := f.unrollAll(f.points.Pick(f.distinct), f.shares)
	index, times = neighbours.New(places), cloud.New(f.points.Len(), len(kernelWidths))
	least, furthest := f.leastTime(), kernelWidths[len(kernelWidths)-1].rank
	for from := 0; from < places.Len(); from += mostFitted {
		some := index.Order()[from:min(from+mostFitted, places.Len())]
		if err := f.proceed("measuring the detail", float64(from)/float64(places.Len())); err != nil {
			return times, nil, err
		}
		err := parallel.For(f.ctx, len(some), 1024, func(_, from, to int) {
			searcher := index.NewSearcher()
			for _, i := range some[from:to] {
				nearest := searcher.Nearest(places.At(i), furthest+1)
				for j, width := range kernelWidths {
					reach := nearest[min(width.rank, len(nearest)-1)].Distance
					times.At(f.distinct[i])[j] = max(least, width.share*f.kernelTime(reach))
				}
			}
		})
		if err != nil {
			return times, nil, err
		}
	}
	for row, first := range f.firsts {
		copy(times.At(row), times.At(first))
	}
	return times, index, nil
}

func (f *fitter) leastTime() float64 { return max(f.grain, leastDetail/floats.Min(f.shares)) }

func (f *fitter) estimateByKernels() (*kernelEstimates, error) {
	times, index, err := f.kernelTimes()
	if err != nil {
		return nil, err
	}
	copies, logScale := make([]float64, f.points.Len()), -math.Log(float64(f.points.Len()))
	for _, first := range f.firsts {
		copies[first]++
	}
	for i, b := range f.blocks {
		logScale -= b.Dim / 2 * math.Log(2*math.Pi*f.shares[i])
	}
	k := &kernelEstimates{times: times, heldOut: make([][]float64, len(kernelWidths))}
	queries, searcher, dim := f.unrollAll(f.heldOut, f.shares), index.NewSearcher(), float64(f.Dim())
	for i := 0; i < queries.Len() && f.ctx.Err() == nil; i++ {
		nearest := searcher.Nearest(queries.At(i), kernelsSummed)
		for j := range kernelWidths {
			var sum float64
			for _, neighbour := range nearest {
				row := f.distinct[neighbour.Index]
				time := times.At(row)[j]
				if exponent := neighbour.Distance * neighbour.Distance / (2 * time); exponent < 2*exactMargin {
					sum += copies[row] * math.Exp(-exponent-dim/2*math.Log(time))
				}
			}
			k.heldOut[j] = append(k.heldOut[j], logScale+math.Log(sum))
		}
	}
	return k, f.ctx.Err()
}

// blendWith finds the shares of a mixture, first, and of the estimates that best explain the held-out points,
// from the mixture's log-densities of them. It also returns the blend's.
func (k *kernelEstimates) blendWith(mixture []float64) (shares, logDensity []float64) {
	imagined := slices.Repeat([]float64{imaginedForWidth}, 1+len(k.heldOut))
	imagined[0] = imaginedForMixture
	return blend(append([][]float64{mixture}, k.heldOut...), imagined)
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
