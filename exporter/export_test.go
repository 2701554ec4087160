package exporter

import (
	"bytes"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/trainer"
)

func TestMain(m *testing.M) {
	testfiles.UseBuiltRuntime()
	os.Exit(m.Run())
}

// briefSpec trains a network for a few steps, so that none of its weights is still zero.
func briefSpec(t *testing.T, network string, dim int) Spec {
	t.Helper()
	examples := func(random *rand.Rand, n int) []cloud.Cloud {
		x, sigma := cloud.New(n, dim), cloud.New(n, 1)
		for k := range x.Coords {
			x.Coords[k], sigma.Coords[k/dim] = random.NormFloat64(), 0.01+random.Float64()
		}
		return []cloud.Cloud{x, sigma}
	}
	points := examples(diffusion.Stream(1, 0), 100)[0]
	axes, _ := points.PrincipalAxes()
	denoising := trainer.NewUNet(dim)
	if network == "mlp" {
		denoising = trainer.NewMLP(points, axes, 0.01)
	}
	device, err := trainer.OpenDevice("cpu")
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	last, err := trainer.Train(t.Context(), device, denoising.Job(points, cloud.Cloud{}), trainer.Checkpoint{}, trainer.Run{Budget: trainer.Budget{Steps: 10}})
	if err != nil {
		t.Fatal(err)
	}
	return Spec{denoising.Network, last.Best, flat.DenoiserSignature(dim), examples, map[string]string{"scale": "2.5e-7"}}
}

func TestEveryNetworkExportsInAnyDimension(t *testing.T) {
	for _, network := range []string{"mlp", "unet"} {
		for _, dim := range []int{1, 3, 16} {
			onnx, difference, err := Export(briefSpec(t, network, dim))
			if err != nil || difference > Tolerance || !bytes.Contains(onnx, []byte("2.5e-7")) {
				t.Errorf("%s in R^%d: difference %g, error %v", network, dim, difference, err)
			}
		}
	}
}

func TestCheckRefusesAFileThatDiffers(t *testing.T) {
	spec := briefSpec(t, "mlp", 3)
	onnx, _, err := Export(spec)
	if err != nil {
		t.Fatal(err)
	}
	for _, variable := range spec.Weights {
		if variable.Path == "/output/bias" {
			variable.Values[0] += 0.002
		}
	}
	if _, err := check(onnx, spec); err == nil || !strings.Contains(err.Error(), "differ") {
		t.Errorf("got %v", err)
	}
}

func TestWeightsRoundedToHalfTakeHalfTheRoom(t *testing.T) {
	spec := briefSpec(t, "mlp", 3)
	whole, _, err := Export(spec)
	spec.Weights.RoundToHalf()
	halved, _, halvedErr := Export(spec)
	if err != nil || halvedErr != nil || len(halved) > len(whole)*6/10 {
		t.Errorf("%d bytes became %d (%v, %v)", len(whole), len(halved), err, halvedErr)
	}
}
