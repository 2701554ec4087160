package trainer

import (
	"math"
	"testing"

	"github.com/gomlx/gomlx/core/tensors"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

// circleNetworks returns points on the unit circle in R⁶, and each network for them.
func circleNetworks(t *testing.T) (cloud.Cloud, map[string]Denoising) {
	t.Helper()
	circle, _ := shape.Parse("circle")
	circle, _ = circle.In(6)
	points := circle.Sample(5000, diffusion.Stream(1, 0))
	axes, err := points.PrincipalAxes()
	if err != nil {
		t.Fatal(err)
	}
	return points, map[string]Denoising{"mlp": NewMLP(points, axes, 0.01), "unet": NewUNet(6)}
}

func TestNetworksLearnToProjectOntoACircle(t *testing.T) {
	device := openTestDevice(t, "cpu")
	points, networks := circleNetworks(t)
	for name, steps := range map[string]int{"mlp": 400, "unet": 2500} {
		last := mustTrain(t, device, networks[name].Job(points, cloud.Cloud{}), Checkpoint{Seed: 1}, steps)
		exec, err := last.Best.Compile(device.Backend, networks[name].Network)
		if err != nil {
			t.Fatal(err)
		}
		denoised := tensors.MustCopyFlatData[float32](exec.MustCall1([][]float32{{0, 1.3, 0.2, 0, 0, -0.2}}, [][]float32{{0.2}}))
		// The exact denoiser gives I₁(κ)/I₀(κ) along the point's direction, with κ = 1.3/0.2².
		for j, want := range []float64{0, 0.9845, 0, 0, 0, 0} {
			if math.Abs(float64(denoised[j])-want) > 0.12 {
				t.Errorf("%s: denoised to %v", name, denoised)
				break
			}
		}
	}
}

func TestCUDATrainsAsTheCPUDoes(t *testing.T) {
	gpu, cpu := openTestDevice(t, "cuda"), openTestDevice(t, "cpu")
	points, networks := circleNetworks(t)
	for name, network := range networks {
		// A job's validation batches belong to the first device that sees them.
		job := func() Job { return network.Job(points.Slice(500, 5000), points.Slice(0, 500)) }
		onGPU, onCPU := mustTrain(t, gpu, job(), Checkpoint{Seed: 1}, 40), mustTrain(t, cpu, job(), Checkpoint{Seed: 1}, 40)
		difference := math.Abs(onGPU.BestLoss/onCPU.BestLoss - 1)
		t.Logf("%s: validation loss %.7g on CUDA and %.7g on the CPU", name, onGPU.BestLoss, onCPU.BestLoss)
		if difference > 1e-3 {
			t.Errorf("%s: the losses differ by %g", name, difference)
		}
	}
}

func TestTrainingNoiseComesInOppositePairsOfTheRightSize(t *testing.T) {
	points, networks := circleNetworks(t)
	batch := networks["mlp"].Job(points, cloud.Cloud{}).Batch(0, diffusion.Stream(1, 0))
	x, sigma, clean := batch[0].Value().([][]float32), batch[1].Value().([][]float32), batch[2].Value().([][]float32)
	squares := 0.0
	for i := range x {
		for j := range x[i] {
			noise, twin := float64((x[i][j]-clean[i][j])/sigma[i][0]), float64((x[i^1][j]-clean[i][j])/sigma[i][0])
			if squares += noise * noise; math.Abs(noise+twin) > 1e-3 {
				t.Fatalf("row %d has the noise %g, and its twin %g", i, noise, twin)
			}
		}
	}
	if variance := squares / float64(len(x)*points.Dim); math.Abs(variance-1) > 0.15 {
		t.Errorf("the noise has a variance of %g", variance)
	}
}
