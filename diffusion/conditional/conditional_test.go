package conditional

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
)

type conditions = []schema.Condition

// slab returns the rows that meet the conditions, with each value widened to a thin range.
func slab(m *Model, rows cloud.Cloud, given conditions) [][]float64 {
	wide := slices.Clone(given)
	for i, c := range wide {
		half := 0.02
		if extent := m.layout.Extents[c.Column]; extent.High == 90 || extent.High == 180 {
			half = 1
		}
		if c.Low == c.High {
			wide[i] = in(c.Column, c.Low-half, c.High+half)
		}
	}
	meets := m.Test(wide)
	return slices.DeleteFunc(rows.Rows(), func(row []float64) bool { return !meets(row) })
}

// compare sets draws beside brute force on the truth's rows. They may be so far apart, beyond the noise of both.
func compare(t *testing.T, what string, m *Model, truth cloud.Cloud, tolerance float64, all ...conditions) {
	t.Helper()
	const n = 1500
	for _, given := range all {
		what := fmt.Sprint(what, " given ", given)
		rows, want := must(must(m.Given(t.Context(), given)).Sample(t.Context(), 1, 0, n)), slab(m, truth, given)
		meets := m.Test(given)
		if slices.ContainsFunc(rows.Rows(), func(row []float64) bool { return !meets(row) }) {
			t.Errorf("%s: a row misses the conditions", what)
		}
		points := must(m.layout.Points(rows))
		again := m.layout.Rows(points)
		for i, row := range again.Rows() {
			m.layout.Face(row, rows.At(i))
		}
		near(t, what+": off the manifold", floats.Distance(again.Coords, rows.Coords, inf), 0, 1e-9)
		worst := 0.0
		for column := range rows.Dim {
			if !slices.ContainsFunc(given, func(c schema.Condition) bool { return c.Column == column && c.Low == c.High }) {
				worst = max(worst, apart(rows.Rows(), want, column))
			}
		}
		t.Logf("%s: %.3f from %d rows", what, worst, len(want))
		near(t, what, worst, 0, tolerance+1.9*math.Sqrt(1./n+1/float64(len(want))))
	}
}

func TestFlatDrawsFollowAKnownMixture(t *testing.T) {
	truth := plane().rows(300_000)
	m := flatModel(plane(), truth.Head(50_000), 0)
	compare(t, "the plane", m, truth, 0.02,
		conditions{is(0, 0)}, conditions{is(0, 0.5)}, conditions{is(1, -0.5)}, conditions{in(0, 1.7, inf)},
		conditions{in(0, 0.3, 0.31)}, conditions{in(0, 0.2, 0.4), in(1, -1, 0.3)})
}

// Past 3.72 deviations lies one row in 10,000.
func TestAFarTailOfAGaussian(t *testing.T) {
	const bound, correlation = 3.72, 0.9
	along := math.Sqrt(correlation)
	o := newOracle("e2", "", bump{1, math.Sqrt(1 - correlation), []float64{0, 0}, []float64{along, along}})
	given := must(flatModel(o, o.rows(20_000), 0).Given(t.Context(), conditions{in(0, bound, inf)}))
	rows := must(given.Sample(t.Context(), 1, 0, 2000)).Rows()
	mean, variance := truncated{bound, inf}.moments()
	gotMean, gotSpread := stat.MeanStdDev(sorted(rows, 1), nil)
	near(t, "the given column's mean", stat.Mean(sorted(rows, 0), nil), mean, 0.06)
	near(t, "the other's mean", gotMean, correlation*mean, 0.1)
	near(t, "its spread", gotSpread, math.Sqrt(1-correlation*correlation*(1-variance)), 0.05)
}

func TestCurvedDrawsFollowAKnownMixture(t *testing.T) {
	check := func(what string, o oracle, truth cloud.Cloud, all ...conditions) {
		compare(t, what, o.alone(), truth, 0, all...)
		compare(t, what+" with a network", o.corrected(), truth, 0.04, all...)
	}
	check("s2,e1", quakes(), quakes().rows(200_000),
		conditions{is(2, 0.8)}, conditions{in(2, 1.8, inf)}, conditions{is(0, 30)}, conditions{is(0, 80)},
		conditions{in(0, 30, 40), in(1, 170, -170)})
	check("t3", angles(), angles().rows(200_000),
		conditions{is(0, -170)}, conditions{in(0, 175, 185)}, conditions{is(0, -170), in(1, 150, -150)})
	for _, signature := range []string{"s2:0.25,e1", "h2,e1", "p2,e1", "d2,e1", "s5,e1"} {
		o := scattered(signature)
		truth := o.rows(100_000)
		some := truth.At(0)
		compare(t, signature, o.alone(), truth, 0.01,
			conditions{is(truth.Dim-1, 0.2)}, conditions{is(1, some[1])}, conditions{in(0, some[0]-0.05, some[0]+0.05)})
	}
}

