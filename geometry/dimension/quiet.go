package dimension

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/principal"
)

// A column of pure noise, given a unit of its own, would look like one more dimension. Only a shared unit tells
// the two apart, and the evidence for one is that several columns hold noise of one size.
const (
	// A quiet column spreads under quietShare as far as the second widest. That one column is wide may be its unit.
	quietShare = 0.25
	// Its correlations are all within chanceErrors standard errors of 0.
	chanceErrors = 5
	// So many quiet columns of one spread are a noise floor. Fewer must match the noise on the others,
	// within a factor of noiseMatch.
	fewestInFloor, noiseMatch = 3, 2
)

// chooseMetric finds units for the columns that do not depend on those of the file.
func chooseMetric(ctx context.Context, sample cloud.Cloud) (*metric, error) {
	m, err := widthMetric(ctx, sample)
	if err != nil || len(m.columns) == 0 {
		return m, err
	}
	noisy, err := m.noiseColumns(ctx, sample)
	if err != nil {
		return nil, err
	}
	m = m.without(noisy)
	m.noisy = noisy
	if len(m.columns) > mostCompared {
		return m, nil
	}
	correlations, err := m.correlations(ctx, sample)
	if err != nil {
		return nil, err
	}
	return m.withoutDependent(correlations), nil
}

// noiseColumns lists, in order, the columns that hold nothing but noise.
func (m *metric) noiseColumns(ctx context.Context, sample cloud.Cloud) ([]int, error) {
	if len(m.columns) < 3 {
		return nil, nil
	}
	values := principal.Transposed(sample)
	spreads := make([]float64, sample.Dim)
	for _, column := range m.columns {
		floats.Scale(1/m.unit[column], values.At(column))
		spreads[column] = m.unit[column] * stat.StdDev(values.At(column), nil)
	}
	widest := slices.Clone(m.columns)
	slices.SortStableFunc(widest, func(a, b int) int { return cmp.Compare(spreads[b], spreads[a]) })
	quiet := slices.DeleteFunc(slices.Clone(m.columns), func(column int) bool {
		return spreads[column] > quietShare*spreads[widest[1]] || !looksLikeNoise(values, column, widest)
	})
	if len(quiet) == 0 {
		return nil, nil
	}
	level := medianOf(quiet, func(column int) float64 { return spreads[column] })
	// A standard deviation of n normal values has the relative error 1/√(2n).
	tolerance := chanceErrors / math.Sqrt(2*float64(sample.Len()))
	floor := slices.DeleteFunc(slices.Clone(quiet), func(column int) bool {
		return math.Abs(spreads[column]/level-1) > tolerance
	})
	if len(floor) >= fewestInFloor {
		return slices.DeleteFunc(quiet, func(column int) bool { return spreads[column] > noiseMatch*level }), nil
	}
	rest, err := measureIn(ctx, InMemory(sample), m.without(quiet))
	if err != nil || rest.Noise == nil {
		return nil, ctx.Err()
	}
	return slices.DeleteFunc(quiet, func(column int) bool {
		return spreads[column] > noiseMatch**rest.Noise || noiseMatch*spreads[column] < *rest.Noise
	}), nil
}

// looksLikeNoise reports whether a column takes many values, and is uncorrelated with the next widest
// and narrowest and with the few widest of all.
func looksLikeNoise(values cloud.Cloud, column int, widest []int) bool {
	const compared = 8
	own, place := values.At(column), slices.Index(widest, column)
	beside := widest[max(0, place-compared/2):min(len(widest), place+compared/2+1)]
	for _, other := range slices.Concat(widest[:min(len(widest), compared)], beside) {
		correlation := math.Abs(stat.Correlation(own, values.At(other), nil))
		// A copy of noise is noise.
		if correlation > chanceErrors/math.Sqrt(float64(len(own))) && correlation < 1-dependentShare {
			return false
		}
	}
	sorted := slices.Sorted(slices.Values(own))
	return sorted[len(own)/4] < sorted[len(own)*3/4]
}
