package trainer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/core/tensors"
	"github.com/gomlx/gomlx/ml/model"

	"github.com/tubular/tubular/diffusion"
)

// A Job says what to learn.
type Job struct {
	// Loss is the scalar to minimise on a batch. Every variable that it uses is trained.
	Loss func(scope *model.Scope, batch []*Node) *Node
	// Batch draws the batch of a step, counted from 0, of the same shapes every time.
	Batch func(step int, random *rand.Rand) []*tensors.Tensor
	// Halvable says that the loss is a mean over the rows of a batch, which are even in number.
	Halvable bool
	// Validation holds fixed batches of held-out data. The averaged weights with the lowest mean
	// loss on them are the ones kept; with no batches, the last are kept.
	Validation [][]*tensors.Tensor
	// Slack is the rise in validation loss that is too small to prefer earlier weights for.
	Slack float64
	// Rate is the learning rate once the share done of the budget is spent.
	Rate func(done float64) float64
	// Warmup is the number of steps over which the rate is eased in, however short the budget.
	Warmup      int
	WeightDecay float64
	// MostSteps, if positive, ends a budget of time early, where more steps would only learn the data by heart.
	MostSteps int
}

// annealed is a learning rate that rises to peak in the first 2% of the budget, then falls
// linearly to nothing.
func annealed(peak float64) func(done float64) float64 {
	return func(done float64) float64 { return peak * min(0.01+done/0.02, 1-done) }
}

// A Budget is a number of steps or, where that is zero, a time.
type Budget struct {
	Steps int
	Time  time.Duration
}

// A Run says how long to train, and whom to tell. The functions may be nil.
type Run struct {
	Budget Budget
	// Save is given a checkpoint every few seconds, when cancelled, and at the end.
	Save     func(*Checkpoint) error
	Progress func(stage string, done float64)
}

// ErrDiverged means that the loss or a weight stopped being finite. No such state is ever saved.
var ErrDiverged = errors.New("the loss is no longer a finite number")

const (
	// roundSteps is the number of steps between looks at the loss, each of which waits for a GPU.
	roundSteps = 8
	// averageWindow is the share of the steps so far that the weights' moving average spans.
	averageWindow = 0.03
	validations   = 20
	savePeriod    = 3 * time.Second
)