func TestAProductOfFactorsSharesTheWeightWithJointComponents(t *testing.T) {
	o := quakes()
	components := slices.Clone(o.truth.Components())
	for k := range components {
		components[k].Weights[1] *= 0.4
	}
	place := newOracle("s2", space.LatLon, bump{1, 0.2, []float64{-40, 100}, nil})
	line := newOracle("e1", "", bump{0.7, 0.3, []float64{1}, nil}, bump{0.3, 0.2, []float64{-1}, nil})
	for k, factor := range []oracle{place, line} {
		for _, c := range factor.truth.Components() {
			c.Factor = k + 1
			components = append(components, c)
		}
	}
	o.truth = must(riemann.NewMixture(o.chart.Standard(), components))
	compare(t, "a product", o.alone(), o.rows(200_000), 0,
		conditions{is(2, 0.8)}, conditions{is(0, -20)}, conditions{in(1, 120, -170)})
}

// For a Gaussian of covariance 0.09·I + a·aᵀ, the last column given the others has a closed form.
func TestManyColumnsAreHeldAtOnce(t *testing.T) {
	const dim, noise = 10, 0.09
	axis := floats.Span(make([]float64, dim), -0.5, 1)
	o := newOracle(fmt.Sprint("e", dim), "", bump{1, math.Sqrt(noise), make([]float64, dim), axis})
	m, rows := flatModel(o, o.rows(5000), 0), o.rows(4)
	for i, row := range rows.Rows() {
		row[dim-1] = gap
		known := axis[:dim-1]
		precision := 1 + floats.Dot(known, known)/noise
		mean, spread := floats.Dot(known, row[:dim-1])/noise/precision, math.Sqrt(1/precision+noise)
		drawn := sorted(must(m.Complete(t.Context(), rows.Slice(i, i+1), 500, 1, i)).Rows(), dim-1)
		near(t, "the mean", stat.Mean(drawn, nil), mean, 0.25*spread)
		near(t, "the spread", stat.StdDev(drawn, nil), spread, 0.15*spread)
	}
}

func TestImpossibleConditionsAreRefused(t *testing.T) {
	for what, c := range map[string]struct {
		model *Model
		given conditions
	}{
		"past a pole":     {quakes().alone(), conditions{is(0, 91)}},
		"past a turn":     {quakes().alone(), conditions{is(1, 400)}},
		"far on a line":   {quakes().corrected(), conditions{in(2, 30, inf)}},
		"infinite":        {quakes().alone(), conditions{is(2, inf)}},
		"out of order":    {quakes().alone(), conditions{in(2, 1, 0)}},
		"huge":            {quakes().alone(), conditions{in(2, 1e300, 1e301)}},
		"off a sphere":    {scattered("s2").alone(), conditions{is(0, 0.8), is(1, 0.8)}},
		"outside a ball":  {scattered("p2").alone(), conditions{in(0, 0.8, 1), in(1, 0.8, 1)}},
		"only when apart": {flatModel(plane(), plane().rows(5000), 0), conditions{is(0, -2), is(1, 0.5)}},
	} {
		if _, err := c.model.Given(t.Context(), c.given); !errors.Is(err, ErrImpossible) {
			t.Errorf("%s: %v", what, err)
		}
	}
}

func TestARowDependsOnlyOnItsSeedAndNumber(t *testing.T) {
	m := quakes().corrected()
	uniform := func(_ context.Context, seed uint64, first, n int) (cloud.Cloud, error) {
		rows := cloud.New(n, 1)
		for i, stream := range diffusion.Streams(seed, first, n) {
			rows.Coords[i] = stream.Float64()
		}
		return rows, nil
	}
	for what, source := range map[string]Source{
		"guided":   must(m.Given(t.Context(), conditions{is(0, 30)})).Sample,
		"rejected": Reject(uniform, func(row []float64) bool { return row[0] < 0.2 }, 0.5),
		"completed": func(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error) {
			return m.Complete(ctx, cloud.Cloud{Dim: 3, Coords: slices.Repeat([]float64{35, 175, gap}, n)}, 1, seed, first)
		},
	} {
		all := must(source(t.Context(), 7, 0, 600))
		if part := must(source(t.Context(), 7, 505, 20)); !slices.Equal(part.Coords, all.Slice(505, 525).Coords) {
			t.Errorf("%s: rows differ when drawn alone", what)
		}
		both := slices.Concat(all.Rows(), must(source(t.Context(), 8, 0, 600)).Rows())
		if len(slices.Compact(sorted(both, all.Dim-1))) != 1200 {
			t.Errorf("%s: rows repeat", what)
		}
	}
}

