package main

import (
	"bytes"
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/plots"
)

// spots draws images of one bright spot, somewhere in the left or in the right third.
func spots(n int, size schema.Image) cloud.Cloud {
	images, random := cloud.New(n, size.Size()), diffusion.Stream(1, 0)
	for i := range n {
		x, y := float64(size.Width-1)*(float64(i%2)*2+random.Float64())/3, float64(size.Height-1)*random.Float64()
		for k := range images.At(i) {
			pixel := k / size.Channels
			gap := math.Hypot(float64(pixel%size.Width)-x, float64(pixel/size.Width)-y)
			images.At(i)[k] = min(1, 2*math.Exp(-gap*gap/2)) / float64(1+k%size.Channels)
		}
	}
	return images
}

// spotFolder writes spots as PNG files, in a folder for each side.
func spotFolder(t *testing.T, n int, size schema.Image) string {
	t.Helper()
	dir, images := t.TempDir(), spots(n, size)
	for i := range n {
		path := filepath.Join(dir, []string{"left", "right"}[i%2], fmt.Sprintf("%03d.png", i))
		file, err := plots.Images(path, images.Slice(i, i+1), size, 1)
		if err != nil || os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, file, 0o666) != nil {
			t.Fatal("cannot write", path, err)
		}
	}
	return dir
}

func rowsIn(t *testing.T, path string) cloud.Cloud {
	t.Helper()
	file, _ := os.ReadFile(path)
	table, err := pointfile.Read(bytes.NewReader(file), pointfile.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return table.Points
}

func pictureSize(t *testing.T, path string) image.Point {
	t.Helper()
	file, _ := os.ReadFile(path)
	config, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return image.Pt(config.Width, config.Height)
}

// pixelwise is the log-likelihood and the squared error of the best model that has no latents.
func pixelwise(images cloud.Cloud) (logLikelihood, squaredError float64) {
	mean := images.Mean()
	for _, p := range mean {
		logLikelihood += p*math.Log(p) + (1-p)*math.Log1p(-p)
	}
	for _, row := range images.Rows() {
		squaredError += math.Pow(floats.Distance(row, mean, 2), 2) / float64(len(images.Coords))
	}
	return logLikelihood, squaredError
}

var smallGrey = schema.Image{Height: 8, Width: 8, Channels: 1}

func TestHypersphericalModelFromTrainingToPhase(t *testing.T) {
	data, out := spotFolder(t, 400, smallGrey), t.TempDir()
	in := func(name string) string { return filepath.Join(out, name) }
	model := in("model")
	summary := runJSON[modelSummary](t, "train", data, "--kind", "svae", "--manifold", "s2", "--ambient", "5", "--steps", "250", "--seed", "1", "-o", model)
	if summary.Prior.Dimension != 5 || summary.Prior.Steps != 125 || *summary.Autoencoder.Image != smallGrey {
		t.Errorf("trained %+v with the prior %+v", summary, summary.Prior)
	}
	floor, spread := pixelwise(spots(400, smallGrey))
	e := runJSON[autoencoderEvaluation](t, "evaluate", model, data, "--draws", "50", "--seed", "1")
	if !(floor+10 < e.ELBO && e.ELBO < e.LogLikelihood && e.LogLikelihood < 0 && e.KL > 1) || math.Abs(e.DiffusionELBO-e.ELBO) > 1.5 || e.ReconstructionError > spread/4 {
		t.Errorf("evaluated as %+v; without latents, %g and %g", e, floor, spread)
	}

	runJSON[sampleResult](t, "sample", model, "-n", "300", "-o", in("samples.npy"), "--seed", "1")
	samples := rowsIn(t, in("samples.npy"))
	if _, variety := pixelwise(samples); floats.Min(samples.Coords) < 0 || floats.Max(samples.Coords) > 1 || math.Abs(variety/spread-1) > 0.3 {
		t.Errorf("the samples vary by %g, and the data by %g", variety, spread)
	}
	runJSON[sampleResult](t, "sample", model, "-o", in("grid.PNG"), "--sampler", "plain")
	if got := pictureSize(t, in("grid.PNG")); got != image.Pt(89, 89) {
		t.Errorf("the grid is %v", got)
	}

	runJSON[codingResult](t, "encode", model, data, "-o", in("latents.csv"), "--plot", in("latents.svg"))
	runJSON[codingResult](t, "decode", model, in("latents.csv"), "-o", in("decoded.npy"))
	runJSON[codingResult](t, "reconstruct", model, data, "-o", in("again.npy"))
	runJSON[codingResult](t, "interpolate", model, data, "--from", "3", "--to", "400", "-n", "5", "-o", in("path.npy"))
	decoded, path := rowsIn(t, in("decoded.npy")), rowsIn(t, in("path.npy"))
	if !floats.EqualApprox(decoded.Coords, rowsIn(t, in("again.npy")).Coords, 1e-4) || !floats.EqualApprox(decoded.Pick([]int{2, 399}).Coords, path.Pick([]int{0, 4}).Coords, 1e-4) {
		t.Error("decoded latents, reconstructions and a geodesic's ends differ")
	}
	if plot, _ := os.ReadFile(in("latents.svg")); !bytes.Contains(plot, []byte(">right<")) {
		t.Error("the plot's key lacks the folders")
	}

	analysis := runJSON[struct{ Table []struct{ Step int } }](t, "phase", model, "--data", data, "-n", "50", "--starts", "standard", "-o", in("phase"))
	if got := pictureSize(t, in("phase/strips.png")); len(analysis.Table) < 3 || got.Y != 6*9-1 {
		t.Errorf("the table is %v, and the strips %v", analysis.Table, got)
	}

	runJSON[modelSummary](t, "train", data, "--kind", "svae", "--from", model, "--prior", "rdm", "--steps", "8", "--components", "4", "-o", in("other"))
	other := runJSON[autoencoderEvaluation](t, "evaluate", in("other"), data, "--draws", "50", "--seed", "1")
	if other.ELBO != e.ELBO || other.DiffusionELBO < e.ELBO-0.05 {
		t.Errorf("under a new prior, evaluated as %+v", other)
	}
	mustFail(t, "only a ddpm prior", "phase", in("other"), "-o", in("phase"))
	mustFail(t, "or plain", "sample", model, "--sampler", "ode", "-o", in("x.png"))
	mustFail(t, "at most 10000", "sample", model, "-n", "10001", "-o", in("x.png"))
	mustFail(t, "row 1", "decode", model, writeRows(t, cloud.Cloud{Dim: 3, Coords: []float64{1, 2, 3}}), "-o", in("x.png"))
	mustFail(t, "from 1 to 400", "interpolate", model, data, "--to", "401", "-o", in("x.png"))
	mustFail(t, "give one label a line", "encode", model, data, "--labels", in("latents.csv"), "--plot", in("x.png"))
}

func writeRows(t *testing.T, rows cloud.Cloud) string {
	t.Helper()
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "rows.npy")
	if pointfile.Write(&file, path, nil, rows) != nil || os.WriteFile(path, file.Bytes(), 0o666) != nil {
		t.Fatal("cannot write", path)
	}
	return path
}

