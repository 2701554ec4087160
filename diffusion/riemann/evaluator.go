package riemann

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/internal/kernel"
)

// An atom this many nats below the best is left out of a sum: for a model's own density and
// score, and for those that only steer a fit.
const exactMargin, fittingMargin = 15, 7

// An evaluator is a mixture with one goroutine's scratch memory.
type evaluator struct {
	*Mixture
	scratch
	unrolled, chords []float64
	// members and shares are the narrow atoms that weigh found near its point, and their posterior chances.
	members []int
	shares  []float64
	// apart has an evaluator for each of the mixture's factors.
	apart []*evaluator
	// defect is ∂ₛ log p − ½(Δ log p + ‖grad log p‖²) at the last score that had its divergence.
	// The heat equation would make it 0.
	defect float64
}

func newEvaluator(m *Mixture) *evaluator {
	e := &evaluator{Mixture: m, scratch: newScratch(m.Width())}
	e.unrolled, e.chords = make([]float64, m.unrolledWidth()), make([]float64, m.centres.Len())
	for _, factor := range m.factors {
		e.apart = append(e.apart, newEvaluator(factor.Mixture))
	}
	return e
}

// unroll writes x in coordinates whose straight distances are chords.
func (p process) unroll(dst, x []float64) {
	for _, b := range p.blocks {
		b.Unroll(b.Unrolled(dst), b.Of(x))
	}
}

func (p process) unrolledWidth() int { return p.blocks[len(p.blocks)-1].UnrolledTo }

// moveTo prepares what all atoms share at a point and a time.
func (e *evaluator) moveTo(x []float64, time float64) {
	e.unroll(e.unrolled, x)
	e.in, e.decay = nil, math.Exp(-time/2)
	for _, b := range e.blocks {
		if b.Periodic {
			e.turns[b.From] = complex(e.unrolled[b.UnrolledFrom], e.unrolled[b.UnrolledFrom+1])
		}
	}
}

// visit calls include for every atom whose envelope comes within margin of the best log-density so far,
// which include returns. It starts at the nearest component, so that the best is soon high.
func (e *evaluator) visit(x []float64, time, margin float64, include func(i int, least float64) (best float64)) {
	e.moveTo(x, time)
	e.centres.SquaredDistances(e.chords, e.unrolled)
	least, start := math.Inf(-1), max(0, slices.Index(e.chords, kernel.Min(e.chords)))
	for _, span := range [2][2]int{{start, len(e.chords)}, {0, start}} {
		for k := e.nextNear(span[0], span[1], time, least); k < span[1]; k = e.nextNear(k+1, span[1], time, least) {
			for i := e.firstAtoms[k]; i < e.firstAtoms[k+1]; i++ {
				if e.envelopes[i].reaches(e.chords[k], time, least) {
					least = include(i, least) - margin
				}
			}
		}
	}
}

// nextNear is the first component in a range whose hull reaches least, or else the range's end.
func (e *evaluator) nextNear(from, to int, time, least float64) int {
	hulls := e.hulls[from:to]
	for k, chord := range e.chords[from:to] {
		if hulls[k].reaches(chord, time, least) {
			return from + k
		}
	}
	return to
}

// logDensity is the mixture's at x, without noise.
func (e *evaluator) logDensity(x []float64) float64 {
	joint := e.weigh(x, exactMargin)
	if e.apart == nil {
		return joint
	}
	product := math.Log(e.productWeight)
	for k, factor := range e.factors {
		product += e.apart[k].logDensity(factor.part.Of(x))
	}
	return floats.LogSumExp([]float64{joint, product})
}

// weigh returns the joint components' log-density at x without noise, and sets members and shares.
func (e *evaluator) weigh(x []float64, margin float64) float64 {
	e.members, e.shares = e.members[:0], e.shares[:0]
	best := math.Inf(-1)
	e.visit(x, 0, margin, func(i int, least float64) float64 {
		if value := e.narrow[i].logDensity(&e.scratch, x, 0, least); value > least {
			e.members, e.shares, best = append(e.members, i), append(e.shares, value), max(best, value)
		}
		return best
	})
	for i, value := range e.shares {
		e.shares[i] = math.Exp(value - best)
	}
	total := floats.Sum(e.shares)
	floats.Scale(1/total, e.shares)
	return best + math.Log(total)
}

// score sums over the atoms q, by grad log p = E[grad log q] and
// Δ log p = E[Δ log q + ‖grad log q‖²] − ‖grad log p‖², with E over the posterior.
func (e *evaluator) score(dst, x []float64, time, margin float64, wantDivergence bool) (logDensity, divergence float64) {
	clear(dst)
	best, total, defect := math.Inf(-1), 0.0, 0.0
	if e.apart != nil {
		// The product of the factors' mixtures counts as the first atom.
		best, total = math.Log(e.productWeight), 1
		for k, factor := range e.factors {
			own, laplacian := e.apart[k].score(factor.part.Of(dst), factor.part.Of(x), time, margin, wantDivergence)
			best, divergence, defect = best+own, divergence+laplacian, defect+e.apart[k].defect
		}
		divergence += floats.Dot(dst, dst)
	}
	add := func(a *atom, share, shareRate, least float64) {
		value := a.logDensity(&e.scratch, x, time, least)
		if !(value > least) {
			return
		}
		if value > best {
			shrink := math.Exp(best - value)
			floats.Scale(shrink, dst)
			best, total, divergence, defect = value, total*shrink, divergence*shrink, defect*shrink
		}
		weight, square := share*math.Exp(value-best), 0.0
		var rate float64
		if wantDivergence {
			rate = a.rate(&e.scratch) + shareRate/share
		}
		a.differentiate(&e.scratch, x)
		for i, slope := range e.gradient[:len(dst)] {
			dst[i] += weight * slope
			square += slope * slope
		}
		if total += weight; wantDivergence {
			spreading := a.laplacian(&e.scratch) + square
			divergence, defect = divergence+weight*spreading, defect+weight*(rate-spreading/2)
		}
	}
	e.visit(x, time, margin, func(i int, least float64) float64 {
		faded, fading := e.narrow[i].faded(time)
		if faded < 1 {
			add(&e.narrow[i], 1-faded, -fading, least)
		}
		if faded > 0 {
			add(&e.round[i], faded, fading, least)
		}
		return best
	})
	floats.Scale(1/total, dst)
	e.defect = defect / total
	return best + math.Log(total), divergence/total - floats.Dot(dst, dst)
}
