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
	"github.com/tubular/tubular/geometry/schema"
	. "github.com/tubular/tubular/models"
)

// testdata/format1 and format2 hold folders that the release of that format wrote from generated
// data, with its networks narrowed. Beside each is what that release computed from it. Users keep
// such folders, so none of these files may ever be changed to make a test pass.

var record = flag.Bool("record", false, "record the answers of each folder in testdata that has none yet")

// A recording holds a few rows of a model's data, and the model's answers under their names.
type recording struct {
	Rows    []float64            `json:"rows"`
	Answers map[string][]float64 `json:"answers"`
	// Cells are the rows as a file has them, and Classes the names of the classes. Format 1 has neither.
	Cells   []string `json:"cells,omitempty"`
	Classes []string `json:"classes,omitempty"`
}

func releasedFolders(format string) (folders []string) {
	for _, manifest := range must(filepath.Glob("testdata/format" + format + "/*/" + ManifestFile)) {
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
	if scorer, ok := m.(Scorer); ok && m.Schema().Classes == 0 {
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

// answersGiven are those under conditions, which came with format 2.
func answersGiven(t *testing.T, m Model, rows cloud.Cloud) map[string][]float64 {
	all, columns := map[string][]float64{}, m.Schema()
	giver, err := AsGiver(m)
	if err != nil {
		return all
	}
	condition := schema.Condition{Low: rows.At(0)[0], High: rows.At(0)[0]}
	switch {
	case columns.Classes > 0:
		condition = schema.Condition{Column: columns.Dimension, Labels: []int{1}}
	case columns.Column(0).Type == schema.Label:
		condition = schema.Condition{Labels: []int{1}}
	}
	given := must(giver.Given(t.Context(), []schema.Condition{condition}))
	all["samples given"] = must(must(given.NewSampler(Request{})).Sample(t.Context(), 1, 2)).Coords
	if conditional, err := AsConditional(m); err == nil && columns.Classes == 0 {
		// A flat model has none. If a model that had one loses it, its recorded answer is missed.
		all["log-density given"], _ = conditional.LogConditional(t.Context(), rows, []int{0})
		gapped := rows.Clone()
		gapped.At(0)[0] = math.NaN()
		all["imputed"] = must(conditional.Impute(t.Context(), gapped)).Coords
	}
	return all
}

func recordOf(t *testing.T, m Model, rows cloud.Cloud, format string) recording {
	r := recording{Rows: rows.Coords, Answers: answers(t, m, rows)}
	if format == "1" {
		return r
	}
	maps.Copy(r.Answers, answersGiven(t, m, rows))
	columns := m.Schema()
	for j, column := range columns.Types {
		r.Cells = append(r.Cells, columns.Name(j)+"="+column.Format(rows.At(0)[j]))
	}
	if columns.Classes > 0 {
		classes := columns.Column(columns.Dimension)
		r.Classes = slices.Concat(classes.Labels, classes.Names)
	}
	return r
}

// checkRecording returns the model's kind.
func checkRecording(t *testing.T, folder, format string) string {
	m, path := must(OpenFolder(folder)), folder+".json"
	defer m.Close()
	if err := Load(t.Context(), m); err != nil {
		t.Fatal(err)
	}
	if *record && !Exists(path) {
		rows := must(must(m.NewSampler(Request{})).Sample(t.Context(), 2, 2))
		if err := os.WriteFile(path, must(json.Marshal(recordOf(t, m, rows, format))), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	recorded := readJSON[recording](path)
	now := recordOf(t, m, cloud.Cloud{Dim: m.Info().Dimension, Coords: recorded.Rows}, format)
	if !slices.Equal(now.Cells, recorded.Cells) || !slices.Equal(now.Classes, recorded.Classes) {
		t.Errorf("cells %q and classes %q, and its release gave %q and %q", now.Cells, now.Classes, recorded.Cells, recorded.Classes)
	}
	for name, want := range recorded.Answers {
		tolerance := 1e-3
		if strings.HasPrefix(name, "log-density") {
			// Rounding can change the steps that an ODE's solver takes.
			tolerance = 0.02
		}
		if !slices.EqualFunc(now.Answers[name], want, func(a, b float64) bool { return math.Abs(a-b) <= tolerance+1e-4*math.Abs(b) }) {
			t.Errorf("%s: %.5g, and its release gave %.5g", name, now.Answers[name], want)
		}
	}
	return m.Info().Kind
}

func TestReleasedFoldersGiveTheirRecordedAnswers(t *testing.T) {
	for _, format := range []string{"1", "2"} {
		untested := maps.Clone(Openers)
		if format == "1" {
			delete(untested, "table") // It came with format 2.
		}
		for _, folder := range releasedFolders(format) {
			t.Run(format+"/"+filepath.Base(folder), func(t *testing.T) { delete(untested, checkRecording(t, folder, format)) })
		}
		for kind := range untested {
			t.Errorf("format %s has no folder of kind %s", format, kind)
		}
	}
}

func TestReleasedFoldersLoseNothingInAnExport(t *testing.T) {
	for _, folder := range releasedFolders("*") {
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

func TestTheManualNamesEveryReleasedFieldAndFile(t *testing.T) {
	manual, key := string(must(os.ReadFile("../docs/model-format.md"))), regexp.MustCompile(`"([^"]+?)(?:_stderr)?":`)
	// The fields of a verdict are those of `evaluate`.
	manual += string(must(os.ReadFile("../docs/evaluating.md")))
	for _, path := range must(filepath.Glob("testdata/format*/*/*.json")) {
		for _, match := range key.FindAllStringSubmatch(string(must(os.ReadFile(path))), -1) {
			if name := "`" + match[1] + "`"; !strings.Contains(manual, name) {
				t.Errorf("%s has %s, and the manual does not", path, name)
				manual += name
			}
		}
	}
}
