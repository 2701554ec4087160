package masked

import (
	"errors"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/schema"
)

// A Marginal holds the two scales on which a number is predicted. On the smooth one, relations between
// columns are simple. On the other, its score, the column is logistic whatever its spikes and cliffs.
type Marginal struct {
	// The smooth scale is (g(x) − Center)/Scale. g is log x above LogFrom and a line below, or x if that is 0.
	LogFrom float64 `json:"log_from,omitempty"`
	Center  float64 `json:"center"`
	Scale   float64 `json:"scale"`
	// The distribution function rises linearly through Shares at Knots. The end knots bound every sample.
	Knots  []float64 `json:"knots"`
	Shares []float64 `json:"shares"`
	// Cell is the width that one value stands for: the column's step, or a sliver.
	Cell float64 `json:"cell"`
	// Atoms are the values that many rows share, where the column is not rounded.
	Atoms []float64 `json:"atoms,omitempty"`
}

const (
	// sliver is a cell's share of the spread, where values are not rounded.
	sliver = 1e-6
	// A value gets a cell of its own if so many rows have it, and so large a share of them.
	leastRepeats, leastRepeatShare = 8, 1e-3
	// emptyRows is the weight of a stretch between two cells that no row fell in.
	emptyRows = 0.05
	// logHandicap is the fit, in nats a row, that a logarithm may lose: it makes products of columns linear.
	logHandicap = 0.1
	// mostLogit bounds a score, at a share of six in a million.
	mostLogit = 12
	// logisticSpread is the standard deviation of the standard logistic law, π/√3.
	logisticSpread = 1.8137993642342178
)

// newMarginal takes a column's values in order, at least one.
func newMarginal(column schema.Column, sorted []float64) Marginal {
	m := Marginal{Cell: column.Step}
	if m.Cell == 0 {
		width := sorted[len(sorted)-1] - sorted[0]
		// A cell must be wider than float64's rounding of its value.
		m.Cell = max(sliver*width, 1e-13*math.Abs(sorted[0]), 1e-13*math.Abs(sorted[len(sorted)-1]), 1e-300)
	}
	m.chooseSmoothScale(sorted)
	m.placeKnots(column, sorted)
	return m
}

func (m *Marginal) chooseSmoothScale(sorted []float64) {
	// The outer half percents are left out, so that a mistyped value sets nothing.
	trim := len(sorted) / 200
	bulk := sorted[trim : len(sorted)-trim]
	plain := *m
	plainFit := plain.standardise(bulk)
	firstPositive := sort.Search(len(bulk), func(i int) bool { return bulk[i] > 0 })
	if sorted[0] >= 0 && firstPositive < len(bulk) && bulk[0] < bulk[len(bulk)-1] {
		m.LogFrom = bulk[firstPositive]
		if m.standardise(bulk) > plainFit-logHandicap {
			return
		}
	}
	*m = plain
}

// standardise sets the centre and scale, and returns the values' mean log-density under that normal law, but for a constant.
func (m *Marginal) standardise(values []float64) float64 {
	m.Center, m.Scale = 0, 1
	bent, logSlope := make([]float64, len(values)), 0.0
	for i, value := range values {
		bent[i] = m.smooth(value)
		logSlope += math.Log(m.slope(value)) / float64(len(values))
	}
	center, deviation := stat.PopMeanStdDev(bent, nil)
	m.Center, m.Scale = center, max(deviation, m.Cell*m.slope(values[len(values)/2]))
	return logSlope - math.Log(m.Scale)
}

func (m *Marginal) smooth(x float64) float64 {
	switch {
	case m.LogFrom == 0:
	case x < m.LogFrom:
		x = x/m.LogFrom - 1
	default:
		x = math.Log(x / m.LogFrom)
	}
	return (x - m.Center) / m.Scale
}

func (m *Marginal) slope(x float64) float64 {
	if m.LogFrom == 0 {
		return 1 / m.Scale
	}
	return 1 / (m.Scale * max(x, m.LogFrom))
}

