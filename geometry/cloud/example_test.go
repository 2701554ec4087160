package cloud_test

import (
	"fmt"

	"github.com/tubular/tubular/geometry/cloud"
)

func ExampleCloud_PrincipalAxes() {
	rectangle := cloud.Cloud{Dim: 2, Coords: []float64{0, 0, 6, 0, 6, 2, 0, 2}}
	axes, _ := rectangle.PrincipalAxes()
	fmt.Printf("%d points about %.0f spread by %.0f\n", rectangle.Len(), axes.Mean, axes.Spread)
	// Output: 4 points about [3 1] spread by [3 1]
}
