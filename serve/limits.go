package serve

import (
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

// Capacity is how much one kind of work may take.
type Capacity struct {
	// Running requests may compute at once, and Waiting more are admitted.
	Running, Waiting int
	// Small, unless it is zero, gives small requests a line of their own, in which so many run at
	// once and Waiting more are admitted. They are many, so that their network calls fill batches.
	Small int
	// Memory is the bytes that the other requests may hold together.
	Memory int64
}

// DefaultLimits are those of `tubular serve`.
func DefaultLimits() Limits {
	cores := runtime.GOMAXPROCS(0)
	return Limits{
		Sizes:     defaultSizes(),
		Sampling:  Capacity{Running: 2 * cores, Waiting: 256, Small: max(256, 32*cores), Memory: 512 << 20},
		Measuring: Capacity{Running: 2, Waiting: 16, Memory: 512 << 20},
		Wait:      30 * time.Second, Work: 5 * time.Minute, Transfer: time.Minute,
	}
}
