package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
	coder "github.com/tubular/tubular/models/latent"
)

// shareOnTheLeft is that of the images whose brightest pixel is in their left half.
func shareOnTheLeft(images cloud.Cloud, size schema.Image) (share float64) {
	for _, row := range images.Rows() {
		if floats.MaxIdx(row)/size.Channels%size.Width < size.Width/2 {
			share += 1 / float64(images.Len())
		}
	}
	return share
}

func TestSubfoldersAreClassesThatCanBeGiven(t *testing.T) {
	data, out := spotFolder(t, 400, smallGrey), t.TempDir()
	// A quarter of the images are then on the right.
	right, _ := filepath.Glob(filepath.Join(data, "right", "*"))
	for _, path := range right[:133] {
		_ = os.Remove(path)
	}
	model, samples := filepath.Join(out, "model"), filepath.Join(out, "samples.npy")
	runJSON[modelSummary](t, "train", data, "--manifold", "s2", "--prior", "none", "--label-names", "West,East",
		"--steps", "250", "--prior-steps", "150", "--seed", "1", "-o", model)
	for given, want := range map[string]float64{"label=left": 1, "LABEL=Right": 0, "label=west": 1, "label=East,left": 0.75, "": 0.75} {
		args := []string{"sample", model, "-n", "400", "--seed", "1", "-o", samples}
		if given != "" {
			args = append(args, "--given", given)
		}
		runJSON[sampleResult](t, args...)
		if got := shareOnTheLeft(rowsIn(t, samples), smallGrey); got < want-0.07 || got > want+0.07 {
			t.Errorf("given %q, %.2f of the samples are on the left", given, got)
		}
	}
	mustFail(t, "left (West)", "sample", model, "--given", "label=up")
	mustFail(t, "only its label", "sample", model, "--given", "x1=0")
	mustFail(t, "must be tube", "sample", model, "--given", "label=left", "--sampler", "plain")
	mustFail(t, "2 different names", "train", data, "--label-names", "one", "-o", filepath.Join(out, "other"))

	plain := filepath.Join(out, "plain")
	runJSON[modelSummary](t, "train", data, "--labels", "none", "--prior", "none", "--steps", "1", "-o", plain)
	mustFail(t, "without labels", "sample", plain, "--given", "label=left")
}

func TestClassesCanBeAddedToAModelThatKeepsItsPrior(t *testing.T) {
	data, out := spotFolder(t, 40, smallGrey), t.TempDir()
	in := func(name string) string { return filepath.Join(out, name) }
	runJSON[modelSummary](t, "train", data, "--labels", "none", "--kind", "mvae", "--manifold", "e2", "--steps", "4", "-o", in("before"))
	runJSON[modelSummary](t, "train", data, "--from", in("before"), "--prior", "keep", "--steps", "4", "-o", in("after"))
	runJSON[sampleResult](t, "sample", in("after"), "--given", "label=left", "-o", in("left.npy"))
	for _, model := range []string{"before", "after"} {
		runJSON[sampleResult](t, "sample", in(model), "--sampler", "ode", "-n", "3", "--seed", "1", "-o", in(model+".npy"))
	}
	if !floats.Equal(rowsIn(t, in("before.npy")).Coords, rowsIn(t, in("after.npy")).Coords) {
		t.Error("the kept prior gives other samples")
	}
	mustFail(t, "name it with --from", "train", data, "--prior", "keep", "-o", in("other"))
}

// A run that is stopped while it learns the classes, or the prior after them, ends as the model of an unbroken one.
func TestThreeStagesResume(t *testing.T) {
	data, out := writeRows(t, spots(60, smallGrey)), t.TempDir()
	labels := filepath.Join(out, "labels.txt")
	if err := os.WriteFile(labels, []byte(strings.Repeat("left\nright\n", 30)), 0o666); err != nil {
		t.Fatal(err)
	}
	args := func(name string) []string {
		return []string{
			"train", data, "--pixels", "8x8", "--kind", "mvae", "--manifold", "e1,s2", "--labels", labels,
			"--steps", "16", "--prior-steps", "16", "--seed", "1", "-o", filepath.Join(out, name),
		}
	}
	runJSON[modelSummary](t, args("unbroken")...)
	for earlier, stage := range []string{"step", "second stage", "third stage"} {
		var stderr bytes.Buffer
		ctx := stopAtCheckpoint{t.Context(), filepath.Join(out, "broken", ".unfinished", models.CheckpointFile), earlier}
		if status := run(ctx, args("broken"), nil, &stderr, &stderr); status != 130 || !strings.Contains(stderr.String(), stage) {
			t.Fatalf("status %d: %s", status, &stderr)
		}
	}
	runJSON[modelSummary](t, args("broken")...)
	for _, file := range []string{coder.DecoderFile, coder.ClassesFile, "correction.onnx"} {
		a, _ := os.ReadFile(filepath.Join(out, "broken", file))
		if b, err := os.ReadFile(filepath.Join(out, "unbroken", file)); err != nil || !bytes.Equal(a, b) {
			t.Errorf("%s differs (%v)", file, err)
		}
	}
}

// The cells do not divide these images, and the spot can be anywhere, which a few latents would blur.
func TestColourImagesGetAGridOfLatents(t *testing.T) {
	size := schema.Image{Height: 17, Width: 18, Channels: 3}
	data, out := spotFolder(t, 40, size), t.TempDir()
	model, samples := filepath.Join(out, "model"), filepath.Join(out, "samples.npy")
	summary := runJSON[modelSummary](t, "train", data, "--labels", "none", "--steps", "200", "--prior-steps", "8", "--seed", "1", "-o", model)
	if grid := summary.Autoencoder.Grid; grid == nil || grid.Cells() != 25 || summary.Prior.Dimension != 150 {
		t.Fatalf("trained %+v", summary)
	}
	unseen := spots(140, size).Slice(40, 140)
	_, spread := pixelwise(unseen)
	e := runJSON[autoencoderEvaluation](t, "evaluate", model, writeRows(t, unseen.Head(10)), "--draws", "2", "--seed", "1")
	if !(e.ReconstructionError < spread/3) {
		t.Errorf("unseen images come back with an error of %g, and the mean image has %g", e.ReconstructionError, spread)
	}
	runJSON[sampleResult](t, "sample", model, "-n", "3", "-o", samples)
	if got := rowsIn(t, samples); got.Dim != size.Size() || floats.Min(got.Coords) < 0 || floats.Max(got.Coords) > 1 {
		t.Errorf("the samples have %d numbers, from %g to %g", got.Dim, floats.Min(got.Coords), floats.Max(got.Coords))
	}
	mustFail(t, "such as e150", "train", data, "--network", "grid", "--manifold", "e20", "-o", filepath.Join(out, "other"))
}
