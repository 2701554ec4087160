package slimjson

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/geometry/shape"
)

func mustAgree(t *testing.T, value any) {
	t.Helper()
	ours, err := Marshal(value)
	theirs, theirErr := json.Marshal(value)
	if (err == nil) != (theirErr == nil) {
		t.Fatalf("for %v the error is %v, want %v", value, err, theirErr)
	}
	var got, want any
	if err == nil && (json.Unmarshal([]byte(ours), &got) != nil || json.Unmarshal(theirs, &want) != nil || !reflect.DeepEqual(got, want)) {
		t.Errorf("got %s, want %s", ours, theirs)
	}
}

func TestAgreesWithTheStandardLibrary(t *testing.T) {
	known, err := shape.Parse("ellipse")
	if err != nil {
		t.Fatal(err)
	}
	measured, err := reach.Measure(t.Context(), known.Sample(300, rand.New(rand.NewPCG(1, 1))), reach.Options{})
	if err != nil {
		t.Fatal(err)
	}
	type hidden struct{ Shown, unseen int }
	type report struct {
		*reach.Result
		pointfile.Account
		hidden
	}
	for _, value := range []any{
		nil, report{}, report{Result: measured, hidden: hidden{1, 2}}, reach.Result{Interval: reach.Interval{High: math.Inf(1)}}, known.Sketch(),
		phase.Curves{Seed: 1 << 60, Table: []phase.Row{{Distances: map[phase.Start]phase.Distance{phase.Standard: {W1: 1e-30}}}}},
		phase.Film{Steps: []int{}, Particles: []float32{1}}, map[string]any{"a": float32(0.1), "b": true, "c": struct{}{}}, math.NaN(), func() {},
	} {
		mustAgree(t, value)
	}
}

func FuzzText(f *testing.F) {
	f.Add("a \"name\"\\\n\x00\xff é😀", 1e21)
	f.Fuzz(func(t *testing.T, text string, number float64) {
		mustAgree(t, map[string]any{"text": text, "number": number})
	})
}
