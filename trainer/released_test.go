package trainer

import (
	"path/filepath"
	"testing"

	"github.com/tubular/tubular/models"
	_ "github.com/tubular/tubular/models/kinds"
)

// A gob skips the fields that it does not know, so one that is renamed would be lost without a word.
func TestReleasedCheckpointsAgreeWithTheirManifests(t *testing.T) {
	paths, _ := filepath.Glob("../models/testdata/format*/*/" + models.CheckpointFile)
	if len(paths) == 0 {
		t.Fatal("there are no checkpoints")
	}
	for _, path := range paths {
		model, err := models.OpenFolder(filepath.Dir(path))
		if err != nil {
			t.Fatal(err)
		}
		checkpoint, err := ReadCheckpoint(path)
		if err != nil {
			t.Fatal(err)
		}
		trainings := []models.Training{model.Info().Training, models.BodyOf(model).Info().Training}
		if coder, ok := model.(models.Coder); ok && coder.Prior() != nil {
			trainings = append(trainings, coder.Prior().Info().Training)
		}
		for _, want := range trainings {
			if !hasStage(checkpoint, want) || len(checkpoint.State) == 0 {
				t.Errorf("%s has no stage of %d steps that keeps %d weights of step %d", path, want.Steps, want.Weights, want.KeptStep)
			}
		}
	}
}

func hasStage(last *Checkpoint, want models.Training) bool {
	for stage := last; stage != nil; stage = stage.Earlier {
		if stage.Step == want.Steps && stage.BestStep == want.KeptStep && stage.Seed == want.Seed && stage.Best.Count() == want.Weights {
			return true
		}
	}
	return false
}
