package pipeline_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/internal/testnetworks"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/flat"
	"github.com/tubular/tubular/models/onnx/foreign"
	"github.com/tubular/tubular/pipeline"
)

func schedulerOf(t *testing.T, config string) foreign.Scheduler {
	t.Helper()
	scheduler, err := foreign.ParseScheduler([]byte(config))
	if err != nil {
		t.Fatal(err)
	}
	return scheduler
}

// trainedUnder gives a network the prediction type and the levels of a scheduler's config.
func trainedUnder(t *testing.T, network testnetworks.Network, config string) testnetworks.Network {
	t.Helper()
	process, err := schedulerOf(t, config).Process()
	if err != nil {
		t.Fatal(err)
	}
	network.Prediction, network.Sigmas = string(process.Prediction), process.Steps
	network.RealTime = network.RealTime || process.Prediction == foreign.Flow
	return network
}

// importFile does not calibrate, unless the options have a budget.
func importFile(t *testing.T, path, config string, options pipeline.ImportOptions) (models.Model, error) {
	t.Helper()
	options.Dir, options.Calls, options.Seed = filepath.Join(t.TempDir(), "model"), max(options.Calls, 1), new(uint64(1))
	model, err := pipeline.Import(t.Context(), path, schedulerOf(t, config), options)
	if err == nil {
		t.Cleanup(model.Close)
	} else if _, statErr := os.Stat(options.Dir); statErr == nil {
		t.Errorf("a failed import left its folder: %v", err)
	}
	return model, err
}

func mustImport(t *testing.T, network testnetworks.Network, config string, options pipeline.ImportOptions) models.Flat {
	t.Helper()
	model, err := importFile(t, trainedUnder(t, network, config).Write(t, t.TempDir()), config, options)
	if err != nil {
		t.Fatal(err)
	}
	return model.(models.Flat)
}

func mixtureIn(dim int) testnetworks.Mixture {
	return testnetworks.NewMixture(4, dim, 0.1, diffusion.Stream(7, dim))
}

// checkDenoiser compares a model's denoiser with the truth at several levels at once, so that batches mix them.
func checkDenoiser(t *testing.T, model models.Flat, truth testnetworks.Mixture, tolerance float64) {
	t.Helper()
	denoiser, err := model.Denoiser()
	if err != nil {
		t.Fatal(err)
	}
	var group sync.WaitGroup
	for i, sigma := range model.NoiseSchedule().Snap([]float64{8, 2, 0.7, 0.2, 0.001}) {
		group.Go(func() {
			x := testnetworks.Mixture{Means: truth.Means, Spread: math.Hypot(truth.Spread, sigma)}.Sample(5+9*i, diffusion.Stream(1, i))
			got, want := x.Clone(), x.Clone()
			_ = truth.Denoise(want, x, sigma)
			if err := denoiser.Denoise(got, x, sigma); err != nil {
				t.Error(err)
			}
			if miss := floats.Distance(got.Coords, want.Coords, math.Inf(1)); !(miss < tolerance) {
				t.Errorf("at σ = %.3g the denoiser is off by %.2g", sigma, miss)
			}
		})
	}
	group.Wait()
}

var everyProcess = []string{
	`{}`,
	`{"beta_schedule": "scaled_linear", "beta_start": 0.00085, "beta_end": 0.012}`,
	`{"prediction_type": "v_prediction", "beta_schedule": "squaredcos_cap_v2"}`,
	`{"prediction_type": "v_prediction", "rescale_betas_zero_snr": true}`,
	`{"prediction_type": "sample", "num_train_timesteps": 200, "beta_end": 0.1}`,
	`{"prediction_type": "sample", "trained_betas": [0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9]}`,
	`{"_class_name": "FlowMatchEulerDiscreteScheduler", "shift": 3}`,
}

func TestAnImportedNetworkIsTheDenoiserOfItsLaw(t *testing.T) {
	mixture := mixtureIn(6)
	for _, config := range everyProcess {
		t.Run(config, func(t *testing.T) {
			options := pipeline.ImportOptions{Note: func(text string) {
				if strings.Contains(text, "misfit") {
					t.Error(text)
				}
			}}
			checkDenoiser(t, mustImport(t, testnetworks.Network{Mixture: mixture}, config, options), mixture, 1e-4)
		})
	}
}

