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
	// Cell is the width that one value stands for near Densest: the column's step, or a sliver. It grows far from there.
	Cell    float64 `json:"cell"`
	Densest float64 `json:"densest"`
	// Atoms are the values that many rows share, where a cell is not one of the column's steps.
	Atoms []float64 `json:"atoms,omitempty"`
	// Turn is an angle's period, or 0. Its circle is opened at Cut, and all of the above counts on from there.
	Turn float64 `json:"turn,omitempty"`
	Cut  float64 `json:"cut,omitempty"`
}

const (
	// sliver is a cell's least share of the spread, and of its distance from the densest values.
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
	m := Marginal{Turn: column.Turn}
	if m.Turn > 0 {
		sorted = m.openCircle(sorted)
	}
	m.chooseCell(column.Step, slices.Compact(slices.Clone(sorted)))
	m.chooseSmoothScale(sorted)
	m.placeKnots(column, sorted)
	return m
}

// chooseCell goes by the narrowest tenth of the distinct values, so that neither a wild value nor a long tail blurs them.
func (m *Marginal) chooseCell(step float64, distinct []float64) {
	const parts = 10
	count, narrowest := 1+len(distinct)/parts, 0.0
	m.Densest = distinct[0]
	for from := 0; from+count < len(distinct); from += count {
		width := distinct[from+count] - distinct[from]
		if narrowest == 0 || width < narrowest {
			narrowest, m.Densest = width, distinct[from+count/2]
		}
	}
	// A cell must be wider than float64's rounding of its value.
	m.Cell = max(step, sliver*parts*narrowest, 1e-13*math.Abs(m.Densest), 1e-300)
}

// cell is the width that a value stands for. A narrower one's chance would be lost to rounding.
func (m *Marginal) cell(value float64) float64 { return max(m.Cell, sliver*math.Abs(value-m.Densest)) }

// edges are those of the cells from one value to another.
func (m *Marginal) edges(from, to float64) (low, high float64) {
	return from - m.cell(from)/2, to + m.cell(to)/2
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
	median := values[len(values)/2]
	m.Center, m.Scale = center, max(deviation, m.cell(median)*m.slope(median))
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
	n := len(sorted)
	common := max(leastRepeats, int(leastRepeatShare*float64(n)))
	pool := max(int(math.Sqrt(float64(n))), n/256)
	pooled, total := 0, 0.0
	addKnot := func(at float64) {
		// Neighbouring cells share an edge, but for rounding.
		if len(m.Knots) == 0 || at > m.Knots[len(m.Knots)-1]+m.cell(at)/4 {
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
			below, above := m.edges(value, value)
			addKnot(below)
			pooled += to - from
			addKnot(above)
			if m.cell(value) > column.Step {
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
	if m.Turn > 0 && sorted[last]-sorted[0] > wholeCircle*m.Turn {
		low, high = m.Cut, m.Cut+m.Turn
	}
	return m.edges(min(column.Round(low), sorted[0]), max(column.Round(high), sorted[last]))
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
	k, _ := slices.BinarySearch(m.Atoms, value-m.cell(value))
	if k == len(m.Atoms) || m.Atoms[k] > value+m.cell(value) {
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
