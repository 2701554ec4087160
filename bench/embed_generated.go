package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/tubular/tubular/geometry/space"
)

// planted asks for the signature of the distances between random points of a space.
func (b embedBench) planted() error {
	const points = 200
	printHeader("Planted", "Found", "Distortion", "CPU, s")
	for k, signature := range []string{"s2,h2", "s3:0.5,h2:-2", "h3,h3:-0.3", "s2:3,s3,e2", "s1,h2,e1", "s2,h2,h2:-4", "s5,h5", "s2,s2:2,h2,h2:-0.5,e2"} {
		s, err := space.Parse(signature)
		if err != nil {
			return err
		}
		random, drawn := rand.New(rand.NewPCG(uint64(k), 11)), make([][]float64, points)
		for i := range drawn {
			tangent := make([]float64, s.Dim())
			for j := range tangent {
				tangent[j] = random.NormFloat64()
			}
			drawn[i] = make([]float64, s.Width())
			s.ExpOrigin(drawn[i], tangent)
		}
		var text strings.Builder
		for _, x := range drawn {
			for _, y := range drawn {
				fmt.Fprint(&text, s.Distance(x, y), " ")
			}
			text.WriteString("\n")
		}
		path := filepath.Join(b.dir, "planted.txt")
		if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
			return err
		}
		report, spent, err := b.embed(path, s.Dim())
		if err != nil {
			return err
		}
		printRow(signature, report.Manifold, report.Distortion, spent.cpuSeconds)
	}
	return nil
}

// A graphMaker calls edge for each of a graph's edges.
type graphMaker func(random *rand.Rand, edge func(from, to int, length float64))

// ringOfTrees hangs random trees from a ring. With a ring of one node, it is a tree.
func ringOfTrees(nodes, ring int) graphMaker {
	return func(random *rand.Rand, edge func(int, int, float64)) {
		for i := range nodes {
			if i < ring {
				edge(i, (i+1)%ring, 1)
			} else {
				edge(i, random.IntN(i), 1)
			}
		}
	}
}

// weightedGrid has edges of random lengths.
func weightedGrid(side int) graphMaker {
	return func(random *rand.Rand, edge func(int, int, float64)) {
		for i := range side * (side - 1) {
			edge(i, i+side, 0.5+random.Float64())
			left := i/(side-1)*side + i%(side-1)
			edge(left, left+1, 0.5+random.Float64())
		}
	}
}

// scaleFree joins each node to two earlier ones, picked by their numbers of edges.
func scaleFree(nodes int) graphMaker {
	return func(random *rand.Rand, edge func(int, int, float64)) {
		ends := []int{0}
		for i := 1; i < nodes; i++ {
			first, second := ends[random.IntN(len(ends))], ends[random.IntN(len(ends))]
			edge(i, first, 1)
			edge(i, second, 1)
			ends = append(ends, i, i, first, second)
		}
	}
}

func (b embedBench) large() error {
	printHeader("Graph", "Nodes", "Space", "Distortion", "CPU, s", "Peak memory, MB")
	for _, g := range []struct {
		name string
		make graphMaker
	}{
		{"Ring of trees", ringOfTrees(1000, 40)},
		{"Weighted grid", weightedGrid(30)},
		{"Scale-free", scaleFree(1000)},
		{"Random tree", ringOfTrees(50_000, 1)},
	} {
		var text strings.Builder
		g.make(rand.New(rand.NewPCG(1, 12)), func(from, to int, length float64) { fmt.Fprintln(&text, from, to, length) })
		path := filepath.Join(b.dir, "generated.edges")
		if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
			return err
		}
		report, spent, err := b.embed(path, 10)
		if err != nil {
			return err
		}
		printRow(g.name, report.Nodes, report.Manifold, report.Distortion, spent.cpuSeconds, spent.megabytes)
	}
	return nil
}
