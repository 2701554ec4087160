package main

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/spf13/pflag"

	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/trainer"
)

// recipes holds hashes of the data and of every flag that shapes the model: for the run's first stage,
// and for the prior that follows an autoencoder.
type recipes struct{ first, prior string }

func (r *trainingRun) hashRecipes() recipes {
	mayChange := []string{"output", "minutes", "steps", "prior-steps", "device", "overwrite", "about", "seed", "json", "help", "columns", "plot", "from"}
	first, prior := sha256.New(), sha256.New()
	r.cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		hash := first
		if r.shapesOnlyThePrior(flag.Name) {
			hash = prior
		}
		if !slices.Contains(mayChange, flag.Name) {
			fmt.Fprintf(hash, "%s=%q\n", flag.Name, flag.Value)
		}
	})
	if options := r.options.autoencoder; options != nil && options.source != nil {
		fmt.Fprintln(first, options.source.Digest)
	}
	if r.table != nil {
		fmt.Fprintln(first, r.table.Points.Dim)
		for block := range slices.Chunk(r.table.Points.Coords, 1<<16) {
			_ = binary.Write(first, binary.LittleEndian, block)
		}
	}
	return recipes{fmt.Sprintf("%x", first.Sum(nil)), fmt.Sprintf("%x", prior.Sum(nil))}
}

func (r *trainingRun) shapesOnlyThePrior(flag string) bool {
	if options := r.options.autoencoder; options == nil || options.source != nil {
		return false
	}
	return flag == "prior" || flag == "objective" || flag == "components" || flag == "ambient" && r.shape == nil
}

func firstStage(checkpoint *trainer.Checkpoint) *trainer.Checkpoint {
	if checkpoint.Earlier != nil {
		return checkpoint.Earlier
	}
	return checkpoint
}

// resumeOrStart takes up the folder's checkpoint if it is this run's. An autoencoder is taken up
// whichever prior is asked for, so one that cannot be trained does not strand it.
func (r *trainingRun) resumeOrStart() error {
	r.recipes = r.hashRecipes()
	r.checkpoint = &trainer.Checkpoint{Recipe: r.recipes.first, Seed: *r.options.seed}
	saved, err := trainer.ReadCheckpoint(r.draft.CheckpointPath())
	if err == nil && (firstStage(saved).Recipe != r.recipes.first || (r.cmd.Flags().Changed("seed") && saved.Seed != r.seed())) {
		err = fmt.Errorf("%s holds an unfinished run with other data or settings", r.options.output)
	}
	switch {
	case err == nil && saved.Earlier != nil && saved.Recipe != r.recipes.prior:
		r.startPrior(saved.Earlier)
		notify(r.cmd, "keeping the checkpoint's autoencoder, but not its prior, which had other settings")
	case err == nil:
		r.checkpoint = saved
		notify(r.cmd, "resuming from the checkpoint at %s", stepOf(saved))
	case !errors.Is(err, fs.ErrNotExist) && !r.options.overwrite:
		return fmt.Errorf("%w; choose another folder, or add --overwrite to start again", err)
	}
	return nil
}

// startPrior moves the run on from a finished autoencoder, which needs its optimiser's state no more.
func (r *trainingRun) startPrior(autoencoder *trainer.Checkpoint) {
	autoencoder.State = nil
	r.checkpoint = &trainer.Checkpoint{Recipe: r.recipes.prior, Seed: autoencoder.Seed, Earlier: autoencoder}
}

func (r *trainingRun) save(checkpoint *trainer.Checkpoint) error {
	encoded, err := checkpoint.Encode()
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(r.draft.CheckpointPath(), encoded)
}

func stepOf(checkpoint *trainer.Checkpoint) string {
	if checkpoint.Earlier != nil {
		return fmt.Sprintf("step %d of the prior", checkpoint.Step)
	}
	return fmt.Sprint("step ", checkpoint.Step)
}

// explain adds to an error what became of the work so far.
func (r *trainingRun) explain(err error) error {
	saved, unreadable := trainer.ReadCheckpoint(r.draft.CheckpointPath())
	kept := unreadable == nil && firstStage(saved).Recipe == r.recipes.first
	switch {
	case kept && errors.Is(err, context.Canceled):
		return fmt.Errorf("%w; run the same command to go on from %s", err, stepOf(saved))
	case kept && errors.Is(err, errPrior) && saved.Earlier != nil:
		return fmt.Errorf("%w; the autoencoder is kept, so the same command with another --prior, or --prior %s, goes on from it", err, noPrior)
	case kept:
		return fmt.Errorf("%w; the checkpoint of %s is kept in %s", err, stepOf(saved), r.draft.CheckpointPath())
	case errors.Is(err, trainer.ErrDiverged) && r.options.raw:
		return fmt.Errorf("%w; check the data for extreme values, and leave out --raw", err)
	case errors.Is(err, trainer.ErrDiverged):
		return fmt.Errorf("%w; check the data for extreme values", err)
	}
	return err
}
