package riemann

import (
	"math"
	"slices"
	"strconv"
)

// Shortened is the mixture with its covariances cut to six digits, which halves its file in many
// dimensions. A mixture that needs the other digits is returned as it is.
func (m *Mixture) Shortened() *Mixture {
	components := slices.Clone(m.components)
	for k := range components {
		covariance := slices.Clone(components[k].Covariance)
		for i, v := range covariance {
			covariance[i], _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 6, 64), 64)
		}
		components[k].Covariance = covariance
	}
	shortened, err := NewMixture(m.Space, components)
	if err != nil || !m.hasPeaksOf(shortened) {
		return m
	}
	return shortened
}

func (m *Mixture) hasPeaksOf(other *Mixture) bool {
	return slices.EqualFunc(m.narrow, other.narrow, func(a, b atom) bool { return math.Abs(a.logPeak-b.logPeak) < 1e-3 }) &&
		slices.EqualFunc(m.factors, other.factors, func(a, b factorMixture) bool { return a.hasPeaksOf(b.Mixture) })
}
