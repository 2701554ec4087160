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
	if err != nil {
		return m
	}
	for i, own := range m.narrow {
		if i >= len(shortened.narrow) || math.Abs(shortened.narrow[i].logPeak-own.logPeak) > 1e-3 {
			return m
		}
	}
	return shortened
}
