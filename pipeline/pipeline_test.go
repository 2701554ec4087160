package pipeline

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/rdm"
)

func TestMain(m *testing.M) {
	testfiles.UseBuiltRuntime()
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ring(n int, seed uint64) cloud.Cloud {
	return must(shape.Parse("circle")).Sample(n, diffusion.Stream(seed, 0))
}

func normal(n, dim int, seed uint64) cloud.Cloud {
	points, random := cloud.New(n, dim), diffusion.Stream(seed, 0)
	for k := range points.Coords {
		points.Coords[k] = random.NormFloat64()
	}
	return points
}

// learned trains for some steps, and returns the model and the notes.
func learned(t *testing.T, table *pointfile.Table, recipe Recipe, steps int) (models.Model, string) {
	var notes strings.Builder
	options := Options{Dir: t.TempDir(), Steps: steps, Seed: new(uint64(1)), Device: "cpu", Note: func(text string) { notes.WriteString(text) }}
	model := must(Train(t.Context(), table, recipe, options))
	t.Cleanup(model.Close)
	return model, notes.String()
}

// tracks are random walks in a plane of degrees, shuffled, from starts that are normal round 45°, 10°.
func tracks(count, fixes int, seed uint64) *pointfile.Table {
	starts, steps := normal(count, 2, seed), normal(count*fixes, 2, seed+1)
	table := &pointfile.Table{Points: cloud.New(count*fixes, 2), Groups: make([]int, count*fixes)}
	for i, row := range diffusion.Stream(seed, 1).Perm(count * fixes) {
		place := starts.At(i / fixes)
		place[0], place[1] = place[0]+5e-4*steps.At(i)[0], place[1]+5e-4*steps.At(i)[1]
		copy(table.Points.At(row), []float64{45 + 3*place[0], 10 + 3*place[1]})
		table.Groups[row] = i / fixes
	}
	return table
}

func TestValidationOnTracksForetellsNewTracks(t *testing.T) {
	// The entropy of the starts, in steradians.
	const spread = 3 * math.Pi / 180
	want := math.Log(2 * math.Pi * math.E * spread * spread * math.Cos(math.Pi/4))
	for note, named := range map[string]bool{"60 named groups": true, "tracks or stretches": false} {
		table := tracks(60, 30, 1)
		if !named {
			table.Groups = nil
		}
		model, notes := learned(t, table, Riemannian{Angles: space.LatLon}, 8)
		fresh := must(Evaluate(t.Context(), model, tracks(300, 1, 7), EvaluateOptions{})).Report.(rdm.Report).NLL
		// Eight tracks are held out, and one's log-density has a deviation of 1.
		if printed := model.(models.Curved).ValidationNLL(); math.Abs(printed-want) > 1.1 || math.Abs(fresh-want) > 0.3 || !strings.Contains(notes, note) {
			t.Errorf("validation gave %.2f and new tracks %.2f, for an entropy of %.2f; the notes are %q", printed, fresh, want, notes)
		}
	}
}

func TestRepeatedRowsAreNotLearnedByHeart(t *testing.T) {
	rows := normal(100, 5, 1)
	repeated := cloud.Cloud{Dim: 5, Coords: slices.Repeat(rows.Coords, 6)}
	model, notes := learned(t, &pointfile.Table{Points: repeated}, Flat{}, 600)
	searcher := neighbours.New(rows).NewSearcher()
	nearest := func(points cloud.Cloud) (distances []float64) {
		for _, point := range points.Rows() {
			distances = append(distances, searcher.Nearest(point, 1)[0].Distance)
		}
		return slices.Sorted(slices.Values(distances))
	}
	samples, fresh := nearest(must(must(model.NewSampler(models.Request{})).Sample(t.Context(), 1, 2000))), nearest(normal(2000, 5, 2))
	if samples[100] < 0.7*fresh[100] || !strings.Contains(notes, "100 points and their twins") {
		t.Errorf("a twentieth of the samples lie within %.2f of a row, and of fresh points %.2f; the notes are %q", samples[100], fresh[100], notes)
	}
}

func TestWideRowsKeepTheSpreadOutsideTheirLeadingAxes(t *testing.T) {
	// The run is out of time before it starts, so takes one step and the quickest calibration.
	late := Options{Dir: t.TempDir(), Time: 1, Began: time.Now().Add(-time.Hour)}
	model := must(Train(t.Context(), &pointfile.Table{Points: normal(500, 1100, 1)}, Flat{}, late))
	defer model.Close()
	for _, name := range []string{"tube", "dpmpp"} {
		samples := must(must(model.NewSampler(models.Request{Sampler: name})).Sample(t.Context(), 1, 50))
		if spread := stat.StdDev(samples.Coords, nil); math.Abs(spread-1) > 0.06 {
			t.Errorf("%s spreads %.3f", name, spread)
		}
	}
}

func TestRecipesThatMeanTheSameResumeEachOther(t *testing.T) {
	identity := func(recipe Recipe) []string {
		var r run
		err := r.identify(must(recipe.complete()), dataset{Table: &pointfile.Table{Points: ring(5, 1)}})
		return must(r.hashes, err)
	}
	for _, same := range [][2]Recipe{
		{Flat{}, Flat{Network: "MLP"}},
		{Riemannian{Angles: "LatLon"}, Riemannian{Manifold: "S2", Angles: space.LatLon, Objective: "regression"}},
		{Latent{}, Latent{Preset: "svae", Manifold: "s20", Prior: Flat{}, Ambient: 21}},
	} {
		if !slices.Equal(identity(same[0]), identity(same[1])) {
			t.Errorf("%+v differ", same)
		}
	}
	flat, curved := identity(Latent{}), identity(Latent{Prior: Riemannian{}})
	if flat[0] != curved[0] || flat[1] == curved[1] || slices.Equal(identity(Flat{}), identity(Flat{Raw: true})) {
		t.Error("a recipe's stages are told apart wrongly")
	}
}

func TestALateRunShortensItsTraining(t *testing.T) {
	for late, want := range map[time.Duration]time.Duration{0: 60, 14: 60, 24: 50, 600: 15} {
		stage := Options{Began: time.Now().Add(-late * time.Second)}.budget(time.Minute)
		if got := stage.forTraining(0).Time; (got - want*time.Second).Abs() > 5*time.Second {
			t.Errorf("%d s late, training gets %v", late, got)
		}
	}
}

func TestEveryStageNoticesACancelledContext(t *testing.T) {
	for _, stage := range []string{"finding the principal axes", "measuring", "starting to train", "training", "calibrating"} {
		ctx, cancel := context.WithCancel(t.Context())
		var after []string
		progress := func(now string, _ float64) {
			if strings.HasPrefix(now, stage) {
				cancel()
			} else if ctx.Err() != nil && (strings.HasPrefix(now, "exporting") || strings.HasPrefix(now, "writing")) {
				after = append(after, now)
			}
		}
		_, err := Train(ctx, &pointfile.Table{Points: ring(100, 1)}, Flat{}, Options{Dir: t.TempDir(), Steps: 16, Progress: progress})
		if cancel(); !errors.Is(err, context.Canceled) || after != nil {
			t.Errorf("cancelled while %s, the run went on to %v, and gave %v", stage, after, err)
		}
	}
}

func TestATableWhosePartsDisagreeIsRefusedBeforeTraining(t *testing.T) {
	points := ring(50, 1)
	for want, table := range map[string]*pointfile.Table{
		"no rows":               nil,
		"do not make rows of 2": {Points: cloud.Cloud{Dim: 2, Coords: points.Coords[1:]}},
		"1 names for 2 columns": {Points: points, Columns: []string{"x"}},
		"2 groups for 50 rows":  {Points: points, Groups: []int{0, 1}},
		"no recipe":             {Points: points},
	} {
		_, err := Train(t.Context(), table, nil, Options{Dir: t.TempDir()})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestANewPriorKnowsItsOwnRowsAndTheAutoencoders(t *testing.T) {
	first, second := &pointfile.Table{Points: ring(40, 1)}, &pointfile.Table{Points: ring(30, 2)}
	autoencoder, _ := learned(t, first, Latent{Preset: "ae", Manifold: "t1", NoPrior: true}, 1)
	model, _ := learned(t, second, Latent{From: autoencoder.(models.Coder)}, 1)
	for table, want := range map[*pointfile.Table]bool{first: true, second: true, {Points: ring(40, 3)}: false} {
		if wasTrainedOn(model, table) != want {
			t.Errorf("for %d rows, wasTrainedOn is not %t", table.Points.Len(), want)
		}
	}
}

func TestEvaluateRefusesNoRowsAndNegativeCounts(t *testing.T) {
	for _, name := range models.Ready() {
		model := must(models.OpenReady(name))
		defer model.Close()
		dim := model.Info().Dimension
		for _, table := range []*pointfile.Table{nil, {Points: cloud.New(0, dim)}} {
			_, err := Evaluate(t.Context(), model, table, EvaluateOptions{})
			if err == nil || !strings.Contains(err.Error(), "no rows") {
				t.Errorf("%s on no rows: %v", name, err)
			}
		}
		for _, counts := range []models.EvaluateOptions{{Draws: -1}, {Paths: -1}} {
			_, err := Evaluate(t.Context(), model, &pointfile.Table{Points: cloud.New(2, dim)}, EvaluateOptions{EvaluateOptions: counts})
			if err == nil || !strings.Contains(err.Error(), "negative") {
				t.Errorf("%s with %+v: %v", name, counts, err)
			}
		}
	}
}
