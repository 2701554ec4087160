package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/trainer"
)

// pairsFile writes a CSV file of n rows of two numbers.
func pairsFile(t *testing.T, header string, n int, row func(i int) (a, b float64)) string {
	var text strings.Builder
	text.WriteString(header + "\n")
	for i := range n {
		a, b := row(i)
		fmt.Fprintf(&text, "%.6f,%.6f\n", a, b)
	}
	path := filepath.Join(t.TempDir(), "pairs.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func columnsOf(t *testing.T, path string, names ...string) cloud.Cloud {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	table, err := pointfile.Read(file, pointfile.Options{Columns: names})
	if err != nil {
		t.Fatal(err)
	}
	return table.Points
}

// With one component the mixture cannot fit two bumps, so it is the network's density that is integrated.
func TestLearnedDensitiesIntegrateToOne(t *testing.T) {
	const side = 44
	// The nodes crowd towards the middle, where the mass is.
	node := func(i int) (place, width float64) {
		t := float64(2*i+1)/side - 1
		return 0.3*t + 0.7*t*t*t, (0.3 + 2.1*t*t) * 2 / side
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		flags string
		unit  float64
		// cell maps the square [−1, 1]² to a row, and gives the manifold's area for a unit of the square's.
		cell func(u, v float64) (a, b, area float64)
	}{
		{"--manifold s2 --angles latlon", 100, func(u, v float64) (a, b, area float64) {
			return 90 * u, 180 * v, math.Pi * math.Pi / 2 * math.Cos(math.Pi/2*u)
		}},
		{"--manifold t2 --objective elbo", 3, func(u, v float64) (a, b, area float64) { return math.Pi * u, math.Pi * v, math.Pi * math.Pi }},
		{"--manifold p2", 0.8, func(u, v float64) (a, b, area float64) {
			r := 3 * math.Hypot(u, v)
			return 3 * u / r * math.Tanh(r/2), 3 * v / r * math.Tanh(r/2), 9 * math.Sinh(r) / r
		}},
	} {
		data := pairsFile(t, "a,b", 1500, func(i int) (a, b float64) {
			return c.unit * (0.6*float64(i%2) - 0.3 + 0.12*random.NormFloat64()), c.unit * 0.15 * random.NormFloat64()
		})
		model, densities := filepath.Join(t.TempDir(), "model"), filepath.Join(t.TempDir(), "densities.csv")
		trained := runJSON[modelSummary](t, append(strings.Fields("train --kind rdm --components 1 --steps 80 --seed 1 "+c.flags), data, "-o", model)...).Riemannian
		if trained.ValidationNLL > trained.MixtureNLL-0.1 {
			t.Errorf("%s: the NLL is %g with the network and %g without", c.flags, trained.ValidationNLL, trained.MixtureNLL)
		}
		var areas []float64
		grid := pairsFile(t, "a,b", side*side, func(i int) (float64, float64) {
			u, du := node(i / side)
			v, dv := node(i % side)
			a, b, area := c.cell(u, v)
			areas = append(areas, area*du*dv)
			return a, b
		})
		runJSON[densityEvaluation](t, "evaluate", model, grid, "--paths", "0", "-o", densities)
		var mass float64
		for i, logDensity := range columnsOf(t, densities, "log_density").Coords {
			mass += math.Exp(logDensity) * areas[i]
		}
		if t.Log(c.flags, mass); math.Abs(mass-1) > 0.02 {
			t.Errorf("%s: the density integrates to %g", c.flags, mass)
		}
	}
}

func TestRDMKeepsTheUsersUnitsAndColumns(t *testing.T) {
	random, dir := rand.New(rand.NewPCG(3, 4)), t.TempDir()
	place := func(int) (longitude, latitude float64) {
		return 300 + 2*random.NormFloat64(), -40 + random.NormFloat64()
	}
	model, samples, plot := filepath.Join(dir, "model"), filepath.Join(dir, "samples.csv"), filepath.Join(dir, "map.svg")
	runJSON[modelSummary](t, "train", pairsFile(t, "lon,lat", 500, place), "--kind", "rdm", "--manifold", "s2", "--angles", "latlon", "--steps", "5", "--seed", "1", "-o", model)
	for sampler, calls := range map[string]int{"ode": 20, "sde": 1000} {
		drawn := runJSON[sampleResult](t, "sample", model, "-n", "20", "--seed", "1", "--sampler", sampler, "-o", samples)
		for _, row := range columnsOf(t, samples, "lon", "lat").Rows() {
			if drawn.Evaluations != calls || math.Abs(row[0]-300) > 15 || math.Abs(row[1]+40) > 8 {
				t.Errorf("the %s sampler gave %v in %d calls", drawn.Sampler, row, drawn.Evaluations)
			}
		}
	}
	swapped := pairsFile(t, "Latitude,Longitude", 20, func(i int) (float64, float64) { longitude, latitude := place(i); return latitude, longitude })
	got := runJSON[densityEvaluation](t, "evaluate", model, swapped, "--paths", "2", "--seed", "1")
	const degree = math.Pi / 180
	entropy := 1 + math.Log(2*math.Pi*2*math.Cos(40*degree)*degree*degree)
	if math.Abs(got.NLL-entropy) > 3**got.NLLError || got.ELBO > got.KSample || math.Abs(got.KSample+got.NLL) > 0.1 {
		t.Errorf("got an NLL of %g ± %g, where the entropy is %g, and the bounds %+v", got.NLL, *got.NLLError, entropy, got.Bounds)
	}
	mustFail(t, "mixture, ode or sde", "sample", model, "--sampler", "tube")
	mustFail(t, "row 2 (line 3): factor 1 (s2): the latitude 91", "evaluate", model, pairsFile(t, "lon,lat", 2, func(i int) (float64, float64) { return 0, 90 + float64(i) }), "--plot", plot)
}

func TestRDMPlotsAProduct(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(5, 6))
	var text strings.Builder
	for range 100 {
		for range 7 {
			fmt.Fprintf(&text, "%f,", random.Float64()/2)
		}
		fmt.Fprintln(&text, random.Float64())
	}
	data, plot := filepath.Join(dir, "data.csv"), filepath.Join(dir, "plot.svg")
	if err := os.WriteFile(data, []byte(text.String()), 0o666); err != nil {
		t.Fatal(err)
	}
	runJSON[modelSummary](t, "train", data, "--kind", "rdm", "--manifold", "e2,p2,t2,d2", "--steps", "1", "-o", filepath.Join(dir, "model"), "--plot", plot)
	drawn, err := os.ReadFile(plot)
	for _, want := range []string{"x2<", "samples on p2, Poincaré disc", "x6 (°)", "latitude"} {
		if !strings.Contains(string(drawn), want) {
			t.Errorf("the plot lacks %q (%v)", want, err)
		}
	}
}

