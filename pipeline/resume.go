package pipeline

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/internal/atomicfile"
	"github.com/tubular/tubular/trainer"
)

// hashes identify a run: its data and first stage, and the prior that follows an autoencoder.
type hashes struct{ first, prior string }

// A staged recipe learns a prior after a first stage that does not depend on it.
type staged interface {
	stages() (first, prior any)
}

// hashOf leaves out fields at zero, so that a recipe which gains a field keeps its runs.
func hashOf(recipe any, data dataset) (string, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%T\n", recipe)
	if err := json.MarshalWrite(hash, recipe, json.OmitZeroStructFields(true)); err != nil {
		return "", err
	}
	if data.shape != nil {
		fmt.Fprintln(hash, data.shape, data.shape.Dim())
	}
	if data.Table != nil {
		fmt.Fprintln(hash, data.Points.Dim, data.Groups)
		for block := range slices.Chunk(data.Points.Coords, 1<<16) {
			_ = binary.Write(hash, binary.LittleEndian, block)
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}

func (r *run) identify(recipe Recipe, data dataset) (err error) {
	var first, prior any = recipe, nil
	if two, ok := recipe.(staged); ok {
		first, prior = two.stages()
	}
	if r.hashes.first, err = hashOf(first, data); err != nil {
		return err
	}
	if r.Independent {
		r.hashes.first += " independent"
	}
	r.hashes.prior, err = hashOf(prior, dataset{})
	return err
}

func firstStage(checkpoint *trainer.Checkpoint) *trainer.Checkpoint {
	if checkpoint.Earlier != nil {
		return checkpoint.Earlier
	}
	return checkpoint
}

// resumeOrStart takes up the folder's checkpoint if it is this run's. An autoencoder is taken up
// whichever prior is asked for, so one that cannot be trained does not strand it.
func (r *run) resumeOrStart(recipe Recipe, data dataset) error {
	if err := r.identify(recipe, data); err != nil {
		return err
	}
	// A drawn seed is small enough to retype.
	r.checkpoint = &trainer.Checkpoint{Recipe: r.hashes.first, Seed: uint64(rand.Uint32())}
	if r.Seed != nil {
		r.checkpoint.Seed = *r.Seed
	}
	saved, err := trainer.ReadCheckpoint(r.draft.CheckpointPath())
	if err == nil && (firstStage(saved).Recipe != r.hashes.first || (r.Seed != nil && saved.Seed != *r.Seed)) {
		err = fmt.Errorf("%s holds an unfinished run with other data or settings", r.Dir)
	}
	switch {
	case err == nil && saved.Earlier != nil && saved.Recipe != r.hashes.prior:
		r.startPrior(saved.Earlier)
		r.Note("keeping the checkpoint's first stage, but not its second, which had other settings")
	case err == nil:
		r.checkpoint = saved
		r.Note("resuming from the checkpoint at " + stepOf(saved))
	case !errors.Is(err, fs.ErrNotExist) && !r.Overwrite:
		return fmt.Errorf("%w; choose another folder, or add --overwrite to start again", err)
	}
	return nil
}

// startPrior moves the run on from a finished autoencoder, which needs its optimiser's state no more.
func (r *run) startPrior(autoencoder *trainer.Checkpoint) {
	autoencoder.State = nil
	r.checkpoint = &trainer.Checkpoint{Recipe: r.hashes.prior, Seed: autoencoder.Seed, Earlier: autoencoder}
}

func (r *run) save(checkpoint *trainer.Checkpoint) error {
	encoded, err := checkpoint.Encode()
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(r.draft.CheckpointPath(), encoded)
}

func stepOf(checkpoint *trainer.Checkpoint) string {
	if checkpoint.Earlier != nil {
		return fmt.Sprintf("step %d of the second stage", checkpoint.Step)
	}
	return fmt.Sprint("step ", checkpoint.Step)
}

// explain adds to an error what became of the work so far.
func (r *run) explain(err error) error {
	saved, unreadable := trainer.ReadCheckpoint(r.draft.CheckpointPath())
	kept := unreadable == nil && firstStage(saved).Recipe == r.hashes.first
	switch {
	case kept && errors.Is(err, context.Canceled):
		return fmt.Errorf("%w; run the same command to go on from %s", err, stepOf(saved))
	case kept && errors.Is(err, errPrior) && saved.Earlier != nil:
		return fmt.Errorf("%w; the autoencoder is kept, "+
			"so the same command with another --prior, or --prior none, goes on from it", err)
	case kept:
		return fmt.Errorf("%w; the checkpoint of %s is kept in %s", err, stepOf(saved), r.draft.CheckpointPath())
	case errors.Is(err, trainer.ErrDiverged):
		return fmt.Errorf("%w; check the data for extreme values, and do not use --raw", err)
	}
	return err
}
