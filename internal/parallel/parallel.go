// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Workers is the number of goroutines that For uses at most.
func Workers() int { return runtime.GOMAXPROCS(0) }

// For calls work on consecutive ranges [from, to) of at most chunk items that cover [0, n).
// worker is below Workers() and is never in two calls at once, so it can index scratch memory.
// Once ctx is cancelled no further range starts, and For returns the context's error.
func For(ctx context.Context, n, chunk int, work func(worker, from, to int)) error {
	var next atomic.Int64
	run := func(worker int) {
		for ctx.Err() == nil {
			from := int(next.Add(int64(chunk))) - chunk
			if from >= n {
				return
			}
			work(worker, from, min(from+chunk, n))
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < min(Workers(), (n+chunk-1)/chunk); worker++ {
		group.Go(func() { run(worker) })
	}
	run(0)
	group.Wait()
	return ctx.Err()
}
