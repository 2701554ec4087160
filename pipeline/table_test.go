package pipeline

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/table"
)

func labels(texts ...string) schema.Column { return schema.Column{Type: schema.Label, Labels: texts} }

var number = schema.Column{Type: schema.Number}

// twoKinds has a kind of 0, or with a chance of 0.3 of 1. Then x is normal round 3·kind, y round ±x with a deviation
// of ½, and the last column repeats the kind.
func twoKinds(n int, gaps float64, seed uint64) *pointfile.Table {
	rows, random := cloud.New(n, 4), diffusion.Stream(seed, 0)
	for _, row := range rows.Rows() {
		kind := math.Floor(random.Float64() + 0.3)
		x := 3*kind + random.NormFloat64()
		copy(row, []float64{kind, x, (1-2*kind)*x + random.NormFloat64()/2, kind})
		for j := range row {
			if random.Float64() < gaps {
				row[j] = math.NaN()
			}
		}
	}
	return &pointfile.Table{Points: rows, Columns: []string{"kind", "x", "y", "colour"}}
}

func columnOf(rows cloud.Cloud, j int) (values []float64) {
	for _, row := range rows.Rows() {
		values = append(values, row[j])
	}
	slices.Sort(values)
	return values
}

func samplesGiven(t *testing.T, m models.Model, conditions ...schema.Condition) cloud.Cloud {
	given := must(must(models.AsConditional(m)).Given(t.Context(), conditions))
	return must(must(given.NewSampler(models.Request{})).Sample(t.Context(), 1, 3000))
}

