package main

import (
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/space"
)

func TestAnEmbeddedGraphKeepsItsNamesAndTrainsAsItIs(t *testing.T) {
	for _, name := range []string{"%d", "node %d"} {
		edges := savedRows(t, 62, func(i int) string {
			if i >= 60 {
				return fmt.Sprintf(name+","+name, 100+i, 200)
			}
			return fmt.Sprintf(name+","+name, i/2, i+1)
		})
		dir := t.TempDir()
		points, model := filepath.Join(dir, "points.csv"), filepath.Join(dir, "model")
		got := runJSON[embedReport](t, "embed", edges, "--manifold", "h3", "-o", points, "--seed", "1")
		if got.Input != "graph" || got.Nodes != 61 || got.NodesLeftOut != 3 || got.Distortion > 0.03 {
			t.Fatalf("%+v", got)
		}
		lines := strings.Split(textOf(t, points), "\n")
		manifold, _ := space.Parse(got.Manifold)
		point := func(node int) []float64 {
			x := make([]float64, 4)
			if _, err := fmt.Sscanf(strings.TrimPrefix(lines[1+node], fmt.Sprintf(name, node)), ",%g,%g,%g,%g", &x[0], &x[1], &x[2], &x[3]); err != nil {
				t.Fatalf("%s: %v", lines[1+node], err)
			}
			return x
		}
		if d := manifold.Distance(point(31), point(60)); math.Abs(d-10) > 0.5 {
			t.Errorf("two leaves are %g apart, and not 10", d)
		}
		runJSON[map[string]any](t, "train", points, "--manifold", got.Manifold, "--steps", "1", "-o", model)
		mustFail(t, "no place for the nodes' names", "embed", savedText(t, "a b\nb c\n"), "--dimension", "2", "-o", filepath.Join(dir, "points.npy"))
	}
	mustFail(t, "--dimension or --manifold", "embed", savedText(t, "a b\n"))
}
