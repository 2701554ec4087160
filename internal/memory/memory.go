// Package memory finds how much memory this process may take, so that a job that would be killed
// for more can be refused by its size.
package memory

import (
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"sync"
	"syscall"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Room returns the bytes that a job may take: the least of the machine's memory, its container's,
// and what ulimit -v and -d left at the first call.
var Room = sync.OnceValue(func() int64 {
	room := int64(math.MaxInt64)
	for _, find := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := find(); err == nil && limit < uint64(room) {
			room = int64(limit)
		}
	}
	all, data := mappedSoFar()
	for resource, used := range map[int]int64{syscall.RLIMIT_AS: all, syscall.RLIMIT_DATA: data} {
		if limit := new(syscall.Rlimit); syscall.Getrlimit(resource, limit) == nil && limit.Cur < math.MaxInt64 {
			// These limits also count threads' stacks and the heap's gaps, which are never touched.
			room = min(room, max(0, int64(limit.Cur)-used)/5*3)
		}
	}
	return room
})

// mappedSoFar is zero on a system without /proc.
func mappedSoFar() (all, data int64) {
	pages, _ := os.ReadFile("/proc/self/statm")
	var other int64
	_, _ = fmt.Sscan(string(pages), &all, &other, &other, &other, &other, &data)
	return all * int64(os.Getpagesize()), data * int64(os.Getpagesize())
}

// Check fails where a job needs more bytes than there is room for.
func Check(job string, bytes int64) error {
	if bytes <= Room() {
		return nil
	}
	return fmt.Errorf("%s needs about %d MB of memory, and there is room for %d MB; use less data, or allow more memory", job, (bytes+1e6-1)/1e6, Room()/1e6)
}

// Pace has the garbage collector work harder near the limit, where it would let the heap double.
// GOMEMLIMIT overrides it.
func Pace() {
	const least = 64 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(least, Room()/5*4))
	}
}
