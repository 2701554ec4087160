package masked

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/schema"
)

// Angles that span wholeCircle of a turn may take any value.
const wholeCircle = 0.9

// openCircle cuts in the widest gap between the angles, so that a cluster across the seam is one. It returns them in order from there.
func (m *Marginal) openCircle(sorted []float64) []float64 {
	fromCut := func() []float64 {
		angles := make([]float64, len(sorted))
		for i, angle := range sorted {
			angles[i] = m.unwrap(angle)
		}
		slices.Sort(angles)
		return angles
	}
	m.Cut = sorted[0]
	angles := fromCut()
	before, widest := angles[len(angles)-1]-m.Turn, 0.0
	for _, angle := range angles {
		if angle-before > widest {
			widest, m.Cut = angle-before, (before+angle)/2
		}
		before = angle
	}
	return fromCut()
}

// unwrap brings an angle into the turn that starts at the cut, and leaves any other number as it is.
func (m *Marginal) unwrap(value float64) float64 {
	if m.Turn == 0 {
		return value
	}
	return value - m.Turn*math.Floor((value-m.Cut)/m.Turn)
}

// arcs are the stretches of the whole support that a range of angles covers: two where it crosses the cut.
func (m *Marginal) arcs(c, whole schema.Condition) (arcs []schema.Condition) {
	low, width := m.unwrap(c.Low), min(c.High-c.Low, m.Turn)
	for _, start := range []float64{low - m.Turn, low, low + m.Turn} {
		arc := schema.Condition{Low: max(start, whole.Low), High: min(start+width, whole.High)}
		if arc.Low <= arc.High {
			arcs = append(arcs, arc)
		}
	}
	return arcs
}

// drawGiven is drawWithin for a Possible condition on any column, angles included.
func (l law) drawGiven(c schema.Condition, random *rand.Rand) (value, chance float64) {
	if l.column.Turn == 0 {
		return l.drawWithin(c, random)
	}
	arcs := l.frames[0].arcs(c, l.frames[0].whole(l.column))
	values, chances := make([]float64, len(arcs)), make([]float64, len(arcs))
	for k, arc := range arcs {
		values[k], chances[k] = l.drawWithin(arc, random)
	}
	chance = floats.Sum(chances)
	return values[pick(chances, chance*random.Float64())], chance
}
