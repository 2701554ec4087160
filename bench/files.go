package main

import (
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/tubular/tubular/geometry/pointfile"
)

// benchFiles reads the files that NumPy wrote, and writes their points again. Each figure is the best of three.
func benchFiles(ctx context.Context, _ []string) error {
	dir, err := workFolder("files")
	if err != nil {
		return err
	}
	printHeader("A million points in R³", "Tubular, s", "NumPy, s", "Speed-up")
	for _, format := range []string{"%.6f", "%.17g"} {
		path := filepath.Join(dir, "points.csv")
		var peer struct{ Read, Write float64 }
		if _, err := runPeer(ctx, &peer, "files.py", path, format); err != nil {
			return err
		}
		read, write := math.Inf(1), math.Inf(1)
		for range 3 {
			reading, writing, err := timeRoundTrip(path)
			if err != nil {
				return err
			}
			read, write = min(read, reading), min(write, writing)
		}
		printRow("Read CSV, "+format, read, peer.Read, peer.Read/read)
		printRow("Write CSV, "+format, write, peer.Write, peer.Write/write)
	}
	return nil
}

func timeRoundTrip(path string) (reading, writing float64, err error) {
	began := time.Now()
	file, err := os.Open(path)
	if err != nil {
		return 0, 0, err
	}
	defer file.Close()
	table, err := pointfile.Read(file, pointfile.Options{})
	if err != nil {
		return 0, 0, err
	}
	reading, began = time.Since(began).Seconds(), time.Now()
	err = pointfile.Write(io.Discard, ".csv", nil, table.Points)
	return reading, time.Since(began).Seconds(), err
}
