package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/testfiles"
	"github.com/tubular/tubular/models"
)

func startRows(o *overview) error {
	python := &peer{"importing NumPy", func() (whole, inside float64, err error) {
		spent, err := runProcess(o.ctx, nil, peerProgram("python"), "-c", "import numpy")
		return spent.seconds, spent.seconds, err
	}}
	untilReady := func(start func() (*server, error)) (cost, error) {
		began := time.Now()
		s, err := start()
		if err != nil {
			return cost{}, err
		}
		defer func() { _ = s.stop() }()
		return cost{seconds: time.Since(began).Seconds(), megabytes: statusMegabytes(s.cmd.Process.Pid, "VmHWM")}, nil
	}
	fastAPI := &peer{"FastAPI, one model", func() (whole, inside float64, err error) {
		spent, err := untilReady(func() (*server, error) { return startFastAPI(o.ctx, "doughnut") })
		return spent.seconds, spent.seconds, err
	}}
	serve := func() (cost, error) { return untilReady(func() (*server, error) { return startTubular(o.ctx, "") }) }
	return cmp.Or(
		o.print(row{feature: "Start-up", input: "one point of a circle", peer: python, command: o.command("shape", "circle", "-n", 1, "-o", o.path("one.csv")),
			python: o.python("shape('circle', 1)"), page: o.page("", "", nil, "")}),
		o.print(row{feature: "Load a model", input: "doughnut", python: o.python("load('doughnut')")}),
		o.print(row{feature: "Start-up of the server", input: "five models", peer: fastAPI, rest: serve}))
}

func readyFolder(name string) string { return filepath.Join(testfiles.Root(), "models", "ready", name) }

// withModel opens a model, and loads its networks, before any clock starts.
func (o *overview) withModel(name string, rows func(models.Model) error) error {
	m, err := models.Open(name)
	if err != nil {
		return err
	}
	defer m.Close()
	if err := models.Load(o.ctx, m); err != nil {
		return err
	}
	return rows(m)
}

func defaultSamples(ctx context.Context, m models.Model, n int) (cloud.Cloud, error) {
	sampler, err := m.NewSampler(models.Request{})
	if err != nil {
		return cloud.Cloud{}, err
	}
	return sampler.Sample(ctx, 1, n)
}

// sampleFile draws a model's own samples, as an input that needs no download.
func (o *overview) sampleFile(name string, n int) (points cloud.Cloud, path string, err error) {
	err = o.withModel(name, func(m models.Model) (err error) {
		if points, err = defaultSamples(o.ctx, m, n); err == nil {
			path, err = o.file(fmt.Sprintf("%s-%d.npy", name, n), points)
		}
		return err
	})
	return points, path, err
}

func route(m models.Model, name string) string { return "/v1/models/" + m.Info().Name + "/" + name }

// eachSize prints a row of a model for each size.
func (o *overview) eachSize(name string, sizes []int, makeRow func(m models.Model, n int) (row, error)) error {
	return o.withModel(name, func(m models.Model) error {
		return o.printSizes(sizes[0], sizes[1], func(n int) (row, error) { return makeRow(m, n) })
	})
}

func sampleRows(o *overview) error {
	makeRow := func(m models.Model, n int) (row, error) {
		r := row{
			feature: fmt.Sprintf("Sample %s (%s)", m.Info().Name, m.Info().Kind), input: count(n, "samples"),
			library: library(func() error { return only(defaultSamples(o.ctx, m, n)) }),
			command: o.command("sample", m.Info().Name, "-n", n, "-o", o.path("samples.npy")), rest: o.post(route(m, "sample"), map[string]int{"n": n}),
			python: o.python(fmt.Sprintf("model.sample(%d)", n), o.model(m)),
		}
		if _, err := models.PhaseSubject(m); err == nil {
			r.peer = o.script("diffusers", "sample.py", readyFolder(m.Info().Name), n, o.dir, 1, "dpmpp-karras")
		}
		return r, nil
	}
	return cmp.Or(o.eachSize("doughnut", []int{100, 100_000}, makeRow), o.eachSize("fashion", []int{64, 10_000}, makeRow),
		o.eachSize("earthquakes", []int{100, 10_000}, makeRow), o.eachSize("mnist", []int{64, 1000}, makeRow))
}

