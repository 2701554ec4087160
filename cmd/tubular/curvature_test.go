package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

func savedRows(t *testing.T, n int, row func(i int) string) string {
	t.Helper()
	var text strings.Builder
	for i := range n {
		fmt.Fprintln(&text, row(i))
	}
	return savedText(t, text.String())
}

func TestCurvatureOfEachKindOfInput(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	pairs := savedRows(t, 400, func(int) string { return fmt.Sprintf("%.6f,%.6f", 1.4*rng.Float64()-0.7, 1.4*rng.Float64()-0.7) })
	places := savedRows(t, 100, func(int) string { return fmt.Sprintf("%.3f,%.3f", 160*rng.Float64()-80, 360*rng.Float64()) })
	// Three arms of ten points each, with only the lower half filled in.
	star := savedRows(t, 30, func(i int) string {
		cells := make([]string, 30)
		for j := range cells {
			distance := float64(i%10+j%10) + 1
			if i/10 == j/10 {
				distance = math.Abs(float64(i - j))
			}
			if j > i {
				distance = 0
			}
			cells[j] = fmt.Sprint(distance)
		}
		return strings.Join(cells, ",")
	})
	unlabelled, err := os.ReadFile(star)
	if err != nil {
		t.Fatal(err)
	}
	labelled := savedText(t, strings.Repeat("7,", 29)+"7\n"+string(unlabelled))
	edge := func(i int) string { return fmt.Sprintf("%d,%d", i/3, i+1) }
	tree := savedRows(t, 200, edge)
	named := savedRows(t, 200, func(i int) string { return map[int]string{0: "source,target,length\n"}[i] + edge(i) + ",0.5" })
	for want, args := range map[string][]string{
		"cloud flat e2":        {pairs},
		"manifold negative h2": {pairs, "--manifold", "p2"},
		"manifold positive s2": {places, "--angles", "latlon"},
		"matrix negative h2":   {star},
		"graph negative h2":    {tree},
		"graph negative":       {named},
		"cloud unclear":        {tree, "--edges=false"},
		"matrix negative":      {labelled},
	} {
		got := runJSON[curvatureReport](t, append([]string{"curvature", "--seed", "1"}, args...)...)
		if summary := fmt.Sprint(got.Input, " ", got.Verdict, " ", got.Signature); !strings.HasPrefix(summary, want) {
			t.Errorf("%s, want %s", summary, want)
		}
	}
	mustFail(t, "whole numbers", "curvature", pairs, "--edges")
	mustFail(t, "square", "curvature", pairs, "--matrix")
	mustFail(t, "line 1", "curvature", places, "--manifold", "p2")
	mustFail(t, "without --manifold", "curvature", star, "--matrix", "--manifold", "s2")
}
