package conditional

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A proposal is the mixture's Gaussians, conditioned on one question.
type proposal struct {
	question
	branch lottery
	// terms has an entry for each group of each branch.
	terms [][]lottery
	// mirrors has an entry for each of those terms.
	mirrors [][][]mirrors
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
	p := &proposal{question: q, terms: make([][]lottery, len(q.branches)), mirrors: make([][][]mirrors, len(q.branches))}
	row, normals := make([]float64, len(q.holds)), make([]float64, len(q.holds))
	logWeights, logReaches := make([]float64, len(q.branches)), make([]float64, len(q.branches))
	for b, branch := range q.branches {
		logWeights[b], logReaches[b] = branch.logWeight, branch.logWeight
		for _, c := range q.chains[b] {
			weights, reaches := make([]float64, len(c.terms)), make([]float64, len(c.terms))
			signs := make([]mirrors, len(c.terms))
			for k := range c.terms {
				var logMass float64
				signs[k], logMass = q.mirror(row, normals, &c, k)
				weights[k] = c.terms[k].logWeight + logMass + q.logThickness(&c.terms[k])
				excess := max(0, floats.Norm(normals[:c.steps], 2)-math.Sqrt(float64(c.steps)))
				reaches[k] = c.terms[k].logWeight - excess*excess/2
			}
			terms := newLottery(weights)
			p.terms[b], p.mirrors[b] = append(p.terms[b], terms), append(p.mirrors[b], signs)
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
// signs, unless nil, multiply the term's columns.
func (q *question) walk(
	row, normals []float64, c *chain, k int, signs []float64, random *rand.Rand,
) (logMass, logDensity float64) {
	root := c.roots[k].RawTriangular()
	for i, column := range c.order {
		if random == nil && i == c.steps {
			break
		}
		own, factors := c.terms[k].mean[column-c.from], root.Data[i*root.Stride:]
		sign := 1.0
		if signs != nil {
			sign = signs[column]
		}
		mean, spread := sign*(own+floats.Dot(factors[:i], normals[:i])), factors[i]
		if q.holds[column] == fixed {
			normals[i] = (q.layout.Extents[column].Near(q.low[column], own) - mean) / spread
			row[column] = q.low[column]
			logMass += logNormal(normals[i]) - math.Log(spread)
		} else {
			z, logAllowed := drawWithin(q.pieces(column, own), mean, spread, random)
			normals[i], row[column] = z, q.layout.Extents[column].Write(mean+spread*z)
			logMass += logAllowed
		}
		normals[i] *= sign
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
