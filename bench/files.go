package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
)

// benchFiles reads and writes each format beside NumPy, or Python's json. Each time is the best of three.
func benchFiles(ctx context.Context, _ []string) error {
	dir, err := workFolder("files")
	if err != nil {
		return err
	}
	printHeader("Format", "Points in R³", "Read, ms", "Peer, ms", "Speed-up", "Write, ms", "Peer, ms", "Speed-up")
	for _, format := range []struct {
		extension string
		short     bool
	}{{".csv", true}, {".csv", false}, {".csv.gz", true}, {".obj", true}, {".off", true}, {".json", false}, {".npy", false}, {".ply", false}} {
		name, numbers := format.extension, "%.17g"
		if format.short {
			name, numbers = name+", 6 decimals", "%.6f"
		}
		for _, n := range []int{10_000, 1_000_000} {
			row, err := compareFile(ctx, filepath.Join(dir, "points"+format.extension), numbers, normalPoints(n, format.short))
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			printRow(append([]any{name, n}, row...)...)
		}
	}
	return nil
}

func normalPoints(n int, rounded bool) cloud.Cloud {
	points, random := cloud.New(n, 3), rand.New(rand.NewPCG(1, 1))
	for i := range points.Coords {
		if points.Coords[i] = random.NormFloat64(); rounded {
			points.Coords[i] = math.Round(1e6*points.Coords[i]) / 1e6
		}
	}
	return points
}

// compareFile gives the cells of a row. The peer does not write binary formats, which for it is no work.
func compareFile(ctx context.Context, path, numbers string, points cloud.Cloud) ([]any, error) {
	if err := writeCloud(path, points); err != nil {
		return nil, err
	}
	var peer struct{ Read, Write, Last float64 }
	if _, err := runPeer(ctx, &peer, "files.py", path, numbers); err != nil {
		return nil, err
	}
	if last := points.Coords[len(points.Coords)-1]; peer.Last != last {
		return nil, fmt.Errorf("the peer read %v for %v", peer.Last, last)
	}
	read, err := bestOfThree(func() error {
		_, err := readCloud(path)
		return err
	})
	if err != nil {
		return nil, err
	}
	write, err := bestOfThree(func() error { return pointfile.Write(io.Discard, path, nil, points) })
	row := []any{1000 * read, 1000 * peer.Read, peer.Read / read, 1000 * write, "", ""}
	if peer.Write > 0 {
		row[4], row[5] = 1000*peer.Write, peer.Write/write
	}
	return row, err
}

func bestOfThree(job func() error) (seconds float64, err error) {
	seconds = math.Inf(1)
	for range 3 {
		began := time.Now()
		if err := job(); err != nil {
			return 0, err
		}
		seconds = min(seconds, time.Since(began).Seconds())
	}
	return seconds, nil
}
