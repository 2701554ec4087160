// Command user stands for a program of another module.
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
)

func main() {
	circle := cloud.New(200, 2)
	for i := range circle.Len() {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / 200)
		copy(circle.At(i), []float64{2 * cos, 2 * sin})
	}
	result, err := reach.Measure(context.Background(), circle, reach.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.3f\n", *result.Radius)
}
