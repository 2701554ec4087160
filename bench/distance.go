package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tubular/tubular/geometry/transport"
)

// distanceCases are the pairs of clouds that peers/distance.py draws.
var distanceCases = []struct{ name, about string }{
	{"like-2", "Two normal samples, R²"},
	{"like-128", "Two normal samples, R¹²⁸"},
	{"shifted-2", "Normal and shifted, R²"},
	{"scaled-48", "Normal and tripled, R⁴⁸"},
	{"circle-16", "Normal and a circle, R¹⁶"},
	{"fewer-3", "Normal and a sphere of ¾ the points, R³"},
}

// benchDistance times both sides from points in memory to the distance. args may list other sizes.
func benchDistance(ctx context.Context, args []string) error {
	dir, err := workFolder("distance")
	if err != nil {
		return err
	}
	paths := [2]string{filepath.Join(dir, "a.npy"), filepath.Join(dir, "b.npy")}
	sizes := args
	if len(sizes) == 0 {
		sizes = []string{"2000", "5000"}
	}
	printHeader("Clouds", "Points", "Order", "Tubular, s", "POT, s", "SciPy, s", "Speed-up", "Relative difference")
	for _, size := range sizes {
		for _, c := range distanceCases {
			for order := 1; order <= 2; order++ {
				if err := compareDistance(ctx, paths, c.name, c.about, size, order); err != nil {
					return err
				}
			}
		}
	}
	if len(args) > 0 {
		return nil
	}
	return benchLargeDistance(ctx, paths)
}

// distanceTimes are what peers/distance.py prints. Both is the time that it spent on the two peers together.
type distanceTimes struct {
	Distance, POT, Both float64
	// SciPy is nil where it does not apply, or was stopped for being slower than POT.
	SciPy *float64
}

func (t distanceTimes) best() float64 {
	if t.SciPy == nil {
		return t.POT
	}
	return min(t.POT, *t.SciPy)
}

func compareDistance(ctx context.Context, paths [2]string, name, about, size string, order int) error {
	var peer distanceTimes
	if _, err := runPeer(ctx, &peer, "distance.py", paths[0], paths[1], name, size, strconv.Itoa(order)); err != nil {
		return err
	}
	a, aErr := readCloud(paths[0])
	b, bErr := readCloud(paths[1])
	if err := cmp.Or(aErr, bErr); err != nil {
		return err
	}
	began := time.Now()
	distance, err := transport.Wasserstein(ctx, a, b, order)
	if err != nil {
		return err
	}
	seconds := time.Since(began).Seconds()
	var scipy any = "–"
	if peer.SciPy != nil {
		scipy = *peer.SciPy
	}
	printRow(about, size, order, seconds, peer.POT, scipy, peer.best()/seconds, fmt.Sprintf("%.0e", math.Abs(distance/peer.Distance-1)))
	return nil
}

func benchLargeDistance(ctx context.Context, paths [2]string) error {
	printHeader("20,000 points, W1, the whole command", "Seconds", "Peak memory, MB")
	for _, c := range distanceCases[:3] {
		if _, err := runPeer(ctx, nil, "distance.py", paths[0], paths[1], c.name, "20000"); err != nil {
			return err
		}
		spent, err := runTubular(ctx, nil, "distance", paths[0], paths[1])
		if err != nil {
			return err
		}
		printRow(c.about, spent.seconds, spent.megabytes)
	}
	return nil
}