func likelihoodRows(o *overview) error {
	makeRow := func(source, feature string) func(models.Model, int) (row, error) {
		return func(m models.Model, n int) (row, error) {
			rows, path, err := o.sampleFile(source, n)
			r := row{feature: feature, input: count(n, "rows"), rest: o.post(route(m, "log-density"), path)}
			r.python = o.python("model.log_density(data)", o.model(m), array(path))
			if m.Schema().Curved == nil {
				r.command, r.peer = o.command("evaluate", o.path(m.Info().Name), path), o.script("onnxruntime", "networks.py", "bound", o.path(m.Info().Name), path)
			} else if r.command = o.command("evaluate", m.Info().Name, path, "--paths", 0); err == nil {
				rows, err = m.Schema().Curved.Points(rows)
			}
			r.library = library(func() error { return only(m.(models.Density).LogDensities(o.ctx, rows, models.DefaultDraws, 1)) })
			return r, err
		}
	}
	_, images, err := o.sampleFile("fashion", 1000)
	if err == nil {
		err = only(o.command("train", images, "--pixels", "28x28", "--kind", "vae", "--prior", "none", "--steps", 50, "--seed", 1, "--overwrite", "-o", o.path("vae"))())
	}
	return cmp.Or(err, o.eachSize("earthquakes", []int{100, 5000}, makeRow("earthquakes", "Exact likelihood (rdm)")),
		o.eachSize(o.path("vae"), []int{50, 1500}, makeRow("fashion", "Likelihood by 500 draws (vae)")))
}

// networkRows are the features that are one network call, and the remaining routes.
func networkRows(o *overview) error {
	network := func(m models.Model, job, path string) *peer {
		return o.script("onnxruntime", "networks.py", job, readyFolder(m.Info().Name), path)
	}
	encode := func(m models.Model, n int) (row, error) {
		images, path, err := o.sampleFile(m.Info().Name, n)
		return row{
			feature: "Encode", input: count(n, "images"), peer: network(m, "encode", path), library: library(func() error { return only(m.(models.Coder).Encode(images)) }),
			command: o.command("encode", m.Info().Name, path, "-o", o.path("latents.npy")), rest: o.post(route(m, "encode"), path),
			python: o.python("model.encode(data)", o.model(m), array(path)),
		}, err
	}
	decode := func(m models.Model, n int) (row, error) {
		latents, err := m.(models.Coder).SampleLatents(o.ctx, 1, n)
		path, fileErr := o.file("latents.npy", latents)
		return row{
			feature: "Decode", input: count(n, "latents"), peer: network(m, "decode", path), library: library(func() error { return only(m.(models.Coder).Decode(latents)) }),
			command: o.command("decode", m.Info().Name, path, "-o", o.path("images.npy")), rest: o.post(route(m, "decode"), path),
			python: o.python("model.decode(data)", o.model(m), array(path)),
		}, cmp.Or(err, fileErr)
	}
	interpolate := func(m models.Model, n int) (row, error) {
		return row{
			feature: "Interpolate", input: count(n, "images"),
			command: o.command("interpolate", m.Info().Name, "-n", n, "-o", o.path("images.npy")), rest: o.post(route(m, "interpolate"), map[string]int{"n": n}),
			python: o.python(fmt.Sprintf("model.interpolate(n=%d)", n), o.model(m)),
		}, nil
	}
	score := func(m models.Model, n int) (row, error) {
		points, path, err := o.sampleFile(m.Info().Name, n)
		return row{
			feature: "Score", input: count(n, "points"), peer: network(m, "score", path),
			library: library(func() error { return only(m.(models.Scorer).Score(points, 0.5)) }), rest: o.post(route(m, "score?sigma=0.5"), path),
			python: o.python("model.score(data, 0.5)", o.model(m), array(path)),
		}, err
	}
	grid := func(m models.Model, n int) (row, error) {
		return row{
			feature: "Density grid", input: count(2*n*n, "cells"), rest: o.post(route(m, "density-grid"), map[string]int{"rows": n}),
			python: o.python(fmt.Sprintf("model.density(rows=%d)", n), o.model(m)),
		}, nil
	}
	return cmp.Or(o.eachSize("fashion", []int{100, 10_000}, encode), o.eachSize("fashion", []int{100, 10_000}, decode), o.eachSize("fashion", []int{12, 1000}, interpolate),
		o.eachSize("doughnut", []int{1000, 100_000}, score), o.eachSize("earthquakes", []int{15, 60}, grid))
}

func modelPhaseRows(o *overview) error {
	return o.eachSize("doughnut", []int{200, 2000}, func(m models.Model, n int) (row, error) {
		options := phase.Options{Seed: 1, Particles: n, Starts: []phase.Start{phase.Standard}}
		return row{
			feature: "Phase report of a model", input: count(n, "particles"),
			library: library(func() error {
				c := phase.Case{Options: options}
				if err := models.PreparePhase(o.ctx, m, &c, cloud.Cloud{}); err != nil {
					return err
				}
				return only(c.Analyse(o.ctx))
			}),
			command: o.command("phase", m.Info().Name, "-n", n, "--starts", "standard", "--seed", 1, "-o", o.path("phase")),
			python:  o.python(fmt.Sprintf("model.phase(particles=%d, starts=['standard'], seed=1)", n), o.model(m)),
			rest:    o.post(route(m, "phase"), map[string]any{"particles": n, "starts": options.Starts, "seed": 1}),
		}, nil
	})
}
