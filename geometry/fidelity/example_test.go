package fidelity_test

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/fidelity"
)

// Each column of the samples is right, but in the real rows the second follows the first.
func ExampleDetector_AUC() {
	random := rand.New(rand.NewPCG(1, 2))
	real, samples := cloud.Cloud{Dim: 2}, cloud.Cloud{Dim: 2}
	for range 1000 {
		x := random.NormFloat64()
		real.Coords = append(real.Coords, x, 0.99*x+0.14*random.NormFloat64())
		samples.Coords = append(samples.Coords, random.NormFloat64(), random.NormFloat64())
	}
	auc, err := fidelity.Detector{}.AUC(context.Background(), real, samples)
	fmt.Printf("%.1f %v\n", auc.Value, err)
	// Output: 0.9 <nil>
}
