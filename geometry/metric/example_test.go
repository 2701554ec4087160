package metric_test

import (
	"fmt"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/metric"
)

func ExampleGraphOf() {
	// A row is two nodes and a length. The way from 0 to 2 through 1 is shorter than their own edge.
	graph, err := metric.GraphOf(cloud.Cloud{Dim: 3, Coords: []float64{0, 1, 1, 1, 2, 2, 0, 2, 5}})
	if err != nil {
		panic(err)
	}
	distances := make([]float64, 3)
	graph.From(distances, 0)
	fmt.Println(distances)
	// Output: [0 1 3]
}
