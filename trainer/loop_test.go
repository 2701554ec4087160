package trainer

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
)

func openTestDevice(t *testing.T, name string) *Device {
	t.Helper()
	device, err := OpenDevice(name)
	if err != nil && name == "cuda" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(device.Close)
	return device
}

// meanJob moves one weight, from zero, toward the numbers that target draws.
func meanJob(target func(*rand.Rand) float64) Job {
	return Job{
		Rate: annealed(0.1),
		Batch: func(_ int, random *rand.Rand) []*tensors.Tensor {
			return []*tensors.Tensor{Tensor([]float64{target(random)}, 1)}
		},
		Loss: func(scope *model.Scope, batch []*Node) *Node {
			return ReduceAllSum(Square(Sub(weight(scope, batch[0].Graph(), "mean", 0, 1), batch[0])))
		},
	}
}

func nearTwo(random *rand.Rand) float64 { return 2 + random.NormFloat64()/10 }

func mustTrain(t *testing.T, device *Device, job Job, from Checkpoint, steps int) *Checkpoint {
	t.Helper()
	last, err := Train(t.Context(), device, job, from, Run{Budget: Budget{Steps: steps}})
	if err != nil {
		t.Fatal(err)
	}
	return last
}

func TestStepsFollowTheTextbookAdamW(t *testing.T) {
	const rate, decay, steps = 0.05, 0.1, 30
	job := meanJob(func(*rand.Rand) float64 { return 2 })
	job.Rate, job.WeightDecay = func(float64) float64 { return rate }, decay
	var want, first, second float64
	for k := 1.0; k <= steps; k++ {
		gradient := 2 * (want - 2)
		first, second = 0.9*first+0.1*gradient, 0.99*second+0.01*gradient*gradient
		want -= rate * (decay*want + first/(1-math.Pow(0.9, k))/math.Sqrt(second/(1-math.Pow(0.99, k))))
	}
	state := mustTrain(t, openTestDevice(t, "cpu"), job, Checkpoint{}, steps).State
	if got := state[len(state)-1]; got.Path != "/mean" || math.Abs(float64(got.Values[0])-want) > 1e-4 {
		t.Errorf("got %v, want %g", got, want)
	}
}

func TestResumedRunEqualsAnUnbrokenOne(t *testing.T) {
	device, job, path := openTestDevice(t, "cpu"), meanJob(nearTwo), filepath.Join(t.TempDir(), "checkpoint")
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Train(ctx, device, job, Checkpoint{Seed: 3}, Run{
		Budget: Budget{Steps: 500},
		Progress: func(_ string, done float64) {
			if done > 0.4 {
				cancel()
			}
		},
		Save: func(checkpoint *Checkpoint) error {
			encoded, err := checkpoint.Encode()
			return errors.Join(err, os.WriteFile(path, encoded, 0o600))
		},
	})
	saved, readErr := ReadCheckpoint(path)
	if !errors.Is(err, context.Canceled) || readErr != nil || saved.Step != 208 {
		t.Fatalf("cancelled with %v, and saved %+v, %v", err, saved, readErr)
	}
	resumed, unbroken := mustTrain(t, device, job, *saved, 500), mustTrain(t, device, job, Checkpoint{Seed: 3}, 500)
	if !reflect.DeepEqual(resumed.State, unbroken.State) || !reflect.DeepEqual(resumed.Best, unbroken.Best) {
		t.Errorf("resumed %v, unbroken %v", resumed.State, unbroken.State)
	}
	if got := float64(resumed.Best[0].Values[0]); math.Abs(got-2) > 0.03 {
		t.Errorf("learned %g", got)
	}
}

func TestValidationKeepsTheBestWeights(t *testing.T) {
	job := meanJob(nearTwo)
	job.Rate = func(float64) float64 { return 0.005 }
	job.Validation = [][]*tensors.Tensor{{Tensor([]float64{1}, 1)}}
	last := mustTrain(t, openTestDevice(t, "cpu"), job, Checkpoint{}, 800)
	if got := float64(last.Best[0].Values[0]); math.Abs(got-1) > 0.12 || last.BestStep > 400 {
		t.Errorf("kept %g, from step %d", got, last.BestStep)
	}
}

func TestDivergenceIsNeverSaved(t *testing.T) {
	var lastGood *Checkpoint
	job := meanJob(func(random *rand.Rand) float64 {
		if lastGood != nil {
			return math.NaN()
		}
		return nearTwo(random)
	})
	saves := 0
	_, err := Train(t.Context(), openTestDevice(t, "cpu"), job, Checkpoint{}, Run{
		Budget: Budget{Time: time.Hour},
		Save: func(checkpoint *Checkpoint) error {
			lastGood, saves = new(*checkpoint), saves+1
			return nil
		},
	})
	if !errors.Is(err, ErrDiverged) || saves != 1 || !lastGood.State.finite() {
		t.Errorf("error %v after %d saves", err, saves)
	}
}

func TestEveryDamagedByteOfACheckpointIsNoticed(t *testing.T) {
	encoded, err := (&Checkpoint{Step: 5, State: Weights{{"/w", []int{2}, []float32{1, 2}}}}).Encode()
	if err != nil {
		t.Fatal(err)
	}
	for i := range encoded {
		encoded[i] ^= 1
		_, flipped := decodeCheckpoint(encoded)
		encoded[i] ^= 1
		if _, cut := decodeCheckpoint(encoded[:i]); flipped == nil || cut == nil {
			t.Fatalf("damage at byte %d went unnoticed", i)
		}
	}
}

func TestAutoFallsBackExactlyWhenCUDAFails(t *testing.T) {
	auto := openTestDevice(t, "auto")
	cuda, err := OpenDevice("cuda")
	if err == nil {
		cuda.Close()
	} else if !strings.Contains(err.Error(), "--device cpu") || strings.Contains(err.Error(), "\n") {
		t.Errorf("the error is not one line with a cure: %v", err)
	}
	if (auto.Name == "cpu") != (err != nil) || (auto.WhyNotCUDA != nil) != (err != nil) {
		t.Errorf("auto chose %s (%v), and cuda gave %v", auto.Name, auto.WhyNotCUDA, err)
	}
}

func TestTwoLanesTakeTheSameStepsAsOne(t *testing.T) {
	device := openTestDevice(t, "cpu")
	points, networks := circleNetworks(t)
	for name, network := range networks {
		var losses []float64
		for _, halvable := range []bool{false, true} {
			job := network.Job(points.Slice(500, 5000), points.Slice(0, 500))
			job.Halvable, job.Warmup, job.Validation = halvable, 0, job.Validation[:1]
			losses = append(losses, mustTrain(t, device, job, Checkpoint{Seed: 1}, 12).BestLoss)
		}
		if math.Abs(losses[0]/losses[1]-1) > 1e-4 {
			t.Errorf("%s: validation losses %v", name, losses)
		}
	}
}

func TestAWideNetworkRepeatsExactlyOnManyCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	sphere, _ := shape.Parse("sphere:n=20")
	points := sphere.Sample(500, diffusion.Stream(1, 0))
	axes, _ := points.PrincipalAxes()
	device, job := openTestDevice(t, "cpu"), NewMLP(points, axes, 0.01).Job(points, cloud.Cloud{})
	if !reflect.DeepEqual(mustTrain(t, device, job, Checkpoint{}, 20).State, mustTrain(t, device, job, Checkpoint{}, 20).State) {
		t.Error("the two runs differ")
	}
}
