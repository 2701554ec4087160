package masked

import (
	"errors"
	"math"
	"slices"

	"github.com/tubular/tubular/geometry/schema"
)

// An Encoding is what is fitted before the network: how rows become its features, and its outputs laws.
type Encoding struct {
	Columns []schema.Column `json:"-"`
	// Marginals has an entry for each number or time, and Frequencies one for each label of each other column.
	Marginals   []Marginal `json:"marginals"`
	Frequencies []float64  `json:"frequencies"`
	Gaussian    *Gaussian  `json:"gaussian"`
	// Apart lists pairs of labels, by their places in Frequencies, that never go together.
	Apart [][2]int `json:"apart,omitempty"`
	// Order lists the columns as they are drawn.
	Order []int `json:"order"`

	slots []slot
	// excludes lists, for a label, those that are Apart from it.
	excludes map[int][]int
	// Coordinates counts the Gaussian's, and features the network's inputs.
	coordinates, features int
}

// A slot is a column's place in the arrays.
type slot struct {
	// labels is 0 for a number.
	labels int
	// index is that of a number's Marginal, or of the first of the labels' Frequencies.
	index int
	// feature is the first of the column's. coordinate is its first in the Gaussian, or −1.
	feature, coordinate int
}

// Components is the number of logistic laws in a number's prediction. The first half lie on its smooth
// scale, and the others on its score.
const Components = 8

// The features of a number. A label has whether it is known, and then its indicators or their means.
const (
	isKnown = iota
	smoothValue
	scoreValue
	surprise
	logSpread
	crowding
	waveSine
	waveCosine
	numberFeatures
)

// Labels join the Gaussian while a column has few, and until it is this large: a sweep costs the cube.
const mostGaussianLabels, mostCoordinates = 24, 96

// Prepare lays out an encoding from a file, or says what it lacks.
func (e *Encoding) Prepare() error {
	numbers, labels := e.layOut()
	switch g := e.Gaussian; {
	case len(e.Columns) == 0 || len(e.Marginals) != numbers || len(e.Frequencies) != labels:
		return errors.New("its columns and their laws disagree")
	case g == nil || len(g.Mean) != e.coordinates || len(g.Covariance) != e.coordinates*e.coordinates:
		return errors.New("its columns and its Gaussian disagree")
	case !slices.Equal(slices.Sorted(slices.Values(e.Order)), firstIndices(len(e.Columns))):
		return errors.New("its order does not list each column once")
	case slices.ContainsFunc(e.Columns, func(c schema.Column) bool { return c.Type == schema.Label && len(c.Labels) == 0 }):
		return errors.New("a column of labels has none")
	}
	e.excludes = map[int][]int{}
	for _, pair := range e.Apart {
		e.excludes[pair[0]] = append(e.excludes[pair[0]], pair[1])
		e.excludes[pair[1]] = append(e.excludes[pair[1]], pair[0])
	}
	for _, marginal := range e.Marginals {
		if err := marginal.check(); err != nil {
			return err
		}
	}
	return nil
}

// layOut gives the numbers the Gaussian's first coordinates.
func (e *Encoding) layOut() (numbers, labels int) {
	e.slots, e.features, e.coordinates = nil, 0, 0
	for _, column := range e.Columns {
		if column.Type != schema.Label {
			e.coordinates++
		}
	}
	for _, column := range e.Columns {
		s := slot{index: numbers, feature: e.features, coordinate: numbers}
		if column.Type != schema.Label {
			numbers, e.features = numbers+1, e.features+numberFeatures
			e.slots = append(e.slots, s)
			continue
		}
		s.labels, s.index, s.coordinate = len(column.Labels), labels, -1
		if s.labels <= mostGaussianLabels && e.coordinates+s.labels <= mostCoordinates {
			s.coordinate, e.coordinates = e.coordinates, e.coordinates+s.labels
		}
		labels, e.features = labels+s.labels, e.features+1+s.labels
		e.slots = append(e.slots, s)
	}
	return numbers, labels
}

// Features is the width of the network's input.
func (e *Encoding) Features() int { return e.features }

// Outputs is the width of the network's output. For all the numbers' components it has their logits, then
// their centres, then the logarithms of their widths; and then a logit for each label.
func (e *Encoding) Outputs() int { return 3*Components*len(e.Marginals) + len(e.Frequencies) }

