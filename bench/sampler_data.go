package main

import (
	"math"
	"math/rand/v2"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/testfiles"
)

// A samplerDataSet is a known shape, a public file, or points that draw makes. For the last two,
// a sample's distance is from spec's shape where there is one, and else from the nearest of the
// file's held-out points, or of a far denser draw.
type samplerDataSet struct {
	name, spec, file string
	ambient          int
	draw             func(*rand.Rand) []float64
}

func samplerDataSets() []samplerDataSet {
	return []samplerDataSet{
		{name: "circle", spec: "circle", ambient: 16},
		{name: "sphere", spec: "sphere:n=2", ambient: 16},
		{name: "s20-in-24", spec: "sphere:n=20", ambient: 24},
		{name: "ellipse", spec: "ellipse:a=3,b=1", ambient: 16},
		{name: "torus", spec: "torus:R=3,r=1", ambient: 16},
		{name: "arcs", spec: "arcs", ambient: 16},
		{name: "trefoil", draw: func(random *rand.Rand) []float64 {
			t := 2 * math.Pi * random.Float64()
			return []float64{math.Sin(t) + 2*math.Sin(2*t), math.Cos(t) - 2*math.Cos(2*t), -math.Sin(3 * t)}
		}},
		{name: "swiss-roll", draw: func(random *rand.Rand) []float64 {
			t := math.Pi * (1.5 + 3*random.Float64())
			return []float64{t * math.Cos(t), 10 * random.Float64(), t * math.Sin(t)}
		}},
		{name: "thin-torus", spec: "torus:R=5,r=0.5", ambient: 3},
		{name: "scanned-torus", file: "tore3D_1307.off", spec: "torus:R=1,r=0.3", ambient: 3},
		{name: "bunny", file: "bunny_8171.ply"},
		{name: "o3", file: "o3_4096.txt"},
		{name: "cyclooctane", file: "cyclooctane_6040x24.csv"},
		{name: "magnetometer", file: "activities_p1_left_leg.csv"},
	}
}

func (set samplerDataSet) drawn(n int) cloud.Cloud {
	points, random := cloud.Cloud{Dim: 3}, diffusion.Stream(7, 0)
	for range n {
		points.Coords = append(points.Coords, set.draw(random)...)
	}
	return points
}

// A samplerSplit is the points to train on, others to score on, and a point's distance from their shape.
type samplerSplit struct {
	training, heldOut cloud.Cloud
	offShape          func(x []float64) float64
}

func fromShape(known shape.Known) func(x []float64) float64 {
	nearest := make([]float64, known.Dim())
	return func(x []float64) float64 { return known.Nearest(nearest, x) }
}

func fromPoints(points cloud.Cloud) func(x []float64) float64 {
	searcher := neighbours.New(points).NewSearcher()
	return func(x []float64) float64 { return searcher.Nearest(x, 1)[0].Distance }
}

func drawnSplit(known shape.Known) samplerSplit {
	random := diffusion.Stream(7, 0)
	return samplerSplit{known.Sample(qualitySamples, random), known.Sample(qualitySamples, random), fromShape(known)}
}

// load holds out a quarter of a file.
func (set samplerDataSet) load() (samplerSplit, error) {
	if set.draw != nil {
		const dense = 2_000_000
		points := set.drawn(qualitySamples + dense)
		others := points.Slice(qualitySamples, points.Len())
		return samplerSplit{points.Head(qualitySamples), others.Head(qualitySamples), fromPoints(others)}, nil
	}
	known, shapeless := shape.ParseIn(set.spec, set.ambient)
	if set.file == "" {
		return drawnSplit(known), shapeless
	}
	points, err := readCloud(testfiles.DataPath("clouds/" + set.file))
	if err != nil {
		return samplerSplit{}, err
	}
	points = points.Subset(points.Len(), diffusion.Stream(7, 0))
	split := samplerSplit{training: points.Slice(points.Len()/4, points.Len()), heldOut: points.Head(points.Len() / 4)}
	if split.offShape = fromPoints(split.heldOut); shapeless == nil {
		split.offShape = fromShape(known)
	}
	return split, nil
}
