package preset

import (
	"fmt"
	"math"
	"testing"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/reach"
)

func TestEachExampleGetsTheVerdictThatTheSiteAdvertises(t *testing.T) {
	advertised := map[string]struct {
		verdict reach.Verdict
		limit   reach.Limit
		radius  float64
	}{
		"peanut":   {reach.Resolved, reach.Bottleneck, 0.25},
		"knot":     {reach.Resolved, reach.Bottleneck, 0.606},
		"torus":    {reach.Resolved, "", 1},
		"ellipse":  {reach.Resolved, reach.Curvature, 0.5},
		"sparse":   {verdict: reach.Sparse},
		"noisy":    {verdict: reach.Noisy},
		"crossing": {verdict: reach.Singular},
	}
	for name := range recipes {
		want := advertised[name]
		for seed := range uint64(5) {
			points, _, err := Draw(name, seed)
			if err != nil {
				t.Fatal(err)
			}
			got, err := reach.Measure(t.Context(), points, reach.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if got.Verdict != want.verdict || want.limit != "" && got.LimitedBy != want.limit {
				t.Errorf("%s, seed %d: %s, limited by %q (%s)", name, seed, got.Verdict, got.LimitedBy, got.Reason)
			} else if got.Radius != nil && math.Abs(*got.Radius/want.radius-1) > 0.02 {
				t.Errorf("%s, seed %d: radius %v, want %v", name, seed, *got.Radius, want.radius)
			}
		}
	}
}

func TestTheFirstExampleShowsATransition(t *testing.T) {
	// These are the site's defaults.
	const seed, particles = 1, 500
	points, _, err := Draw("peanut", seed)
	if err != nil {
		t.Fatal(err)
	}
	subject, err := phase.OfCloud(points, seed)
	if err != nil {
		t.Fatal(err)
	}
	options := phase.Options{Seed: seed, Particles: particles, Starts: []phase.Start{phase.Standard}}
	curves, err := phase.Trace(t.Context(), subject, options, func(*phase.Curves) {}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if found := curves.Sweeps[0].Transitions; len(found) != 1 {
		t.Errorf("the transitions are %+v, want one", found)
	}
}

func ExampleDraw() {
	points, recipe, _ := Draw("torus", 1)
	fmt.Println(points.Len(), "points of", recipe.Shape)
	_, _, err := Draw("teapot", 1)
	fmt.Println(err)
	// Output:
	// 4000 points of torus:R=3,r=1
	// there is no example "teapot"; pick one from the list
}
