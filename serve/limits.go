package serve

import (
	"context"
	"net/http"
	"runtime"
	"time"
)

// Limits bound what one request, and all of them together, can cost.
type Limits struct {
	Sizes

	Sampling, Measuring Capacity
	// Wait is the longest time in a queue, Work the longest computation, and Transfer the longest
	// time that a body may take to travel.
	Wait, Work, Transfer time.Duration
}

// Capacity is how many requests of one kind may run at once, and how many more may wait.
type Capacity struct{ Running, Waiting int }

// DefaultLimits are those of `tubular serve`.
func DefaultLimits() Limits {
	return Limits{
		Sizes:     defaultSizes(),
		Sampling:  Capacity{Running: 2 * runtime.GOMAXPROCS(0), Waiting: 256},
		Measuring: Capacity{Running: 2, Waiting: 16},
		Wait:      30 * time.Second, Work: 5 * time.Minute, Transfer: time.Minute,
	}
}

// queue admits a bounded number of requests, in the order in which they came.
type queue struct{ admitted, running chan struct{} }

func newQueue(capacity Capacity) *queue {
	return &queue{make(chan struct{}, capacity.Running+capacity.Waiting), make(chan struct{}, capacity.Running)}
}

var errBusy = refuse(http.StatusServiceUnavailable, "busy", "", "the server is at its capacity; try again shortly")

// run waits for a turn, and does the work under a context that ends with the client or the time limit.
func (q *queue) run(ctx context.Context, limits Limits, work func(context.Context) error) error {
	select {
	case q.admitted <- struct{}{}:
		defer func() { <-q.admitted }()
	default:
		return errBusy
	}
	select {
	case q.running <- struct{}{}:
		defer func() { <-q.running }()
	case <-time.After(limits.Wait):
		return errBusy
	case <-ctx.Done():
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, limits.Work)
	defer cancel()
	return work(ctx)
}
