package phase

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
	"github.com/tubular/tubular/internal/kernel"
)

const (
	// mostPlainDim is the most coordinates in which distances are taken between the points themselves.
	// In more, all pairs of points are about equally far apart, and blurred samples are the nearest of all.
	mostPlainDim = 128
	// mostAxes bounds the principal axes of wider data. A Gaussian start shares the other variance evenly.
	mostAxes = 256
	// summaryAxes is the number of principal coordinates in a summary.
	summaryAxes = 8
)

// bandEnds are the numbers of the principal axes at which a summary's bands end. One more band has the rest.
var bandEnds = [...]int{24, 64}

// axesOf finds all the axes of narrow data, and the leading ones of wide.
func axesOf(ctx context.Context, points cloud.Cloud, most int) (cloud.Axes, error) {
	if points.Dim <= mostPlainDim {
		return points.PrincipalAxes()
	}
	return principal.Leading(ctx, points, most)
}

func (s Subject) summarised() bool { return s.Images || s.Denoiser.Dim() > mostPlainDim }

// summarise gives the points as distances see them. Images and wide points become eleven numbers: their
// first principal coordinates, and their lengths within three bands of the other axes, from coarse to fine.
// The first show a wrong mix of the data's kinds, and the lengths show blur and leftover noise.
// No two points get further apart.
func (s *study) summarise(points cloud.Cloud) cloud.Cloud {
	if !s.summarised() {
		return points
	}
	axes := s.axes.Directions.Head(bandEnds[len(bandEnds)-1])
	summaries, offset := cloud.New(points.Len(), summaryAxes+len(bandEnds)+1), make([]float64, points.Dim)
	for i, summary := range summaries.Rows() {
		floats.SubTo(offset, points.At(i), s.axes.Mean)
		bands, band := summary[summaryAxes:], 0
		for k := range axes.Len() {
			along := kernel.Dot(offset, axes.At(k))
			kernel.Axpy(offset, -along, axes.At(k))
			if k == bandEnds[band] {
				band++
			}
			if k < summaryAxes {
				summary[k] = along
			} else {
				bands[band] = math.Hypot(bands[band], along)
			}
		}
		bands[len(bandEnds)] = math.Sqrt(kernel.Dot(offset, offset))
	}
	return summaries
}

// marginalDistance is the root sum of squares of the Wasserstein distances along each coordinate, between
// two clouds of one size. It is a lower bound on the whole distance, whose floor falls as 1/√n in any dimension.
func marginalDistance(a, b cloud.Cloud, order int) float64 {
	n, total := a.Len(), 0.0
	first, second := make([]float64, n), make([]float64, n)
	for j := range a.Dim {
		for i := range n {
			first[i], second[i] = a.At(i)[j], b.At(i)[j]
		}
		slices.Sort(first)
		slices.Sort(second)
		total = math.Hypot(total, floats.Distance(first, second, float64(order)))
	}
	return total / math.Pow(float64(n), 1/float64(order))
}
