package main

import (
	"cmp"
	"encoding/binary"
	"io"
	"math"
	"math/rand/v2"
	"os"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	_ "github.com/tubular/tubular/geometry/pointfile/moreformats" // Parquet is timed too.
)

var fileSizes = []int{10_000, 1_000_000}

// normalPoints have six decimals, as most files do.
func normalPoints(n, dim int) cloud.Cloud {
	points, random := cloud.New(n, dim), rand.New(rand.NewPCG(1, 1))
	for i := range points.Coords {
		points.Coords[i] = math.Round(1e6*random.NormFloat64()) / 1e6
	}
	return points
}

func readRows(o *overview) error {
	read := func(format, input, path string) error {
		return o.print(row{feature: "Read " + format, input: input, peer: o.script("NumPy", "files.py", "read", path),
			library: library(func() error { return only(readCloud(path)) })})
	}
	for _, format := range []string{".csv", ".csv.gz", ".json", ".obj", ".off", ".ply", ".npy"} {
		for _, n := range o.sizes(fileSizes...) {
			path, err := o.file("points"+format, normalPoints(n, 3))
			if err := cmp.Or(err, read(format, count(n, "points"), path)); err != nil {
				return err
			}
		}
	}
	if err := readOtherTables(o, read); err != nil {
		return err
	}
	for _, n := range o.sizes(1000, 60_000) {
		const unsignedBytes, side = 0x0803, 28
		header, err := binary.Append(nil, binary.BigEndian, []uint32{unsignedBytes, uint32(n), side, side})
		path := o.path("images.idx")
		if err := cmp.Or(err, os.WriteFile(path, append(header, make([]byte, n*side*side)...), 0o666), read("IDX", count(n, "images"), path)); err != nil {
			return err
		}
	}
	return nil
}

// readOtherTables times short cells, of which three quarters are 0 as in images of digits, and Parquet, which NumPy does not read.
func readOtherTables(o *overview, read func(format, input, path string) error) error {
	const images = 10_000
	pixels, random := cloud.New(images, 28*28), rand.New(rand.NewPCG(1, 1))
	for i := range pixels.Coords {
		pixels.Coords[i] = float64(max(0, random.IntN(1024)-768))
	}
	path, err := o.file("pixels.csv", pixels)
	if err != nil {
		return err
	}
	if err := read(".csv of pixels", count(images, "images"), path); err != nil {
		return err
	}
	for _, n := range o.sizes(fileSizes...) {
		path, err := o.file("points.parquet", normalPoints(n, 3))
		if err != nil {
			return err
		}
		err = o.print(row{feature: "Read .parquet", input: count(n, "points"), library: library(func() error { return only(readCloud(path)) })})
		if err != nil {
			return err
		}
	}
	return nil
}

func writeRows(o *overview) error {
	for _, format := range []string{".csv", ".json"} {
		for _, n := range o.sizes(fileSizes...) {
			points := normalPoints(n, 3)
			path, err := o.file("points"+format, points)
			if err := cmp.Or(err, o.print(row{feature: "Write " + format, input: count(n, "points"), peer: o.script("NumPy", "files.py", "write", path),
				library: library(func() error { return pointfile.Write(io.Discard, format, nil, points) })})); err != nil {
				return err
			}
		}
	}
	return nil
}
