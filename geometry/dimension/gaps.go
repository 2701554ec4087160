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
	// Tangents of unlike lengths narrow the spread, but by no more than a factor of mostShortfall.
	mostShortfall = 2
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

// leastMargin keeps a count's interval from claiming more than that it is this whole number.
const leastMargin = 0.25

// From leastBlurred dimensions on, the normal of a closed surface can pass for a tangent.
const leastBlurred = 6

// interval allows for a tangent or two on the wrong side of the gap. A faint one may lie a tenth off.
func (g gap) interval() Interval {
	const faintError = 0.1
	dim, margin := float64(g.dim), leastMargin
	switch {
	case g.dim < leastBlurred:
	case g.clarity > ampleClarity:
		margin = 1
	default:
		margin = max(1, faintError*dim)
	}
	return Interval{dim - margin, dim + margin}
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
		case found.clarity < 1 || !standsOut(drops, dim) || beforeThinTangent(drops, dim, rank):
		case float64(dim) > mostShortfall*max(r.spread, r.growth)+growthMargin:
			return aboveNoise
		case r.explains(dim):
			return found
		case drops[dim-1] > math.Log(noiseDrop) && r.levelBeyond(dim):
			aboveNoise = found
		}
	}
	return aboveNoise
}

// explains reports whether so many tangents can account for the growth.
func (r *reading) explains(dim int) bool { return r.growth < mostGrowth*float64(dim)+growthMargin }

// From leastCapped dimensions on, most points of a solid lie near its edge.
const leastCapped = 5

// beforeThinTangent reports a modest drop with the real gap, or the end of the span, just after it. In many
// dimensions every point is at the edge of the data, and its neighbours form a cap that is thin in one direction.
// A solid ball's cap drops by up to e^thinnestCap there, and a sphere's by more.
func beforeThinTangent(drops []float64, dim, rank int) bool {
	const thinnestCap, nextShare = 1.1, 0.6
	if dim < leastCapped || drops[dim-1] > thinnestCap {
		return false
	}
	return dim+1 == rank || dim < len(drops) && drops[dim] > nextShare*drops[dim-1]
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
		rest := variances[min(dim, len(variances)):]
		sum := floats.Sum(rest)
		return sum * sum / (float64(len(rest))*floats.Dot(rest, rest) + math.SmallestNonzeroFloat64)
	})
}
