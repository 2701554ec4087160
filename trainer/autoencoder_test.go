package trainer

import (
	"math"
	"testing"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/latent"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/internal/testshapes"
)

func TestUniversalCurvatureFindsTheSignOfASphereAndATree(t *testing.T) {
	device, random := openTestDevice(t, "cpu"), diffusion.Stream(1, 0)
	for sign, points := range map[float64]cloud.Cloud{1: testshapes.NoisySphere(2, 5000, random), -1: testshapes.NoisyTree(2, 6, 5000, random)} {
		axes, err := points.PrincipalAxes()
		if err != nil {
			t.Fatal(err)
		}
		points = schema.Units{Center: axes.Mean, Scale: axes.Spread[0]}.FromData(points)
		design := latent.Autoencoder{Latent: mustLatent(t, "e2", latent.WrappedNormal), Likelihood: latent.Squared}
		network := Autoencoder{Design: design, Curvature: Universal, Mean: points.Mean()}
		trained, err := network.Trained(mustTrain(t, device, network.Job(points, cloud.Cloud{}), Checkpoint{Seed: 1}, 600).Best)
		if err != nil || sign*trained.Space.Parts()[0].Curvature < 0.05 {
			t.Errorf("learned %s for the sign %+g (%v)", trained.Space, sign, err)
		}
	}
}

func TestTrainedSpaceIsTheGraphs(t *testing.T) {
	weights := Weights{{"/" + curvatureVariable, []int{1, 6}, []float32{0.3, -0.2, 0.5, 0.5, 0.1, -0.4}}}
	for _, mode := range []Curvature{Fixed, Learned, Universal} {
		network := Autoencoder{Design: latent.Autoencoder{Latent: mustLatent(t, "e2,h2:-0.25,t2,s2,u1:0.1", latent.WrappedNormal)}, Curvature: mode}
		trained, err := network.Trained(weights)
		exec, compileErr := weights.Compile(openTestDevice(t, "cpu").Backend, func(scope *model.Scope, in []*Node) []*Node {
			return []*Node{newLayout(in[0].Graph(), network.Design.Latent).curvatures(scope, mode)}
		})
		if err != nil || compileErr != nil {
			t.Fatal(err, compileErr)
		}
		for k, want := range tensors.MustCopyFlatData[float32](exec.MustCall1(float32(0))) {
			if got := trained.Blocks()[k].Curvature; math.Abs(got-float64(want)) > 1e-4 {
				t.Errorf("%s: block %d of %s should have curvature %g", mode, k, trained.Space, want)
			}
		}
	}
}

func TestSoftplusSumOfAnyWidth(t *testing.T) {
	for _, width := range []int{1, 67, 784} {
		logits, want := normals(1, width), 0.0
		floats.Scale(40, logits)
		for _, v := range logits {
			want += floats.LogSumExp([]float64{0, v})
		}
		got := evaluate(t, func(in []*Node) []*Node { return []*Node{softplusSum(in[0])} }, Tensor(logits, 1, width))[0][0]
		if !(math.Abs(got-want) < 1e-5*(1+want)) {
			t.Errorf("width %d: got %g, want %g", width, got, want)
		}
	}
}

func TestCUDATrainsAutoencodersAsTheCPUDoes(t *testing.T) {
	gpu, cpu := openTestDevice(t, "cuda"), openTestDevice(t, "cpu")
	for name, network := range smallAutoencoders(t) {
		onGPU, onCPU := briefLoss(t, gpu, network), briefLoss(t, cpu, network)
		t.Logf("%s: validation loss %.7g on CUDA and %.7g on the CPU", name, onGPU, onCPU)
		if math.Abs(onGPU-onCPU) > 2e-3*(1+math.Abs(onCPU)) {
			t.Errorf("%s: the losses differ", name)
		}
	}
}

func TestEveryAutoencoderLowersItsLoss(t *testing.T) {
	device := openTestDevice(t, "cpu")
	for name, network := range smallAutoencoders(t) {
		job := network.Job(smallImages().Slice(100, 600), smallImages().Slice(0, 100))
		if first, last := mustTrain(t, device, job, Checkpoint{Seed: 1}, 1).BestLoss, briefLoss(t, device, network); !(last < first-0.05) {
			t.Errorf("%s: the loss went from %g to %g", name, first, last)
		}
	}
}

// The KL once drove a CNN's posterior to the uniform law before its decoder had learned to read a code.
func TestAHypersphericalPosteriorDoesNotCollapse(t *testing.T) {
	device, images := openTestDevice(t, "cpu"), smallImages()
	_, spread := stat.MeanVariance(images.Coords, nil)
	for _, convolutional := range []bool{false, true} {
		network := smallAutoencoders(t)["svae"]
		network.Convolutional, network.Design.Likelihood, network.Design.Variance = convolutional, latent.Squared, 0.1
		collapsed := float64(images.Dim) / 2 * (spread/0.1 + math.Log(2*math.Pi*0.1))
		if loss := mustTrain(t, device, network.Job(images.Slice(100, 600), images.Slice(0, 100)), Checkpoint{Seed: 1}, 160).BestLoss; !(loss < collapsed-3) {
			t.Errorf("convolutional %v: the loss is %g, and %g without latents", convolutional, loss, collapsed)
		}
	}
}

// smallImages are 6×5 waves of random phase.
func smallImages() cloud.Cloud {
	images := cloud.New(600, 30)
	for i, phase := range normals(1, images.Len()) {
		for j := range images.Dim {
			images.At(i)[j] = (1 + math.Sin(2*phase+float64(j)/3)) / 2
		}
	}
	return images
}

// smallAutoencoders cover every posterior, likelihood and network.
func smallAutoencoders(t *testing.T) map[string]Autoencoder {
	build := func(signature string, family latent.Family, likelihood latent.Likelihood, convolutional bool) Autoencoder {
		design := latent.Autoencoder{Latent: mustLatent(t, signature, family), Likelihood: likelihood, Image: &schema.Image{Height: 6, Width: 5, Channels: 1}}
		return Autoencoder{Design: design, Curvature: Learned, Convolutional: convolutional, Mean: smallImages().Mean()}
	}
	return map[string]Autoencoder{
		"vae":  build("e3", latent.WrappedNormal, latent.Squared, true),
		"svae": build("s4", latent.VonMisesFisher, latent.Bernoulli, false),
		"mvae": build("u2,h2,s2", latent.WrappedNormal, latent.Bernoulli, false),
		"ae":   build("t2", latent.Deterministic, latent.Squared, false),
	}
}

func briefLoss(t *testing.T, device *Device, network Autoencoder) float64 {
	images := smallImages()
	return mustTrain(t, device, network.Job(images.Slice(100, 600), images.Slice(0, 100)), Checkpoint{Seed: 1}, 16).BestLoss
}
