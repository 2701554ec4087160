package dimension

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The variances of a neighbourhood drop after the last tangent. They also drop after a factor that outweighs
// the others, and after the last direction that curvature reaches, so a gap must agree with the distances too.
const (
	// membersPerTangent points show a direction's variance well enough to compare it.
	membersPerTangent = 3
	// A variance under roundingShare of the largest is rounding.
	roundingShare = 1e-12
	// d tangents explain a growth of up to mostGrowth·d + growthMargin, which curvature can reach.
	mostGrowth, growthMargin = 1.3, 0.4
	// Tangents of unlike lengths lower the estimate, but by no more than a factor of mostShortfall.
	mostShortfall = 1.6
	// Beyond a drop by noiseDrop, variances that are level, taking levelShare of the directions, are noise.
	// Loud noise sets the growth, so there it says nothing.
	noiseDrop, levelShare = 5, 0.5
	// A drop stands out if its log is over standOut times that of the drops just before and after it.
	standOut = 2.5
)

// A gap is a drop in the variances after the first dim. Its zero value stands for none.
type gap struct {
	dim int
	// clarity is the log of the drop, over the least that counts.
	clarity float64
}

// leastDrop is the log of the least drop after dim variances that counts. Its first term is the drop in a spectrum
// that falls as a power of the index, as real data's does. The second is that by chance among so many members.
func leastDrop(dim, members int) float64 {
	return 1.5/math.Pow(float64(dim), 0.7) + 2/math.Sqrt(float64(members))
}

// profile holds the median, over the spectra, of the log of each variance's ratio to the next.
func profile(spectra [][]float64) []float64 {
	size := math.MaxInt
	for _, variances := range spectra {
		size = min(size, len(variances))
	}
	drops := make([]float64, size-1)
	for j := range drops {
		drops[j] = math.Log(medianOf(spectra, func(variances []float64) float64 {
			floor := roundingShare*variances[0] + math.SmallestNonzeroFloat64
			return max(variances[j], floor) / max(variances[j+1], floor)
		}))
	}
	return drops
}

// findTangent returns the first gap that the distances agree with, or else one above a floor of noise.
func (r *reading) findTangent(rank int) gap {
	if len(r.spectra) == 0 {
		return gap{}
	}
	drops := profile(r.spectra)
	var aboveNoise gap
	for dim := 1; dim <= min(r.members/membersPerTangent, len(drops), rank-1); dim++ {
		found := gap{dim, drops[dim-1] / leastDrop(dim, r.members)}
		switch {
		case found.clarity < 1 || !standsOut(drops, dim):
		case float64(dim) > mostShortfall*r.estimate+growthMargin:
			return aboveNoise
		case r.growth < mostGrowth*float64(dim)+growthMargin:
			return found
		case drops[dim-1] > math.Log(noiseDrop) && r.levelBeyond(dim):
			aboveNoise = found
		}
	}
	return aboveNoise
}

// standsOut tells a gap from a steep slope.
func standsOut(drops []float64, dim int) bool {
	const compared = 3
	before := slices.Clone(drops[max(0, dim-1-compared) : dim-1])
	return len(before) == 0 || drops[dim-1] > standOut*median(before)
}

// levelBeyond reports whether the variances after the first dim are about equal.
func (r *reading) levelBeyond(dim int) bool {
	return levelShare < medianOf(r.spectra, func(variances []float64) float64 {
		rest := variances[dim:]
		sum := floats.Sum(rest)
		return sum * sum / (float64(len(rest))*floats.Dot(rest, rest) + math.SmallestNonzeroFloat64)
	})
}
