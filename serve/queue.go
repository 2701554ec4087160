package serve

import (
	"context"
	"net/http"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// A cost is what a request will take, as far as that is known before it starts.
type cost struct {
	// rows is samples × network calls, and bytes the most memory that it holds at once.
	rows  int
	bytes int64
}

func (c cost) small() bool { return c.rows <= 4096 && c.bytes <= 1<<20 }

// begunPerTurn bounds the requests that have begun, for each that may run. Were there many more,
// they would share the cores until all of them ran out of time.
const begunPerTurn = 8

// A queue admits a bounded number of requests. Small ones have their own line, so they never wait
// behind large ones, and large ones cannot be crowded out.
type queue struct {
	capacity     Capacity
	small, large line
	memory       *semaphore.Weighted
}

// A line gives turns in the order in which they were asked for.
type line struct {
	most              int64
	admitted, running atomic.Int64
	turns             *semaphore.Weighted
}

func newQueue(capacity Capacity) *queue {
	newLine := func(running int) line {
		return line{most: int64(running + capacity.Waiting), turns: semaphore.NewWeighted(int64(running))}
	}
	return &queue{capacity, newLine(capacity.Small), newLine(capacity.Running), semaphore.NewWeighted(capacity.Memory)}
}

// depth counts the admitted requests that have a turn, and those that have none.
func (q *queue) depth() (running, waiting int) {
	running = int(q.small.running.Load() + q.large.running.Load())
	return running, max(int(q.small.admitted.Load()+q.large.admitted.Load())-running, 0)
}

var errBusy = refuse(http.StatusServiceUnavailable, "busy", "", "the server is at its capacity; try again shortly")

// run waits for memory and a turn, and does the work under a context that ends with the client or the time limit.
func (q *queue) run(ctx context.Context, limits Limits, c cost, work func(context.Context) error) error {
	t, bytes := &turn{line: &q.small}, int64(0)
	if !c.small() || q.capacity.Small == 0 {
		// A request that needs more than all the memory runs alone.
		t.line, bytes = &q.large, min(max(c.bytes, q.capacity.Memory/int64(begunPerTurn*max(q.capacity.Running, 1))), q.capacity.Memory)
	}
	defer t.line.admitted.Add(-1)
	if t.line.admitted.Add(1) > t.line.most {
		return errBusy
	}
	waiting, stopWaiting := context.WithTimeout(ctx, limits.Wait)
	defer stopWaiting()
	if bytes > 0 {
		if q.memory.Acquire(waiting, bytes) != nil {
			return busyUnlessGone(ctx)
		}
		defer q.memory.Release(bytes)
	}
	if t.take(waiting) != nil {
		return busyUnlessGone(ctx)
	}
	defer t.giveUp()
	ctx, cancel := context.WithTimeout(context.WithValue(ctx, turnKey{}, t), limits.Work)
	defer cancel()
	return work(ctx)
}

func busyUnlessGone(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return errBusy
}

// offTurn lets another request run while this one waits for its client, and then joins the back of
// the line. The request keeps its memory and is not refused. ctx is the one that run gave to work.
func offTurn(ctx context.Context, wait func() error) error {
	t := ctx.Value(turnKey{}).(*turn)
	t.giveUp()
	if err := wait(); err != nil {
		return err
	}
	return t.take(ctx)
}

// A turn is one request's right to compute.
type turn struct {
	line *line
	held bool
}

type turnKey struct{}

func (t *turn) take(ctx context.Context) error {
	if err := t.line.turns.Acquire(ctx, 1); err != nil {
		return err
	}
	t.held = true
	t.line.running.Add(1)
	return nil
}

func (t *turn) giveUp() {
	if t.held {
		t.held = false
		t.line.running.Add(-1)
		t.line.turns.Release(1)
	}
}
