package main

import (
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/serve"
)

// serveTiny serves a very small model of every kind from the working directory, and returns the API's address.
func serveTiny(t *testing.T) string {
	folders := os.DirFS(filepath.Join(testfiles.Root(), "models", "testdata", "format1"))
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", folders); err != nil {
		t.Fatal(err)
	}
	return startServing(t).URL + "/v1/"
}

func textOf(t *testing.T, path string) string {
	contents, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(contents)
}

func postForCSV(t *testing.T, url, body string) string {
	request, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	request.Header.Set("Accept", "text/csv")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

func TestTheAPIGivesTheCommandsNumbers(t *testing.T) {
	api := serveTiny(t)

	for _, name := range []string{"rdm-sphere", "rdm-product", "svae-ddpm", "mvae-rdm", "mvae-none", "vae-ddpm", "ae-rdm"} {
		runJSON[any](t, "sample", name, "-n", "4", "--seed", "1", "-o", name+".csv")
		got := postJSON[serve.LogDensityResponse](t, api+"models/"+name+"/log-density?seed=2", textOf(t, name+".csv"))
		want := runJSON[map[string]any](t, "evaluate", name, name+".csv", "--seed", "2", "--paths", "0")
		if latent, ok := want["latent"].(map[string]any); ok {
			want = latent
		}
		for field, values := range map[string][]float64{"log_likelihood": got.LogDensity, "elbo": got.ELBO, "kl": got.KL, "diffusion_log_likelihood": got.Diffusion} {
			if mean, has := want[field].(float64); has != (values != nil) || has && math.Abs(stat.Mean(values, nil)-mean) > 1e-6 {
				t.Errorf("%s: the server's %s is %v, and the command's %v", name, field, values, want[field])
			}
		}
	}

	curves := postJSON[map[string]any](t, api+"models/ddpm-unet/phase", `{"particles": 50, "seed": 3, "starts": ["gaussian"]}`)
	delete(curves, "digest")
	if want := runJSON[map[string]any](t, "phase", "ddpm-unet", "-n", "50", "--seed", "3", "--starts", "gaussian", "-o", "report"); !reflect.DeepEqual(curves, want) {
		t.Error("the server's phase curves are not the command's")
	}

	for _, c := range []struct{ route, body, command string }{
		{"models/rdm-sphere/density-grid", `{"rows": 4}`, "density rdm-sphere --rows 4"},
		{"models/rdm-sphere/density-grid", `{"rows": 4, "region": "-10:40,170:-170"}`, "density rdm-sphere --rows 4 --region -10:40,170:-170"},
		{
			"models/rdm-product/density-grid", `{"rows": 4, "columns": ["3", "1"], "samples": 1000}`,
			"density rdm-product --rows 4 --columns 3,1 --samples 1000",
		},
		{"models/vae-ddpm/encode", textOf(t, "vae-ddpm.csv"), "encode vae-ddpm vae-ddpm.csv"},
		{"tube?shape=ellipse", textOf(t, "rdm-sphere.csv"), "tube --shape ellipse rdm-sphere.csv"},
	} {
		runJSON[any](t, strings.Fields(c.command+" -o out.csv")...)
		if got, want := postForCSV(t, api+c.route, c.body), textOf(t, "out.csv"); got != want {
			t.Errorf("%s gave\n%s\nand %s\n%s", c.route, got, c.command, want)
		}
	}
}

func TestDensityRefusesWhatHasNoMap(t *testing.T) {
	mustFail(t, "no map", "density", "fashion")
	mustFail(t, "--rows", "density", "earthquakes", "--rows", "1")
	mustFail(t, "known format", "density", "earthquakes", "-o", "map.gif")
}
