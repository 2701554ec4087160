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

// A staged recipe learns several networks in turn. Each stage's settings leave out those of the later ones.
type staged interface {
	stages() []any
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

// identify hashes each stage, and the data with the first.
func (r *run) identify(recipe Recipe, data dataset) error {
	stages := []any{recipe}
	if several, ok := recipe.(staged); ok {
		stages = several.stages()
	}
	for _, stage := range stages {
		hash, err := hashOf(stage, data)
		if err != nil {
			return err
		}
		r.hashes, data = append(r.hashes, hash), dataset{}
	}
	if r.Independent {
		r.hashes[0] += " independent"
	}
	return nil
}

// stagesOf lists a checkpoint's finished stages, and then itself.
func stagesOf(checkpoint *trainer.Checkpoint) []*trainer.Checkpoint {
	if checkpoint == nil {
		return nil
	}
	return append(stagesOf(checkpoint.Earlier), checkpoint)
}

// shared counts the leading stages of a saved run that are this run's too.
func (r *run) shared(saved []*trainer.Checkpoint) (count int) {
	for count < min(len(saved), len(r.hashes)) && saved[count].Recipe == r.hashes[count] {
		count++
	}
	return count
}

// resumeOrStart takes up the folder's checkpoint if it is this run's. An autoencoder is taken up
// whichever prior is asked for, so one that cannot be trained does not strand it.
func (r *run) resumeOrStart(recipe Recipe, data dataset) error {
	if err := r.identify(recipe, data); err != nil {
		return err
	}
	// A drawn seed is small enough to retype.
	r.checkpoint = &trainer.Checkpoint{Recipe: r.hashes[0], Seed: uint64(rand.Uint32())}
	if r.Seed != nil {
		r.checkpoint.Seed = *r.Seed
	}
	saved, err := trainer.ReadCheckpoint(r.draft.CheckpointPath())
	stages := stagesOf(saved)
	shared := r.shared(stages)
	if err == nil && (shared == 0 || (r.Seed != nil && saved.Seed != *r.Seed)) {
		err = fmt.Errorf("%s holds an unfinished run with other data or settings", r.Dir)
	}
	switch {
	case err == nil && shared < len(stages):
		r.startAfter(stages[shared-1])
		r.Note(fmt.Sprintf("keeping the checkpoint's %s stage, but not its %s, which had other settings",
			ordinals[shared-1], ordinals[shared]))
	case err == nil:
		r.checkpoint = saved
		r.Note("resuming from the checkpoint at " + stepOf(saved))
	case !errors.Is(err, fs.ErrNotExist) && !r.Overwrite:
		return fmt.Errorf("%w; choose another folder, or add --overwrite to start again", err)
	}
	return nil
}

var ordinals = []string{"first", "second", "third", "fourth"}

// startAfter moves the run on from a finished stage, which needs its optimiser's state no more.
func (r *run) startAfter(finished *trainer.Checkpoint) {
	finished.State = nil
	r.checkpoint = &trainer.Checkpoint{Seed: finished.Seed, Earlier: finished}
	if next := len(stagesOf(finished)); next < len(r.hashes) {
		r.checkpoint.Recipe = r.hashes[next]
	}
}

// fitStage trains the stage of that number, from 0, and moves the run on if another follows.
// It returns the stage's last checkpoint, which a resumed run may have already.
func (r *run) fitStage(ctx context.Context, stage int, job trainer.Job, anotherFollows bool) (*trainer.Checkpoint, error) {
	if stages := stagesOf(r.checkpoint); stage < len(stages)-1 {
		return stages[stage], nil
	}
	if _, err := r.fit(ctx, job); err != nil || !anotherFollows {
		return r.checkpoint, err
	}
	r.startAfter(r.checkpoint)
	return r.checkpoint.Earlier, r.save(r.checkpoint)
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
		return fmt.Sprintf("step %d of the %s stage", checkpoint.Step, ordinals[len(stagesOf(checkpoint))-1])
	}
	return fmt.Sprint("step ", checkpoint.Step)
}

// explain adds to an error what became of the work so far.
func (r *run) explain(err error) error {
	saved, unreadable := trainer.ReadCheckpoint(r.draft.CheckpointPath())
	kept := unreadable == nil && r.shared(stagesOf(saved)) > 0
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
