package serve

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/space"
)

func TestTheScoreLeadsToTheTorus(t *testing.T) {
	s := newServer(t, serving(readyModel(t), "m"))
	got := decode[ScoreResponse](t, post(s, "m/score", `{"sigma": 0.1, "points": [[4.2, 0, 0], [0, 3, -0.8]]}`))
	// Near a surface the score is the way to the nearest point over σ².
	if !floats.EqualApprox(cloudOf(got.Denoised).Coords, []float64{4, 0, 0, 0, 3, -1}, 0.05) || math.Abs(got.Score[0][0]+20) > 4 {
		t.Errorf("got %+v", got)
	}
	grid := tableIn(t, post(s, "m/score", `{"sigma": 1, "grid": 3}`, "Accept", "text/csv"))
	if corner := grid.Points.At(0); grid.Points.Len() != 9 || grid.Columns[8] != "denoised_x3" || corner[0] > -4 || corner[3] <= 0 {
		t.Errorf("%v starts with %v", grid.Columns, corner)
	}
}

func TestASphericalScoreIsTangentAndMovesItsPoint(t *testing.T) {
	units := tinyModels()["rdm-sphere"].Schema().Curved
	got := decode[ScoreResponse](t, post(newServer(t, servingTiny), "rdm-sphere/score", `{"sigma": 0.5, "grid": 4}`))
	points, denoised := must(units.Points(cloudOf(got.Points))), must(units.Points(cloudOf(got.Denoised)))
	for i, score := range got.Score {
		if moved := units.Space.Distance(points.At(i), denoised.At(i)); math.Abs(floats.Dot(score, points.At(i))) > 1e-4 || math.Abs(moved-0.25*floats.Norm(score, 2)) > 1e-6 {
			t.Errorf("%v has the score %v, and moves by %g", got.Points[i], score, moved)
		}
	}
}

func TestADensityGridSumsToOneAndAgreesWithItsPoints(t *testing.T) {
	s := newServer(t, servingTiny)
	const rows, cell = 24, math.Pi / 24
	grid := decode[DensityGridResponse](t, post(s, "rdm-sphere/density-grid", `{"rows": 24}`))
	mass := 0.0
	for i, latitude := range grid.Y.Values {
		mass += math.Exp(floats.LogSumExp(grid.LogDensity[i])) * math.Cos(latitude*math.Pi/180) * cell * cell
	}
	if math.Abs(mass-1) > 0.05 || len(grid.Y.Values) != rows || len(grid.X.Values) != 2*rows {
		t.Errorf("%d×%d cells hold a mass of %g", len(grid.Y.Values), len(grid.X.Values), mass)
	}
	// The model has its longitude first, and this file has it last.
	file := fmt.Sprintf("latitude,depth,longitude\n%v,7.5,%v\n", grid.Y.Values[15], grid.X.Values[27])
	if exact := decode[LogDensityResponse](t, post(s, "rdm-sphere/log-density", file)); math.Abs(exact.LogDensity[0]-grid.LogDensity[15][27]) > 0.2 || exact.Seed != nil {
		t.Errorf("the grid has %g, and the point %+v", grid.LogDensity[15][27], exact)
	}
}

func TestTheUsualGridIsRememberedAndFitsTheLimits(t *testing.T) {
	s := newServer(t, func(c *Config) { servingTiny(c); c.Limits.Values = 3 * 2 * 6 * 6 })
	first := post(s, "rdm-sphere/density-grid", "")
	s.measuring = newQueue(Capacity{})
	if again := post(s, "rdm-sphere/density-grid", ""); len(decode[DensityGridResponse](t, first).Y.Values) != 6 || again.Body.String() != first.Body.String() {
		t.Errorf("got %.100s, and then %.100s", first.Body, again.Body)
	}
	if other := outcome(post(s, "rdm-sphere/density-grid", `{"rows": 5}`)); other != "503 busy" {
		t.Errorf("another size, with no room to work: %s", other)
	}
}

