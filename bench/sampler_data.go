package main

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/internal/testfiles"
)

// A samplerDataSet is a known shape, a public file, or points that draw makes. For the last two,
// a sample's distance is from spec's shape where there is one, and else from the nearest of the
// file's points, or of a far denser draw.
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

// source returns the arguments that give the data to tubular train.
func (set samplerDataSet) source(dir string) ([]string, error) {
	if set.file != "" {
		return []string{testfiles.DataPath("clouds/" + set.file)}, nil
	}
	if set.draw == nil {
		return []string{"--shape", set.spec, "--ambient", strconv.Itoa(set.ambient)}, nil
	}
	path := filepath.Join(dir, set.name+".npy")
	return []string{path}, writeCloud(path, set.drawn(qualitySamples))
}

// load returns the data, and the distance of a point from its shape.
func (set samplerDataSet) load() (data cloud.Cloud, distance func(x []float64) float64, err error) {
	var dense cloud.Cloud
	if set.file != "" {
		data, err = readCloud(testfiles.DataPath("clouds/" + set.file))
		dense = data
	} else if set.draw != nil {
		dense = set.drawn(2_000_000)
		data = dense.Slice(0, qualitySamples)
	}
	if err != nil {
		return data, nil, err
	}
	if set.spec == "" {
		searcher := neighbours.New(dense).NewSearcher()
		return data, func(x []float64) float64 { return searcher.Nearest(x, 1)[0].Distance }, nil
	}
	known, err := shape.ParseIn(set.spec, set.ambient)
	if err == nil && set.file == "" {
		data = known.Sample(qualitySamples, diffusion.Stream(7, 0))
	}
	nearest := make([]float64, set.ambient)
	return data, func(x []float64) float64 { return known.Nearest(nearest, x) }, err
}

func meanDistance(points cloud.Cloud, distance func(x []float64) float64) float64 {
	mean := 0.0
	for i := range points.Len() {
		mean += distance(points.At(i)) / float64(points.Len())
	}
	return mean
}
