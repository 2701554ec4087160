package atlas

import (
	"math"
	"slices"

	"github.com/tubular/tubular/internal/kernel"
)

func square(x float64) float64 { return x * x }

func length(v []float64) float64 { return math.Sqrt(kernel.Dot(v, v)) }

func distance(a, b []float64) float64 { return math.Sqrt(kernel.SquaredDistance(a, b)) }

// Median is the middle value, or 0 if there is none.
func Median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// dampedSolve sets step to the Levenberg–Marquardt step −(H² + damping·I)⁻¹·H·g, which heads for a
// stationary point of any kind and is at most ‖g‖/(2√damping) long. H is symmetric, and work is as large.
func dampedSolve(step, hessian, gradient, work []float64, damping float64) {
	n := len(step)
	for i := range n {
		step[i] = -kernel.Dot(hessian[i*n:(i+1)*n], gradient)
		for j := range n {
			work[i*n+j] = kernel.Dot(hessian[i*n:(i+1)*n], hessian[j*n:])
		}
		work[i*n+i] += damping + 1e-13
	}
	for i := range n {
		for j := i + 1; j < n; j++ {
			factor := work[j*n+i] / work[i*n+i]
			kernel.Axpy(work[j*n:(j+1)*n], -factor, work[i*n:])
			step[j] -= factor * step[i]
		}
	}
	for i := n - 1; i >= 0; i-- {
		step[i] = (step[i] - kernel.Dot(work[i*n+i+1:(i+1)*n], step[i+1:])) / work[i*n+i]
	}
}
