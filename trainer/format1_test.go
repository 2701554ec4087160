package trainer

import (
	"path/filepath"
	"testing"

	"github.com/tubular/tubular/models"
	_ "github.com/tubular/tubular/models/kinds"
)

// A gob skips the fields that it does not know, so one that is renamed would be lost without a word.
func TestFormat1CheckpointsAgreeWithTheirManifests(t *testing.T) {
	paths, _ := filepath.Glob("../models/testdata/format1/*/" + models.CheckpointFile)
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
		stages := map[*Checkpoint]models.Training{checkpoint: model.Info().Training}
		if coder, ok := model.(models.Coder); ok && coder.Prior() != nil {
			stages = map[*Checkpoint]models.Training{checkpoint.Earlier: model.Info().Training, checkpoint: coder.Prior().Info().Training}
		}
		for stage, want := range stages {
			weights := 0
			for _, variable := range stage.Best {
				weights += len(variable.Values)
			}
			if stage.Step != want.Steps || stage.BestStep != want.KeptStep || stage.Seed != want.Seed || weights != want.Weights || len(checkpoint.State) == 0 {
				t.Errorf("%s: step %d, keeping %d weights of step %d; the manifest has %+v", path, stage.Step, weights, stage.BestStep, want)
			}
		}
	}
}
