package riemann

import (
	"errors"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/kernel"
)

// A source hands out points of a standard space, each blurred by Brownian motion for times that may be 0.
type source struct {
	process
	points cloud.Cloud
	// firsts gives, for each point, the first one that equals it, and distinct lists those firsts.
	firsts, distinct []int
	blurs            []blur
	// smooth, if set, gives smoothShare of the draws in place of the points.
	smooth      *Mixture
	smoothShare float64
}

// A blur gives each point a choice of times, on some of the blocks.
type blur struct {
	// times has a row for each point, and chances says how often each column is used.
	times   cloud.Cloud
	chances []float64
	// shares multiply the time on each block, from number firstBlock on.
	shares     []float64
	firstBlock int
	// A row that repeats an earlier one takes repeatTime instead, with repeatChance.
	repeats                  []bool
	repeatChance, repeatTime float64
}

// drawBlur writes a time for each block of a point.
func (s source) drawBlur(dst []float64, row int, random *rand.Rand) {
	clear(dst)
	for _, b := range s.blurs {
		time := b.times.At(row)[kernel.Pick(b.chances, random)]
		if b.repeatChance > 0 && b.repeats[row] && random.Float64() < b.repeatChance {
			time = b.repeatTime
		}
		floats.ScaleTo(dst[b.firstBlock:][:len(b.shares)], time, b.shares)
	}
}

// draw returns n blurred points, and takes every point as nearly as may be equally often.
func (s source) draw(n int, random *rand.Rand) cloud.Cloud {
	drawn, order := cloud.New(n, s.Width()), random.Perm(s.points.Len())
	times := make([]float64, len(s.blocks))
	smooth := int(s.smoothShare * float64(n))
	for i := range n {
		if (i+1)*smooth/n > i*smooth/n {
			s.smooth.draw(drawn.At(i), random)
			continue
		}
		row := order[(i-i*smooth/n)%len(order)]
		s.drawBlur(times, row, random)
		s.stepEach(drawn.At(i), s.points.At(row), times, random)
		s.Exp(drawn.At(i), s.points.At(row), drawn.At(i))
	}
	return drawn
}

var errFewPoints = errors.New("there are fewer than 5 distinct points, so they have no density to learn")

// newSource measures the points' scales, and blurs repeated points to the grain, since a density has no atoms to
// give them. All copies of a point also move by one such step, or their mean would give the point away.
func (p process) newSource(points cloud.Cloud, random *rand.Rand) (source, scales, error) {
	firsts, distinct := firstCopies(points)
	if len(distinct) < 5 {
		return source{}, scales{}, errFewPoints
	}
	measured := p.measureScales(points, distinct)
	twins := blur{times: cloud.New(points.Len(), 1), chances: []float64{1}, shares: measured.shares}
	if len(distinct) < points.Len() {
		points = points.Clone()
	}
	move, times := make([]float64, p.Width()), measured.times(measured.grain)
	for row, first := range firsts {
		if row == first {
			continue
		}
		if twins.times.Coords[first] == 0 {
			p.stepEach(move, points.At(first), times, random)
			p.Exp(points.At(first), points.At(first), move)
		}
		copy(points.At(row), points.At(first))
		twins.times.Coords[row], twins.times.Coords[first] = measured.grain, measured.grain
	}
	return source{process: p, points: points, firsts: firsts, distinct: distinct, blurs: []blur{twins}}, measured, nil
}

// firstCopies gives, for each point, the first one that equals it, and lists those firsts.
// It goes by a hash, since a chance match would only blur one more point.
func firstCopies(points cloud.Cloud) (firsts, distinct []int) {
	seen := make(map[uint64]int, points.Len())
	for row := range points.Len() {
		var hash uint64
		for _, value := range points.At(row) {
			// Adding 0 turns −0 into 0.
			hash = bits.RotateLeft64((hash^math.Float64bits(value+0))*0x9e3779b97f4a7c15+1, 29)
		}
		first, known := seen[hash]
		if !known {
			first, seen[hash], distinct = row, row, append(distinct, row)
		}
		firsts = append(firsts, first)
	}
	return firsts, distinct
}

// evenly returns at most n of the rows, spread evenly through them.
func evenly(rows []int, n int) []int {
	picked := make([]int, min(n, len(rows)))
	for i := range picked {
		picked[i] = rows[i*len(rows)/len(picked)]
	}
	return picked
}

// columns copies some of the points' coordinates.
func columns(points cloud.Cloud, from, to int) cloud.Cloud {
	part := cloud.New(points.Len(), to-from)
	for i := range points.Len() {
		copy(part.At(i), points.At(i)[from:to])
	}
	return part
}

// blend finds, by expectation–maximisation, the shares in which some densities best explain the same
// points, and the blend's log-density at each. Imagined points keep all in use: so many for each density.
func blend(logDensities [][]float64, imagined []float64) (shares, logDensity []float64) {
	const passes = 30
	shares = slices.Repeat([]float64{1 / float64(len(logDensities))}, len(logDensities))
	logDensity = make([]float64, len(logDensities[0]))
	terms := make([]float64, len(shares))
	for range passes {
		counts := slices.Clone(imagined)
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
