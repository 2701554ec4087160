package schema

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// mostDecimals is the finest rounding that is looked for, and mostSteps the largest multiple of a
	// step that can be told from a number that was never rounded.
	mostDecimals, mostSteps = 9, 1e10
	// roundOff is the relative error that a few operations leave in a rounded number, as in 46.516999999999996.
	roundOff = 1e-14
	// leastForDivisor distinct values share a divisor by chance less than once in 200 times.
	leastForDivisor = 8
	// A spike holds at least spikeShare of the rows, leastSpike of them, and spikeRatio times as many as
	// the values next to it do on average.
	spikeShare, leastSpike, spikeRatio = 0.02, 8, 5
	// nearEnd is the share of a scale, such as 0 to 100, within which values must come to its end to show that it is one.
	nearEnd = 0.02
	// nearBound is the distance from a bound, in standard deviations, within which a blur of the data would cross it.
	nearBound = 0.5
)

// A spread is the sorted values of a column, without its gaps.
type spread []float64

func spreadOf(rows cloud.Cloud, j int) spread {
	values := make(spread, 0, rows.Len())
	for at := j; at < len(rows.Coords); at += rows.Dim {
		if value := rows.Coords[at]; !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

func (s spread) least() float64    { return s[0] }
func (s spread) greatest() float64 { return s[len(s)-1] }

func (s spread) deviation() float64 { return stat.PopStdDev(s, nil) }

// counts gives how often each distinct value occurs, in order.
func (s spread) counts() (counts []int) {
	for i, value := range s {
		if i == 0 || value != s[i-1] {
			counts = append(counts, 0)
		}
		counts[len(counts)-1]++
	}
	return counts
}

func (s spread) isWhole() bool {
	return !slices.ContainsFunc(s, func(value float64) bool { return value != math.Trunc(value) })
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}

// step is the unit that every value is a multiple of, or 0.
func (s spread) step(distinct int) float64 {
	size := max(-s.least(), s.greatest())
	if size > mostSteps && size < 1<<53 && s.isWhole() {
		return 1
	}
	for decimals := 0; decimals <= mostDecimals && size*math.Pow10(decimals) <= mostSteps; decimals++ {
		perUnit := int64(math.Pow10(decimals))
		divisor := s.divisor(float64(perUnit))
		if divisor == 0 {
			continue
		}
		if distinct < leastForDivisor && len(s) < leastRepeats*distinct {
			divisor = 1
		}
		return float64(divisor) / float64(perUnit)
	}
	return 0
}

// divisor is the greatest common one of the values times a scale, or 0 unless those are whole.
func (s spread) divisor(scale float64) (divisor int64) {
	for _, value := range s {
		scaled := value * scale
		whole := math.Round(scaled)
		if math.Abs(scaled-whole) > roundOff*math.Abs(scaled) {
			return 0
		}
		if divisor != 1 {
			divisor = gcd(divisor, int64(whole))
		}
	}
	return divisor
}

// spike is the commonest value, if it stands far above the two on either side.
func (s spread) spike(counts []int) *float64 {
	top := slices.Index(counts, slices.Max(counts))
	around := counts[max(top-2, 0):min(top+3, len(counts))]
	others := -counts[top]
	for _, count := range around {
		others += count
	}
	if counts[top] < leastSpike || float64(counts[top]) < spikeShare*float64(len(s)) || counts[top]*(len(around)-1) <= spikeRatio*others {
		return nil
	}
	// People favour round numbers, so many values inside the range stand above their neighbours.
	isRival := func(count int) bool { return 2*count > counts[top] }
	if len(around) == 5 && (slices.ContainsFunc(counts[:top], isRival) || slices.ContainsFunc(counts[top+1:], isRival)) {
		return nil
	}
	at := 0
	for _, count := range counts[:top] {
		at += count
	}
	return new(s[at])
}

// numberColumn describes a column of numbers.
func (s spread) numberColumn() Column {
	counts := s.counts()
	column := Column{Type: Number, Step: s.step(len(counts)), Spike: s.spike(counts)}
	least, greatest := s.least(), s.greatest()
	reaches := func(value, end float64) bool { return value <= end && value >= (1-nearEnd)*end }
	switch {
	case least >= 0:
		column.Low = new(0.0)
		for _, end := range []float64{1, 100} {
			if reaches(greatest, end) {
				column.High = &end
			}
		}
	case greatest <= 0:
		column.High = new(0.0)
	case reaches(-least, 1) && reaches(greatest, 1):
		column.Low, column.High = new(-1.0), new(1.0)
	}
	if column.Spike == nil {
		return column
	}
	// Values pile up at an end where they were cut off.
	spike := column.Round(*column.Spike)
	if *column.Spike == least {
		column.Low = &spike
	}
	if *column.Spike == greatest {
		column.High = &spike
	}
	column.Spike = &spike
	return column
}

// pressesOn reports whether the values come so near a bound of the column that a smooth model would cross it.
// Coordinates of unit vectors reach −1 and 1, so those bounds do not count.
func (s spread) pressesOn(c Column) bool {
	if c.Low != nil && *c.Low < 0 {
		return false
	}
	reach := nearBound * s.deviation()
	return c.Low != nil && s.least()-*c.Low < reach || c.High != nil && *c.High-s.greatest() < reach
}