func (m *Marginal) fromSmooth(z float64) float64 {
	z = m.Center + m.Scale*z
	switch {
	case m.LogFrom == 0:
		return z
	case z < 0:
		return m.LogFrom * (z + 1)
	}
	return m.LogFrom * math.Exp(min(z, 700))
}

// placeKnots gives each common value its own cell, and pools the others by about √n rows, or fewer in the tails.
func (m *Marginal) placeKnots(column schema.Column, sorted []float64) {
	n, half := len(sorted), m.Cell/2
	common := max(leastRepeats, int(leastRepeatShare*float64(n)))
	pool := max(int(math.Sqrt(float64(n))), n/256)
	pooled, total := 0, 0.0
	addKnot := func(at float64) {
		// Neighbouring cells share an edge, but for rounding.
		if len(m.Knots) == 0 || at > m.Knots[len(m.Knots)-1]+half/2 {
			total += max(float64(pooled), emptyRows)
			m.Knots, m.Shares, pooled = append(m.Knots, at), append(m.Shares, total), 0
		}
	}
	low, high := m.ends(column, sorted, common)
	addKnot(low)
	for from := 0; from < n; {
		value := sorted[from]
		to := from + sort.Search(n-from, func(k int) bool { return sorted[from+k] > value })
		if to-from >= common {
			addKnot(value - half)
			pooled += to - from
			addKnot(value + half)
			if column.Step == 0 {
				m.Atoms = append(m.Atoms, value)
			}
		} else if pooled += to - from; to < n && pooled >= min(pool, max(2, min(to, n-to)/2)) {
			addKnot((value + sorted[to]) / 2)
		}
		from = to
	}
	addKnot(high)
	for k := range m.Shares {
		m.Shares[k] /= total + emptyRows
	}
}

// ends lie one typical gap beyond the extreme values, unless a bound or a common value stops the column there.
func (m *Marginal) ends(column schema.Column, sorted []float64, common int) (low, high float64) {
	last := len(sorted) - 1
	inward := min(common-1, last)
	low = sorted[0] - (sorted[inward]-sorted[0])/float64(max(inward, 1))
	high = sorted[last] + (sorted[last]-sorted[last-inward])/float64(max(inward, 1))
	return min(column.Round(low), sorted[0]) - m.Cell/2, max(column.Round(high), sorted[last]) + m.Cell/2
}

func (m *Marginal) check() error {
	increasing := func(values []float64) bool {
		return len(values) > 1 && slices.IsSorted(values) && len(slices.Compact(slices.Clone(values))) == len(values)
	}
	if len(m.Knots) != len(m.Shares) || !increasing(m.Knots) || !increasing(m.Shares) || !(m.Scale > 0 && m.Cell > 0 && m.LogFrom >= 0) {
		return errors.New("a column needs rising knots and shares, and a positive scale and cell")
	}
	return nil
}

// atomAt returns the atom in whose cell a value lies.
func (m *Marginal) atomAt(value float64) (atom float64, found bool) {
	k, _ := slices.BinarySearch(m.Atoms, value-m.Cell)
	if k == len(m.Atoms) || m.Atoms[k] > value+m.Cell {
		return value, false
	}
	return m.Atoms[k], true
}

// support is the span that samples keep to.
func (m *Marginal) support() (low, high float64) { return m.Knots[0], m.Knots[len(m.Knots)-1] }

func (m *Marginal) score(x float64) float64 {
	share := interpolate(m.Knots, m.Shares, x)
	return min(max(math.Log(share/(1-share)), -mostLogit), mostLogit) / logisticSpread
}

func (m *Marginal) fromScore(score float64) float64 {
	return interpolate(m.Shares, m.Knots, sigmoid(logisticSpread*score))
}

// interpolate is constant beyond the ends.
func interpolate(from, to []float64, x float64) float64 {
	k, _ := slices.BinarySearch(from, x)
	switch k {
	case 0:
		return to[0]
	case len(from):
		return to[k-1]
	}
	return to[k-1] + (to[k]-to[k-1])*(x-from[k-1])/(from[k]-from[k-1])
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
