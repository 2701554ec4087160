package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/tubular/tubular/geometry/dimension"
)

// The peers' estimators. Each of the last three takes minutes on the benchmark manifolds.
var (
	quickEstimators = []string{"TwoNN", "MLE"}
	everyEstimator  = []string{
		"TwoNN", "MLE", "lPCA", "MOM", "MiND_ML", "GRIDE", "DADApy-2NN", "DADApy-Gride", "CorrInt", "MADA", "TLE",
		"FisherS", "KNN", "DANCo", "ESS", "PH",
	}
)

// dimensionPeers runs peers/dimension.py, and keeps its inputs and answers in dir.
type dimensionPeers struct{ dir string }

type peerDimension struct {
	Dimension  *float64 `json:"dimension"`
	Seconds    float64  `json:"seconds"`
	CPUSeconds float64  `json:"cpu_seconds"`
}

func (p dimensionPeers) run(ctx context.Context, result any, args ...string) (cost, error) {
	python, err := pinnedPython(ctx, p.dir, "dimension_requirements.txt")
	if err != nil {
		return cost{}, err
	}
	return runProcess(ctx, result, python, append([]string{peerScript("dimension.py")}, args...)...)
}

// cached is run, once for each name.
func (p dimensionPeers) cached(ctx context.Context, result any, name string, args ...string) error {
	path := filepath.Join(p.dir, name+".json")
	if text, err := os.ReadFile(path); err == nil {
		return json.Unmarshal(text, result)
	}
	var text json.RawMessage
	if _, err := p.run(ctx, &text, args...); err != nil {
		return err
	}
	if err := os.WriteFile(path, text, 0o666); err != nil {
		return err
	}
	return json.Unmarshal(text, result)
}

// compare adds a row for each estimator to a table of dimensionTally rows. Its errors are over the files that it answers for.
func (p dimensionPeers) compare(ctx context.Context, set string, estimators, files []string, truths []int) error {
	for _, estimator := range estimators {
		var answers []peerDimension
		if err := p.cached(ctx, &answers, set+"-"+estimator, append([]string{estimator}, files...)...); err != nil {
			return err
		}
		answered, sum, worst := 0, 0.0, 0.0
		for i, answer := range answers {
			if answer.Dimension != nil {
				miss := math.Abs(*answer.Dimension/float64(truths[i]) - 1)
				answered, sum, worst = answered+1, sum+miss, max(worst, miss)
			}
		}
		printRow(estimator, answered, tenths(sum/float64(answered)), tenths(worst), "", "")
	}
	return nil
}

// benchDimensionSpeed times the whole command beside the peers' work alone, on unit vectors of dimension 30.
func benchDimensionSpeed(ctx context.Context, peers dimensionPeers, full bool) error {
	type trial struct {
		rows, columns int
		estimators    []string
	}
	twoNN := []string{"TwoNN", "DADApy-2NN"}
	trials := []trial{{20_000, 384, twoNN}, {100_000, 384, nil}, {100_000, 768, nil}}
	if full {
		trials = []trial{{2500, 384, []string{"DANCo"}}, {100_000, 384, twoNN}, {100_000, 768, twoNN}, {1_000_000, 768, nil}}
	}
	printHeader("Rows", "Columns", "Estimator", "Dimension", "Seconds", "CPU seconds", "MB")
	for _, t := range trials {
		file := filepath.Join(peers.dir, fmt.Sprintf("embeddings-%d-%d.npy", t.rows, t.columns))
		if modified(file) == 0 {
			if _, err := peers.run(ctx, nil, "embeddings", file, fmt.Sprint(t.rows), fmt.Sprint(t.columns)); err != nil {
				return err
			}
		}
		var r dimension.Result
		took, err := runTubular(ctx, &r, "dimension", file)
		if err != nil {
			return err
		}
		printRow(t.rows, t.columns, "Tubular", r.Dimension, took.seconds, took.cpuSeconds, took.megabytes)
		for _, estimator := range t.estimators {
			var answers []peerDimension
			took, err := peers.run(ctx, &answers, estimator, file)
			if err != nil {
				return err
			}
			var estimate any = "none"
			if answers[0].Dimension != nil {
				estimate = *answers[0].Dimension
			}
			printRow(t.rows, t.columns, estimator, estimate, answers[0].Seconds, answers[0].CPUSeconds, took.megabytes)
		}
	}
	return nil
}
