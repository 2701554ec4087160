package masked

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var number = schema.Column{Type: schema.Number}

// correlated draws x normal, y = 0.8·x + 0.6·noise, and w = x + y to a thousandth, with a share of gaps.
func correlated(n int, gaps float64) cloud.Cloud {
	rows, random := cloud.New(n, 3), diffusion.Stream(1, 0)
	for _, row := range rows.Rows() {
		row[0] = random.NormFloat64()
		row[1] = 0.8*row[0] + 0.6*random.NormFloat64()
		row[2] = row[0] + row[1] + 1e-3*random.NormFloat64()
		for j := range row {
			if random.Float64() < gaps {
				row[j] = math.NaN()
			}
		}
	}
	return rows
}

// untrained predicts, on the smooth scale or on both, a logistic law with the Gaussian's mean and variance.
func untrained(columns []schema.Column, rows cloud.Cloud, bothScales bool) Model {
	encoding := must(Fit(context.Background(), columns, rows, nil, 1)).Encoding
	block, answer := Components*len(encoding.Marginals), make([]float64, encoding.Outputs())
	for k := range block {
		if answer[2*block+k] = -math.Log(logisticSpread); k%Components >= Components/2 && !bothScales {
			answer[k] = -40
		}
	}
	return Model{encoding, func(outputs, _ cloud.Cloud) error {
		copy(outputs.Coords, slices.Repeat(answer, outputs.Len()))
		return nil
	}}
}

func columnOf(rows cloud.Cloud, j int) (values []float64) {
	for _, row := range rows.Rows() {
		values = append(values, row[j])
	}
	return values
}

func TestTheSweepIsTheSchurComplement(t *testing.T) {
	const dim = 6
	random, root := diffusion.Stream(1, 0), mat.NewDense(dim, dim+2, nil)
	root.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, root)
	var covariance mat.Dense
	covariance.Mul(root, root.T())
	g, x := &Gaussian{make([]float64, dim), covariance.RawMatrix().Data}, mat.Col(nil, 0, root)
	var r regression
	for range 50 {
		order, known, got := random.Perm(dim), make([]bool, dim), make([]float64, dim)
		hidden, shown := order[0], order[1:2+random.IntN(dim-1)]
		among, across, values := mat.NewDense(len(shown), len(shown), nil), mat.NewVecDense(len(shown), nil), mat.NewVecDense(len(shown), nil)
		for a, i := range shown {
			known[i] = true
			across.SetVec(a, covariance.At(i, hidden))
			values.SetVec(a, x[i])
			for b, j := range shown {
				among.Set(a, b, covariance.At(i, j))
			}
		}
		var coefficients mat.VecDense
		err := coefficients.SolveVec(among, across)
		r.given(g, known)
		r.apply(got, x)
		mean, variance := mat.Dot(&coefficients, values), covariance.At(hidden, hidden)-mat.Dot(&coefficients, across)
		if err != nil || math.Abs(got[hidden]-mean) > 1e-9 || math.Abs(r.spread[hidden]-math.Sqrt(variance)) > 1e-9 {
			t.Fatalf("%d given %v is %g ± %g, want %g ± %g", hidden, shown, got[hidden], r.spread[hidden], mean, math.Sqrt(variance))
		}
	}
}

func TestAThinRelationSurvivesGapsAndMistypedValues(t *testing.T) {
	rows := correlated(4000, 0.1)
	for i := range 10 {
		rows.At(i)[2] = 50
	}
	m, gap := untrained([]schema.Column{number, number, number}, rows, false), math.NaN()
	filled := must(m.Impute(t.Context(), cloud.Cloud{Dim: 3, Coords: []float64{1, gap, gap, 0.5, -1, gap}}))
	if !floats.EqualApprox(filled.At(0), []float64{1, 0.8, 1.8}, 0.05) || math.Abs(filled.At(1)[2]+0.5) > 2e-3 {
		t.Errorf("imputed %v", filled.Rows())
	}
	drawn := must(m.Complete(t.Context(), cloud.Cloud{Dim: 3, Coords: []float64{0.5, -1, gap}}, 2000, 1, 0))
	if spread := stat.StdDev(columnOf(drawn, 2), nil); spread > 0.01 {
		t.Errorf("the relation is %g thick", spread)
	}
}

func TestRangesAgreeWithRejection(t *testing.T) {
	m := untrained([]schema.Column{number, number, number}, correlated(5000, 0), false)
	all := must(must(m.Ask(t.Context(), nil)).Sample(t.Context(), 1, 0, 40_000))
	for _, conditions := range [][]schema.Condition{{{Column: 1, Low: 1, High: 3}}, {{Column: 0, Low: -3, High: 0.5}, {Column: 1, Low: 0.7, High: 3}}} {
		fails := func(row []float64) bool {
			return slices.ContainsFunc(conditions, func(c schema.Condition) bool { return !c.Holds(row) })
		}
		kept := cloud.Cloud{Dim: 3, Coords: slices.Concat(slices.DeleteFunc(all.Rows(), fails)...)}
		query := must(m.Ask(t.Context(), conditions))
		samples := must(query.Sample(t.Context(), 2, 0, 2000))
		// A logistic law's conditionals are not quite those of its joint law in another order.
		if !floats.EqualApprox(samples.Mean(), kept.Mean(), 0.08) || slices.ContainsFunc(samples.Rows(), fails) || math.Abs(query.Chance*40_000/float64(kept.Len())-1) > 0.2 {
			t.Errorf("%v: means %.3f with chance %.4f, and by rejection %.3f of %d", conditions, samples.Mean(), query.Chance, kept.Mean(), kept.Len())
		}
		if later := must(query.Sample(t.Context(), 2, 300, 5)); !floats.EqualApprox(later.Coords, samples.Slice(300, 305).Coords, 1e-9) {
			t.Error("a sample depends on its company")
		}
	}
}

