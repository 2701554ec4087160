package models

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
)

func TestReadyModelsOfImagesAreSmallAndEncodeTheirOwnSamples(t *testing.T) {
	for _, name := range []string{"fashion", "mnist"} {
		model, size := must(OpenReady(name)), 0
		for _, contents := range model.contents {
			size += len(contents)
		}
		sampler := must(model.NewSampler(Request{}))
		samples := must(sampler.Sample(t.Context(), 1, 20))
		if size >= 3e6 || floats.Min(samples.Coords) < 0 || floats.Max(samples.Coords) > 1 || !floats.EqualApprox(must(sampler.Sample(t.Context(), 1, 2)).Coords, samples.Slice(0, 2).Coords, 1e-3) {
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
	model := must(OpenReady("mnist"))
	defer model.Close()
	point := model.Autoencoder.SamplePrior(diffusion.Streams(1, 0, 1))
	means, image, want := must(model.Decode(point)).Coords, make([]float64, model.Dimension), 0.0
	model.Autoencoder.Observe(image, means, diffusion.Stream(1, 0))
	for j, mean := range means {
		want += math.Log(1 - math.Abs(image[j]-mean))
	}
	if got := must(model.logLikelihoods(image, point))[0]; math.Abs(got-want) > 0.01 {
		t.Errorf("got %g, want %g", got, want)
	}
	copies := cloud.Cloud{Dim: len(image), Coords: slices.Repeat(image, 20)}
	one, many := must(model.Bound(t.Context(), copies, 1, 1, nil)), must(model.Bound(t.Context(), copies, 300, 1, nil))
	if !floats.EqualApprox(one.ELBO, one.LogLikelihood, 1e-9) || stat.Mean(many.LogLikelihood, nil) < stat.Mean(many.ELBO, nil)+1 {
		t.Errorf("one draw gave %+v, and many %v and %v", one.ELBO, many.ELBO, many.LogLikelihood)
	}
}

func TestDamagedManifestsOfAutoencodersAreRefused(t *testing.T) {
	whole := must(OpenReady("fashion")).contents[ManifestFile]
	for old, damaged := range map[string]string{
		`"manifold": "s20"`: `"manifold": "s24"`, `"von-mises-fisher"`: `"cauchy"`, `"squared"`: `"absolute"`, `"height": 28`: `"height": 27`,
		`"kind": "ddpm"`: `"kind": "svae"`, `"autoencoder"`: `"other"`, `"decoder.onnx"`: `"other.onnx"`,
	} {
		if _, err := parseManifest(bytes.Replace(whole, []byte(old), []byte(damaged), 1)); err == nil {
			t.Errorf("%s in place of %s went unnoticed", damaged, old)
		}
	}
}
