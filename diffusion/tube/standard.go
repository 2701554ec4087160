package tube

import (
	"math"

	"github.com/tubular/tubular/geometry/cloud"
)

// A plan may lose these shares of the fine-grained solutions' quality, each about twice the noise in
// its measurement. The distance to the nearest point is mostly the gap between points and hides
// much, so it gets less than the distance from a shape.
const (
	slicedLoss, offShapeLoss, offPointsLoss = 0.05, 0.08, 0.025
	smoothingLoss, spreadLoss               = 0.1, 0.03
)

// A standard is the quality that a plan must keep to be the default.
type standard struct {
	mostSliced float64
	// Samples much nearer to the shape than the data's own points are have been smoothed too much.
	mostOffShape, leastOffShape float64
	// spreads holds the spread of each column that matters, and zero for the others. The two
	// distances cannot see a narrow column shrink.
	spreads []float64
}

// newStandard takes the quality of the reference from pure noise, and that of the fine samples,
// which cross the window from the same particles as every plan and so share their luck.
func newStandard(j *judge, reference, fine Quality, fineSamples cloud.Cloud) standard {
	own := j.ownOffShape()
	s := standard{
		mostSliced:    (1 + slicedLoss) * max(reference.SlicedW1, fine.SlicedW1),
		mostOffShape:  (1 + offShapeLoss) * max(reference.OffShape, fine.OffShape),
		leastOffShape: (1 - smoothingLoss) * min(own, reference.OffShape, fine.OffShape),
		spreads:       fineSamples.Spreads(),
	}
	if j.data.Shape == nil {
		s.mostOffShape = (1 + offPointsLoss) * fine.OffShape
	}
	for column, spread := range j.data.Points.Spreads() {
		if !j.data.matters(spread) {
			s.spreads[column] = 0
		}
	}
	return s
}

func (s standard) keptBy(quality Quality, samples cloud.Cloud) bool {
	// float32 holds a model's coordinates no better than this.
	const rounding = 1e-6
	for j, spread := range samples.Spreads() {
		if s.spreads[j] > 0 && math.Abs(spread/s.spreads[j]-1) > spreadLoss {
			return false
		}
	}
	return quality.SlicedW1 <= s.mostSliced && quality.OffShape <= s.mostOffShape+rounding && quality.OffShape >= s.leastOffShape-rounding
}
