package onnx

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/tubular/tubular/geometry/cloud"
)

// A gate is a batcher of one worker whose batches the test lets through one at a time. Each call's
// rows hold its number.
type gate struct {
	*batcher
	batches chan map[float64]int
}

func newGate() gate {
	batches := make(chan map[float64]int)
	return gate{newBatcher(1, 256, func(_ int, batch []piece) error {
		rows := map[float64]int{}
		for _, p := range batch {
			rows[p.call.ports[0].Coords[p.from]] += p.to - p.from
		}
		batches <- rows
		return nil
	}), batches}
}

func (g gate) ask(number float64, rows int) {
	go func() { _ = g.do([]cloud.Cloud{{Dim: 1, Coords: slices.Repeat([]float64{number}, rows)}}) }()
	synctest.Wait()
}

func (g gate) expect(t *testing.T, batches ...string) {
	t.Helper()
	for _, want := range batches {
		if got := fmt.Sprint(<-g.batches); got != "map["+want+"]" {
			t.Errorf("the batch held the calls and rows %s, want %s", got, want)
		}
	}
}

func TestALoneCallRunsAtOnceAndTheNextAreMerged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate()
		for number := range 4 {
			g.ask(float64(number), 16)
		}
		g.expect(t, "0:16", "1:16 2:16 3:16")
	})
}

func TestASmallCallJoinsTheNextBatchOfLargeOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate()
		g.ask(1, 512)
		g.ask(2, 256)
		g.ask(3, 16)
		g.expect(t, "1:256", "1:128 2:112 3:16", "1:128 2:128", "2:16")
	})
}

func TestSmallCallsDoNotStarveALargeOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := newGate()
		g.ask(1, 256+turnRows)
		for range 30 {
			g.ask(2, 16)
		}
		g.expect(t, "1:256", "1:32 2:224", "2:256")
	})
}

func TestOneCallsBadRowsFailOnlyThatCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		bad, start, merged := errors.New("a bad row"), make(chan struct{}), false
		b := newBatcher(1, 256, func(_ int, batch []piece) error {
			<-start
			merged = merged || len(batch) > 1
			if slices.ContainsFunc(batch, func(p piece) bool { return p.call.ports[0].Coords[0] == 2 }) {
				return bad
			}
			return nil
		})
		var group sync.WaitGroup
		failures := make([]error, 4)
		for i := range failures {
			group.Go(func() { failures[i] = b.do([]cloud.Cloud{{Dim: 1, Coords: []float64{float64(i)}}}) })
			synctest.Wait()
		}
		close(start)
		if group.Wait(); !merged || !slices.Equal(failures, []error{nil, nil, bad, nil}) {
			t.Errorf("merged: %t; failures: %v", merged, failures)
		}
	})
}
