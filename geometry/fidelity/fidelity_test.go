package fidelity

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tubular/tubular/geometry/cloud"
)

// A law draws one row.
type law func(*rand.Rand) []float64

func (l law) draw(n int, seed uint64) (rows cloud.Cloud) {
	random := rand.New(rand.NewPCG(seed, 7))
	for range n {
		row := l(random)
		rows.Dim, rows.Coords = len(row), append(rows.Coords, row...)
	}
	return rows
}

func shifted(by float64) law {
	return func(r *rand.Rand) []float64 { return []float64{by + r.NormFloat64(), r.NormFloat64(), r.NormFloat64()} }
}

func auc(t *testing.T, d Detector, real, samples cloud.Cloud) Estimate {
	t.Helper()
	estimate, err := d.crossFit(t.Context(), real, samples)
	if err != nil || estimate == nil {
		t.Fatal(estimate, err)
	}
	return *estimate
}

func TestTheAUCNearsThatOfTheBestDetector(t *testing.T) {
	agreeing := func(chance float64) law {
		return func(r *rand.Rand) []float64 {
			first := r.IntN(2)
			if r.Float64() < chance {
				return []float64{float64(first), float64(first)}
			}
			return []float64{float64(first), float64(1 - first)}
		}
	}
	everyOther := func(step int) law {
		return func(r *rand.Rand) []float64 { return []float64{float64(step * r.IntN(40/step)), r.Float64()} }
	}
	spiked := func(share float64) law {
		return func(r *rand.Rand) []float64 {
			if r.Float64() < share {
				return []float64{0, r.Float64()}
			}
			return []float64{r.NormFloat64(), r.Float64()}
		}
	}
	for name, c := range map[string]struct {
		real, samples law
		labels        Labels
		best          float64
	}{
		"a shift of 1":       {shifted(0), shifted(1), nil, distuv.UnitNormal.CDF(1 / math.Sqrt2)},
		"a shift of 2":       {shifted(0), shifted(2), nil, distuv.UnitNormal.CDF(2 / math.Sqrt2)},
		"shuffled labels":    {agreeing(0.9), agreeing(0.5), Labels{2, 2}, 0.7},
		"half of the labels": {everyOther(1), everyOther(2), Labels{40, 0}, 0.75},
		"a missing spike":    {spiked(0.4), spiked(0), nil, 0.7},
	} {
		got := auc(t, Detector{Labels: c.labels}, c.real.draw(3000, 1), c.samples.draw(3000, 2))
		if got.Value < c.best-0.04 || got.Value > c.best+2*got.Error {
			t.Errorf("%s: %.3f, and the best possible is %.3f", name, got, c.best)
		}
	}
}

func TestShuffledColumnsAreNoticedInAnyUnits(t *testing.T) {
	related := func(unit float64) law {
		return func(r *rand.Rand) []float64 {
			x := r.NormFloat64()
			return []float64{1e4 * r.NormFloat64(), unit * x, unit * (x*x + 0.1*r.NormFloat64())}
		}
	}
	var found []Estimate
	for _, unit := range []float64{1, 1e-9} {
		samples := related(unit).draw(500, 2)
		for i, row := range related(unit).draw(500, 3).Rows() {
			samples.At(i)[2] = row[2]
		}
		found = append(found, auc(t, Detector{}, related(unit).draw(500, 1), samples))
	}
	if found[0].Value < 0.85 || found[0] != found[1] {
		t.Errorf("the AUCs are %.3f", found)
	}
}

func TestAPerfectModelScoresAHalfWithinTheStatedError(t *testing.T) {
	var coarse law = func(r *rand.Rand) []float64 {
		return []float64{float64(r.IntN(5)), float64(r.IntN(4)), math.Round(r.NormFloat64())}
	}
	for name, c := range map[string]struct {
		law           law
		rows, repeats int
		jitter        float64
	}{
		"few rows":    {shifted(0), 40, 1, 0},
		"more rows":   {shifted(0), 200, 1, 0},
		"exact twins": {shifted(0), 60, 8, 0},
		"near twins":  {shifted(0), 100, 4, 1e-5},
		"few values":  {coarse, 300, 1, 0},
	} {
		const trials = 30
		var scores []float64
		for seed := range uint64(trials) {
			real := c.law.draw(c.rows, seed)
			real.Coords = slices.Repeat(real.Coords, c.repeats)
			for k, noise := range shifted(0).draw(real.Len(), seed+2*trials).Coords {
				real.Coords[k] += c.jitter * noise
			}
			got := auc(t, Detector{Seed: seed}, real, c.law.draw(300, seed+trials))
			scores = append(scores, (got.Value-0.5)/got.Error)
		}
		mean, spread := stat.MeanStdDev(scores, nil)
		t.Logf("%s: %.2f ± %.2f", name, mean, spread)
		if math.Abs(mean) > 0.6 || spread < 0.5 || spread > 1.25 {
			t.Errorf("%s: the AUC is off by %.2f ± %.2f of its errors", name, mean, spread)
		}
	}
}

func TestNoAUCIsBetterThanPerfectOrRestsOnFewRows(t *testing.T) {
	for seed := range uint64(10) {
		got, err := Detector{}.AUC(t.Context(), shifted(0).draw(50, seed), shifted(0).draw(50, seed+10))
		if err != nil || got.Value < 0.5 {
			t.Fatal(got, err)
		}
	}
	few := shifted(0).draw(LeastRows-1, 1)
	for _, repeats := range []int{1, 20} {
		real := cloud.Cloud{Dim: few.Dim, Coords: slices.Repeat(few.Coords, repeats)}
		if got, err := (Detector{}).AUC(t.Context(), real, shifted(0).draw(500, 2)); got != nil || err != nil {
			t.Errorf("%d rows, %d times each, gave %v, %v", few.Len(), repeats, got, err)
		}
	}
}

func TestFreshRowsCopyAsOftenAsTheirDimensionSays(t *testing.T) {
	for dim := 1; dim <= 3; dim++ {
		var uniform law = func(r *rand.Rand) []float64 {
			return []float64{r.Float64(), 1e6 * r.Float64(), 1e-6 * r.Float64()}[:dim]
		}
		got, err := NewOriginals(uniform.draw(4000, 1), nil).CopyShare(t.Context(), uniform.draw(4000, 2))
		if want := math.Pow(copyRatio, -float64(dim)); err != nil || math.Abs(got.Value-want) > 4*got.Error {
			t.Errorf("%d dimensions: %.3f, and not %.3f: %v", dim, got, want, err)
		}
	}
}

func TestNearCopiesCountThoughTheirOriginalsHaveTwins(t *testing.T) {
	var labelled law = func(r *rand.Rand) []float64 { return append(shifted(0)(r), 5, float64(r.IntN(3))) }
	training := labelled.draw(200, 1)
	copies := training.Clone()
	for _, row := range copies.Rows() {
		row[0] += 1e-3
	}
	training.Coords = slices.Repeat(training.Coords, 2)
	originals := NewOriginals(training, Labels{0, 0, 0, 0, 3})
	if got, _ := originals.CopyShare(t.Context(), copies); got.Value != 1 {
		t.Errorf("near copies: %.3f", got)
	}
	for _, row := range copies.Rows() {
		row[4] = float64((int(row[4]) + 1) % 3)
	}
	if got, _ := originals.CopyShare(t.Context(), copies); got.Value > 0.1 {
		t.Errorf("with other labels: %.3f", got)
	}
}
