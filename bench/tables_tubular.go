package main

import (
	"fmt"
	"os"
	"strconv"
)

const (
	// Enough samples that starting the program is a small part of their time.
	timedSamples = 100_000
	// With 39 draws, the second and the second last bound a 90% interval.
	intervalDraws = 39
	trialSteps    = 100
)

// tubular measures our side through the command. Its files are in the folder tubular.
func (b tableBench) tubular() (side tableSide, err error) {
	side.name = "tubular"
	if err := os.MkdirAll(b.path("tubular"), 0o777); err != nil {
		return side, err
	}
	err = b.kept("tubular/run.json", &side, b.trainAndAnswer)
	if err != nil {
		return side, err
	}
	for _, what := range []string{"samples", "filled", "draws"} {
		if err := b.score(&side, what, "tubular/"+what); err != nil {
			return side, err
		}
	}
	return side, nil
}

func (b tableBench) train(steps int) (cpuSeconds float64, _ error) {
	spent, err := runTubular(b.ctx, nil, "train", b.path("train.csv"), "-o", b.path("tubular/model"), "--overwrite",
		"--steps", strconv.Itoa(steps), "--seed", "1", "--device", "cpu")
	return spent.cpuSeconds, err
}

// stepsInBudget extends the line through two short trials, which like the peers' are not charged.
// A budget of time would buy fewer steps on a busy machine.
func (b tableBench) stepsInBudget() (int, error) {
	short, err := b.train(trialSteps)
	if err != nil {
		return 0, err
	}
	long, err := b.train(3 * trialSteps)
	if err != nil {
		return 0, err
	}
	if long <= short {
		return 0, fmt.Errorf("%s: the longer trial took no longer; run the benchmark again", b.name)
	}
	return max(1, trialSteps+int((b.budget-short)/(long-short)*2*trialSteps)), nil
}

func (b tableBench) trainAndAnswer() (any, error) {
	steps, err := b.stepsInBudget()
	if err != nil {
		return nil, err
	}
	seconds, err := b.train(steps)
	if err != nil {
		return nil, err
	}
	model, gaps := b.path("tubular/model"), b.path("gaps.csv")
	sampling, err := runTubular(b.ctx, nil, "sample", model, "-n", strconv.Itoa(timedSamples), "-o", b.path("tubular/samples.csv"), "--seed", "1")
	if err != nil {
		return nil, err
	}
	_, err = runTubular(b.ctx, nil, "impute", model, gaps, "-o", b.path("tubular/filled.csv"))
	if err != nil {
		return nil, err
	}
	_, err = runTubular(b.ctx, nil, "impute", model, gaps, "-o", b.path("tubular/draws.csv"), "--draws", strconv.Itoa(intervalDraws), "--seed", "1")
	return tableSide{Seconds: seconds, Rate: timedSamples / sampling.cpuSeconds, Setting: fmt.Sprint(steps, " steps")}, err
}