func TestImputeGivesMeansAndKeepsOtherCells(t *testing.T) {
	o := newOracle("t2", space.Degrees, bump{1, 0.1, []float64{0, 180}, []float64{0.3, 0.3}})
	rows := cloud.Cloud{Dim: 2, Coords: []float64{1, gap, 350, gap, gap, 200, 5, 6, gap, gap}}
	// The slope of either angle on the other is 0.09/(0.09 + 0.01).
	want := []float64{1, -179.1, 350, 171, 18, 200, 5, 6, 0, 180}
	for _, m := range []*Model{o.alone(), o.corrected()} {
		for k, got := range must(m.Impute(t.Context(), rows)).Coords {
			if math.IsNaN(rows.Coords[k]) {
				near(t, "a gap", math.Remainder(got-want[k], 360), 0, 5)
			} else {
				near(t, "a cell", got, want[k], 0)
			}
		}
	}
	sphere := scattered("s2,e1").corrected()
	imputed := must(sphere.Impute(t.Context(), cloud.Cloud{Dim: 4, Coords: []float64{gap, 0.6, gap, 0, 0.6, 0.8, 0, gap}}))
	near(t, "the length of a sphere's point", floats.Norm(imputed.Coords[:3], 2), 1, 1e-12)
	_, err := sphere.Impute(t.Context(), cloud.Cloud{Dim: 4, Coords: []float64{1, 0, 0, gap, 0.8, 0.8, gap, 0}})
	if failure, ok := errors.AsType[*space.RowError](err); !ok || failure.Row != 1 {
		t.Errorf("a row off the sphere: %v", err)
	}
}

// The truth is the mixture's density, divided by its integral over the scored column.
func TestLogConditionalMatchesQuadrature(t *testing.T) {
	for _, c := range []struct {
		oracle
		column    int
		low, high float64
	}{
		{quakes(), 2, -4, 4}, {quakes(), 1, -180, 180}, {quakes(), 0, -90, 90}, {angles(), 1, -180, 180},
		{scattered("s2:4,e1"), 3, -4, 4}, {scattered("h2,e1"), 3, -4, 4},
	} {
		rows, layout := c.rows(12), c.units.Layout()
		span := layout.Spans[slices.IndexFunc(layout.Spans, func(s space.Span) bool { return c.column < s.To })]
		density := func(row []float64) float64 {
			return math.Exp(c.logDensity(cloud.Cloud{Dim: len(row), Coords: row})[0] + span.LogVolume(row))
		}
		want := make([]float64, rows.Len())
		for i, row := range rows.Clone().Rows() {
			here := density(row)
			along := func(value float64) float64 {
				row[c.column] = value
				return density(row)
			}
			want[i] = math.Log(here / (span.Unit() * quad.Fixed(along, c.low, c.high, 200, nil, 0)))
		}
		given := slices.Delete([]int{0, 1, 2, 3}[:rows.Dim], c.column, c.column+1)
		for tolerance, m := range map[float64]*Model{0.04: c.alone(), 0.1: c.corrected()} {
			miss := floats.Distance(must(m.LogConditional(t.Context(), rows, given)), want, 1) / float64(len(want))
			t.Logf("%s, column %d: %.3f", c.units.Space, c.column, miss)
			near(t, fmt.Sprint(c.units.Space, ", column ", c.column), miss, 0, tolerance)
		}
	}
}

func TestLogConditionalLeavesGapsOut(t *testing.T) {
	for _, o := range []oracle{quakes(), scattered("s2:4,e1"), scattered("h2:-0.5,e1"), scattered("p2,e1"), scattered("d2:2,e1")} {
		rows := o.rows(4)
		last := rows.Dim - 1
		want := make([]float64, rows.Len())
		for i, row := range rows.Rows() {
			for _, c := range o.truth.Components() {
				spread := math.Sqrt(c.Covariance[len(c.Covariance)-1])
				want[i] += c.Weights[1] * math.Exp(logNormal((row[last]-c.Mean[len(c.Mean)-1])/spread)) / spread
			}
			copy(row, slices.Repeat([]float64{gap}, last))
		}
		for i, got := range must(o.alone().LogConditional(t.Context(), rows, nil)) {
			near(t, o.units.Space.String(), got, math.Log(want[i]), 0.08)
		}
	}
}

func TestTruncatedNormalsHoldFarInTheTails(t *testing.T) {
	for _, bounds := range []truncated{{-inf, inf}, {-1, 2}, {-inf, -3}, {8, inf}, {20, 20.01}, {-200, -100}, {1, 1 + 1e-9}} {
		draws := make([]float64, 4000)
		for i := range draws {
			draws[i] = bounds.quantile((float64(i) + 0.5) / float64(len(draws)))
		}
		mean, variance := bounds.moments()
		near(t, fmt.Sprint(bounds, ": the mean"), stat.Mean(draws, nil), mean, 0.011)
		near(t, fmt.Sprint(bounds, ": the variance"), stat.Variance(draws, nil), variance, 0.002)
		low, high := floats.Min(draws), floats.Max(draws)
		share := quad.Fixed(func(z float64) float64 { return math.Exp(logNormal(z) - bounds.logMass()) }, low, high, 100, nil, 0)
		near(t, fmt.Sprint(bounds, ": the mass"), share, 1, 0.002)
	}
}