// rain is mostly 0, and else a few whole numbers.
func rain(n int) cloud.Cloud {
	rows, random := cloud.New(n, 1), diffusion.Stream(1, 0)
	for i := range rows.Coords {
		if random.Float64() > 0.6 {
			rows.Coords[i] = math.Ceil(5 * random.ExpFloat64())
		}
	}
	return rows
}

func TestProbabilitiesOfARoundedColumnAreThoseOfItsSamples(t *testing.T) {
	m := untrained([]schema.Column{{Type: schema.Number, Step: 1, Low: new(0.0)}}, rain(3000), true)
	grid := cloud.Cloud{Dim: 1, Coords: floats.Span(make([]float64, 201), 0, 200)}
	logChances := must(m.LogConditional(t.Context(), grid, nil))
	samples := must(must(m.Ask(t.Context(), nil)).Sample(t.Context(), 1, 0, 20_000)).Coords
	for value, logChance := range logChances[:10] {
		share := float64(floats.Count(func(v float64) bool { return v == float64(value) }, samples)) / 20_000
		if math.Abs(share-math.Exp(logChance)) > 0.01 {
			t.Errorf("%d has the chance %.4f, and a share of %.4f", value, math.Exp(logChance), share)
		}
	}
	if total := math.Exp(floats.LogSumExp(logChances)); math.Abs(total-1) > 5e-3 || floats.Min(samples) != 0 {
		t.Errorf("the chances sum to %g, and the least sample is %g", total, floats.Min(samples))
	}
}

func TestAwkwardColumnsGiveSamplesLikeThem(t *testing.T) {
	random := diffusion.Stream(1, 0)
	for name, draw := range map[string]func() float64{
		"constant": func() float64 { return 7.1 }, "zero": func() float64 { return 0 },
		"tiny": func() float64 { return 1e-100 * random.NormFloat64() }, "far": func() float64 { return 5e9 + random.Float64() },
		"two values": func() float64 { return float64(random.IntN(2)) - 0.25 }, "wild": func() float64 { return math.Exp(8 * random.NormFloat64()) },
	} {
		rows := cloud.New(300, 1)
		for i := range rows.Coords {
			rows.Coords[i] = draw()
		}
		m := untrained([]schema.Column{number}, rows, true)
		samples := must(must(m.Ask(t.Context(), nil)).Sample(t.Context(), 1, 0, 500)).Coords
		low, high := floats.Min(rows.Coords), floats.Max(rows.Coords)
		if err := m.Prepare(); err != nil || !(floats.Min(samples) >= low-(high-low)/5 && floats.Max(samples) <= high+(high-low)/5) {
			t.Errorf("%s: samples run from %g to %g, and the data from %g to %g (%v)", name, floats.Min(samples), floats.Max(samples), low, high, err)
		}
	}
}

// Whatever encoding is accepted must sample without a panic.
func FuzzEncoding(f *testing.F) {
	columns := []schema.Column{number, {Type: schema.Label, Labels: []string{"a", "b"}}}
	f.Add(must(json.Marshal(untrained(columns, cloud.Cloud{Dim: 2, Coords: []float64{1, 0, 2, 1, 4, 1}}, true).Encoding)))
	f.Fuzz(func(t *testing.T, contents []byte) {
		m := Model{&Encoding{Columns: columns}, func(_, _ cloud.Cloud) error { return nil }}
		if json.Unmarshal(contents, m.Encoding) != nil || m.Prepare() != nil {
			return
		}
		if samples, err := must(m.Ask(t.Context(), nil)).Sample(t.Context(), 1, 0, 3); err == nil && samples.Len() != 3 {
			t.Errorf("got %v", samples)
		}
	})
}

func ExampleModel_Impute() {
	m := untrained([]schema.Column{number, number, number}, correlated(2000, 0), false)
	filled, _ := m.Impute(context.Background(), cloud.Cloud{Dim: 3, Coords: []float64{1, 0.5, math.NaN()}})
	fmt.Printf("%.2f\n", filled.Coords)
	// Output: [1.00 0.50 1.50]
}

func TestImputeTakesOneModeAndElseTheMean(t *testing.T) {
	rows := oneColumn(func(_ int, random *rand.Rand) float64 { return random.NormFloat64() })
	m := untrained([]schema.Column{number}, rows, false)
	for _, c := range []struct{ apart, want float64 }{{0.1, 0.1 / 3}, {1, 1}} {
		// The likelier of two components lies above the middle, and the other as far below.
		logits, logWidths := slices.Repeat([]float64{-40}, Components), slices.Repeat([]float64{-2.5}, Components)
		answer := slices.Concat(logits, make([]float64, Components), logWidths)
		answer[0], answer[1], answer[Components], answer[Components+1] = math.Log(2), 0, c.apart, -c.apart
		m.Network = func(outputs, _ cloud.Cloud) error {
			copy(outputs.Coords, answer)
			return nil
		}
		if got := must(m.Impute(t.Context(), cloud.Cloud{Dim: 1, Coords: []float64{math.NaN()}})).Coords[0]; math.Abs(got-c.want) > 0.05 {
			t.Errorf("modes at ±%g gave %g, want %g", c.apart, got, c.want)
		}
	}
}
