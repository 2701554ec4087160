package main

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestTheKindFollowsFromTheInput(t *testing.T) {
	enterWorkshop(t)
	for line, want := range map[string]string{
		"ring.csv":                          "ddpm",
		"--shape circle":                    "ddpm",
		"ring.csv --angles LatLon":          "rdm s2",
		"ring.csv --manifold t2":            "rdm t2",
		"ring.csv --pixels 2x1":             "svae",
		"hollow":                            "svae",
		"hollow --manifold s5":              "svae s5",
		"image.png --manifold e2,h2":        "mvae e2,h2",
		"hollow --from mnist":               "mvae",
		"ring.csv --kind VAE --manifold e3": "vae e3",
	} {
		cmd := trainCommand()
		if err := cmd.ParseFlags(strings.Fields(line)); err != nil {
			t.Fatal(err)
		}
		// It chooses the kind, and then stops for want of -o.
		_ = cmd.RunE(cmd, cmd.Flags().Args())
		if got := strings.TrimSpace(cmd.Flag("kind").Value.String() + " " + cmd.Flag("manifold").Value.String()); got != want {
			t.Errorf("train %s chose %q, want %q", line, got, want)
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
