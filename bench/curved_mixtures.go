package main

import (
	"context"
	"fmt"
	"math"
	"path/filepath"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

// benchCurvedMixtures trains on known mixtures of wrapped normals, and compares the test NLL with
// the true density's on the same points.
func benchCurvedMixtures(ctx context.Context, signatures []string) error {
	if len(signatures) == 0 {
		signatures = []string{"e2", "s2", "t2", "h2", "p2:-0.5", "d2:2", "u2:-0.3", "s5", "e2,h2,s2"}
	}
	dir, err := workFolder("curved")
	if err != nil {
		return err
	}
	training, test, model := filepath.Join(dir, "mixture.csv"), filepath.Join(dir, "mixture-test.csv"), filepath.Join(dir, "mixture")
	printHeader("manifold", "entropy", "test NLL", "excess", "excess without the network", "seconds to train")
	for _, signature := range signatures {
		s, err := space.Parse(signature)
		if err != nil {
			return err
		}
		const trained, tested = 6000, 2000
		points, logDensity := wrappedMixture(s, trained+tested)
		if err := writeCloud(training, points.Slice(0, trained)); err != nil {
			return err
		}
		if err := writeCloud(test, points.Slice(trained, trained+tested)); err != nil {
			return err
		}
		spent, err := runTubular(ctx, nil, "train", training, "--kind", "rdm", "--manifold", signature, "--steps", "300", "--seed", "1", "--overwrite", "-o", model)
		if err != nil {
			return err
		}
		var score curvedScore
		if _, err := runTubular(ctx, &score, "evaluate", model, test, "--paths", "0"); err != nil {
			return err
		}
		entropy, nats := -stat.Mean(logDensity[trained:], nil), func(v float64) string { return fmt.Sprintf("%.3f", v) }
		printRow(signature, nats(entropy), nats(score.NLL), nats(score.NLL-entropy), nats(score.NLLWithoutNetwork-entropy), spent.seconds)
	}
	return nil
}

// wrappedMixture draws n points from four wrapped normals, and gives their true log-densities.
func wrappedMixture(s space.Space, n int) (cloud.Cloud, []float64) {
	deviations, random := []float64{0.08, 0.2, 0.3, 0.5}, diffusion.Stream(1, 0)
	means, points := cloud.New(len(deviations), s.Width()), cloud.New(n, s.Width())
	for k := range deviations {
		s.SamplePrior(means.At(k), 1, random)
	}
	logDensity, terms := make([]float64, n), make([]float64, len(deviations))
	for i := range n {
		k := random.IntN(len(deviations))
		s.SampleWrappedNormal(points.At(i), means.At(k), deviations[k], random)
		for k, deviation := range deviations {
			terms[k] = s.LogWrappedNormal(points.At(i), means.At(k), deviation)
		}
		logDensity[i] = floats.LogSumExp(terms) - math.Log(float64(len(terms)))
	}
	return points, logDensity
}