func TestEveryFormOfFileGivesTheSameDenoiser(t *testing.T) {
	mixture := mixtureIn(6)
	for name, network := range map[string]testnetworks.Network{
		"real timesteps": {RealTime: true}, "a scalar timestep": {SharedTime: true},
		"a batch of one": {Batch: 1}, "a batch of three": {Batch: 3}, "a traced batch": {Traced: true},
		"a batch of three, at one timestep": {Batch: 3, SharedTime: true, Classes: true},
		"a learned variance":                {Variance: true, Shape: []int{2, 3}},
		"external weights":                  {External: "weights.data"},
		"no names":                          {Unnamed: true, Classes: true},
		"float16":                           {Half: true, External: "./weights.data"},
	} {
		t.Run(name, func(t *testing.T) {
			network.Mixture = mixture
			model, truth, tolerance := mustImport(t, network, `{}`, pipeline.ImportOptions{}), mixture, 1e-4
			if network.Classes {
				model, truth = model.OfClass(2), mixture.Only(2)
			}
			if network.Half {
				tolerance = 0.02
			}
			checkDenoiser(t, model, truth, tolerance)
		})
	}
}

func TestImportedImagesAreRowsOfPixelsInTheUnitInterval(t *testing.T) {
	// The one image has 2×4 pixels, with a plane for each colour.
	planes := testnetworks.NewMixture(1, 24, 0.02, diffusion.Stream(3, 0))
	planes.Means.Coords[0] = 1.3
	network := trainedUnder(t, testnetworks.Network{Mixture: planes, Shape: []int{3, 2, 4}, OpenShape: true, Variance: true}, `{}`)
	path := network.Write(t, t.TempDir())
	if _, err := importFile(t, path, `{}`, pipeline.ImportOptions{}); err == nil || !strings.Contains(err.Error(), "--pixels") {
		t.Errorf("without a size: %v", err)
	}
	config := []byte(`{"in_channels": 3, "sample_size": [2, 4]}`)
	if err := os.WriteFile(filepath.Join(filepath.Dir(path), "config.json"), config, 0o600); err != nil {
		t.Fatal(err)
	}
	model, err := importFile(t, path, `{}`, pipeline.ImportOptions{Calls: 20_000})
	if err != nil {
		t.Fatal(err)
	}
	if got := model.Schema().Image; got == nil || *got != (schema.Image{Height: 2, Width: 4, Channels: 3}) {
		t.Fatalf("the image is %v", got)
	}
	for k, got := range samplesOf(t, model, models.Request{}, 200).Mean() {
		if want := min(planes.Means.Coords[k%3*8+k/3]/2+0.5, 1); math.Abs(got-want) > 0.01 {
			t.Errorf("number %d is %.3f, not %.3f", k, got, want)
		}
	}
	// The first number is a pixel past white, and the start is made of samples that are clamped.
	if got := flat.ScheduleOf(model).Start[0].Mean; !floats.EqualApprox(got[1:], planes.Means.Coords[1:], 0.02) || got[0] < 0.98 {
		t.Errorf("the exported start %.2f is not in the network's order", got)
	}
	clipped, err := importFile(t, path, `{"_class_name": "DDPMScheduler"}`, pipeline.ImportOptions{})
	if err != nil {
		t.Fatal(err)
	}
	score, err := clipped.(models.Flat).Score(cloud.New(1, 24), 1)
	if err != nil || score.Denoised.Coords[0] != 1 {
		t.Errorf("clip_sample left %v: %v", score.Denoised.Coords, err)
	}
}

func samplesOf(t *testing.T, model models.Model, request models.Request, n int) cloud.Cloud {
	t.Helper()
	sampler, err := model.NewSampler(request)
	if err != nil {
		t.Fatal(err)
	}
	samples, err := sampler.Sample(t.Context(), 5, n)
	if err != nil {
		t.Fatal(err)
	}
	return samples
}

// checkLaw holds the samples' share of each Gaussian, and their spread about it, to the truth.
func checkLaw(t *testing.T, samples cloud.Cloud, truth testnetworks.Mixture, tolerance float64) {
	t.Helper()
	shares, variance, n := make([]float64, truth.Means.Len()), 0.0, float64(samples.Len())
	for _, sample := range samples.Rows() {
		k, distance := truth.Nearest(sample)
		shares[k] += 1 / n
		variance += distance * distance / (n * float64(samples.Dim))
	}
	if ratio := math.Sqrt(variance) / truth.Spread; math.Abs(ratio-1) > tolerance {
		t.Errorf("the samples are %.3f times as wide as they should be", ratio)
	}
	if floats.Max(shares)-floats.Min(shares) > 0.1 {
		t.Errorf("the Gaussians have the shares %.2f", shares)
	}
}

func TestEverySamplerOfAnImportedModelDrawsItsLaw(t *testing.T) {
	mixture := mixtureIn(6)
	for _, config := range []string{everyProcess[2], everyProcess[4], everyProcess[6]} {
		model := mustImport(t, testnetworks.Network{Mixture: mixture}, config, pipeline.ImportOptions{Calls: 100_000})
		for _, request := range []models.Request{{}, {Steps: 4}, {Steps: 30}, {Sampler: "dpmpp", Steps: 40}, {Sampler: "ddim", Steps: 200}} {
			t.Run(fmt.Sprint(config, request), func(t *testing.T) { checkLaw(t, samplesOf(t, model, request, 1000), mixture, 0.1) })
		}
	}
}

