package riemann

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
)

const (
	// likeVariances is the ratio up to which two blocks' variances count as alike, and share their kernels' widths.
	likeVariances = 10
	// leastGrain keeps a covariance on a unit sphere clear of rounding. On the globe it is 6 cm squared.
	leastGrain = 1e-16
	// scaleProbes is the number of points at which a scale is measured.
	scaleProbes = 1024
	// mostSearched bounds the coordinates that are searched for the grain, and so the time that it takes.
	mostSearched = 1 << 20
)

// scales say how finely some points lie, block by block. A place may be known to a street, and its depth to a mile.
type scales struct {
	// shares are the blocks' variances in a kernel of variance 1. They are 1 but for much tighter blocks.
	shares []float64
	// roundings are the variances that hide in the gaps between each block's own values.
	roundings []float64
	// grain is the variance of a kernel that spans a short gap between points.
	grain float64
}

func (p process) measureScales(points cloud.Cloud, distinct []int) scales {
	var s scales
	probed := p.unrollAll(points.Pick(evenly(distinct, scaleProbes)), nil)
	for _, b := range p.blocks {
		variance, rounding := measureBlock(b.Dim, columns(probed, b.UnrolledFrom, b.UnrolledTo))
		s.shares, s.roundings = append(s.shares, variance), append(s.roundings, rounding)
	}
	widest := floats.Max(s.shares)
	for i, variance := range s.shares {
		s.shares[i] = 1
		if variance > 0 {
			s.shares[i] = min(1, likeVariances*variance/widest)
		}
	}
	searched := points.Pick(evenly(distinct, mostSearched/p.Width()))
	s.grain = max(p.kernelTime(shortGap(p.unrollAll(searched, s.shares))), leastGrain/floats.Min(s.shares))
	return s
}

// measureBlock takes a block's unrolled points. The variance is that of a normal law whose closest pairs are as
// close as theirs, so it is a cluster's own where there are up to thirty. If all are equal, it is 0.
func measureBlock(dim float64, points cloud.Cloud) (variance, rounding float64) {
	const closest, partners = 0.03, 8
	_, distinct := firstCopies(points)
	if len(distinct) < 2 {
		return 0, math.Inf(1)
	}
	var squares []float64
	for i := range partners * points.Len() {
		// The stride is a large prime, so partners are far apart in a sorted file.
		other := (i*7919 + i/points.Len()) % points.Len()
		gap := floats.Distance(points.At(i%points.Len()), points.At(other), 2)
		if gap > 0 {
			squares = append(squares, gap*gap)
		}
	}
	if len(squares) > 0 {
		slices.Sort(squares)
		variance = squares[int(closest*float64(len(squares)))] / (2 * distuv.ChiSquared{K: dim}.Quantile(closest))
	}
	gap := shortGap(points.Pick(distinct))
	return variance, max(gap*gap/12, leastGrain)
}

// shortGap is the tenth percentile of the distances from distinct points to their nearest.
func shortGap(points cloud.Cloud) float64 {
	searcher, gaps := neighbours.New(points).NewSearcher(), make([]float64, min(scaleProbes, points.Len()))
	for i := range gaps {
		gaps[i] = searcher.Nearest(points.At(i*points.Len()/len(gaps)), 2)[1].Distance
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/10]
}

// times are the blocks' variances in a kernel of this variance.
func (s scales) times(variance float64) []float64 {
	return floats.ScaleTo(make([]float64, len(s.shares)), variance, s.shares)
}

// kernelTime is the time of a kernel that reaches about to a neighbour at the given distance.
func (p process) kernelTime(distance float64) float64 {
	return distance * distance / float64(2*p.Dim())
}

// unrollAll unrolls the points, and stretches each block so that a kernel with these shares, if any, is round.
func (p process) unrollAll(points cloud.Cloud, shares []float64) cloud.Cloud {
	unrolled := cloud.New(points.Len(), p.unrolledWidth())
	for i := range points.Len() {
		p.unroll(unrolled.At(i), points.At(i))
		for k, share := range shares {
			floats.Scale(1/math.Sqrt(share), p.blocks[k].Unrolled(unrolled.At(i)))
		}
	}
	return unrolled
}
