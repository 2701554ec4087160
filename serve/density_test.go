package serve

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/tubular/tubular/plots/view"
)

func TestACrowdComputesASharedGridOnceAndOutlastsItsFirstClient(t *testing.T) {
	withCrowd(t, Capacity{Running: 2, Waiting: 16, Memory: 1 << 20}, func(c *crowd) {
		const clients = 10
		grid, finished := newSharedGrid(), make(chan *view.Density)
		var begun, answered atomic.Int64
		var leave []func()
		for range clients {
			leave = append(leave, c.send("client", largeCost, func(ctx context.Context) {
				if density, _ := grid.get(ctx, func() (*view.Density, error) {
					begun.Add(1)
					select {
					case density := <-finished:
						return density, nil
					case <-ctx.Done():
						return nil, ctx.Err()
					}
				}); density != nil {
					answered.Add(1)
				}
				_ = offTurn(ctx, func() error { return errSent })
			}))
		}
		if running, _ := c.queue.depth(); begun.Load() != 1 || running != 1 {
			t.Errorf("%d began to compute, and %d hold a turn", begun.Load(), running)
		}
		leave[5]()
		leave[0]()
		finished <- &view.Density{}
		if synctest.Wait(); begun.Load() != 2 || answered.Load() != clients-2 {
			t.Errorf("after two left, %d had begun to compute, and %d were answered", begun.Load(), answered.Load())
		}
	})
}