func TestEvaluateMatchesColumnsByName(t *testing.T) {
	nll := func(header, row string) float64 {
		path := filepath.Join(t.TempDir(), "place.csv")
		if err := os.WriteFile(path, []byte(header+"\n"+row+"\n"), 0o666); err != nil {
			t.Fatal(err)
		}
		return runJSON[densityEvaluation](t, "evaluate", "earthquakes", path, "--paths", "0").NLL
	}
	want := nll("LATITUDE,LONGITUDE", "38,23")
	for header, row := range map[string]string{"longitude,latitude": "23,38", "lng,lat": "23,38", "depth,Longitude,Latitude": "5,23,38", "x1,x2": "38,23"} {
		if got := nll(header, row); got != want {
			t.Errorf("%s: the NLL is %g, not %g", header, got, want)
		}
	}
	mustFail(t, "other names differ", "evaluate", "earthquakes", pairsFile(t, "x,latitude", 3, func(int) (float64, float64) { return 23, 38 }))
}

func TestRDMRefusesWhatItCannotLearn(t *testing.T) {
	ramp := pairsFile(t, "# a title\nlat,lon", 100, func(i int) (float64, float64) { return float64(i), 5 })
	same := pairsFile(t, "lat,lon", 100, func(int) (float64, float64) { return 1, 2 })
	for flags, want := range map[string]string{
		"--kind ddpm --manifold s2":                         "use --kind rdm",
		"--kind rdm":                                        "--manifold",
		"--kind rdm --manifold s2 --raw":                    "--raw does not apply",
		"--kind rdm --manifold q2":                          "the letter must be",
		"--kind rdm --manifold s2":                          "row 1 (line 3): 2 columns where 3 are needed (factor s2 takes 3)",
		"--kind rdm --manifold s2 --angles latlon":          "row 92 (line 94): factor 1 (s2): the latitude 91",
		"--kind rdm --manifold t2":                          "row 8 (line 10): factor 1 (t2)",
		"--kind rdm --manifold e2":                          "do not vary along its axis 2",
		"--kind rdm --manifold e2 --objective score":        "no objective",
		"--kind rdm --manifold e1 --columns 1 --plot a.png": "two or more dimensions",
		"--kind rdm --manifold e2 --plot no/folder/at.png":  "no/folder",
	} {
		mustFail(t, want, append(strings.Fields("train "+flags), ramp, "-o", filepath.Join(t.TempDir(), "model"))...)
	}
	mustFail(t, "distinct points", "train", same, "--kind", "rdm", "--manifold", "t2", "-o", filepath.Join(t.TempDir(), "model"))
}

