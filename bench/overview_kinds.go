package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/internal/testnetworks"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx/foreign"
	"github.com/tubular/tubular/pipeline"
	"github.com/tubular/tubular/plots/view"
)

// givenRow makes rows of samples under conditions, whose values are texts as --given takes them.
func (o *overview) givenRow(feature string, given map[string]any) func(models.Model, int) (row, error) {
	return func(m models.Model, n int) (row, error) {
		output := "samples.npy"
		if m.Schema().Types != nil {
			output = "samples.csv"
		}
		args := []any{"sample", o.folder(m), "-n", n, "-o", o.path(output)}
		for name, value := range given {
			args = append(args, "--given", fmt.Sprint(name, "=", value))
		}
		object, err := json.Marshal(given)
		return row{
			feature: feature, input: count(n, "samples"),
			library: library(func() error { return o.sampleGiven(m, given, n) }),
			command: o.command(args...),
			python:  o.python(fmt.Sprintf("model.sample(%d, given=%s)", n, object), o.model(m), "null=None"),
			rest:    o.post(route(m, "sample"), map[string]any{"n": n, "given": given}),
		}, err
	}
}

func (o *overview) sampleGiven(m models.Model, given map[string]any, n int) error {
	conditions, err := m.Schema().Conditions(given)
	if err == nil && len(conditions) > 0 {
		m, err = m.(models.Giver).Given(o.ctx, conditions)
	}
	if err != nil {
		return err
	}
	return only(defaultSamples(o.ctx, m, n))
}

func classRows(o *overview) error {
	return o.eachSize("fashion", []int{64, 10_000}, o.givenRow("Sample fashion, given a class", map[string]any{"label": "7"}))
}

func rotationRows(o *overview) error {
	for _, n := range o.sizes(500, 10_000) {
		path, err := o.file("quaternions.npy", unitVectors(n, 4, 1))
		if err != nil {
			return err
		}
		t := training{name: "rdm so3", steps: 20, flags: []any{"--manifold", "so3", "--components", 8}, data: array(path)}
		if err := o.trainingRow(t, path, count(n, "rotations")); err != nil {
			return err
		}
	}
	return o.eachSize(o.path("trained"), []int{100, 10_000}, o.givenRow("Sample rotations", nil))
}

func mapRows(o *overview) error {
	const japan = "30:46,128:148"
	region, err := view.ParseRegion(japan)
	if err != nil {
		return err
	}
	return o.eachSize("earthquakes", []int{10, 32}, func(m models.Model, n int) (row, error) {
		return row{
			feature: "Map of a region's density, as PNG", input: count(2*n*n, "cells"),
			library: library(func() error {
				plan, err := view.NewPlan(m, view.Choice{Region: region})
				if err != nil {
					return err
				}
				density, err := plan.Density(o.ctx, n, 0, nil)
				if err == nil {
					density.PNG()
				}
				return err
			}),
			command: o.command("density", m.Info().Name, "--region", japan, "--rows", n, "-o", o.path("map.png")),
			python:  o.python(fmt.Sprintf("model.density(region=%q, rows=%d, plot=True)", japan, n), o.model(m)),
			rest:    o.postFor("image/png", route(m, "density-grid"), map[string]any{"region": japan, "rows": n}),
		}, nil
	})
}

// importRows takes the exact network of a mixture, whose calls cost little, so the time is the calibration's own.
func importRows(o *overview) error {
	const calls = 2000
	scheduler := foreign.DefaultScheduler()
	scheduler.Prediction = foreign.Flow
	return o.printSizes(8, 32, func(side int) (row, error) {
		mixture := testnetworks.NewMixture(6, side*side, 0.05, diffusion.Stream(1, 0))
		network := testnetworks.Network{Mixture: mixture, Prediction: string(foreign.Flow), RealTime: true, Shape: []int{1, side, side}}
		file, _, err := network.Files()
		if err != nil {
			return row{}, err
		}
		path, folder := o.path("network.onnx"), o.path("imported")
		options := pipeline.ImportOptions{Dir: folder, Overwrite: true, Calls: calls, Seed: new(uint64(1))}
		const call = "import_model(%q, %q, prediction='flow_prediction', calls=%d, seed=1, overwrite=True)"
		return row{
			feature: "Import, " + count(calls, "calls"), input: fmt.Sprintf("a network of %d×%[1]d pixels", side),
			library: library(func() error {
				m, err := pipeline.Import(o.ctx, path, scheduler, options)
				if err == nil {
					m.Close()
				}
				return err
			}),
			command: o.command("import", path, "--prediction", foreign.Flow, "--calls", calls, "--seed", 1, "--overwrite", "-o", folder),
			python:  o.python(fmt.Sprintf(call, path, folder, calls)),
		}, os.WriteFile(path, file, 0o666)
	})
}
