package main

import (
	"context"
	"fmt"
	"math"
	"syscall"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/internal/testshapes"
)

// processorTime returns the seconds that all threads spend on some work.
func processorTime(work func() error) (float64, error) {
	var before, after syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &before); err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	err := syscall.Getrusage(syscall.RUSAGE_SELF, &after)
	return float64(after.Utime.Nano()+after.Stime.Nano()-before.Utime.Nano()-before.Stime.Nano()) / 1e9, err
}

// benchRadiusScans times scans of dense lines on a torus beside a random cloud of their size.
func benchRadiusScans(ctx context.Context, _ []string) error {
	const lines, each = 60, 2000
	printHeader("Points", "Noise", "Processor seconds", "Against random", "Error")
	for _, noise := range []float64{0, 0.003} {
		random := testshapes.Drawn(lines*each, noise, 1, func(_ int, u, v float64) []float64 { return testshapes.OnTorus(u, v) })
		baseline := 0.0
		for _, c := range []struct {
			name   string
			points cloud.Cloud
		}{
			{"random", random},
			{"lines round the tube", testshapes.TorusScan(lines, each, false, noise)},
			{"lines along the tube", testshapes.TorusScan(lines, each, true, noise)},
		} {
			var result *reach.Result
			seconds, err := processorTime(func() (err error) {
				result, err = reach.Measure(ctx, c.points, reach.Options{})
				return err
			})
			if err != nil {
				return err
			}
			if baseline == 0 {
				baseline = seconds
			}
			printRow(c.name, percent(noise), seconds, seconds/baseline, signedError(result.Radius, 1))
		}
	}
	return nil
}

// benchRadiusScales gives the smoothed radii of shapes whose large features are known, from fresh seeds.
func benchRadiusScales(ctx context.Context, _ []string) error {
	const seeds = 5
	polar := func(radius, angle float64) []float64 {
		return []float64{radius * math.Cos(angle), radius * math.Sin(angle)}
	}
	scales := []float64{0.01, 0.025, 0.05, 0.1, 0.2}
	printHeader("Shape", "Points", "Noise", "Scale 0.01", "0.025", "0.05", "0.1", "0.2")
	for _, c := range []struct {
		name   string
		points int
		noise  float64
		at     func(i int, u, v float64) []float64
	}{
		{"unit circle with 120 ripples of height 0.005", 20_000, 0, func(_ int, u, _ float64) []float64 {
			return polar(1+0.005*math.Sin(120*u), u)
		}},
		{"torus of radius 1 with ripples of height 0.005", 60_000, 0, func(_ int, u, v float64) []float64 {
			tube := 1 + 0.005*math.Sin(70*v)
			return append(polar(2.5+tube*math.Cos(v), u), tube*math.Sin(v))
		}},
		{"ellipse of radius 2/3", 10_000, 0.005, func(_ int, u, _ float64) []float64 { return []float64{1.5 * math.Cos(u), math.Sin(u)} }},
		{"square", 10_000, 0.001, func(_ int, u, _ float64) []float64 {
			return polar(1/max(math.Abs(math.Cos(u)), math.Abs(math.Sin(u))), u)
		}},
	} {
		row := []any{c.name, c.points, c.noise}
		for _, scale := range scales {
			low, high, given := math.Inf(1), 0.0, 0
			for seed := range uint64(seeds) {
				s, err := reach.Smooth(ctx, testshapes.Drawn(c.points, c.noise, 100+seed, c.at), scale, reach.Options{})
				if err != nil {
					return err
				}
				if s.Radius != nil {
					low, high, given = min(low, *s.Radius), max(high, *s.Radius), given+1
				}
			}
			switch given {
			case 0:
				row = append(row, "none")
			case seeds:
				row = append(row, fmt.Sprintf("%.3g–%.3g", low, high))
			default:
				row = append(row, fmt.Sprintf("%.3g–%.3g, in %d of %d", low, high, given, seeds))
			}
		}
		printRow(row...)
	}
	return nil
}
