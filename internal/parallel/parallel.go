// Package parallel spreads a loop over the processor's cores.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// cores keeps their number once MakeRoom has raised GOMAXPROCS past it.
var cores atomic.Int64

// Workers is the number of goroutines that For uses at most.
func Workers() int { return cmp.Or(int(cores.Load()), runtime.GOMAXPROCS(0)) }

// MakeRoom keeps threads free for other goroutines while so many calls of For run. Go has a goroutine
// that wakes wait 10 ms for each busy one ahead of it, where the system soon runs a thread that wakes.
func MakeRoom(loops int) {
	cores.Store(int64(Workers()))
	runtime.GOMAXPROCS((loops + 1) * Workers())
}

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
