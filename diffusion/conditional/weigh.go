package conditional

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
)

// candidates is the number of weighted rows that one draw is picked from. Its bias falls as their number grows.
const candidates = 32

// A drawer has one goroutine's scratch memory for weighing rows.
type drawer struct {
	normals   []float64
	densities map[*riemann.Mixture]func(*riemann.Term, []float64) float64
}

func (m *Model) newDrawer() *drawer {
	d := &drawer{make([]float64, len(m.layout.Extents)), map[*riemann.Mixture]func(*riemann.Term, []float64) float64{}}
	for _, branch := range m.branches {
		for _, g := range branch.groups {
			if g.source != nil {
				d.densities[g.source] = g.source.TermDensity()
			}
		}
	}
	return d
}

// weighted are rows that meet a question, with their points of the standard space. With their weights they follow
// the conditioned mixture. The weights' mean estimates the mixture's density of the fixed columns, with angles
// in radians, times the ranges' chance.
type weighted struct {
	rows, x    cloud.Cloud
	logWeights []float64
	choices    []choice
}

// A choice is a candidate's branch, and its term in each group of that.
type choice struct {
	branch int
	terms  []int
}

// weigh draws n candidates.
func (d *drawer) weigh(p *proposal, n int, random *rand.Rand) weighted {
	w := weighted{rows: cloud.New(n, len(p.holds)), logWeights: make([]float64, n), choices: make([]choice, n)}
	points := cloud.New(n, p.layout.Space.Width())
	for i := range n {
		w.choices[i], w.logWeights[i] = d.candidate(w.rows.At(i), p, random)
		if !p.finish(w.rows.At(i)) || p.layout.Read(points.At(i), w.rows.At(i)) != nil {
			w.logWeights[i] = math.Inf(-1)
			copy(points.At(i), p.layout.Space.Origin())
		}
	}
	var logJacobians []float64
	w.x, logJacobians = p.chart.ToStandard(points)
	for i, chosen := range w.choices {
		if len(d.densities) > 0 {
			w.logWeights[i] += logJacobians[i] + p.logVolume(w.rows.At(i))
			for g, c := range p.chains[chosen.branch] {
				w.logWeights[i] += d.densities[c.source](&c.terms[chosen.terms[g]].source, c.part.Of(w.x.At(i)))
			}
		}
		if !(w.logWeights[i] < math.Inf(1)) {
			w.logWeights[i] = math.Inf(-1)
		}
	}
	return w
}

// candidate draws a row. Its weight lacks the density of those terms that are not exact.
func (d *drawer) candidate(row []float64, p *proposal, random *rand.Rand) (chosen choice, logWeight float64) {
	b, logChance := p.branch.pick(random.Float64())
	chosen.branch, logWeight = b, p.branches[b].logWeight-logChance
	for g := range p.chains[b] {
		c := &p.chains[b][g]
		k, logChance := p.terms[b][g].pick(random.Float64())
		chosen.terms = append(chosen.terms, k)
		signs, logSigns := p.mirrors[b][g][k].draw(random)
		logMass, logDensity := p.walk(row, d.normals, c, k, signs, random)
		logWeight += logMass - logChance - logSigns
		if c.source == nil {
			logWeight += c.terms[k].logWeight
		} else {
			logWeight += p.settle(row, &c.terms[k]) - logDensity
		}
		if !p.isOnItsHalf(row, c, k, signs) {
			logWeight = math.Inf(-1)
		}
	}
	return chosen, logWeight
}

// settle moves a term's draw onto the manifolds of tied columns. Their length is thrown away, so it may be given
// any law. settle returns the log of the density that this law, and the manifold's volume, give to the columns as drawn.
func (q *question) settle(row []float64, t *term) (logDensity float64) {
	for k, thickness := range t.thickness {
		loose := q.loose[k]
		if thickness == 0 || loose == nil {
			continue
		}
		before, after, logVolume := q.layout.Spans[k].Settle(row, loose)
		if slices.ContainsFunc(loose, func(column int) bool { return !q.allows(column, row[column]) }) {
			return math.Inf(-1)
		}
		// The squared length has about the mean and variance that it has under the term.
		m, noise := float64(len(loose)), thickness*thickness
		square := distuv.Gamma{Alpha: m/2 + after*after/(4*noise)}
		square.Beta = square.Alpha / (after*after + m*noise)
		logDensity += logVolume + square.LogProb(before*before) + math.Ln2 + (2-m)*math.Log(before)
	}
	return logDensity
}

// logVolume is the log of the space's volume for each unit of a row's columns, with the fixed angles in radians.
func (q *question) logVolume(row []float64) (sum float64) {
	for _, span := range q.layout.Spans {
		holds := q.holds[span.From:span.To]
		if slices.Max(holds) == fixed {
			continue // a whole factor's density is against its volume
		}
		sum += span.LogVolume(row)
		for _, h := range holds {
			if h != fixed {
				sum += math.Log(span.Unit())
			}
		}
	}
	return sum
}

// draw writes a row of the conditioned mixture and its point of the standard space, and reports whether it found one.
func (d *drawer) draw(row, x []float64, p *proposal, random *rand.Rand) bool {
	n := candidates
	if len(d.densities) == 0 && len(p.held) <= p.values+1 {
		n = 1 // exact terms under one range all weigh the same
	}
	w := d.weigh(p, n, random)
	weights := newLottery(w.logWeights)
	i, _ := weights.pick(random.Float64())
	copy(row, w.rows.At(i))
	copy(x, w.x.At(i))
	return !weights.isEmpty()
}
