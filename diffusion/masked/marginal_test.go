package masked

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

func oneColumn(value func(i int, random *rand.Rand) float64) cloud.Cloud {
	rows, random := cloud.New(2000, 1), diffusion.Stream(1, 0)
	for i := range rows.Coords {
		rows.Coords[i] = value(i, random)
	}
	return rows
}

func TestAWildValueOrALongTailBlursNoOthers(t *testing.T) {
	for name, value := range map[string]func(int, *rand.Rand) float64{
		"a fill value": func(i int, random *rand.Rand) float64 {
			if i == 0 {
				return 9.97e36
			}
			return random.NormFloat64()
		},
		"thirty decades": func(_ int, random *rand.Rand) float64 { return math.Exp(10 * random.NormFloat64()) },
	} {
		rows := oneColumn(value)
		m := untrained([]schema.Column{number}, rows, true)
		samples := must(must(m.Ask(t.Context(), nil)).Sample(t.Context(), 1, 0, 2000))
		sorted := slices.Sorted(slices.Values(rows.Coords))
		if distance := stat.KolmogorovSmirnov(sorted, nil, slices.Sorted(slices.Values(samples.Coords)), nil); distance > 0.07 {
			t.Errorf("%s: the samples' distribution is %.3f off", name, distance)
		}
		examples := must(Fit(t.Context(), []schema.Column{number}, rows, nil, 1)).Validation(rows.Head(2), 16, diffusion.Stream(1, 0))
		for _, array := range []cloud.Cloud{examples.Features, examples.Lows, examples.Widths, examples.Rarities} {
			if size := floats.Norm(array.Coords, math.Inf(1)); !(size < 1e20) {
				t.Errorf("%s: an example holds %g", name, size)
			}
		}
	}
}

func TestLongWholeNumbersHaveTheirProbabilities(t *testing.T) {
	const deviation = 1e15
	rows := oneColumn(func(_ int, random *rand.Rand) float64 { return math.Round(deviation * random.NormFloat64()) })
	m := untrained([]schema.Column{{Type: schema.Number, Step: 1}}, rows, false)
	got, want := -stat.Mean(must(m.LogConditional(t.Context(), rows, nil)), nil), math.Log(deviation*math.Sqrt(2*math.Pi*math.E))
	if math.Abs(got-want) > 0.08 {
		t.Errorf("the NLL is %.3f, want %.3f", got, want)
	}
}

func TestAnglesAreTheSameAcrossTheSeam(t *testing.T) {
	wrap := func(angle float64) float64 { return math.Remainder(angle, 360) }
	rows := oneColumn(func(_ int, random *rand.Rand) float64 { return wrap(180 + 10*random.NormFloat64()) })
	m := untrained([]schema.Column{{Type: schema.Number, Turn: 360}}, rows, true)
	if best := must(m.Impute(t.Context(), cloud.Cloud{Dim: 1, Coords: []float64{math.NaN()}})).Coords[0]; math.Abs(wrap(best-180)) > 1 {
		t.Errorf("the mean is %g", best)
	}
	scores := must(m.LogConditional(t.Context(), cloud.Cloud{Dim: 1, Coords: []float64{-175, 185}}, nil))
	if want := -0.125 - math.Log(10*math.Sqrt(2*math.Pi)); math.Abs(scores[0]-want) > 0.15 || math.Abs(scores[0]-scores[1]) > 1e-6 {
		t.Errorf("the log-densities are %v, want %.3f", scores, want)
	}
	// A logistic law has tanh(π/√12) within a deviation. The last range crosses the place where the circle was opened.
	for c, want := range map[[2]float64]float64{{170, 190}: 0.72, {-190, -170}: 0.72, {-170, 170}: 0.28} {
		condition, _, possible := m.Possible(schema.Condition{Low: c[0], High: c[1]})
		query := must(m.Ask(t.Context(), []schema.Condition{condition}))
		east := 0.0
		for _, angle := range must(query.Sample(t.Context(), 1, 0, 1000)).Coords {
			if math.Abs(wrap(angle-(c[0]+c[1])/2)) > (c[1]-c[0])/2 {
				t.Fatalf("%g is not within %v", angle, c)
			}
			if wrap(angle) > 0 {
				east++
			}
		}
		if !possible || math.Abs(query.Chance-want) > 0.04 || math.Abs(east-500) > 80 {
			t.Errorf("%v has the chance %.3f, and %g of 1,000 samples in the east", c, query.Chance, east)
		}
	}
}
