package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/transport"
)

// rotationLaws are those that peers/rotations.py draws.
var rotationLaws = []struct{ name, manifold, about string }{
	{"uniform", "so3", "Uniform"},
	{"half-turn", "so3", "Within 0.2° of a half turn"},
	{"floor", "so3", "Any heading, nearly level"},
	{"clusters", "so3", "Three clusters"},
	{"matrices", "so3", "The same law, as matrices of 4 decimals"},
	{"arm", "so3,so3", "Two rotations, one following the other"},
}

// benchRotations learns known laws of rotations. args may name some.
func benchRotations(ctx context.Context, args []string) error {
	dir, err := workFolder("rotations")
	if err != nil {
		return err
	}
	printHeader("Law", "Test NLL", "True NLL", "Excess", "Mass", "Largest change, q to −q")
	for _, law := range rotationLaws {
		if len(args) > 0 && !slices.Contains(args, law.name) {
			continue
		}
		if err := learnRotations(ctx, dir, law.name, law.manifold, law.about); err != nil {
			return err
		}
	}
	return nil
}

func learnRotations(ctx context.Context, dir, name, manifold, about string) error {
	in := func(name string) string { return filepath.Join(dir, name) }
	var truth []float64
	_, err := runPeer(ctx, &truth, "rotations.py", "law", name, in("training.npy"), in("test.npy"), in("opposite.npy"))
	if err != nil {
		return err
	}
	if err := os.RemoveAll(in("model")); err != nil {
		return err
	}
	_, err = runTubular(ctx, nil, "train", in("training.npy"), "--manifold", manifold, "--steps", "100", "--seed", "1", "-o", in("model"))
	if err != nil {
		return err
	}
	var scores [2][]float64
	for k, file := range []string{"test.npy", "opposite.npy"} {
		_, err := runTubular(ctx, nil, "evaluate", in("model"), in(file), "--paths", "0", "-o", in("scores.npy"))
		if err != nil {
			return err
		}
		rows, err := readCloud(in("scores.npy"))
		if err != nil {
			return err
		}
		for _, row := range rows.Rows() {
			scores[k] = append(scores[k], row[rows.Dim-1])
		}
	}
	logRatios, ratios := floats.SubTo(make([]float64, len(truth)), scores[0], truth), make([]float64, len(truth))
	for i, logRatio := range logRatios {
		ratios[i] = math.Exp(logRatio)
	}
	withError := func(sign float64, values []float64) string {
		mean, deviation := stat.MeanStdDev(values, nil)
		return fmt.Sprintf("%.3f ± %.3f", sign*mean, deviation/math.Sqrt(float64(len(values))))
	}
	nll := func(values []float64) string { return fmt.Sprintf("%.3f", -stat.Mean(values, nil)) }
	change := fmt.Sprint(floats.Distance(scores[0], scores[1], math.Inf(1)))
	printRow(about, nll(scores[0]), nll(truth), withError(-1, logRatios), withError(1, ratios), change)
	return nil
}

// benchGeodesicDistance sets the whole command beside POT's solver and NumPy's cost matrix. args may give the size.
func benchGeodesicDistance(ctx context.Context, args []string) error {
	dir, err := workFolder("rotations")
	if err != nil {
		return err
	}
	a, b, size := filepath.Join(dir, "a.npy"), filepath.Join(dir, "b.npy"), append(args, "2000")[0]
	printHeader("Space", "Order", "Tubular, CPU s", "POT, CPU s", "Relative difference")
	for k, flags := range [][]string{{"s2", "--angles", "latlon"}, {"t3", "--angles", "degrees"}, {"p2"}, {"so3"}, {"e3,so3"}} {
		order := strconv.Itoa(1 + k%2)
		var peer struct{ Distance, Seconds float64 }
		if _, err := runPeer(ctx, &peer, "rotations.py", "distance", flags[0], a, b, size, order); err != nil {
			return err
		}
		var own transport.Report
		spent, err := runTubular(ctx, &own, append([]string{"distance", a, b, "--order", order, "--manifold"}, flags...)...)
		if err != nil {
			return err
		}
		printRow(flags[0], order, spent.cpuSeconds, peer.Seconds, fmt.Sprintf("%.0e", math.Abs(own.Distance/peer.Distance-1)))
	}
	return nil
}