func TestCNNLearnsColourImagesOfAnySizeOnATorus(t *testing.T) {
	size := schema.Image{Height: 7, Width: 6, Channels: 3}
	images, model := spots(200, size), filepath.Join(t.TempDir(), "model")
	data := writeRows(t, images)
	runJSON[modelSummary](t, "train", data, "--pixels", "7x6", "--kind", "ae", "--manifold", "t2", "--network", "cnn", "--steps", "120", "--prior-steps", "8", "--seed", "1", "-o", model)
	e := runJSON[autoencoderEvaluation](t, "evaluate", model, data, "--paths", "0")
	if _, spread := pixelwise(images); e.ReconstructionError > spread/2 || e.Latent.NLL > 2*math.Log(2*math.Pi) || e.Draws != 0 {
		t.Errorf("evaluated as %+v and %+v; without latents the error is %g", e, e.Latent, spread)
	}
}

// Rows of a Gaussian have a known entropy, which the likelihood must reach in their own units.
func TestLikelihoodOfRowsIsInTheirUnits(t *testing.T) {
	rows, random := cloud.New(4000, 3), diffusion.Stream(1, 0)
	for i := range rows.Len() {
		copy(rows.At(i), []float64{1e4 + 500*random.NormFloat64(), 100 * random.NormFloat64(), 100 * random.NormFloat64()})
	}
	want := -1.5*math.Log(2*math.Pi*math.E) - math.Log(500*100*100)
	for _, args := range [][]string{{"--kind", "vae", "--manifold", "e1"}, {"--kind", "mvae", "--manifold", "h2", "--curvature", "learned", "--prior", "ddpm"}} {
		model := filepath.Join(t.TempDir(), "model")
		runJSON[modelSummary](t, append([]string{"train", writeRows(t, rows.Slice(0, 3000)), "--steps", "200", "--seed", "1", "-o", model}, args...)...)
		e := runJSON[autoencoderEvaluation](t, "evaluate", model, writeRows(t, rows.Slice(3000, 4000)), "--draws", "30", "--seed", "1")
		if math.Abs(e.LogLikelihood-want) > 0.15 || math.Abs(e.DiffusionLogLikelihood-want) > 0.35 {
			t.Errorf("%v: evaluated as %+v, and the entropy gives %g", args, e, want)
		}
	}
}

