package models_test

import (
	"encoding/json"
	"flag"
	"maps"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	. "github.com/tubular/tubular/models"
)

// testdata/format1 holds folders that the first release's `tubular train` wrote from generated
// data, with its networks narrowed. Beside each is what that release computed from it. Users keep
// such folders, so none of these files may ever be changed to make a test pass.

var record = flag.Bool("record", false, "record the answers of each folder in testdata/format1 that has none yet")

// A recording holds a few rows of a model's data, and the model's answers under their names.
type recording struct {
	Rows    []float64            `json:"rows"`
	Answers map[string][]float64 `json:"answers"`
}

func format1Folders() (folders []string) {
	for _, manifest := range must(filepath.Glob("testdata/format1/*/" + ManifestFile)) {
		folders = append(folders, filepath.Dir(manifest))
	}
	return folders
}

func readJSON[T any](path string) (value T) {
	err := json.Unmarshal(must(os.ReadFile(path)), &value)
	return must(value, err)
}

func answers(t *testing.T, m Model, rows cloud.Cloud) map[string][]float64 {
	const seed = 1
	all := map[string][]float64{}
	for _, name := range m.Samplers() {
		all["samples by "+name] = must(must(m.NewSampler(Request{Sampler: name})).Sample(t.Context(), seed, 2)).Coords
	}
	rows = must(m.Schema().Points(&pointfile.Table{Points: rows}))
	if scorer, ok := m.(Scorer); ok {
		low, high := scorer.NoiseRange()
		all["denoised"] = must(scorer.Score(rows, math.Sqrt(low*high))).Denoised.Coords
	}
	if coder, ok := m.(Coder); ok {
		posteriors := must(coder.Encode(rows))
		all["latents"], all["spreads"] = posteriors.Centres.Coords, posteriors.Spreads.Coords
		all["decoded"] = must(coder.Decode(posteriors.Centres)).Coords
	}
	if density, _, err := AsDensity(m); err == nil {
		densities := must(density.LogDensities(t.Context(), rows, 8, seed))
		all["log-density"], all["log-density with the diffusion"] = densities.LogDensity, densities.Diffusion
	}
	return all
}

func recordOnce(t *testing.T, m Model, path string) {
	if Exists(path) {
		return
	}
	rows := must(must(m.NewSampler(Request{})).Sample(t.Context(), 2, 2))
	if err := os.WriteFile(path, must(json.Marshal(recording{rows.Coords, answers(t, m, rows)})), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestFormat1FoldersGiveTheirRecordedAnswers(t *testing.T) {
	untested := maps.Clone(Openers)
	delete(untested, "table") // It came with format 2.
	for _, folder := range format1Folders() {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			m := must(OpenFolder(folder))
			defer m.Close()
			delete(untested, m.Info().Kind)
			if *record {
				recordOnce(t, m, folder+".json")
			}
			recorded := readJSON[recording](folder + ".json")
			now := answers(t, m, cloud.Cloud{Dim: m.Info().Dimension, Coords: recorded.Rows})
			for name, want := range recorded.Answers {
				tolerance := 1e-3
				if strings.HasPrefix(name, "log-density") {
					// Rounding can change the steps that an ODE's solver takes.
					tolerance = 0.02
				}
				if !slices.EqualFunc(now[name], want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance+1e-4*math.Abs(b) }) {
					t.Errorf("%s: %.5g, and the first release gave %.5g", name, now[name], want)
				}
			}
		})
	}
	for kind := range untested {
		t.Errorf("there is no folder of kind %s", kind)
	}
}

func TestFormat1FoldersLoseNothingInAnExport(t *testing.T) {
	for _, folder := range format1Folders() {
		exported := filepath.Join(t.TempDir(), "model")
		if err := must(OpenFolder(folder)).Info().Export(exported, false); err != nil {
			t.Fatal(err)
		}
		want, got := readJSON[map[string]any](filepath.Join(folder, ManifestFile)), readJSON[map[string]any](filepath.Join(exported, ManifestFile))
		if delete(want["files"].(map[string]any), CheckpointFile); !reflect.DeepEqual(got, want) {
			t.Errorf("%s was exported as %v", folder, got)
		}
	}
}

func TestTheManualNamesEveryFieldAndFileOfFormat1(t *testing.T) {
	manual, key := string(must(os.ReadFile("../docs/model-format.md"))), regexp.MustCompile(`"([^"]+)":`)
	for _, path := range must(filepath.Glob("testdata/format1/*/*.json")) {
		for _, match := range key.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
			if name := "`" + match[1] + "`"; !strings.Contains(manual, name) {
				t.Errorf("%s has %s, and the manual does not", path, name)
				manual += name
			}
		}
	}
}
