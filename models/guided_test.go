package models_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	. "github.com/tubular/tubular/models"
)

func between(column int, low, high float64) schema.Condition {
	return schema.Condition{Column: column, Low: low, High: high}
}

// sampleGiven checks that the rows meet the conditions, and cost no more than a few plain ones.
func sampleGiven(t *testing.T, m Model, n int, conditions ...schema.Condition) [][]float64 {
	t.Helper()
	sampler := must(must(must(AsConditional(m)).Given(t.Context(), conditions)).NewSampler(Request{}))
	if plain := must(m.NewSampler(Request{})); sampler.Evaluations > 8*plain.Evaluations {
		t.Errorf("given %v, a row takes %d calls", conditions, sampler.Evaluations)
	}
	rows := must(sampler.Sample(t.Context(), 1, n)).Rows()
	for _, c := range conditions {
		if slices.ContainsFunc(rows, func(row []float64) bool { return !c.Holds(row) }) {
			t.Errorf("a row misses %v", c)
		}
	}
	return rows
}

func meanOf(rows [][]float64, of func(row []float64) float64) (mean float64) {
	for _, row := range rows {
		mean += of(row) / float64(len(rows))
	}
	return mean
}

func offDoughnut(x []float64) float64 {
	return math.Abs(math.Hypot(math.Hypot(x[0], x[1])-3, x[2]) - 1)
}

func TestSlicesOfTheDoughnutLieOnIt(t *testing.T) {
	m := doughnut(t)
	for _, conditions := range [][]schema.Condition{
		{between(0, 1, 2)}, {between(0, 3.99, math.Inf(1))}, {between(0, 3, 3), between(1, 1, 1)},
	} {
		if off := meanOf(sampleGiven(t, m, 500, conditions...), offDoughnut); off > 0.01 {
			t.Errorf("given %v, rows lie %g off the shape", conditions, off)
		}
	}
	// The slice at height ½ is two circles of radii 3 ± √¾, each weighted by its length.
	rows := sampleGiven(t, m, 2000, between(2, 0.5, 0.5))
	radius := meanOf(rows, func(x []float64) float64 { return math.Hypot(x[0], x[1]) })
	if off := meanOf(rows, offDoughnut); math.Abs(radius-3.25) > 0.08 || off > 0.004 {
		t.Errorf("the mean radius is %g, not 3.25, and rows lie %g off the shape", radius, off)
	}
}

func TestRareEarthquakesMatchRejection(t *testing.T) {
	m := must(OpenReady("earthquakes"))
	defer m.Close()
	japan := []schema.Condition{between(0, 30, 40), between(1, 130, 145)}
	plain := must(must(m.NewSampler(Request{})).Sample(t.Context(), 2, 8000)).Rows()
	plain = slices.DeleteFunc(plain, func(row []float64) bool { return !japan[0].Holds(row) || !japan[1].Holds(row) })
	rows := sampleGiven(t, m, 500, japan...)
	for column := range japan {
		sorted := func(rows [][]float64) (values []float64) {
			for _, row := range rows {
				values = append(values, row[column])
			}
			return slices.Sorted(slices.Values(values))
		}
		if distance := stat.KolmogorovSmirnov(sorted(rows), nil, sorted(plain), nil); distance > 0.12 {
			t.Errorf("column %d is %g from rejection's", column, distance)
		}
	}
}

func TestFoldersOfFormat1Answer(t *testing.T) {
	for _, name := range []string{"ddpm-mlp", "ddpm-unet", "rdm-product", "rdm-sphere"} {
		m := must(AsConditional(must(OpenFolder("testdata/format1/" + name))))
		rows := must(must(m.NewSampler(Request{})).Sample(t.Context(), 1, 1))
		last := rows.Dim - 1
		given := must(m.Given(t.Context(), []schema.Condition{between(last, rows.Coords[last], rows.Coords[last])}))
		if drawn := must(must(given.NewSampler(Request{})).Sample(t.Context(), 1, 1)); drawn.Coords[last] != rows.Coords[last] {
			t.Errorf("%s: given %g, it drew %v", name, rows.Coords[last], drawn.Coords)
		}
		rows.Coords[0] = math.NaN()
		imputed := must(m.Impute(t.Context(), rows))
		if CheckFinite(imputed) != nil || !slices.Equal(imputed.Coords[1:], rows.Coords[1:]) {
			t.Errorf("%s: %v became %v", name, rows.Coords, imputed.Coords)
		}
		m.Close()
	}
}

func TestBadConditionsSayWhatIsPossible(t *testing.T) {
	m := must(AsConditional(doughnut(t)))
	for _, c := range []struct {
		conditions []schema.Condition
		want       string
	}{
		{[]schema.Condition{between(2, 1.1, 1.1)}, "x3 runs from about -1 to 1"},
		{[]schema.Condition{between(2, 1e300, math.Inf(1))}, "x3 runs from about -1 to 1"},
		{[]schema.Condition{between(0, 1, 1), between(1, 0, 0)}, "together"},
		{[]schema.Condition{between(0, 3, 3), between(1, 0, 0), between(2, 0, 0)}, "together"},
		{[]schema.Condition{between(0, 2.9, 3.1), between(1, -0.1, 0.1), between(2, -0.5, 0.5)}, "together"},
		{[]schema.Condition{between(0, 1, 2), between(0, 1, 3)}, "x1 twice"},
		{[]schema.Condition{between(3, 0, 0)}, "column 4"},
		{[]schema.Condition{{Labels: []int{0}}}, "needs a number"},
	} {
		_, err := m.Given(t.Context(), c.conditions)
		bad, ok := errors.AsType[*RequestError](err)
		if !ok || bad.Param != "given" || !strings.Contains(bad.Problem, c.want) {
			t.Errorf("%v: got %v, want %q", c.conditions, err, c.want)
		}
	}
}

func TestAFlatModelFillsGapsAndGivesNoDensity(t *testing.T) {
	m, gap := must(AsConditional(doughnut(t))), math.NaN()
	rows := cloud.Cloud{Dim: 3, Coords: []float64{3, 1, gap, gap, gap, 0.5, gap, gap, gap, 0, 0, gap}}
	completed := must(m.Complete(t.Context(), rows, 50, 1, 0))
	if off := meanOf(completed.Slice(0, 150).Rows(), offDoughnut); off > 0.01 || CheckFinite(completed) != nil {
		t.Errorf("completed rows lie %g off the shape, or have gaps", off)
	}
	if _, err := m.LogConditional(t.Context(), completed, []int{0}); err == nil || !strings.Contains(err.Error(), "no density") {
		t.Errorf("a density: %v", err)
	}
}

func TestImputedRowsLieOnTheTorus(t *testing.T) {
	gap := math.NaN()
	rows := cloud.Cloud{Dim: 3, Coords: []float64{
		3, 0, gap, 0, gap, 0, gap, gap, 1, 0, gap, gap, 2.5, gap, gap, 3.5, gap, gap, gap, gap, gap,
	}}
	for i, p := range must(must(AsConditional(doughnut(t))).Impute(t.Context(), rows)).Rows() {
		if off := math.Abs(math.Hypot(math.Hypot(p[0], p[1])-3, p[2]) - 1); off > 0.1 {
			t.Errorf("%v became %.3g, which is %.2g off", rows.At(i), p, off)
		}
	}
}
