package conditional

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
)

// candidates is the number of weighted rows that one draw is picked from. Its bias falls as their number grows.
const candidates = 32

// A proposal is the mixture's Gaussians, conditioned on one question.
type proposal struct {
	question
	branch lottery
	// terms has an entry for each group of each branch.
	terms [][]lottery
	// logReach is the log of about the mixture's mass that lies as far out as the conditions.
	logReach float64
}

// A lottery picks by weight.
type lottery struct {
	logWeights, running []float64
	logTotal            float64
}

func newLottery(logWeights []float64) lottery {
	l := lottery{logWeights, make([]float64, len(logWeights)), floats.LogSumExp(logWeights)}
	for i, logWeight := range logWeights {
		l.running[i] = math.Exp(logWeight - l.logTotal)
	}
	floats.CumSum(l.running, l.running)
	return l
}

func (l lottery) isEmpty() bool { return !(l.logTotal > math.Inf(-1)) }

func (l lottery) pick(uniform float64) (i int, logChance float64) {
	i, _ = slices.BinarySearch(l.running, (1-uniform)*l.running[len(l.running)-1])
	i = min(i, len(l.running)-1)
	return i, l.logWeights[i] - l.logTotal
}

// spread picks n at even steps through the weight.
func (l lottery) spread(n int) []int {
	picked := make([]int, n)
	for k := range picked {
		picked[k], _ = l.pick((float64(k) + 0.5) / float64(n))
	}
	return picked
}

func (q question) propose() *proposal {
	p := &proposal{question: q, terms: make([][]lottery, len(q.branches))}
	row, normals := make([]float64, len(q.holds)), make([]float64, len(q.holds))
	logWeights, logReaches := make([]float64, len(q.branches)), make([]float64, len(q.branches))
	for b, branch := range q.branches {
		logWeights[b], logReaches[b] = branch.logWeight, branch.logWeight
		for _, c := range q.chains[b] {
			weights, reaches := make([]float64, len(c.terms)), make([]float64, len(c.terms))
			for k := range c.terms {
				logMass, _ := q.walk(row, normals, &c, k, nil)
				weights[k] = c.terms[k].logWeight + logMass + q.logThickness(&c.terms[k])
				excess := max(0, floats.Norm(normals[:c.steps], 2)-math.Sqrt(float64(c.steps)))
				reaches[k] = c.terms[k].logWeight - excess*excess/2
			}
			terms := newLottery(weights)
			p.terms[b] = append(p.terms[b], terms)
			logWeights[b] += terms.logTotal
			logReaches[b] += floats.LogSumExp(reaches)
		}
	}
	p.branch, p.logReach = newLottery(logWeights), floats.LogSumExp(logReaches)
	return p
}

// logThickness takes a term's density in tied columns that are all fixed to about that on their manifold.
func (q *question) logThickness(t *term) (sum float64) {
	for k, thickness := range t.thickness {
		if thickness > 0 && q.loose[k] == nil {
			sum += math.Log(thickness) - logNormal(0)
		}
	}
	return sum
}

// walk draws a term's columns in turn, each truncated to what the question allows, into row, and their standard
// scores into normals. logMass sums the fixed columns' densities and the others' allowed masses, which is the
// draw's importance weight (the GHK simulator). logDensity is the Gaussian's at the row.
// Without random, it takes each median, and stops after the columns that the conditions bear on.
func (q *question) walk(row, normals []float64, c *chain, k int, random *rand.Rand) (logMass, logDensity float64) {
	root := c.roots[k].RawTriangular()
	for i, column := range c.order {
		if random == nil && i == c.steps {
			break
		}
		own, factors := c.terms[k].mean[column-c.from], root.Data[i*root.Stride:]
		mean, spread := own+floats.Dot(factors[:i], normals[:i]), factors[i]
		if q.holds[column] == fixed {
			normals[i] = (q.layout.Extents[column].Near(q.low[column], own) - mean) / spread
			row[column] = q.low[column]
			logMass += logNormal(normals[i]) - math.Log(spread)
		} else {
			z, logAllowed := drawWithin(q.pieces(column, own), mean, spread, random)
			normals[i], row[column] = z, q.layout.Extents[column].Write(mean+spread*z)
			logMass += logAllowed
		}
		logDensity += logNormal(normals[i]) - math.Log(spread)
	}
	return logMass, logDensity
}

// pieces are the two intervals in which a column is drawn. The second is empty, unless an arc crosses the
// angle opposite the term's mean.
func (q *question) pieces(column int, mean float64) [2]truncated {
	extent, low, high := q.layout.Extents[column], q.low[column], q.high[column]
	switch {
	case slices.ContainsFunc(q.loose, func(loose []int) bool { return slices.Contains(loose, column) }):
		return [2]truncated{{math.Inf(-1), math.Inf(1)}}
	case !extent.Periodic:
		return [2]truncated{{low, high}}
	}
	half, first := (extent.High-extent.Low)/2, extent.Near(low, mean)
	last := first + high - low
	return [2]truncated{{first, min(last, mean+half)}, {mean - half, last - 2*half}}
}

func drawWithin(pieces [2]truncated, mean, spread float64, random *rand.Rand) (z, logMass float64) {
	if random != nil && math.IsInf(pieces[0].low, -1) && math.IsInf(pieces[0].high, 1) {
		return random.NormFloat64(), 0
	}
	uniform := func() float64 {
		if random == nil {
			return 0.5
		}
		return random.Float64()
	}
	standard := func(t truncated) truncated { return truncated{(t.low - mean) / spread, (t.high - mean) / spread} }
	chosen := standard(pieces[0])
	logMass = chosen.logMass()
	if pieces[1].high > pieces[1].low {
		second := standard(pieces[1])
		logSecond := second.logMass()
		logMass = floats.LogSumExp([]float64{logMass, logSecond})
		if uniform() < math.Exp(logSecond-logMass) {
			chosen = second
		}
	}
	return chosen.quantile(uniform()), logMass
}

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
		logMass, logDensity := p.walk(row, d.normals, c, k, random)
		logWeight += logMass - logChance
		if c.source == nil {
			logWeight += c.terms[k].logWeight
		} else {
			logWeight += p.settle(row, &c.terms[k]) - logDensity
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
