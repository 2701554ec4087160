package serve

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
)

var smallCost, largeCost = cost{rows: 80, bytes: 1000}, cost{rows: 1e6, bytes: 1000}

// A crowd sends named requests to a queue, and notes in order which begin and which are refused.
type crowd struct {
	t      *testing.T
	queue  *queue
	mutex  sync.Mutex
	events []string
}

func (c *crowd) note(event string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.events = append(c.events, event)
}

// send starts a request, which does first and then works until leave is called.
func (c *crowd) send(name string, cost cost, first ...func(context.Context)) (leave func()) {
	ctx, cancel := context.WithCancel(c.t.Context())
	go func() {
		if errors.Is(c.queue.run(ctx, DefaultLimits(), cost, func(ctx context.Context) error {
			c.note(name)
			for _, step := range first {
				step(ctx)
			}
			<-ctx.Done()
			return nil
		}), errBusy) {
			c.note(name + " refused")
		}
	}()
	synctest.Wait()
	return func() { cancel(); synctest.Wait() }
}

func (c *crowd) expect(running, waiting int, events ...string) {
	c.t.Helper()
	synctest.Wait()
	if gotRunning, gotWaiting := c.queue.depth(); gotRunning != running || gotWaiting != waiting || !slices.Equal(c.events, events) {
		c.t.Errorf("%d run and %d wait after %q; want %d and %d after %q", gotRunning, gotWaiting, c.events, running, waiting, events)
	}
	c.events = nil
}

func withCrowd(t *testing.T, capacity Capacity, test func(*crowd)) {
	synctest.Test(t, func(t *testing.T) { test(&crowd{t: t, queue: newQueue(capacity)}) })
}

func TestSmallAndLargeRequestsDoNotWaitForEachOther(t *testing.T) {
	withCrowd(t, Capacity{Running: 1, Waiting: 1, Small: 2, Memory: 1 << 20}, func(c *crowd) {
		leaveLarge := c.send("A", largeCost)
		c.send("B", largeCost)
		c.send("C", largeCost)
		c.expect(1, 1, "A", "C refused")
		leaveSmall := c.send("a", smallCost)
		for _, name := range []string{"b", "c", "d"} {
			c.send(name, smallCost)
		}
		c.expect(3, 2, "a", "b", "d refused")
		leaveLarge()
		leaveSmall()
		c.expect(3, 0, "B", "c")
	})
}

func TestRequestsWaitForMemory(t *testing.T) {
	withCrowd(t, Capacity{Running: 4, Waiting: 4, Small: 1, Memory: 100 << 20}, func(c *crowd) {
		leaveFirst, giveUp := c.send("A", cost{bytes: 60 << 20}), c.send("B", cost{bytes: 60 << 20})
		leaveGiant := c.send("giant", cost{bytes: 1 << 40})
		c.send("C", cost{bytes: 30 << 20})
		c.send("a", smallCost)
		c.expect(2, 3, "A", "a")
		giveUp()
		leaveFirst()
		c.expect(2, 1, "giant")
		leaveGiant()
		c.expect(2, 0, "C")
	})
}

func TestASlowClientHoldsNoTurn(t *testing.T) {
	withCrowd(t, Capacity{Running: 1, Waiting: 2, Memory: 1 << 20}, func(c *crowd) {
		read := make(chan error)
		slowly := func(ctx context.Context) {
			if offTurn(ctx, func() error { return <-read }) == nil {
				c.note("again")
			}
		}
		leaveSlow := c.send("slow", largeCost, slowly, slowly)
		leaveNext := c.send("next", largeCost)
		read <- nil
		c.expect(1, 1, "slow", "next")
		leaveNext()
		c.expect(0, 1, "again")
		read <- errors.New("the client has left")
		leaveSlow()
		c.send("A", largeCost)
		c.send("B", largeCost)
		c.expect(1, 1, "A")
	})
}

func TestOnlySoManyRequestsAreBegun(t *testing.T) {
	withCrowd(t, Capacity{Running: 1, Waiting: 100, Memory: 1 << 20}, func(c *crowd) {
		for range 2 * begunPerTurn {
			c.send("begun", largeCost, func(ctx context.Context) {
				_ = offTurn(ctx, func() error { <-ctx.Done(); return ctx.Err() })
			})
		}
		c.expect(0, 2*begunPerTurn, slices.Repeat([]string{"begun"}, begunPerTurn)...)
	})
}
