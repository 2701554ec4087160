package parallel

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"
)

func TestForVisitsEveryItemOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 64, 1000} {
		visits := make([]int, n)
		err := For(t.Context(), n, 8, func(_, from, to int) {
			for i := from; i < to; i++ {
				visits[i]++
			}
		})
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("n = %d: visits %v, error %v", n, visits, err)
		}
	}
}

func TestForStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	err := For(ctx, 1<<30, 1, func(_, from, _ int) {
		cancel()
		if from >= Workers() {
			t.Errorf("range %d started after the cancellation", from)
		}
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestMakeRoomAddsThreadsButNoWorkers(t *testing.T) {
	before := Workers()
	defer runtime.GOMAXPROCS(before)
	defer cores.Store(0)
	MakeRoom(2)
	if MakeRoom(2); Workers() != before || runtime.GOMAXPROCS(0) != 3*before {
		t.Errorf("%d cores have %d workers and %d threads", before, Workers(), runtime.GOMAXPROCS(0))
	}
}
