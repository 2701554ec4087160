package dimension_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/dimension"
)

func ExampleMeasure() {
	roll, random := cloud.New(2000, 3), rand.New(rand.NewPCG(1, 2))
	for _, x := range roll.Rows() {
		turn := 5 + 9*random.Float64()
		x[0], x[1], x[2] = turn*math.Cos(turn), turn*math.Sin(turn), random.Float64()
	}
	result, err := dimension.Measure(context.Background(), dimension.InMemory(roll), dimension.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Dimension, "by", result.Method)
	// Output: 2 by tangent planes
}
