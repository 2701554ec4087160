package latent

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"encoding/json"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/models"
	_ "github.com/tubular/tubular/models/flat"
	_ "github.com/tubular/tubular/models/rdm"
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

func ready(name string) *model { return must(models.OpenReady(name)).(*model) }

func TestReadyModelsOfImagesAreSmallAndEncodeTheirOwnSamples(t *testing.T) {
	for _, name := range []string{"fashion", "mnist"} {
		model := ready(name)
		size := len(must(json.MarshalIndent(model.Manifest, "", " ")))
		for file := range model.Files {
			size += len(model.File(file))
		}
		sampler := must(model.NewSampler(models.Request{}))
		samples := must(sampler.Sample(t.Context(), 1, 20))
		if size >= 4e6 || floats.Min(samples.Coords) < 0 || floats.Max(samples.Coords) > 1 || !floats.EqualApprox(must(sampler.Sample(t.Context(), 1, 2)).Coords, samples.Slice(0, 2).Coords, 1e-3) {
			t.Errorf("%s has %d bytes, and pixels from %g to %g", name, size, floats.Min(samples.Coords), floats.Max(samples.Coords))
		}
		again := must(model.Decode(must(model.Encode(samples)).Centres))
		if miss := floats.Distance(again.Coords, samples.Coords, 2) / floats.Norm(samples.Coords, 2); miss > 0.2 {
			t.Errorf("%s reconstructs its samples with a relative error of %g", name, miss)
		}
		model.Close()
	}
}

func TestBernoulliLikelihoodIsThatOfTheDecodedMeans(t *testing.T) {
	model := ready("mnist")
	defer model.Close()
	point := model.design.SamplePrior(diffusion.Streams(1, 0, 1))
	means, image, want := must(model.Decode(point)).Coords, make([]float64, model.Dimension), 0.0
	model.design.Observe(image, means, diffusion.Stream(1, 0))
	for j, mean := range means {
		want += math.Log(1 - math.Abs(image[j]-mean))
	}
	if got := must(model.logLikelihoods(image, point))[0]; math.Abs(got-want) > 0.01 {
		t.Errorf("got %g, want %g", got, want)
	}
	copies := cloud.Cloud{Dim: len(image), Coords: slices.Repeat(image, 20)}
	one, many := must(model.bound(t.Context(), copies, 1, 1, nil)), must(model.bound(t.Context(), copies, 300, 1, nil))
	if !floats.EqualApprox(one.ELBO, one.LogLikelihood, 1e-9) || stat.Mean(many.LogLikelihood, nil) < stat.Mean(many.ELBO, nil)+1 {
		t.Errorf("one draw gave %+v, and many %v and %v", one.ELBO, many.ELBO, many.LogLikelihood)
	}
}

func TestDamagedManifestsOfAutoencodersAreRefused(t *testing.T) {
	whole := ready("fashion").File(models.ManifestFile)
	for old, damaged := range map[string]string{
		`"manifold": "s20"`: `"manifold": "s24"`, `"von-mises-fisher"`: `"cauchy"`, `"squared"`: `"absolute"`, `"height": 28`: `"height": 27`,
		`"kind": "ddpm"`: `"kind": "svae"`, `"autoencoder"`: `"other"`, `"decoder.onnx"`: `"other.onnx"`,
	} {
		var folder models.Folder
		err := json.Unmarshal(bytes.Replace(whole, []byte(old), []byte(damaged), 1), &folder.Manifest)
		if _, err := must(&folder, err).Open(); err == nil {
			t.Errorf("%s in place of %s went unnoticed", damaged, old)
		}
	}
}
