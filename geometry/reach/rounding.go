package reach

import (
	"math"
	"strconv"
	"strings"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// Coordinates with fewer significant digits than fewestDigits are taken to be exact, as on a lattice.
	fewestDigits, mostDigits = 4, 8
	// digitProbes is about the number of coordinates whose digits are counted.
	digitProbes = 400
)

// roundingError is the deviation that rounding to some significant digits left in the largest
// coordinates, or 0 if they were not so rounded. It is ten times smaller in the next decade down,
// so the noise of most points says little about that of the rest.
func roundingError(points cloud.Cloud) float64 {
	digits, largest := 0, 0.0
	for _, v := range points.Coords {
		largest = max(largest, math.Abs(v))
	}
	for i := range min(points.Len(), 1+digitProbes/points.Dim) {
		for _, v := range points.At(i * points.Len() / min(points.Len(), 1+digitProbes/points.Dim)) {
			mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(v), 'e', -1, 64), "e")
			digits = max(digits, len(mantissa)-1)
		}
	}
	if digits < fewestDigits || digits > mostDigits {
		return 0
	}
	// A largest coordinate of exactly 1 was rounded in the decade below.
	return math.Pow(10, math.Ceil(math.Log10(largest))-float64(digits)) / math.Sqrt(12)
}
