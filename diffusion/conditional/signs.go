package conditional

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

// A quaternion's known cells may be those of either sign. So a term stands for two Gaussians, one the mirror image
// of the other, each on the half of the sphere round its own mean, and a draw picks between them.

// mirrors are a term's signs under one question. The zero value has every sign positive.
type mirrors struct {
	// signs has the likelier sign of each of a row's columns.
	signs []float64
	// spans lists the quaternions that the question bears on, and chances has that of the other sign for each.
	spans   []space.Span
	chances []float64
}

func (p *pattern) bearsOn(span space.Span) bool {
	return slices.Min(p.holds[span.From:span.To]) != open
}

func (c *chain) has(span space.Span) bool { return span.From >= c.from && span.To <= c.to }

// mirror weighs a term's signs, a quaternion at a time, and returns about its mass under all of them.
// It leaves in normals the standard scores under the likeliest.
func (q *question) mirror(row, normals []float64, c *chain, k int) (m mirrors, logMass float64) {
	for _, span := range q.layout.Spans {
		if !span.Signed || !c.has(span) || !q.bearsOn(span) {
			continue
		}
		if m.signs == nil {
			m.signs = slices.Repeat([]float64{1}, len(row))
		}
		m.spans = append(m.spans, span)
		copy(row[c.from:], c.terms[k].mean)
		floats.Scale(q.nearerSign(span, row), span.Of(m.signs))
	}
	logMass, _ = q.walk(row, normals, c, k, m.signs, nil)
	if m.spans == nil {
		return m, logMass
	}
	var logOthers float64
	for _, span := range m.spans {
		floats.Scale(-1, span.Of(m.signs))
		logOther, _ := q.walk(row, normals, c, k, m.signs, nil)
		if logOther > logMass {
			logMass, logOther = logOther, logMass
		} else {
			floats.Scale(-1, span.Of(m.signs))
		}
		odds := 0.0
		if !math.IsInf(logOther, -1) {
			odds = math.Exp(logOther - logMass)
		}
		m.chances, logOthers = append(m.chances, odds/(1+odds)), logOthers+math.Log1p(odds)
	}
	q.walk(row, normals, c, k, m.signs, nil)
	return m, logMass + logOthers
}

// draw picks a sign for each column.
func (m mirrors) draw(random *rand.Rand) (signs []float64, logChance float64) {
	signs = slices.Clone(m.signs)
	for j, span := range m.spans {
		chance := 1 - m.chances[j]
		if random.Float64() >= chance {
			floats.Scale(-1, span.Of(signs))
			chance = m.chances[j]
		}
		logChance += math.Log(chance)
	}
	return signs, logChance
}

// isOnItsHalf reports whether each quaternion of a term's draw lies on the half of the sphere that its Gaussian stands for.
func (q *question) isOnItsHalf(row []float64, c *chain, k int, signs []float64) bool {
	for _, span := range q.layout.Spans {
		if !span.Signed || !c.has(span) {
			continue
		}
		cosine := floats.Dot(span.Of(row), c.terms[k].mean[span.From-c.from:span.To-c.from])
		if signs != nil {
			cosine *= signs[span.From]
		}
		if cosine < 0 {
			return false
		}
	}
	return true
}

// nearerSign is that which brings a row's quaternion nearer to the conditions, or without any makes its w positive.
func (q *question) nearerSign(span space.Span, row []float64) float64 {
	if !q.bearsOn(span) {
		return math.Copysign(1, row[span.Scalar()])
	}
	var gain float64
	for column := span.From; column < span.To; column++ {
		kept, turned := q.nearest(column, row[column])-row[column], q.nearest(column, -row[column])+row[column]
		gain += kept*kept - turned*turned
	}
	if gain > 0 {
		return -1
	}
	return 1
}

// turn gives each of a row's quaternions its nearerSign.
func (q *question) turn(row []float64) {
	for _, span := range q.layout.Spans {
		if span.Signed {
			floats.Scale(q.nearerSign(span, row), span.Of(row))
		}
	}
}

// straighten moves each quaternion of a row that is wholly fixed, so that its difference from the values is the
// geodesic to them. The chord would not be tangent, and no move could meet all four.
func (q *question) straighten(row []float64) {
	for k, span := range q.layout.Spans {
		if !span.Signed || slices.Max(q.holds[span.From:span.To]) != fixed {
			continue
		}
		sphere, own, way := q.standard.Parts()[k].Alone(), span.Of(row), make([]float64, span.To-span.From)
		sphere.Project(way, span.Of(q.low))
		sphere.Log(way, own, way)
		floats.SubTo(own, span.Of(q.low), way)
	}
}

// lowest is a column's lower bound near a row. A quaternion may cross w = 0 if, with the other sign, it still
// meets the conditions.
func (q *question) lowest(column int, row []float64) float64 {
	span := q.layout.Spans[slices.IndexFunc(q.layout.Spans, func(s space.Span) bool { return column < s.To })]
	if !span.Signed || column != span.Scalar() || q.low[column] != 0 {
		return q.low[column]
	}
	for other := span.From; other < span.To; other++ {
		if other != column && !q.allows(other, -row[other]) {
			return 0
		}
	}
	return -q.high[column]
}

// overshoots reports whether cells that were drawn make the quaternion of span k too long. Settle lets that pass,
// since known cells may have been rounded.
func (q *question) overshoots(k int, row []float64) bool {
	span := q.layout.Spans[k]
	for column := span.From; column < span.To; column++ {
		if q.holds[column] != fixed && !slices.Contains(q.loose[k], column) {
			return floats.Norm(span.Of(row), 2) > 1+1e-12
		}
	}
	return false
}

// centre gives a row the mean rotation of the draws, in each quaternion that the question leaves open.
func (q *question) centre(row []float64, drawn cloud.Cloud) {
	for _, span := range q.layout.Spans {
		if !span.Signed || q.bearsOn(span) {
			continue
		}
		own := cloud.Cloud{Dim: span.To - span.From}
		for _, each := range drawn.Rows() {
			own.Coords = append(own.Coords, span.Of(each)...)
		}
		copy(span.Of(row), space.MeanQuaternion(own))
	}
}

// asWritten has conditions on part of a quaternion speak of rows as samples are written, with w ≥ 0,
// unless they ask for a negative w.
func (m *Model) asWritten(conditions []schema.Condition) []schema.Condition {
	_, holds, _ := m.ask(conditions)
	conditions = slices.Clone(conditions)
	for _, span := range m.layout.Spans {
		own := holds[span.From:span.To]
		if !span.Signed || slices.Min(own) == open || slices.Max(own) == fixed {
			continue
		}
		i := slices.IndexFunc(conditions, func(c schema.Condition) bool { return c.Column == span.Scalar() })
		if i < 0 {
			conditions = append(conditions, schema.Condition{Column: span.Scalar(), High: math.Inf(1)})
		} else if conditions[i].High > 0 {
			conditions[i].Low = max(conditions[i].Low, 0)
		}
	}
	return conditions
}