func TestATableWithGapsLearnsItsExactConditionals(t *testing.T) {
	model, _ := learned(t, twoKinds(6000, 0.15, 1), Table{Types: []schema.Column{labels("a", "b"), number, number, labels("red", "blue")}}, 1500)
	near := func(what string, got, want, tolerance float64) {
		if !(math.Abs(got-want) <= tolerance) {
			t.Errorf("%s is %.3f, want %.3f", what, got, want)
		}
	}
	ys := columnOf(samplesGiven(t, model, schema.Condition{Labels: []int{1}}, schema.Condition{Column: 1, Low: 2.5, High: 2.5}), 2)
	for share, want := range map[float64]float64{0.1: -3.14, 0.5: -2.5, 0.9: -1.86} {
		near("a quantile of y given b and x = 2.5", stat.Quantile(share, stat.Empirical, ys, nil), want, 0.25)
	}
	kinds := columnOf(samplesGiven(t, model, schema.Condition{Column: 1, Low: 1.5, High: 1.5}), 0)
	near("the chance of b halfway between the kinds", stat.Mean(kinds, nil), 0.3, 0.15)
	// One row in 150 has x above 5, and the tail of a normal law beyond 2 deviations has its mean at 2.37.
	rare := samplesGiven(t, model, schema.Condition{Column: 1, Low: 5, High: math.Inf(1)})
	near("the median of y given x > 5", stat.Quantile(0.5, stat.Empirical, columnOf(rare, 2), nil), -5.36, 0.5)
	conditional := model.(models.Conditional)
	logDensity := must(conditional.LogConditional(t.Context(), twoKinds(3000, 0, 2).Points, []int{0, 1}))
	near("the NLL of y", -stat.Mean(logDensity, nil), math.Log(2*math.Pi*math.E/4)/2, 0.06)
	for want, conditions := range map[string][]schema.Condition{
		"x runs from":            {{Column: 1, Low: 20, High: 30}},
		`colour is one of "red"`: {{Labels: []int{0}}, {Column: 3, Labels: []int{1}}},
	} {
		_, err := conditional.Given(t.Context(), conditions)
		if bad, ok := errors.AsType[*models.RequestError](err); !ok || !strings.Contains(bad.Problem, want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestALabelledCloudKeepsToItsShape(t *testing.T) {
	rows := cloud.Cloud{Dim: 3}
	for _, point := range ring(1000, 1).Rows() {
		rows.Coords = append(rows.Coords, point[0], math.Ceil(point[1]), point[1])
	}
	recipe := Table{Types: []schema.Column{number, labels("bottom", "top"), number}, Body: Flat{}, BodyColumns: []int{0, 2}}
	model, _ := learned(t, &pointfile.Table{Points: rows}, recipe, 400)
	for _, conditions := range [][]schema.Condition{nil, {{Column: 1, Labels: []int{1}}}} {
		off, wrong := 0.0, 0.0
		for _, row := range samplesGiven(t, model, conditions...).Rows() {
			off += math.Abs(math.Hypot(row[0], row[2])-1) / 3000
			wrong += math.Abs(row[1]-math.Floor(math.Copysign(0.5, row[2])+0.5)) / 3000
		}
		if off > 0.02 || wrong > 0.04 {
			t.Errorf("given %v, samples are %.4f off the ring, and %.3f of them on the wrong side", conditions, off, wrong)
		}
	}
	frames := 0
	err := must(model.NewSampler(models.Request{Sampler: "ddim", Steps: 8})).Trace(t.Context(), 1, 10, 4, func(frame models.Frame) error {
		frames++
		return models.CheckFinite(frame.Particles)
	})
	if frames != 4 || err != nil {
		t.Errorf("the samples' way has %d frames: %v", frames, err)
	}
}

func TestRowsOfFewValuesAreNoTwins(t *testing.T) {
	rows := cloud.Cloud{Dim: 2, Coords: slices.Repeat([]float64{0, 0, 0, 1, 1, 1, 0, 0}, 100)}
	model, notes := learned(t, &pointfile.Table{Points: rows}, Table{Types: []schema.Column{labels("a", "b"), labels("c", "d")}}, 100)
	mean := stat.Mean(columnOf(samplesGiven(t, model, schema.Condition{Labels: []int{0}}), 1), nil)
	if math.Abs(mean-1.0/3) > 0.1 || notes != "" {
		t.Errorf("d has the chance %.3f given a, and the notes are %q", mean, notes)
	}
}

func TestACopiedRecordIsNeitherKeptNorLeaked(t *testing.T) {
	for name, copies := range map[string][]int{"one record": {200}, "every record": slices.Repeat([]int{15}, 60)} {
		text, records := "weight,stature\n", normal(max(len(copies), 400/len(copies)), 2, 3)
		for i, record := range records.Rows() {
			times := 1
			if i < len(copies) {
				times = copies[i]
			}
			record[0], record[1] = 60+10*record[0], 1700+80*record[1]
			text += strings.Repeat(fmt.Sprintf("%v,%v\n", record[0], record[1]), times)
		}
		choice := must(Choose(must(pointfile.Read(strings.NewReader(text), pointfile.Options{Cells: true})), ChooseOptions{}))
		model, notes := learned(t, choice.Table, choice.Recipe, 2)
		if !strings.Contains(notes, fmt.Sprintf("%d points and their twins", records.Len())) {
			t.Errorf("%s: the notes are %q", name, notes)
		}
		kept := string(model.Info().File(table.EncodingFile)) + string(must(json.Marshal(model.Info().Manifest)))
		for _, record := range records.Head(len(copies)).Rows() {
			if strings.Contains(kept, fmt.Sprint(record[0])) && strings.Contains(kept, fmt.Sprint(record[1])) {
				t.Errorf("%s: the model holds %v", name, record)
			}
		}
	}
}

func TestTheValuesOfRepeatedRowsAreNotKept(t *testing.T) {
	rows := normal(40, 2, 1)
	repeated := cloud.Cloud{Dim: 2, Coords: slices.Repeat(rows.Coords, 25)}
	model, notes := learned(t, &pointfile.Table{Points: repeated}, Table{Types: []schema.Column{number, number}}, 10)
	if !strings.Contains(notes, "40 points and their twins") {
		t.Errorf("the notes are %q", notes)
	}
	for _, value := range samplesGiven(t, model).Coords {
		if slices.Contains(rows.Coords, value) {
			t.Fatalf("a sample holds %v, as a row does", value)
		}
	}
}

func TestAListOfLabelsThatNeverGoWithAnotherIsRefused(t *testing.T) {
	rows := cloud.Cloud{Dim: 2, Coords: slices.Repeat([]float64{0, 0, 1, 0, 2, 1}, 100)}
	model, _ := learned(t, &pointfile.Table{Points: rows}, Table{Types: []schema.Column{labels("a", "b", "c"), labels("d", "e")}}, 2)
	given := func(list ...int) error {
		_, err := model.(models.Conditional).Given(t.Context(), []schema.Condition{{Labels: list}, {Column: 1, Labels: []int{1}}})
		return err
	}
	if err := given(0, 1); err == nil || !strings.Contains(err.Error(), `is one of "c"`) {
		t.Errorf("a or b beside e gives %v", err)
	}
	if err := given(0, 2); err != nil {
		t.Errorf("a or c beside e gives %v", err)
	}
}