func TestAutoencoderOptionsAreCheckedBeforeTraining(t *testing.T) {
	rows, out := writeRows(t, cloud.Cloud{Dim: 2, Coords: floats.Span(make([]float64, 80), -1, 1)}), filepath.Join(t.TempDir(), "model")
	for want, args := range map[string]string{
		"needs one sphere":     "--kind svae --manifold s2,s2",
		"spheres and tori":     "--kind ae --manifold h2",
		"is flat":              "--kind vae --manifold h2",
		"1 to 128":             "--kind mvae --manifold h129",
		"at most 128":          "--kind mvae --manifold e129",
		"use --kind mvae":      "--kind svae --curvature learned",
		"no curvature":         "--kind mvae --curvature wobbly",
		"at most 100":          "--kind mvae --manifold s2:101",
		"no prior":             "--kind vae --prior flow",
		"a CNN needs images":   "--kind vae --network cnn",
		"numbers from 0 to 1":  "--kind vae --likelihood bernoulli",
		"--ambient must be":    "--kind svae --ambient 20",
		"not a 3×3 image":      "--kind vae --pixels 3x3",
		"cannot read the size": "--kind vae --pixels big",
		"has no latent space":  "--kind vae --from doughnut",
		"would change":         "--kind vae --from doughnut --manifold e2",
	} {
		mustFail(t, want, append([]string{"train", rows, "-o", out}, strings.Fields(args)...)...)
	}
	mustFail(t, "--shape reads none", "train", "--shape", "circle", "--kind", "vae", "--pixels", "1x2", "-o", out)
	mustFail(t, "--shape reads none", "train", "--shape", "circle", "--columns", "1", "-o", out)
	mustFail(t, "no columns to choose", "train", t.TempDir(), "--kind", "vae", "--columns", "1", "-o", out)
	mustFail(t, "no PNG, JPEG or WebP", "train", t.TempDir(), "--kind", "vae", "-o", out)
	mustFail(t, "has no latent space", "encode", "doughnut", rows)
	mustFail(t, "not a model of images", "sample", "doughnut", "-o", out+".png")
}

func TestCodingNeverReplacesItsInput(t *testing.T) {
	drawing, labels := filepath.Join(spotFolder(t, 1, smallGrey), "left", "000.png"), writeRows(t, cloud.New(1, 1))
	mustFail(t, "would replace", "reconstruct", "mnist", drawing, "-o", drawing)
	mustFail(t, "would replace", "reconstruct", "mnist", filepath.Dir(filepath.Dir(drawing)), "-o", drawing)
	mustFail(t, "would replace", "interpolate", "mnist", drawing, "--to", "1", "-o", drawing)
	mustFail(t, "would replace", "encode", "mnist", drawing, "--plot", drawing)
	mustFail(t, "would replace", "encode", "mnist", drawing, "--labels", labels, "--plot", labels+".png", "-o", labels)
}

// A von Mises–Fisher law whose κ is not a number would reject proposals for ever.
func TestRowsThatOverflowTheEncoderAreRefused(t *testing.T) {
	rows, model := spots(40, schema.Image{Height: 2, Width: 2, Channels: 1}), filepath.Join(t.TempDir(), "model")
	runJSON[modelSummary](t, "train", writeRows(t, rows), "--kind", "svae", "--manifold", "s2", "--prior", "none", "--steps", "8", "--seed", "1", "-o", model)
	rows.Coords[0] = 1e60
	mustFail(t, "not finite", "train", writeRows(t, rows), "--kind", "svae", "--from", model, "--steps", "8", "-o", model+"2")
}
