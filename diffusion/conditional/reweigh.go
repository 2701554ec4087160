package conditional

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
)

const (
	// The model's density is set beside the mixture's at surveyRows, which are picked from eight times as many.
	surveyRows = 512
	// A term's ratio leans to the mean ratio as if by priorRows more rows, and no row counts more than mostRatio times that.
	priorRows, mostRatio = 2, 8
	// roughTolerance is that of ratios which are only averaged.
	roughTolerance = 0.05
)

// reweigh gives each term the weight that the whole model has there, under the conditions. A guided flow only
// moves rows nearby, so without this the mixture alone would share them out among regions.
func (p *proposal) reweigh(ctx context.Context) error {
	if p.start.Steps == 0 {
		return nil
	}
	w := p.newDrawer().weigh(p, 8*surveyRows, diffusion.Stream(0, -1))
	weights := newLottery(w.logWeights)
	if weights.isEmpty() {
		return ErrImpossible
	}
	picked := weights.spread(surveyRows)
	ratios, err := p.curved.LogRatios(ctx, p.start, w.x.Pick(picked), roughTolerance)
	if err != nil {
		return err
	}
	logMean := floats.LogSumExp(ratios) - math.Log(surveyRows)
	for j, logRatio := range ratios {
		ratios[j] = min(math.Exp(logRatio-logMean), mostRatio)
	}
	choices := pick(w.choices, picked)
	logMeanWhere := func(counts func(choice) bool) float64 {
		sum, n := float64(priorRows), float64(priorRows)
		for j, chosen := range choices {
			if counts(chosen) {
				sum, n = sum+ratios[j], n+1
			}
		}
		return math.Log(sum / n)
	}
	// The lotteries' odds change and their logWeights do not, so that the candidates' weights keep the change.
	branches := make([]float64, len(p.terms))
	for b, groups := range p.terms {
		branches[b] = p.branch.logWeights[b] + logMeanWhere(func(c choice) bool { return c.branch == b })
		for g, terms := range groups {
			odds := make([]float64, len(terms.logWeights))
			for k, logWeight := range terms.logWeights {
				odds[k] = logWeight + logMeanWhere(func(c choice) bool { return c.branch == b && c.terms[g] == k })
			}
			groups[g].running = newLottery(odds).running
		}
	}
	p.branch.running = newLottery(branches).running
	return nil
}
