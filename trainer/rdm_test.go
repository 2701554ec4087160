package trainer

import (
	"math"
	"slices"
	"testing"

	"github.com/gomlx/gomlx/core/tensors"
	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// randomCorrection returns a network's outputs at ρ² = 0.01, with every weight drawn at random.
func randomCorrection(t *testing.T, s space.Space, detailed bool) func(x []float64) (field []float64, divergence float64) {
	device, err := OpenDevice("cpu")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(device.Close)
	fitted := &riemann.Fitted{Detailed: detailed, Finest: 1e-3}
	if !detailed && len(s.Parts()) > 1 {
		fitted.DetailedFactors = []riemann.DetailedFactor{{Part: s.Parts()[1], Finest: 1e-3}}
	}
	exec, err := Weights{}.Compile(device.Backend, NewRiemannian(s, fitted).Network)
	if err != nil {
		t.Fatal(err)
	}
	run := func(x []float64) ([]float64, float64) {
		outputs, err := exec.Call(Tensor(x, 1, len(x)), Tensor([]float64{0.01}, 1, 1))
		if err != nil {
			t.Fatal(err)
		}
		var field []float64
		for _, value := range tensors.MustCopyFlatData[float32](outputs[0]) {
			field = append(field, float64(value)/0.1)
		}
		return field, float64(tensors.MustCopyFlatData[float32](outputs[1])[0]) / 0.01
	}
	run(s.Origin())
	random := diffusion.Stream(1, 0)
	for variable := range exec.Store().IterVariables() {
		values := make([]float64, variable.Shape().Size())
		for i := range values {
			values[i] = 0.1 * random.NormFloat64()
		}
		if err := variable.SetValue(Tensor(values, variable.Shape().Dimensions...)); err != nil {
			t.Fatal(err)
		}
	}
	return run
}

func TestRiemannianGraphAgreesWithTheSpace(t *testing.T) {
	for signature, detailed := range map[string]bool{"s2": true, "t2": true, "e1,s2": true, "t1": true, "e2,t2,s3,s1": false, "so3:1": true, "t1,so3:1": false} {
		s, err := space.Parse(signature)
		if err != nil {
			t.Fatal(err)
		}
		correction, random, width := randomCorrection(t, s, detailed), diffusion.Stream(2, 0), s.Width()
		for range 4 {
			x, tangent, jacobian := make([]float64, width), make([]float64, width), make([]float64, width*width)
			s.SamplePrior(x, 1, random)
			field, divergence := correction(x)
			if s.Tangent(tangent, x, field); !floats.EqualApprox(tangent, field, 1e-4) || floats.Norm(field, 2) == 0 {
				t.Errorf("%s: the field %v is zero or not tangent at %v", signature, field, x)
			}
			for j := range x {
				for _, h := range []float64{-3e-4, 3e-4} {
					moved := slices.Clone(x)
					moved[j] += h
					there, _ := correction(moved)
					for i, value := range there {
						jacobian[i*width+j] += value / (2 * h)
					}
				}
			}
			if want := s.Divergence(x, field, jacobian); math.Abs(divergence-want) > 0.01*floats.Norm(jacobian, 2) {
				t.Errorf("%s: the graph's divergence is %g, and the space's %g", signature, divergence, want)
			}
		}
	}
}

func TestRiemannianFieldIsPeriodic(t *testing.T) {
	s, err := space.Parse("t2")
	if err != nil {
		t.Fatal(err)
	}
	correction := randomCorrection(t, s, true)
	here, _ := correction([]float64{3.1, -math.Pi})
	there, _ := correction([]float64{3.1 - 2*math.Pi, math.Pi})
	if !floats.EqualApprox(here, there, 1e-3) {
		t.Errorf("the field is %v, and a full turn away %v", here, there)
	}
}

func TestRiemannianFieldIsTheSameAtEitherSignOfEachRotation(t *testing.T) {
	for signature, detailed := range map[string]bool{"so3:1": true, "e1,so3:1,so3:1": false} {
		s, err := space.Parse(signature)
		if err != nil {
			t.Fatal(err)
		}
		correction, x := randomCorrection(t, s, detailed), make([]float64, s.Width())
		s.SamplePrior(x, 1, diffusion.Stream(2, 0))
		want, divergence := correction(x)
		for _, part := range s.Parts() {
			if !part.Antipodal() {
				continue
			}
			floats.Scale(-1, part.Of(x))
			floats.Scale(-1, part.Of(want))
			got, again := correction(x)
			if !floats.EqualApprox(got, want, 1e-4) || math.Abs(again-divergence) > 1e-4*math.Abs(divergence) {
				t.Errorf("%s: got %v and %g, want %v and %g", signature, got, again, want, divergence)
			}
		}
	}
}

// correctionJobs makes a job for each network and objective, on two bumps that were given one component.
func correctionJobs(t *testing.T) map[string]func() Job {
	s, err := space.Parse("t1,s2")
	if err != nil {
		t.Fatal(err)
	}
	points, random := cloud.New(600, s.Width()), diffusion.Stream(3, 0)
	for i, point := range points.Rows() {
		s.SampleWrappedNormal(point, [][]float64{{3, 1, 0, 0}, {2, 0, 1, 0}}[i%2], 0.1, random)
	}
	fitted, err := riemann.Fit(t.Context(), s, points.Slice(100, 600), points.Slice(0, 100), riemann.FitOptions{Components: 1})
	if err != nil {
		t.Fatal(err)
	}
	jobs := map[string]func() Job{}
	for _, fitted.Detailed = range []bool{false, true} {
		network := NewRiemannian(s, fitted)
		for _, objective := range []Objective{Regression, ELBO} {
			jobs[network.Name()+" by "+string(objective)] = func() Job {
				job := network.Job(objective)
				job.Validation = job.Validation[:1]
				return job
			}
		}
	}
	return jobs
}

func TestEveryCorrectionLowersItsLoss(t *testing.T) {
	device := openTestDevice(t, "cpu")
	for name, job := range correctionJobs(t) {
		loss := mustTrain(t, device, job(), Checkpoint{Seed: 1}, 20).BestLoss
		if t.Logf("%s: %g", name, loss); !(loss < -0.02) {
			t.Errorf("%s: the loss went from 0 to %g", name, loss)
		}
	}
}

func TestCUDATrainsCorrectionsAsTheCPUDoes(t *testing.T) {
	gpu, cpu := openTestDevice(t, "cuda"), openTestDevice(t, "cpu")
	for name, job := range correctionJobs(t) {
		onGPU, onCPU := mustTrain(t, gpu, job(), Checkpoint{Seed: 1}, 20).BestLoss, mustTrain(t, cpu, job(), Checkpoint{Seed: 1}, 20).BestLoss
		t.Logf("%s: validation loss %.7g on CUDA and %.7g on the CPU", name, onGPU, onCPU)
		if !(math.Abs(onGPU/onCPU-1) < 0.01) {
			t.Errorf("%s: the losses differ", name)
		}
	}
}
