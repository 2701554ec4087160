package transport

import (
	"context"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
)

const (
	// The search ends once the plan's cost is within this share of the lower bound.
	targetGap = 1e-10
	// Where rounding stops the search short of targetGap, requiredGap is still accepted.
	requiredGap = 1e-6
	// roundoff is the share of the largest price below which a reduced cost is rounding error.
	roundoff = 0x1p-48
	// The box round the guessed prices starts firstBox spreads wide, and grows by boxGrowth.
	firstBox     = 128
	boxGrowth    = 4
	leastPenalty = 1e-300
)

// solution brackets the least mean cost between that of a plan and a bound that no plan can beat.
type solution struct {
	cost, bound float64
	prices      duals
}

func (s solution) within(gap float64) bool { return s.cost-s.bound <= gap*s.cost }

// leastCost solves the transport problem from the coarsest level to the finest, each level
// starting from the prices of the one before.
func leastCost(ctx context.Context, a, b measure, c cost, progress func(stage string, done float64)) (solution, error) {
	if plan, ok := nearestPlan(ctx, a, b, c); ok {
		return plan, nil
	}
	costs, err := newCostTable(ctx, a.points, b.points, c)
	if err != nil {
		return solution{}, err
	}
	// A much smaller second cloud reaches its finest level early, and has its prices settled cheaply.
	depth, lag := max(len(a.levels), len(b.levels))-1, max(len(a.levels)-len(b.levels)-1, 0)
	best := solution{prices: duals{source: make([]float64, len(a.level(depth)))}}
	for ; depth >= 0; depth-- {
		p := problem{costs: costs, progress: progress, supply: a.level(depth), demand: b.level(depth - lag)}
		if p.centre, p.spread, err = costs.extend(ctx, best.prices.source, len(p.supply), len(p.demand)); err != nil {
			return solution{}, err
		}
		if best, err = p.solve(ctx); err != nil {
			return solution{}, err
		}
	}
	for previous := math.Inf(1); !best.within(targetGap) && best.cost < previous/2; {
		previous = best.cost
		// The last solution left prices so much larger than the answer that rounding hides it, as
		// between almost equal clouds. Prices that grow from zero get no larger than they must.
		p := problem{costs: costs, progress: progress, supply: a.level(0), demand: b.level(0), spread: best.cost / firstBox}
		p.centre = duals{source: make([]float64, len(p.supply)), sink: make([]float64, len(p.demand))}
		if best, err = p.solve(ctx); err != nil {
			return solution{}, err
		}
	}
	if !best.within(requiredGap) {
		return solution{}, fmt.Errorf("rounding leaves the distance uncertain by %.1g of its value; remove far outliers", 1-best.bound/best.cost)
	}
	return best, nil
}

// problem is one level's transport problem, and a guess at its prices.
type problem struct {
	costs          *costTable
	supply, demand []int64
	centre         duals
	// spread is the scale of the reduced costs that are worth watching.
	spread   float64
	progress func(stage string, done float64)
}

// solve alternates between surveying all pairs for promising arcs and optimising over these.
//
// Mass may bypass the arcs through the tree's root, at the guessed price plus a penalty. That holds
// the prices in a box round the guess while the candidates are few (Marsten, Hogan and Blankenship's
// boxstep method). The box grows until no mass takes the bypass.
func (p problem) solve(ctx context.Context) (solution, error) {
	t, pool := newTree(p.supply, p.demand), newCandidates(len(p.supply), len(p.demand))
	size := max(floats.Norm(p.centre.source, math.Inf(1)), floats.Norm(p.centre.sink, math.Inf(1)))
	penalty := max(firstBox*p.spread, 1e-9*size, leastPenalty)
	current, unmatched, moved := solution{prices: p.centre}, 1.0, true
	var arcs, mixed []arc
	for round := 0; ; round++ {
		found, err := p.costs.survey(ctx, current.prices)
		if err != nil {
			return solution{}, err
		}
		var violation float64
		current.bound, violation = p.lowerBound(current.prices, found)
		if unmatched == 0 && (!moved || current.within(targetGap)) {
			return current, nil
		}
		p.report(unmatched + violation/(current.cost+leastPenalty))
		// A wider box pays once the arcs that are missing hold back less than the box does.
		if round > 0 && unmatched > 0 && (!moved || violation < unmatched*penalty) {
			penalty *= boxGrowth
		}
		arcs = pool.renew(arcs[:0], t, p.costs, found, 2*p.spread)
		arcs = t.openBypass(arcs, p.centre, penalty)
		if round == 0 {
			t.matchGreedily(p.costs, found)
		}
		mixed = interleave(mixed, arcs)
		moved = t.optimise(ctx, mixed, roundoff*(size+penalty)) || round == 0
		current.prices = t.prices()
		current.cost, unmatched = t.plan()
	}
}

// report shows progress as the share of the wanted digits that are settled.
func (p problem) report(gap float64) {
	if p.progress != nil {
		digits := math.Log(1/min(max(math.Abs(gap), targetGap), 1)) / -math.Log(targetGap)
		p.progress(fmt.Sprintf("matching %d points with %d", len(p.supply), len(p.demand)), digits)
	}
}

// lowerBound is the dual objective once each source's price is lowered until none of its arcs has a
// negative reduced cost. violation is how far they are lowered on average.
func (p problem) lowerBound(prices duals, found survey) (bound, violation float64) {
	var total, size float64
	for i, mass := range p.supply {
		total += float64(mass)
		bound += float64(mass) * prices.source[i]
		size += float64(mass) * math.Abs(prices.source[i])
		violation -= float64(mass) * found.ofSource[i][0]
	}
	for j, mass := range p.demand {
		bound += float64(mass) * prices.sink[j]
	}
	return max(bound-violation-roundoff*size, 0) / total, violation / total
}