// LabelCounts gives the number of labels in each column that has them.
func (e *Encoding) LabelCounts() (counts []int) {
	for _, s := range e.slots {
		if s.labels > 0 {
			counts = append(counts, s.labels)
		}
	}
	return counts
}

// A state is a row that is partly known, as the network and the Gaussian see it.
type state struct {
	row, features, coordinates []float64
	known                      []bool
	// predicted holds what the Gaussian made of each coordinate, and spread its deviation.
	predicted, spread []float64
}

func (e *Encoding) newStates(n int) []state {
	numbers := make([]float64, n*(len(e.Columns)+e.features+3*e.coordinates))
	flags, states := make([]bool, n*e.coordinates), make([]state, n)
	take := func(count int) (part []float64) {
		part, numbers = numbers[:count:count], numbers[count:]
		return part
	}
	for i := range states {
		states[i] = state{take(len(e.Columns)), take(e.features), take(e.coordinates), flags[i*e.coordinates:][:e.coordinates], take(e.coordinates), take(e.coordinates)}
		e.forget(&states[i])
	}
	return states
}

func (e *Encoding) forget(s *state) {
	for j := range s.row {
		s.row[j] = math.NaN()
	}
	clear(s.features)
	clear(s.known)
	clear(s.coordinates)
}

// mostFeature bounds the features, so that a wild value cannot throw the network.
const mostFeature = 6

// farthest bounds a place on any scale, within what float32 can still multiply.
const farthest = 1e9

func clip(x float64) float64 { return min(max(x, -mostFeature), mostFeature) }

// reveal makes a cell known, unless its value is a gap.
func (e *Encoding) reveal(s *state, column int, value float64) {
	if math.IsNaN(value) {
		return
	}
	at := e.slots[column]
	features := s.features[at.feature:]
	s.row[column], features[isKnown] = value, 1
	if at.labels > 0 {
		clear(features[1 : 1+at.labels])
		features[1+int(value)] = 1
		for k := 0; k < at.labels && at.coordinate >= 0; k++ {
			s.coordinates[at.coordinate+k], s.known[at.coordinate+k] = features[1+k], true
		}
		return
	}
	m := &e.Marginals[at.index]
	value = m.unwrap(value)
	below, above := m.edges(value, value)
	smooth, low, high := m.smooth(value), m.score(below), m.score(above)
	s.coordinates[at.coordinate], s.known[at.coordinate] = clip(smooth/2)*2, true
	features[smoothValue], features[scoreValue], features[logSpread] = clip(smooth), (low+high)/2, 0
	// A value that is commoner than its neighbours takes more of the score than of the smooth scale.
	if _, isAtom := m.atomAt(value); isAtom || e.Columns[column].Step > 0 {
		features[crowding] = clip(math.Log((high-low)/(m.cell(value)*m.slope(value))+1e-3)) / 2
	}
	features[waveSine], features[waveCosine] = math.Sincos(e.phase(column, value, smooth))
}

// phase goes round once a year for a time, which gives the seasons, and else every two deviations.
func (e *Encoding) phase(column int, value, smooth float64) float64 {
	const year = 365.2425 * 86_400
	if e.Columns[column].Type == schema.Time {
		return 2 * math.Pi * value / year
	}
	// Far beyond the features' bounds, a wild value could overflow.
	return math.Pi * min(max(smooth, -farthest), farthest)
}

// regress fills in the features that depend on the other cells.
func (e *Encoding) regress(s *state, g *Gaussian, r *regression) {
	r.given(g, s.known)
	r.apply(s.predicted, s.coordinates)
	copy(s.spread, r.spread)
	for _, at := range e.slots {
		features, k := s.features[at.feature:], at.coordinate
		switch known := features[isKnown] == 1; {
		case k < 0 || (at.labels > 0 && known):
		case at.labels > 0:
			copy(features[1:], s.predicted[k:k+at.labels])
		case known:
			features[surprise] = s.predicted[k] / math.Sqrt(1+s.predicted[k]*s.predicted[k]/16)
		default:
			features[smoothValue], features[logSpread] = clip(s.predicted[k]), r.logSpread[k]/3
		}
	}
}

func firstIndices(n int) []int {
	indices := make([]int, n)
	for i := range indices {
		indices[i] = i
	}
	return indices
}
