package pipeline

import (
	"cmp"
	"context"
	"time"

	"github.com/tubular/tubular/trainer"
)

const (
	usualTime, usualAutoencoderTime = time.Minute, 5 * time.Minute
	// A run aims to end by overrun × its time + grace, and promises five seconds more than that.
	overrun, grace = 1.25, 10 * time.Second
	// Exporting and calibrating are left a tenth of the time, and closingTime more.
	closingShare, closingTime = 10, 5 * time.Second
	// Judging the samples may take judgingTime of those five seconds.
	judgingTime = 3 * time.Second
	// Measuring may take a third of the time, and measuringTime more.
	measuringShare, measuringTime = 3, 4 * time.Second
	// However late a run is, a network gets a quarter of its time.
	leastTrainingShare = 4
)

// A budget is a number of steps, or else the time for one stage and the moment by which it must be done.
type budget struct {
	trainer.Budget
	// deadline is zero with steps, which repeat a run exactly.
	deadline time.Time
}

func (o Options) budget(usual time.Duration) budget {
	b := budget{Budget: trainer.Budget{Steps: o.Steps, Time: cmp.Or(o.Time, usual)}}
	if b.Steps == 0 {
		b.deadline = o.Began.Add(time.Duration(overrun*float64(b.Time)) + grace)
	}
	return b
}

// forTraining is what a network gets, with the seconds that it has had, once the work before it is done.
func (b budget) forTraining(had float64) trainer.Budget {
	if b.deadline.IsZero() {
		return b.Budget
	}
	left := time.Until(b.deadline) - b.Time/closingShare - closingTime
	possible := time.Duration(had*float64(time.Second)) + left
	return trainer.Budget{Time: max(min(b.Time, possible), b.Time/leastTrainingShare, 1)}
}

// forMeasuring ends when measuring has had its share.
func (b budget) forMeasuring(ctx context.Context) (context.Context, context.CancelFunc) {
	if b.deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, min(b.Time/measuringShare+measuringTime, time.Until(b.deadline)/measuringShare))
}

// inTwo gives a second stage its share of the time. Both keep all the steps.
func (b budget) inTwo(share float64) (first, second budget) {
	first, second = b, b
	second.Time = time.Duration(share*float64(b.Time)) + 1
	first.Time = max(b.Time-second.Time, 1)
	if !b.deadline.IsZero() {
		first.deadline = b.deadline.Add(-second.Time)
	}
	return first, second
}

// forJudging ends in time for the model to be written.
func (b budget) forJudging(ctx context.Context) (context.Context, context.CancelFunc) {
	if b.deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, b.deadline.Add(judgingTime))
}
