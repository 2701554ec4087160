package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	loadModel, loadShape = "doughnut", "torus:R=3,r=1"
	loadRoute            = "/v1/models/" + loadModel + "/sample"
	loadRounds           = 3
	loadRound            = 2500 * time.Millisecond
	smallRequest         = 16
	largeRequest         = 10_000
)

// benchLoad serves one ONNX file from Tubular, and from a FastAPI worker for each core. The clients
// are dealt out to the workers evenly, which uvicorn's own --workers does not manage.
func benchLoad(ctx context.Context, _ []string) error {
	ours, err := startTubular(ctx, "")
	if err != nil {
		return err
	}
	defer func() { _ = ours.stop() }()
	sides := [2][]*server{{ours}}
	for range runtime.GOMAXPROCS(0) {
		worker, err := startFastAPI(ctx, loadModel)
		if err != nil {
			return err
		}
		defer func() { _ = worker.stop() }()
		sides[1] = append(sides[1], worker)
	}
	if err := printServedQuality(ctx, sides); err != nil {
		return err
	}
	return printLoads(ctx, sides)
}

func printLoads(ctx context.Context, sides [2][]*server) error {
	large := crowd{2 * runtime.GOMAXPROCS(0), largeRequest}
	printHeader("Load", "Measure", "Tubular", "FastAPI", "Tubular's lead")
	for _, crowds := range [][]crowd{{{64, smallRequest}}, {large}, {{large.clients, smallRequest}, large}} {
		// rounds holds a list for each side and crowd. The sides alternate, since a machine's speed drifts.
		var rounds [2][2][]throughput
		for round := range 2 * loadRounds {
			var group errgroup.Group
			for i, c := range crowds {
				group.Go(func() error {
					got, err := c.press(ctx, sides[round%2], loadRound)
					rounds[round%2][i] = append(rounds[round%2][i], got)
					return err
				})
			}
			if err := group.Wait(); err != nil {
				return err
			}
		}
		for i, c := range crowds {
			load := fmt.Sprintf("%d clients of %d samples", c.clients, c.n)
			if len(crowds) > 1 {
				load = "Mixed: " + load
			}
			c.print(load, middleRound(rounds[0][i]), middleRound(rounds[1][i]))
		}
	}
	return nil
}

// middleRound is the round with the median rate.
func middleRound(rounds []throughput) throughput {
	return slices.SortedFunc(slices.Values(rounds), func(a, b throughput) int { return cmp.Compare(a.rate, b.rate) })[len(rounds)/2]
}

func (c crowd) print(load string, ours, theirs throughput) {
	if c.n == largeRequest {
		printRow(load, "samples/s", ours.rate*largeRequest, theirs.rate*largeRequest, ours.rate/theirs.rate)
		return
	}
	printRow(load, "requests/s", ours.rate, theirs.rate, ours.rate/theirs.rate)
	printRow(load, "median, ms", ours.median, theirs.median, theirs.median/ours.median)
	printRow(load, "p99, ms", ours.p99, theirs.p99, theirs.p99/ours.p99)
}

// printServedQuality measures what each side really answers, and so warms it up too.
func printServedQuality(ctx context.Context, sides [2][]*server) error {
	split, err := samplerDataSet{spec: loadShape, ambient: 3}.load()
	if err != nil {
		return err
	}
	printHeader("Server", "Calls", "Sliced W1 to the data", "Mean distance from the shape")
	for side, name := range []string{"Tubular", "FastAPI"} {
		samples, calls := cloud.Cloud{Dim: split.heldOut.Dim}, 0
		for seed, s := range sides[side] {
			answer, err := s.sample(ctx, qualitySamples/len(sides[side]), seed)
			if err != nil {
				return err
			}
			samples.Coords, calls = append(samples.Coords, slices.Concat(answer.Samples...)...), answer.Evaluations
		}
		found, err := split.score(ctx, func(int) (cloud.Cloud, error) { return samples, nil })
		if err != nil {
			return err
		}
		printRow(name, calls, found.sliced, found.off)
	}
	return nil
}

type servedSamples struct {
	Samples     [][]float64
	Evaluations int
}

func (s *server) sample(ctx context.Context, n, seed int) (samples servedSamples, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+loadRoute, strings.NewReader(fmt.Sprintf(`{"n": %d, "seed": %d}`, n, seed)))
	if err != nil {
		return samples, err
	}
	request.Header.Set("Content-Type", "application/json")
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return samples, err
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return samples, fmt.Errorf("%s answered %s", s.URL, answer.Status)
	}
	err = json.NewDecoder(answer.Body).Decode(&samples)
	return samples, err
}
