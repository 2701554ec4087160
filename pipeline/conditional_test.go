package pipeline

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
)

// A slope is one of two modes. Its size is normal with deviation 1, and its height is normal round a line in the size.
type slope struct{ weight, size, height, rise float64 }

var slopes = []slope{{0.6, 3, -4, 1}, {0.4, 4, 4, -0.5}}

const slopeNoise = 0.5

// slopeRows have a height and a size, or a latitude, a longitude that depends on neither, and a size.
func slopeRows(n, dim int) cloud.Cloud {
	rows, random := cloud.New(n, dim), diffusion.Stream(1, 0)
	for _, row := range rows.Rows() {
		s, z := slopes[0], random.NormFloat64()
		if random.Float64() > s.weight {
			s = slopes[1]
		}
		row[1] = math.Remainder(178+2*random.NormFloat64(), 360)
		row[0], row[dim-1] = s.height+s.rise*z+slopeNoise*random.NormFloat64(), s.size+z
	}
	return rows
}

func TestTrainedModelsGiveAKnownMixturesConditionals(t *testing.T) {
	const size = 4.5
	var joint [2]float64
	for k, s := range slopes {
		joint[k] = s.weight * distuv.UnitNormal.Prob(size-s.size)
	}
	for dim, recipe := range map[int]Recipe{2: Flat{}, 3: Riemannian{Manifold: "s2,e1", Angles: space.LatLon, Components: 8}} {
		m, _ := learned(t, &pointfile.Table{Points: slopeRows(8000, dim)}, recipe, 400)
		given := must(must(models.AsConditional(m)).Given(t.Context(), []schema.Condition{{Column: dim - 1, Low: size, High: size}}))
		sampler := must(given.NewSampler(models.Request{}))
		rows := must(sampler.Sample(t.Context(), 1, 4000))
		for k, s := range slopes {
			var heights []float64
			for _, row := range rows.Rows() {
				if row[0]*s.height > 0 {
					heights = append(heights, row[0])
				}
			}
			mean, spread := stat.MeanStdDev(heights, nil)
			weightMiss := float64(len(heights))/float64(rows.Len()) - joint[k]/(joint[0]+joint[1])
			meanMiss, spreadMiss := (mean-s.height-s.rise*(size-s.size))/slopeNoise, spread/slopeNoise-1
			report := t.Logf
			if math.Abs(weightMiss) > 0.05 || math.Abs(meanMiss) > 0.25 || math.Abs(spreadMiss) > 0.15 {
				report = t.Errorf
			}
			const line = "%s in %d calls, mode %d: weight off by %.3f, mean by %.2f deviations, spread by a share of %.2f"
			report(line, m.Info().Kind, sampler.Evaluations, k, weightMiss, meanMiss, spreadMiss)
		}
	}
}
