package masked

import (
	"cmp"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/schema"
)

// A frame is one of a number's two scales, centred and scaled as the Gaussian predicts.
type frame struct {
	*Marginal
	onScore        bool
	center, spread float64
}

// leastScoreSpread keeps a frame open where the Gaussian predicts a value outside the column's support.
const leastScoreSpread = 0.01

func (e *Encoding) frames(s *state, column int) [2]frame {
	at := e.slots[column]
	m, mean, spread := &e.Marginals[at.index], s.predicted[at.coordinate], s.spread[at.coordinate]
	low, high := m.score(m.fromSmooth(mean-spread)), m.score(m.fromSmooth(mean+spread))
	return [2]frame{{m, false, mean, spread}, {m, true, (low + high) / 2, max((high-low)/2, leastScoreSpread)}}
}

func (f frame) place(value float64) float64 {
	if f.onScore {
		return (f.score(value) - f.center) / f.spread
	}
	return (f.smooth(value) - f.center) / f.spread
}

func (f frame) value(place float64) float64 {
	if f.onScore {
		return f.fromScore(f.center + f.spread*place)
	}
	return f.fromSmooth(f.center + f.spread*place)
}

// A law is the network's prediction of one cell.
type law struct {
	column schema.Column
	// weights are the chances of the labels, or of a number's logistic components.
	weights            []float64
	frames             [2]frame
	centers, logWidths []float64
}

// lawOf reads the column's part of the network's outputs. The law keeps its weights in scratch.
func (e *Encoding) lawOf(s *state, column int, outputs, scratch []float64) law {
	at, block := e.slots[column], Components*len(e.Marginals)
	l := law{column: e.Columns[column]}
	if at.labels > 0 {
		l.weights = outputs[3*block+at.index:][:at.labels]
	} else {
		part := func(k int) []float64 { return outputs[k*block+at.index*Components:][:Components] }
		l.weights, l.centers, l.logWidths, l.frames = part(0), part(1), part(2), e.frames(s, column)
	}
	for k, logit := range l.weights {
		scratch[k] = math.Exp(logit)
	}
	l.weights = scratch[:len(l.weights)]
	if at.labels > 0 && len(e.Apart) > 0 {
		for label, isExcluded := range e.Excluded(s.row, column) {
			if isExcluded {
				l.weights[label] *= apartChance
			}
		}
	}
	floats.Scale(1/floats.Sum(l.weights), l.weights)
	return l
}

func (l law) isLabel() bool { return l.centers == nil }

func (l law) frame(component int) frame { return l.frames[2*component/Components] }

// at is the value at a place of a component's standard logistic law.
func (l law) at(component int, z float64) float64 {
	return l.frame(component).value(l.centers[component] + math.Exp(l.logWidths[component])*z)
}

// tail is a component's chance between two values, as a stretch of the lower half of the standard
// logistic law, where small chances keep their digits. side is −1 where it was mirrored to get there.
func (l law) tail(component int, low, high float64) (from, to, side float64) {
	f, width := l.frame(component), math.Exp(l.logWidths[component])
	a, b := (f.place(low)-l.centers[component])/width, (f.place(high)-l.centers[component])/width
	if a+b > 0 {
		return sigmoid(-b), sigmoid(-a), -1
	}
	return sigmoid(a), sigmoid(b), 1
}

// chances writes each label's or component's chance of meeting the condition, and returns their sum.
func (l law) chances(dst []float64, c schema.Condition) float64 {
	for k, weight := range l.weights {
		if dst[k] = 0; !l.isLabel() {
			low, high := l.frames[0].edges(c.Low, c.High)
			from, to, _ := l.tail(k, low, high)
			dst[k] = weight * (to - from)
		} else if slices.Contains(c.Labels, k) {
			dst[k] = weight
		}
	}
	return floats.Sum(dst[:len(l.weights)])
}

// drawWithin draws a value that meets the condition, and returns the chance of meeting it.
func (l law) drawWithin(c schema.Condition, random *rand.Rand) (value, chance float64) {
	chances := make([]float64, len(l.weights))
	chance = l.chances(chances, c)
	k := pick(chances, chance*random.Float64())
	switch {
	case l.isLabel() && chance > 0:
		return float64(k), chance
	case l.isLabel():
		return float64(c.Labels[0]), 0
	}
	low, high := l.frames[0].edges(c.Low, c.High)
	from, to, side := l.tail(k, low, high)
	return min(max(l.settle(l.at(k, side*logit(from+(to-from)*random.Float64()))), c.Low), c.High), chance
}

// draw keeps to the column's support.
func (l law) draw(random *rand.Rand) float64 {
	k := pick(l.weights, random.Float64())
	if l.isLabel() {
		return float64(k)
	}
	low, high := l.frames[0].support()
	if value := l.at(k, logit(random.Float64())); value > low && value < high {
		return l.settle(value)
	}
	value, _ := l.drawWithin(l.frames[0].whole(l.column), random)
	return l.settle(value)
}

// settle rounds a value as its column is rounded, or onto an atom.
func (l law) settle(value float64) float64 {
	value, _ = l.frames[0].atomAt(value)
	return l.column.Round(value)
}

// whole is the condition that every value of the support meets.
func (m *Marginal) whole(column schema.Column) schema.Condition {
	// Just under half a cell, so that rounding cannot leave out an extreme value.
	const half = 0.499
	low, high := m.support()
	low, _ = m.atomAt(low + half*m.cell(low))
	high, _ = m.atomAt(high - half*m.cell(high))
	return schema.Condition{Low: column.Round(low), High: column.Round(high)}
}

// logDensity is a log-probability for a label, a rounded number or an atom.
func (l law) logDensity(value float64) float64 {
	const least = 1e-300
	if l.isLabel() {
		return math.Log(max(l.weights[int(value)], least))
	}
	var chances [Components]float64
	value = l.frames[0].unwrap(value)
	chance := max(l.chances(chances[:], schema.Condition{Low: value, High: value}), least)
	// Samples keep to the support, so its chance is the whole.
	chance /= max(l.chances(chances[:], l.frames[0].whole(l.column)), least)
	if _, isAtom := l.frames[0].atomAt(value); isAtom {
		return math.Log(chance)
	}
	return math.Log(chance) + math.Log(cmp.Or(l.column.Step, 1)/l.frames[0].cell(value))
}

// mean is a number's, by the midpoint rule over each component's quantiles. An angle's is circular.
func (l law) mean() float64 {
	const quantiles = 24
	low, high := l.frames[0].support()
	mean, turn, resultant := 0.0, l.frames[0].Turn, 0i
	for k, weight := range l.weights {
		for q := range quantiles {
			value := min(max(l.at(k, logit((float64(q)+0.5)/quantiles)), low), high)
			mean += weight * value / quantiles
			if turn > 0 {
				resultant += cmplx.Rect(weight, 2*math.Pi*value/turn)
			}
		}
	}
	if turn > 0 {
		mean = l.frames[0].unwrap(turn * cmplx.Phase(resultant) / (2 * math.Pi))
	}
	return l.settle(mean)
}

// pick returns the first index at which the weights add up to more than a threshold.
func pick(weights []float64, threshold float64) int {
	for k, weight := range weights {
		if threshold -= weight; threshold < 0 {
			return k
		}
	}
	return floats.MaxIdx(weights)
}

func logit(p float64) float64 { return math.Log(p / (1 - p)) }