// Train goes on from a checkpoint until the budget is spent, and returns the last checkpoint.
// A fresh run starts from a Checkpoint that holds only its seed. Step k's batch depends only on
// the seed and k, so on the CPU a run with a budget of steps repeats exactly, resumed or not.
func Train(ctx context.Context, device *Device, job Job, from Checkpoint, run Run) (*Checkpoint, error) {
	optimiser, err := newOptimiser(device, job, from.Seed, from.State, run.Budget.Steps > 0)
	if err != nil {
		return nil, err
	}
	defer optimiser.close()
	l := loop{device: device, job: job, run: run, optimiser: optimiser, at: from, earlier: from.Seconds}
	if l.done() >= 1 {
		// The budget was cut after the checkpoint, whose latest weights may not have been judged.
		return &l.at, l.validate(ctx)
	}
	saveDue := time.Now().Add(savePeriod / 3)
	for l.done() < 1 {
		err := l.step(ctx)
		if err != nil && ctx.Err() == nil {
			return nil, fmt.Errorf("training stopped at step %d: %w", l.at.Step, err)
		}
		if l.done() >= 1 || ctx.Err() != nil || (run.Save != nil && time.Now().After(saveDue)) {
			began := time.Now()
			if err := l.save(); err != nil {
				return nil, err
			}
			// A slow disk must not take more than a fiftieth of the time.
			saveDue = time.Now().Add(max(savePeriod, 50*time.Since(began)))
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return &l.at, nil
}

type loop struct {
	device    *Device
	job       Job
	run       Run
	optimiser *optimiser
	at        Checkpoint
	// began is the end of the first step, which is not counted: it compiles the graph and, on a new
	// machine, a GPU's kernels. earlier is the time in seconds that the run had taken before.
	began   time.Time
	earlier float64
}

func (l *loop) done() float64 {
	if l.run.Budget.Steps > 0 {
		return float64(l.at.Step) / float64(l.run.Budget.Steps)
	}
	done := l.at.Seconds / l.run.Budget.Time.Seconds()
	if l.job.MostSteps > 0 {
		done = max(done, float64(l.at.Step)/float64(l.job.MostSteps))
	}
	return done
}

// step takes one step. After the first, the last and each round of them, it looks at the result.
func (l *loop) step(ctx context.Context) error {
	batch := l.job.Batch(l.at.Step, diffusion.Stream(l.at.Seed, l.at.Step))
	rate := l.job.Rate(l.done()) * min(1, float64(l.at.Step+1)/float64(l.job.Warmup+1))
	loss, err := l.optimiser.takeStep(batch, l.at.Step+1, rate)
	if err != nil {
		return err
	}
	l.at.Step++
	if !l.began.IsZero() {
		l.at.Seconds = l.earlier + time.Since(l.began).Seconds()
	}
	if l.at.Step > 1 && l.at.Step%roundSteps != 0 && l.done() < 1 {
		release(loss)
	} else if err := l.endRound(ctx, loss); err != nil {
		return err
	}
	if l.began.IsZero() {
		l.began = time.Now()
	}
	return nil
}

// endRound updates the average, and validates it when that is due.
func (l *loop) endRound(ctx context.Context, lastLoss *tensors.Tensor) error {
	loss, err := finiteScalar(lastLoss)
	if err != nil {
		return err
	}
	taken := (l.at.Step-1)%roundSteps + 1
	share := min(1, float64(taken)/(averageWindow*float64(l.at.Step)))
	if _, err := l.optimiser.average.Call(float32(share)); err != nil {
		return err
	}
	l.at.Loss += share * (loss - l.at.Loss)
	if l.run.Progress != nil {
		l.run.Progress(fmt.Sprintf("training: step %d, loss %.4g", l.at.Step, l.at.Loss), min(l.done(), 1))
	}
	due := int(l.done() * validations)
	if l.done() < 1 && (due <= l.at.Validated || l.at.Step == 1) {
		return nil
	}
	return l.validate(ctx)
}

func finiteScalar(tensor *tensors.Tensor) (float64, error) {
	defer release(tensor)
	values, err := tensors.CopyFlatData[float32](tensor)
	if err != nil {
		return 0, err
	}
	if !isFinite(float64(values[0])) {
		return 0, ErrDiverged
	}
	return float64(values[0]), nil
}

// validate keeps the averaged weights if they are the best so far.
func (l *loop) validate(ctx context.Context) error {
	average, err := copyWeights(l.optimiser.store, averagePrefix)
	if err != nil {
		return err
	}
	loss := math.Inf(-1)
	if len(l.job.Validation) > 0 {
		if loss, err = l.job.ValidationLoss(ctx, l.device, average); err != nil {
			return err
		}
	}
	l.at.Validated = int(l.done() * validations)
	if n := len(l.at.Curve); n == 0 || l.at.Curve[n-1].Step < l.at.Step {
		l.at.Curve = append(slices.Clip(l.at.Curve), Losses{Step: l.at.Step, Training: l.at.Loss, Validation: loss})
	}
	if l.at.Best == nil || loss < l.at.LowestLoss {
		l.at.LowestLoss = loss
	}
	if loss <= l.at.LowestLoss+l.job.Slack {
		l.at.Best, l.at.BestLoss, l.at.BestStep = average, loss, l.at.Step
	}
	return nil
}

// ValidationLoss is the mean loss of some weights on the held-out batches.
func (j Job) ValidationLoss(ctx context.Context, device *Device, weights Weights) (float64, error) {
	exec, err := weights.Compile(device.Backend, func(scope *model.Scope, batch []*Node) []*Node {
		return []*Node{j.Loss(scope, batch)}
	})
	if err != nil {
		return 0, err
	}
	defer exec.Store().Finalize()
	defer exec.Finalize()
	mean := 0.0
	for _, batch := range j.Validation {
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		output, err := exec.Call1(asArguments(batch)...)
		if err != nil {
			return 0, err
		}
		loss, err := finiteScalar(output)
		if err != nil {
			return 0, err
		}
		mean += loss / float64(len(j.Validation))
	}
	return mean, nil
}

func (l *loop) save() (err error) {
	if l.at.State, err = copyWeights(l.optimiser.store, ""); err != nil {
		return err
	}
	if !l.at.State.finite() {
		return fmt.Errorf("training stopped at step %d: %w", l.at.Step, ErrDiverged)
	}
	if l.run.Save == nil {
		return nil
	}
	return l.run.Save(&l.at)
}
