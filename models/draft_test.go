package models_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
)

func TestDraftRefusesWhatItWouldDestroy(t *testing.T) {
	notes, busy := t.TempDir(), t.TempDir()
	if err := os.WriteFile(filepath.Join(notes, "notes.txt"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	defer must(NewDraft(busy, false)).Close()
	for dir, want := range map[string]string{
		doughnutFolder(t): "finished model", notes: "not a model", filepath.Join(notes, "notes.txt"): "not a directory", busy: "another run",
	} {
		if _, err := NewDraft(dir, false); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestOverwriteKeepsTheOldModelUntilTheEndAndOtherFilesForGood(t *testing.T) {
	dir := doughnutFolder(t)
	notes := filepath.Join(dir, "notes.txt")
	if err := os.WriteFile(notes, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	old, draft := must(Open(dir)), must(NewDraft(dir, true))
	defer draft.Close()
	if err := draft.Finish(Manifest{Kind: flat.Kind}, nil); err == nil || must(Open(dir)).Info().Digest != old.Info().Digest {
		t.Fatalf("an invalid model gave %v, or changed the folder", err)
	}
	manifest := old.Info().Manifest
	manifest.About = "new"
	if err := draft.Finish(manifest, map[string][]byte{flat.DenoiserFile: old.Info().File(flat.DenoiserFile)}); err != nil {
		t.Fatal(err)
	}
	if must(Open(dir)).Info().About != "new" || !Exists(notes) || Exists(filepath.Dir(draft.CheckpointPath())) {
		t.Errorf("the folder holds %v", must(os.ReadDir(dir)))
	}
}

func TestAbandonedDraftLeavesOnlyACheckpoint(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "model")
	must(NewDraft(dir, false)).Close()
	if Exists(dir) {
		t.Error("an empty draft left its folder")
	}
	draft := must(NewDraft(dir, false))
	if err := os.WriteFile(draft.CheckpointPath(), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	draft.Close()
	if _, err := Open(dir); err == nil || !strings.Contains(err.Error(), "not finished") || !Exists(draft.CheckpointPath()) {
		t.Errorf("got %v", err)
	}
}

func TestCheckpointIsVerifiedButNeitherNeededNorLost(t *testing.T) {
	source, dir := doughnut(t), t.TempDir()
	files := map[string][]byte{flat.DenoiserFile: source.Info().File(flat.DenoiserFile), CheckpointFile: []byte("state")}
	if err := must(NewDraft(dir, false)).Finish(source.Info().Manifest, files); err != nil {
		t.Fatal(err)
	}
	checkpoint := filepath.Join(dir, CheckpointFile)
	if err := must(Open(dir)).Info().Export(dir, true); err == nil || !Exists(checkpoint) {
		t.Errorf("exporting onto itself gave %v", err)
	}
	if _, err := Open(dir); err != nil || os.Truncate(checkpoint, 1) != nil {
		t.Fatal(err)
	}
	if _, err := Open(dir); err == nil || os.Remove(checkpoint) != nil {
		t.Fatal("a damaged checkpoint went unnoticed")
	}
	if _, err := Open(dir); err != nil {
		t.Errorf("without its checkpoint: %v", err)
	}
}