func TestEvaluateGivesAFlatModelDistances(t *testing.T) {
	dir := t.TempDir()
	own, other := filepath.Join(dir, "own.csv"), filepath.Join(dir, "other.csv")
	runJSON[sampleResult](t, "sample", "doughnut", "-n", "300", "--seed", "1", "-o", own)
	moved := columnsOf(t, own)
	for i := range moved.Len() {
		moved.At(i)[0] += 10
	}
	if err := writePoints(evaluateCommand(), other, nil, moved); err != nil {
		t.Fatal(err)
	}
	near, far := runJSON[distanceEvaluation](t, "evaluate", "doughnut", own, "--seed", "2"), runJSON[distanceEvaluation](t, "evaluate", "doughnut", other, "--seed", "2")
	if math.Abs(near.Distance/near.Floor-1) > 0.4 || math.Abs(far.Distance-10) > 0.5 {
		t.Errorf("its own samples get %+v, and the same moved by 10 get %+v", near, far)
	}
	mustFail(t, "has none", "evaluate", "doughnut", own, "--plot", "density.png")
}

func TestRDMSamplesDoNotDependOnTheirNumber(t *testing.T) {
	path := filepath.Join(t.TempDir(), "samples.csv")
	draw := func(n int) []float64 {
		runJSON[sampleResult](t, "sample", "earthquakes", "-n", fmt.Sprint(n), "--seed", "1", "-o", path)
		return columnsOf(t, path, "LATITUDE", "LONGITUDE").Coords
	}
	all := draw(300)
	for _, n := range []int{1, 2, 7, 41, 259} {
		if !slices.Equal(draw(n), all[:2*n]) {
			t.Errorf("%d samples are not the first of 300", n)
		}
	}
}

func TestTheBudgetBoundsTheMixtureAndTheCheckpointRemembers(t *testing.T) {
	random, model := rand.New(rand.NewPCG(9, 10)), filepath.Join(t.TempDir(), "model")
	data := pairsFile(t, "a,b", 500, func(i int) (float64, float64) { return float64(i%2*9) + random.NormFloat64(), random.NormFloat64() })
	trained := runJSON[modelSummary](t, "train", data, "--kind", "rdm", "--manifold", "e2", "--minutes", "1e-9", "-o", model)
	checkpoint, err := trainer.ReadCheckpoint(filepath.Join(model, models.CheckpointFile))
	if err != nil || checkpoint.Trials != 1 || trained.Riemannian.Components != 1 {
		t.Errorf("got %d components (%v)", trained.Riemannian.Components, err)
	}
}

func TestRDMTrainingRepeatsExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	data := pairsFile(t, "a,b", 300, func(i int) (float64, float64) { return float64(i%6) + random.Float64()/50, random.Float64() / 50 })
	train := func() modelSummary {
		return runJSON[modelSummary](t, "train", data, "--kind", "rdm", "--manifold", "t2", "--components", "1", "--steps", "10", "--seed", "1", "--device", "cpu", "-o", filepath.Join(t.TempDir(), "model"))
	}
	if a, b := train(), train(); *a.ValidationLoss != *b.ValidationLoss || a.Riemannian.ValidationNLL != b.Riemannian.ValidationNLL {
		t.Errorf("one run gave %+v, and the next %+v", a.Riemannian, b.Riemannian)
	}
}
