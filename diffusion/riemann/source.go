package riemann

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/parallel"
)

// A source hands out points of a standard space, each blurred by Brownian motion for a time that may be 0.
type source struct {
	process
	points cloud.Cloud
	// blurs holds a row of times for each point, and chances how often each column is used.
	blurs   cloud.Cloud
	chances []float64
	// grain is the variance of the finest detail that the points can show.
	grain float64
}

func (p process) exactly(points cloud.Cloud) source {
	return source{process: p, points: points, blurs: cloud.New(points.Len(), 1), chances: []float64{1}}
}

// newSource blurs only repeated points, to the grain, since a density has no atoms to give them.
func (p process) newSource(points cloud.Cloud) (source, error) {
	s := p.exactly(points)
	order := make([]int, points.Len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return slices.Compare(points.At(i), points.At(j)) })
	same := func(i, j int) bool { return slices.Equal(points.At(i), points.At(j)) }
	distinct := slices.CompactFunc(slices.Clone(order), same)
	if len(distinct) < 5 {
		return s, errors.New("there are fewer than 5 distinct points, so they have no density to learn")
	}
	s.grain = p.measureGrain(points.Pick(distinct))
	for k := 1; k < len(order); k++ {
		if same(order[k-1], order[k]) {
			s.blurs.Coords[order[k-1]], s.blurs.Coords[order[k]] = s.grain, s.grain
		}
	}
	return s, nil
}

// measureGrain is the variance of a kernel that spans a short gap, the tenth percentile, between
// distinct points. It stays within what a float32 network can resolve.
func (p process) measureGrain(distinct cloud.Cloud) float64 {
	unrolled := p.unrollAll(distinct)
	searcher, gaps := neighbours.New(unrolled).NewSearcher(), make([]float64, min(1024, distinct.Len()))
	for i := range gaps {
		gaps[i] = searcher.Nearest(unrolled.At(i*unrolled.Len()/len(gaps)), 2)[1].Distance
	}
	slices.Sort(gaps)
	return max(p.kernelTime(gaps[len(gaps)/10]), 1e-10)
}

// kernelTime is the time of a kernel that reaches about to a neighbour at the given distance.
func (p process) kernelTime(distance float64) float64 {
	return distance * distance / float64(2*p.Dim())
}

func (p process) unrollAll(points cloud.Cloud) cloud.Cloud {
	unrolled := cloud.New(points.Len(), p.unrolledWidth())
	for i := range points.Len() {
		p.unroll(unrolled.At(i), points.At(i))
	}
	return unrolled
}

// draw returns n blurred points, and takes every point as nearly as may be equally often.
func (s source) draw(n int, random *rand.Rand) cloud.Cloud {
	drawn, order := cloud.New(n, s.Width()), random.Perm(s.points.Len())
	for i := range n {
		row := order[i%len(order)]
		if blur := s.blurs.At(row)[pick(s.chances, random)]; blur > 0 {
			s.step(drawn.At(i), s.points.At(row), blur, random)
		}
		s.Exp(drawn.At(i), s.points.At(row), drawn.At(i))
	}
	return drawn
}

// blurRanks are the neighbours whose distances set a point's blurs.
var blurRanks = []int{1, 2, 4, 8, 16, 32, 64}

// blurred gives every point a blur for each of blurRanks, with the chances that best explain the
// held-out points, and returns their log-densities. fallback holds other log-densities of them,
// which cover for those that lie far from every point.
func (s source) blurred(ctx context.Context, heldOut cloud.Cloud, fallback []float64) (source, []float64, error) {
	const fallbackShare, reach = 0.01, 256
	unrolled := s.unrollAll(s.points)
	index := neighbours.New(unrolled)
	s.blurs = cloud.New(s.points.Len(), len(blurRanks))
	err := parallel.For(ctx, unrolled.Len(), 4096, func(_, from, to int) {
		searcher := index.NewSearcher()
		for _, i := range index.Order()[from:to] {
			nearest := searcher.Nearest(unrolled.At(i), slices.Max(blurRanks)+1)
			for j, rank := range blurRanks {
				s.blurs.At(i)[j] = max(s.grain, s.kernelTime(nearest[min(rank, len(nearest)-1)].Distance))
			}
		}
	})
	if err != nil {
		return s, nil, err
	}
	logDensities, queries, searcher := make([][]float64, len(blurRanks)), s.unrollAll(heldOut), index.NewSearcher()
	for i := range heldOut.Len() {
		nearest := searcher.Nearest(queries.At(i), reach)
		for j := range blurRanks {
			var sum float64
			for _, neighbour := range nearest {
				time := s.blurs.At(neighbour.Index)[j]
				sum += math.Exp(-(neighbour.Distance*neighbour.Distance/time + float64(s.Dim())*math.Log(2*math.Pi*time)) / 2)
			}
			own := math.Log((1 - fallbackShare) * sum / float64(s.points.Len()))
			logDensities[j] = append(logDensities[j], floats.LogSumExp([]float64{own, math.Log(fallbackShare) + fallback[i]}))
		}
	}
	chances, logDensity := blend(logDensities)
	s.chances = chances
	return s, logDensity, nil
}

// blend finds, by expectation–maximisation, the shares in which some densities best explain the
// same points, and the blend's log-density at each. One imagined point a density keeps all in use.
func blend(logDensities [][]float64) (shares, logDensity []float64) {
	shares = slices.Repeat([]float64{1 / float64(len(logDensities))}, len(logDensities))
	logDensity = make([]float64, len(logDensities[0]))
	terms := make([]float64, len(shares))
	for range 30 {
		counts := slices.Repeat([]float64{1}, len(shares))
		for i := range logDensity {
			for j, share := range shares {
				terms[j] = math.Log(share) + logDensities[j][i]
			}
			logDensity[i] = floats.LogSumExp(terms)
			for j, term := range terms {
				counts[j] += math.Exp(term - logDensity[i])
			}
		}
		floats.ScaleTo(shares, 1/floats.Sum(counts), counts)
	}
	return shares, logDensity
}