func TestAnInterpolationRunsEvenlyBetweenTheSeedsSamples(t *testing.T) {
	s := newServer(t, servingTiny)
	for _, name := range []string{"mvae-rdm", "svae-ddpm", "mvae-none", "ae-rdm", "vae-ddpm"} {
		answer := post(s, name+"/interpolate", `{"n": 5, "seed": 3}`)
		path, ends := decode[InterpolateResponse](t, answer), decode[SampleResponse](t, post(s, name+"/sample", `{"n": 2, "seed": 3}`))
		if !floats.EqualApprox(slices.Concat(path.Samples[0], path.Samples[4]), cloudOf(ends.Samples).Coords, 1e-5) || must(strconv.ParseFloat(answer.Header().Get(distanceHeader), 64)) != path.Distance {
			t.Errorf("%s: the path's ends are not the samples, or its headers are %v", name, answer.Header())
		}
		latent := must(space.Parse(decode[ModelInfo](t, ask(s, "GET /v1/models/"+name, nil)).Latent.Signature))
		if step := latent.Distance(path.Latents[1], path.Latents[2]); math.Abs(4*step-path.Distance) > 1e-6 {
			t.Errorf("%s: a step of %g on a path of %g", name, step, path.Distance)
		}
		back := decode[InterpolateResponse](t, post(s, name+"/interpolate", asText(InterpolateRequest{N: new(3), From: path.Latents[4], To: path.Latents[0]})))
		middle := decode[DecodeResponse](t, post(s, name+"/decode", `{"latents": `+asText(path.Latents[2:3])+`}`))
		if back.Seed != nil || !floats.EqualApprox(back.Samples[1], middle.Samples[0], 1e-5) {
			t.Errorf("%s: the way back has another middle, or a seed", name)
		}
	}
}

func TestAnImageEncodesAlikeHoweverItIsSent(t *testing.T) {
	s := newServer(t, servingTiny)
	const one = `{"n": 1, "seed": 1}`
	rows, file := samplesOf(t, s, "mvae-rdm", 1), post(s, "mvae-rdm/sample", one, "Accept", "image/png").Body.String()
	want := decode[EncodeResponse](t, post(s, "mvae-rdm/encode", `{"points": `+rows+`}`))
	form, formType := formBody("points", file)
	for way, request := range map[string][]string{
		"PNG": {file}, "a list": {rows}, "a form": {form, "Content-Type", formType},
		".npy":    {post(s, "mvae-rdm/sample", one, "Accept", string(asNPY)).Body.String()},
		"gzipped": {string(compress([]byte(`{"points": ` + rows + `}`))), "Content-Encoding", "gzip"},
	} {
		if got := decode[EncodeResponse](t, post(s, "mvae-rdm/encode", request[0], request[1:]...)); !floats.EqualApprox(got.Latents[0], want.Latents[0], 0.02) || len(got.Spreads) != 1 {
			t.Errorf("%s: %v, want %v", way, got.Latents, want.Latents)
		}
	}
}

func TestTubeMetricsOfACircle(t *testing.T) {
	s := newServer(t, nil)
	const queries = "y,x\n0.0,3.0\n-5.0,0.0\n"
	form, formType := formBody("data", circle(), "queries", queries)
	for way, request := range map[string][]string{
		"a form":  {"/v1/tube", form, "Content-Type", formType},
		"a shape": {"/v1/tube?shape=circle:r=2&columns=x,y", queries},
		"JSON":    {"/v1/tube", `{"shape": "circle:r=2", "queries": [[3, 0], [0, -5]]}`},
	} {
		got := decode[TubeResponse](t, post(s, request[0], request[1], request[2:]...))
		rows := tableIn(t, post(s, request[0], request[1], append(request[2:], "Accept", "text/csv")...))
		if *got.ShareInside != 0.5 || !floats.EqualApprox(slices.Concat(got.Distances, got.Nearest[1]), []float64{1, 3, 0, -2}, 1e-3) ||
			!floats.EqualApprox(rows.Points.Coords, []float64{2, 0, 1, 1, 0, -2, 3, 0}, 1e-3) {
			t.Errorf("%s: %+v, and as CSV %v", way, got, rows.Points)
		}
	}
}
