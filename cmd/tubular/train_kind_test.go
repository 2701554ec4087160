package main

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

func TestTheKindFollowsFromTheInput(t *testing.T) {
	enterWorkshop(t)
	array := func(value float64, shape ...int) *pointfile.Table {
		return &pointfile.Table{Points: cloud.Cloud{Dim: 1, Coords: []float64{value}}, Shape: shape}
	}
	tables := map[string]*pointfile.Table{"rows": array(1), "digits": array(255, 28, 28), "photos": array(1, 32, 32, 3), "poses": array(1, 17, 3)}
	for line, want := range map[string]string{
		"rows":                          "ddpm",
		"circle --shape circle":         "ddpm",
		"rows --angles LatLon":          "rdm",
		"rows --manifold t2":            "rdm",
		"rows --pixels 2x1":             "svae",
		"hollow":                        "svae",
		"hollow --manifold s5":          "svae",
		"image.png --manifold e2,h2":    "mvae",
		"hollow --from mnist":           "mvae",
		"rows --kind VAE --manifold e3": "vae",
		"digits":                        "svae",
		"photos --manifold e2,h2":       "mvae",
		"digits --network unet":         "ddpm",
		"poses":                         "ddpm",
	} {
		input, cmd := strings.Fields(line)[0], &cobra.Command{}
		flags := recipeFlags{isFolder: namesImages(input)}
		flags.add(cmd)
		if err := errors.Join(cmd.ParseFlags(strings.Fields(line)), flags.prepare()); err != nil {
			t.Fatal(err)
		}
		if got, err := flags.chooseKind(tables[input]); got != want {
			t.Errorf("train %s chose %q (%v), want %q", line, got, err, want)
		}
	}
	mustFail(t, "leave out --kind", "train", "hollow", "--kind", "ddpm", "-o", "new")
}

func TestEvaluateKnowsTheTrainingDataInAnyOrder(t *testing.T) {
	t.Chdir(t.TempDir())
	runJSON[any](t, "sample", "earthquakes", "-n", "40", "--seed", "1", "-o", "seen.csv")
	runJSON[any](t, "sample", "earthquakes", "-n", "40", "--seed", "2", "-o", "unseen.csv")
	runJSON[any](t, "train", "seen.csv", "--angles", "latlon", "--steps", "1", "-o", "places")
	contents, _ := os.ReadFile("seen.csv")
	lines := slices.Collect(strings.Lines(string(contents)))
	slices.Sort(lines[1:])
	if err := os.WriteFile("sorted.csv", []byte(strings.Join(lines, "")), 0o600); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{"seen.csv": true, "sorted.csv": true, "unseen.csv": false} {
		var output bytes.Buffer
		status := run(t.Context(), []string{"evaluate", "places", file, "--paths", "0"}, strings.NewReader(""), &output, &output)
		if status != 0 || strings.Contains(output.String(), "was trained on") != want {
			t.Errorf("evaluate on %s: status %d: %s", file, status, &output)
		}
	}
}

func TestPlacesLearnedFlatByDefaultGetAHint(t *testing.T) {
	for _, c := range []struct {
		header, flags string
		hint          bool
	}{{"Long,LAT", "", true}, {"lat,lon", "--kind ddpm", false}, {"latency,length", "", false}} {
		// Training stops just after reading so few points.
		args := []string{"train", ringFile(t, 5, c.header, plainRow), "-o", t.TempDir()}
		var output bytes.Buffer
		run(t.Context(), append(args, strings.Fields(c.flags)...), strings.NewReader(""), &output, &output)
		if strings.Contains(output.String(), "add --angles latlon") != c.hint {
			t.Errorf("%+v: %s", c, &output)
		}
	}
}
