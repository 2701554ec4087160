package serve

import (
	"time"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/internal/parallel"
	"github.com/tubular/tubular/models"
)

// Limits bound what one request, and all of them together, can cost.
type Limits struct {
	Sizes

	Sampling, Measuring Capacity
	// Uploads is the bytes that long bodies may hold together while they arrive and wait for their turn.
	Uploads int64
	// Wait is the longest time in a queue, Work the longest computation, and Transfer the longest
	// time that a body may take to travel.
	Wait, Work, Transfer time.Duration
}

// arrival is the longest that a body may take to be read, with time to wait for its client's other uploads.
func (l Limits) arrival() time.Duration { return 2*l.Wait + l.Transfer }

// Longest is the most time that a request can take, and so the most that a server needs to stop.
func (l Limits) Longest() time.Duration { return l.arrival() + l.Work + l.Transfer }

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
	cores := parallel.Workers()
	return Limits{
		Sizes:     defaultSizes(),
		Sampling:  Capacity{Running: 2 * cores, Waiting: 256, Small: max(256, 32*cores), Memory: 512 << 20},
		Measuring: Capacity{Running: 2, Waiting: 16, Memory: 512 << 20},
		Uploads:   512 << 20,
		Wait:      30 * time.Second, Work: 5 * time.Minute, Transfer: time.Minute,
	}
}

// OwnerLimits are for a server whose one client is the program that started it. They bound only its memory.
func OwnerLimits() Limits {
	const (
		never      = 366 * 24 * time.Hour
		mostValues = pointfile.DefaultMaxValues
	)
	limits := DefaultLimits()
	limits.Sizes = Sizes{
		FileBytes: 8 << 30, Points: mostValues, Columns: pointfile.MaxColumns, Pixels: mostValues, Values: mostValues,
		Evaluations: 1 << 50, Cost: models.Cost(never.Seconds()),
	}
	limits.Measuring.Waiting = limits.Sampling.Waiting
	limits.Uploads = 2 * limits.FileBytes
	limits.Wait, limits.Work, limits.Transfer = never, never, never
	return limits
}
