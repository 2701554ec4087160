package main

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
	coder "github.com/tubular/tubular/models/latent"
	"github.com/tubular/tubular/models/rdm"
	"github.com/tubular/tubular/trainer"
)

// stopAtCheckpoint is cancelled once a checkpoint of the chosen stage is on disk.
type stopAtCheckpoint struct {
	context.Context
	path string
	// earlier counts the stages before it.
	earlier int
}

var checkpointVersions sync.Map

func (s stopAtCheckpoint) Err() error {
	info, err := os.Stat(s.path)
	if err != nil {
		return nil
	}
	// Fitting asks thousands of times, so each version of the file is decoded once.
	version := fmt.Sprint(s.path, info.ModTime().UnixNano(), info.Size())
	known, isKnown := checkpointVersions.Load(version)
	if !isKnown {
		known, _ = trainer.ReadCheckpoint(s.path)
		checkpointVersions.Store(version, known)
	}
	saved := known.(*trainer.Checkpoint)
	if saved == nil || saved.Step == 0 {
		return nil
	}
	earlier := 0
	for ; saved.Earlier != nil; saved = saved.Earlier {
		earlier++
	}
	if earlier == s.earlier {
		return context.Canceled
	}
	return nil
}

// A run that is stopped in either stage ends as the model of an unbroken one.
func TestBothStagesResume(t *testing.T) {
	data, out := writeRows(t, spots(100, smallGrey)), t.TempDir()
	args := func(name string) []string {
		return []string{"train", data, "--pixels", "8x8", "--kind", "mvae", "--manifold", "e1,s2", "--curvature", "universal", "--steps", "40", "--prior-steps", "40", "--seed", "1", "-o", filepath.Join(out, name)}
	}
	runJSON[modelSummary](t, args("unbroken")...)
	for earlier, inPrior := range []bool{false, true} {
		var stderr bytes.Buffer
		ctx := stopAtCheckpoint{t.Context(), filepath.Join(out, "broken", ".unfinished", models.CheckpointFile), earlier}
		if status := run(ctx, args("broken"), nil, &stderr, &stderr); status != 130 || strings.Contains(stderr.String(), "of the second stage") != inPrior {
			t.Fatalf("status %d: %s", status, &stderr)
		}
	}
	runJSON[modelSummary](t, args("broken")...)
	for _, file := range []string{coder.EncoderFile, coder.DecoderFile, rdm.CorrectionFile, rdm.MixtureFile} {
		a, _ := os.ReadFile(filepath.Join(out, "broken", file))
		if b, err := os.ReadFile(filepath.Join(out, "unbroken", file)); err != nil || !bytes.Equal(a, b) {
			t.Errorf("%s differs (%v)", file, err)
		}
	}
}

// Three distinct rows give three distinct latents, which have no density for an rdm to learn.
func TestAPriorThatFailsLeavesItsAutoencoderUsable(t *testing.T) {
	rows, out := cloud.New(60, 3), filepath.Join(t.TempDir(), "model")
	for i := range rows.Len() {
		rows.At(i)[i%3] = 1
	}
	args := []string{"train", writeRows(t, rows), "--kind", "ae", "-o", out}
	mustFail(t, "another --prior", append(args, "--steps", "8")...)
	mustFail(t, "other data or settings", append(args, "--steps", "8", "--manifold", "t2")...)
	if kept := runJSON[modelSummary](t, append(args, "--steps", "1000", "--prior", "none")...); kept.Steps != 8 || kept.Prior != nil {
		t.Errorf("the autoencoder of 8 steps became %+v", kept)
	}
}

func TestASphereOfAnyRadiusGetsADDPM(t *testing.T) {
	data, out := writeRows(t, spots(40, smallGrey)), filepath.Join(t.TempDir(), "model")
	runJSON[modelSummary](t, "train", data, "--kind", "svae", "--manifold", "s1:1e-6", "--steps", "8", "--seed", "1", "-o", out)
	if e := runJSON[autoencoderEvaluation](t, "evaluate", out, data, "--draws", "2", "--seed", "1"); !(math.Abs(e.DiffusionELBO-e.ELBO) < 20) {
		t.Errorf("evaluated as %+v", e)
	}
}

func TestANewPriorResumesForTheSameAutoencoderUnderAnyPath(t *testing.T) {
	data, dir := writeRows(t, spots(60, smallGrey)), t.TempDir()
	source, moved, out := filepath.Join(dir, "source"), filepath.Join(dir, "moved"), filepath.Join(dir, "out")
	train := func(seed string) {
		runJSON[modelSummary](t, "train", data, "--kind", "ae", "--prior", "none", "--steps", "1", "--seed", seed, "-o", source)
	}
	addPrior := func(from string) []string {
		return []string{"train", data, "--kind", "ae", "--from", from, "--steps", "8", "-o", out}
	}
	train("1")
	var stderr bytes.Buffer
	stopping := stopAtCheckpoint{t.Context(), filepath.Join(out, ".unfinished", models.CheckpointFile), 0}
	if status := run(stopping, addPrior(source), nil, &stderr, &stderr); status != 130 || os.Rename(source, moved) != nil {
		t.Fatalf("status %d: %s", status, &stderr)
	}
	train("2")
	mustFail(t, "other data or settings", addPrior(source)...)
	runJSON[modelSummary](t, addPrior(moved)...)
}