func TestAClassIsGivenAsTheColumnLabel(t *testing.T) {
	mixture := mixtureIn(6)
	model := mustImport(t, testnetworks.Network{Mixture: mixture, Classes: true}, `{}`, pipeline.ImportOptions{Calls: 30_000})
	checkLaw(t, samplesOf(t, model, models.Request{}, 1000), mixture, 0.1)
	conditions, err := model.Schema().ParseConditions([]string{"label=1,3"})
	if err != nil {
		t.Fatal(err)
	}
	given, err := model.(models.Conditional).Given(t.Context(), conditions)
	if err != nil {
		t.Fatal(err)
	}
	checkLaw(t, samplesOf(t, given, models.Request{}, 1000), testnetworks.Mixture{Means: mixture.Means.Pick([]int{1, 3}), Spread: 0.1}, 0.1)
	for _, entry := range []string{"label=4", "label=-1", "label=0.5", "x1=0"} {
		if _, err := model.Schema().ParseConditions([]string{entry}); err == nil {
			t.Errorf("%s was accepted", entry)
		}
	}
}

func TestAWrongPredictionTypeIsNamed(t *testing.T) {
	standard := testnetworks.NewMixture(8, 2, 0.15, diffusion.Stream(1, 0))
	floats.Scale(2.5, standard.Means.Coords)
	for _, mixture := range []testnetworks.Mixture{standard, mixtureIn(48)} {
		for _, truth := range foreign.Predictions() {
			config := `{"prediction_type": "%s"}`
			path := trainedUnder(t, testnetworks.Network{Mixture: mixture}, fmt.Sprintf(config, truth)).Write(t, t.TempDir())
			for _, stated := range foreign.Predictions() {
				_, err := importFile(t, path, fmt.Sprintf(config, stated), pipeline.ImportOptions{})
				named := err != nil && strings.Contains(err.Error(), "they fit --prediction "+string(truth)+" (")
				if stated == truth && err != nil || stated != truth && !named {
					t.Errorf("%s in %d dimensions, stated as %s: %v", truth, mixture.Dim(), stated, err)
				}
			}
		}
	}
}

func TestDataMakesTheStart(t *testing.T) {
	mixture := mixtureIn(80)
	data := mixture.Sample(500, diffusion.Stream(2, 0))
	options := pipeline.ImportOptions{Calls: 10_000, Data: func(*schema.Image) (*pointfile.Table, error) {
		return &pointfile.Table{Points: data}, nil
	}}
	model := mustImport(t, testnetworks.Network{Mixture: mixture}, `{}`, options)
	if got := flat.ScheduleOf(model).Start[0].Mean; !floats.EqualApprox(got, data.Mean(), 1e-6) {
		t.Error("the start does not have the data's mean")
	}
	floats.Scale(10, data.Coords)
	path := trainedUnder(t, testnetworks.Network{Mixture: mixture}, `{}`).Write(t, t.TempDir())
	if _, err := importFile(t, path, `{}`, options); err == nil || !strings.Contains(err.Error(), "times as wide") {
		t.Errorf("data in other units: %v", err)
	}
}

func TestNetworksThatCannotBeImportedAreRefused(t *testing.T) {
	outside := t.TempDir()
	network := trainedUnder(t, testnetworks.Network{Mixture: mixtureIn(6), External: "weights.data"}, `{}`)
	network.Write(t, outside)
	weights := filepath.Join(outside, "weights.data")
	for _, c := range []struct{ extra, external, want string }{
		{extra: "encoder_hidden_states", want: "text-conditioned"},
		{extra: "condition", want: `"condition" is not supported`},
		{external: weights, want: "own folder"},
		{external: filepath.Join("..", filepath.Base(outside), "weights.data"), want: "own folder"},
		{external: "link", want: "--local-dir"},
		{external: "folder/weights.data", want: "own folder"},
		{external: "absent", want: "missing"},
		{external: "short", want: "shorter"},
		{external: ".", want: "not a plain file"},
	} {
		dir := t.TempDir()
		for _, err := range []error{
			os.Symlink(filepath.Join("..", filepath.Base(outside), "weights.data"), filepath.Join(dir, "link")),
			os.Symlink(outside, filepath.Join(dir, "folder")),
			os.WriteFile(filepath.Join(dir, "short"), slices.Repeat([]byte{0}, 20), 0o600),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
		network.Extra, network.External = c.extra, c.external
		if _, err := importFile(t, network.Write(t, dir), `{}`, pipeline.ImportOptions{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
