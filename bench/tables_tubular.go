package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"

	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/trainer"
)

const (
	// Enough samples that starting the program is a small part of their time.
	timedSamples = 50_000
	// The least and the greatest of 19 draws bound a 90% interval.
	intervalDraws = 19
	trialSteps    = 100
)

// tubular measures our side afresh, through the command. Its files are in the folder tubular.
func (b tableBench) tubular() (side tableSide, err error) {
	if err := os.RemoveAll(b.path("tubular")); err != nil {
		return side, err
	}
	if err := os.Mkdir(b.path("tubular"), 0o777); err != nil {
		return side, err
	}
	// A budget of time would buy fewer steps on a busy machine, so a short trial finds what a step costs.
	// It counts reading and exporting too, which leaves the run within its budget.
	record, seconds, err := b.train(trialSteps)
	if err != nil {
		return side, err
	}
	steps := max(1, int(trialSteps*min(b.budget, b.mostSeconds)/seconds))
	// Under a budget of time, a small table stops sooner by itself.
	steps = min(steps, trainer.Table{Rows: cmp.Or(record.Groups, record.Points)}.MostSteps())
	_, seconds, err = b.train(steps)
	if err != nil {
		return side, err
	}
	side = tableSide{name: "tubular", Seconds: seconds, Setting: fmt.Sprint(steps, " steps")}
	model, gaps := b.path("tubular/model"), b.path("gaps.csv")
	for _, answer := range []struct {
		what string
		args []string
	}{
		{"samples", []string{"sample", model, "-n", strconv.Itoa(timedSamples), "--seed", "1"}},
		{"filled", []string{"impute", model, gaps}},
		{"draws", []string{"impute", model, gaps, "--draws", strconv.Itoa(intervalDraws), "--seed", "1"}},
	} {
		stem := "tubular/" + answer.what
		spent, err := runTubular(b.ctx, nil, append(answer.args, "-o", b.path(stem+".csv"))...)
		if err != nil {
			return side, err
		}
		if answer.what == "samples" {
			side.Rate = timedSamples / spent.cpuSeconds
		}
		if err := b.score(&side, answer.what, stem); err != nil {
			return side, err
		}
	}
	return side, nil
}

func (b tableBench) train(steps int) (record models.Training, cpuSeconds float64, _ error) {
	spent, err := runTubular(b.ctx, &record, "train", b.path("train.csv"), "-o", b.path("tubular/model"), "--overwrite",
		"--steps", strconv.Itoa(steps), "--seed", "1", "--device", "cpu")
	return record, spent.cpuSeconds, err
}
