package fidelity

import (
	"context"
	"sync/atomic"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/holdout"
	"github.com/tubular/tubular/geometry/neighbours"
	"github.com/tubular/tubular/internal/parallel"
)

// A copy is so many times nearer to one training row than to any other (Yoon et al., "Diffusion
// Probabilistic Models Generalize when They Fail to Memorize").
const copyRatio = 3

// Originals are the training rows that a sample might copy.
type Originals struct {
	ruler ruler
	index *neighbours.Index
}

// NewOriginals indexes one or more rows. Twins count once, or a copy of one would be as near to the other.
func NewOriginals(training cloud.Cloud, labels Labels) *Originals {
	ruler := newRuler(training, labels)
	points := ruler.place(training)
	return &Originals{ruler, neighbours.New(points.Pick(holdout.ExactTwins(points).Firsts()))}
}

// CopyShare is the share of one or more rows that copy an original. Fresh rows have some too: 3⁻ᵈ of them
// where the data has d dimensions, and more where values repeat.
func (o *Originals) CopyShare(ctx context.Context, rows cloud.Cloud) (Estimate, error) {
	const chunk = 32
	points := o.ruler.place(rows)
	var copies atomic.Int64
	err := parallel.For(ctx, points.Len(), chunk, func(_, from, to int) {
		searcher := o.index.NewSearcher()
		for i := from; i < to; i++ {
			near := searcher.Nearest(points.At(i), 2)
			if near[0].Distance == 0 || copyRatio*near[0].Distance < near[len(near)-1].Distance {
				copies.Add(1)
			}
		}
	})
	return Share(int(copies.Load()), points.Len()), err
}
