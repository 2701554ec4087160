package onnx

import (
	"runtime"
	"slices"
	"sync"

	"github.com/tubular/tubular/geometry/cloud"
)

// turnRows is what one call may put into a batch before the next waiting call has its turn.
const turnRows = 32

// A batcher merges the calls that wait for one network into batches. The calls take turns, so a
// small one shares the next batch with a large one instead of waiting for its end. Nothing waits
// for a batch to fill: calls pile up only while every worker is busy.
type batcher struct {
	// run computes a batch. A worker, which is below the number given to newBatcher, is never in two runs at once.
	run       func(worker int, batch []piece) error
	batchRows int

	mutex   sync.Mutex
	waiting []*call
	idle    []int
}

// A call is one Session.Run. Of its rows, taken have gone into batches and finished have come out.
type call struct {
	// ports holds the inputs and then the outputs.
	ports                 []cloud.Cloud
	rows, taken, finished int
	err                   error
	done                  sync.WaitGroup
}

// A piece is the rows [from, to) of a call.
type piece struct {
	call     *call
	from, to int
	err      error
}

func newBatcher(workers, batchRows int, run func(worker int, batch []piece) error) *batcher {
	b := &batcher{run: run, batchRows: batchRows}
	for worker := range workers {
		b.idle = append(b.idle, worker)
	}
	return b
}

// do returns once all the rows of ports have been run.
func (b *batcher) do(ports []cloud.Cloud) error {
	c := &call{ports: ports, rows: ports[0].Len()}
	if c.rows == 0 {
		return nil
	}
	counted.calls.Add(1)
	c.done.Add(1)
	b.mutex.Lock()
	b.waiting = append(b.waiting, c)
	for rows := c.rows; rows > 0 && len(b.idle) > 0; rows -= b.batchRows {
		last := len(b.idle) - 1
		go b.work(b.idle[last])
		b.idle = b.idle[:last]
	}
	b.mutex.Unlock()
	c.done.Wait()
	return c.err
}

// work runs batches until no call waits.
func (b *batcher) work(worker int) {
	for batch := b.take(worker, nil); len(batch) > 0; batch = b.take(worker, batch[:0]) {
		b.runApartOnFailure(worker, batch)
		if b.finish(batch) {
			// The callers just woken would otherwise wait for this core, and miss the next batch.
			runtime.Gosched()
		}
	}
}

// take fills a batch from the waiting calls, in turns. With none, the worker becomes idle.
func (b *batcher) take(worker int, batch []piece) []piece {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.waiting) == 0 {
		b.idle = append(b.idle, worker)
	}
	for rows := 0; rows < b.batchRows && len(b.waiting) > 0; {
		c := b.waiting[0]
		share := min(c.rows-c.taken, b.batchRows-rows, turnRows)
		batch = append(batch, piece{call: c, from: c.taken, to: c.taken + share})
		rows, c.taken = rows+share, c.taken+share
		b.waiting = slices.Delete(b.waiting, 0, 1)
		if c.taken < c.rows {
			b.waiting = append(b.waiting, c)
		}
	}
	return batch
}

// runApartOnFailure keeps one client's rows, such as those that index outside a table, from failing another's.
func (b *batcher) runApartOnFailure(worker int, batch []piece) {
	if b.run(worker, batch) == nil {
		return
	}
	failed := map[*call]bool{}
	for i, p := range batch {
		if !failed[p.call] {
			batch[i].err = b.run(worker, batch[i:i+1])
			failed[p.call] = batch[i].err != nil
		}
	}
}

// finish wakes the callers whose last rows were in the batch, and reports whether there were any.
func (b *batcher) finish(batch []piece) (woke bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, p := range batch {
		if p.err != nil {
			p.call.err = p.err
		}
		p.call.finished += p.to - p.from
		if p.call.finished == p.call.rows {
			p.call.done.Done()
			woke = true
		}
	}
	return woke
}
