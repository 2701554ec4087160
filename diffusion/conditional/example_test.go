package conditional_test

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/conditional"
	"github.com/tubular/tubular/diffusion/exact"
	"github.com/tubular/tubular/diffusion/tube"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/shape"
)

// The points of the unit circle whose first coordinate is 0.6.
func ExampleFlat() {
	circle, err := shape.Parse("circle")
	if err != nil {
		log.Fatal(err)
	}
	schedule := &tube.Schedule{Start: diffusion.StandardStart(2), Finest: 0.001}
	model, err := conditional.Flat(exact.OfShape(circle), schedule, schema.Units{Center: []float64{0, 0}, Scale: 1}, 1)
	if err != nil {
		log.Fatal(err)
	}
	given, err := model.Given(context.Background(), []schema.Condition{{Column: 0, Low: 0.6, High: 0.6}})
	if err != nil {
		log.Fatal(err)
	}
	rows, err := given.Sample(context.Background(), 1, 0, 1)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%g, ±%.3f\n", rows.Coords[0], math.Abs(rows.Coords[1]))
	// Output: 0.6, ±0.800
}
