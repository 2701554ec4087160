package trainer

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/geometry/space"
)

// heldMegabytes is Go's live heap, and all that is mapped outside Go's own memory.
func heldMegabytes(t *testing.T) float64 {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		t.Skip("no /proc to read the memory from")
	}
	var resident, other int
	if _, err := fmt.Sscan(string(statm), &other, &resident); err != nil {
		t.Fatal(err)
	}
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	outside := max(0, float64(resident*os.Getpagesize())-float64(stats.Sys))
	return (float64(stats.HeapAlloc) + outside) / 1e6
}

// The grid network's buffers change most from one operation to the next.
func TestMemoryIsFlatInTheSteps(t *testing.T) {
	s2, _ := space.Parse("s2")
	sphere, _ := shape.Parse("sphere:n=2")
	points := sphere.Sample(100, diffusion.Stream(1, 1))
	fitted, err := riemann.Fit(t.Context(), s2, points, points, riemann.FitOptions{Components: 1})
	if err != nil {
		t.Fatal(err)
	}
	fitted.Detailed, fitted.Finest = true, 1e-9
	job := NewRiemannian(s2, fitted).Job(Regression)
	job.Validation = job.Validation[:1]
	var held []float64
	watch := func(string, float64) { held = append(held, heldMegabytes(t)) }
	if _, err := Train(t.Context(), openTestDevice(t, "cpu"), job, Checkpoint{}, Run{Budget: Budget{Steps: 48}, Progress: watch}); err != nil {
		t.Fatal(err)
	}
	if growth := held[len(held)-1] - held[2]; growth > 20 {
		t.Errorf("memory grew by %.0f MB: %.0f", growth, held)
	}
}
