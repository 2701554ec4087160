package conditional

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/parallel"
)

// attempt draws one row for each proposal, from its stream. A row is found if it meets the conditions, and has
// arrived if the network also agrees that the model has such a row.
func (p *pattern) attempt(
	ctx context.Context, proposals []*proposal, streams []*rand.Rand,
) (rows cloud.Cloud, found, arrived []bool, err error) {
	rows, found = cloud.New(len(streams), len(p.holds)), make([]bool, len(streams))
	x := cloud.New(len(streams), p.standard.Width())
	err = p.each(ctx, len(streams), func(d *drawer, i int) { found[i] = d.draw(rows.At(i), x.At(i), proposals[i], streams[i]) })
	if err != nil || p.field == nil {
		return rows, found, found, err
	}
	g := guide{p, proposals, make([]bool, len(streams))}
	first, last := p.sigmas[0], p.sigmas[len(p.sigmas)-1]
	p.chart.Noise(x, first*first-p.blur*p.blur, streams)
	x, err = p.chart.Descend(ctx, g, x, p.sigmas)
	if err != nil {
		return rows, nil, nil, err
	}
	offsets, err := g.steer(x, last, streams)
	if err != nil {
		return rows, nil, nil, err
	}
	x = p.moved(x, offsets)
	if err := g.checkTube(x, streams); err != nil {
		return rows, nil, nil, err
	}
	rows, arrived = p.rows(x), make([]bool, len(streams))
	for i, proposal := range proposals {
		found[i] = found[i] && proposal.finish(rows.At(i))
		arrived[i] = found[i] && !g.strayed[i]
	}
	return rows, found, arrived, nil
}

// checkTube marks the points that have ended off a model's shape, as one may that was held near the medial axis,
// where the flow stands still. Within the tube the denoiser is the projection, and a jog breaks the tie on that axis.
func (g guide) checkTube(x cloud.Cloud, streams []*rand.Rand) error {
	// The noise level, the jog and the longest offset that passes, as shares of the radius.
	const level, jog, mostOffset = 0.2, 0.05, 0.25
	if g.radius == 0 {
		return nil
	}
	x = x.Clone()
	g.chart.Noise(x, jog*jog*g.radius*g.radius/float64(x.Dim), streams)
	offsets, err := g.offsets(x, max(level*g.radius, g.sigmas[len(g.sigmas)-1]))
	if err != nil {
		return err
	}
	for i, offset := range offsets.Rows() {
		if floats.Norm(offset, 2) > mostOffset*g.radius {
			g.strayed[i] = true
		}
	}
	return nil
}

// each spreads work on n items over the cores.
func (m *Model) each(ctx context.Context, n int, work func(d *drawer, i int)) error {
	drawers := make([]*drawer, parallel.Workers())
	return parallel.For(ctx, n, 16, func(worker, from, to int) {
		if drawers[worker] == nil {
			drawers[worker] = m.newDrawer()
		}
		for i := from; i < to; i++ {
			work(drawers[worker], i)
		}
	})
}

// draw repeats the attempts that have not arrived, up to so many in all, and counts the rows that never did.
// Those hold their last find, or NaN.
func (p *pattern) draw(
	ctx context.Context, proposals []*proposal, streams []*rand.Rand, attempts int,
) (rows cloud.Cloud, stray int, err error) {
	rows = cloud.New(len(streams), len(p.holds))
	pending := make([]int, len(streams))
	for i := range pending {
		pending[i], rows.At(i)[0] = i, math.NaN()
	}
	for ; attempts > 0 && len(pending) > 0; attempts-- {
		drawn, found, arrived, err := p.attempt(ctx, pick(proposals, pending), pick(streams, pending))
		if err != nil {
			return rows, 0, err
		}
		var again []int
		for j, i := range pending {
			if found[j] {
				copy(rows.At(i), drawn.At(j))
			}
			if !arrived[j] {
				again = append(again, i)
			}
		}
		pending = again
	}
	return rows, len(pending), nil
}

func pick[T any](all []T, indices []int) []T {
	picked := make([]T, len(indices))
	for j, i := range indices {
		picked[j] = all[i]
	}
	return picked
}
