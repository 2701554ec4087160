package tubemetrics_test

import (
	"context"
	"fmt"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/tubemetrics"
)

func Example() {
	tube, _ := tubemetrics.OfSpec("circle:r=2", 2)
	metrics, _ := tube.Measure(context.Background(), cloud.Cloud{Dim: 2, Coords: []float64{3, 0, 0, -5}}, nil)
	columns, rows := metrics.Table([]string{"x", "y"})
	fmt.Println(*metrics.ShareInside, columns, rows.Rows())
	// Output: 0.5 [nearest_x nearest_y distance inside] [[2 0 1 1] [0 -2 3 0]]
}
