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

// Limits are in bytes.
type Limits struct {
	// Resident is the machine's memory, or its container's.
	Resident int64
	// Mapped is what ulimit -v and -d leave. They also count memory that is mapped and never touched.
	Mapped int64
}

// OfProcess returns the limits that were found on its first call.
var OfProcess = sync.OnceValue(func() Limits {
	limits := Limits{Resident: math.MaxInt64, Mapped: math.MaxInt64}
	for _, find := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup} {
		if limit, err := find(); err == nil && limit < uint64(limits.Resident) {
			limits.Resident = int64(limit)
		}
	}
	all, data := mappedSoFar()
	for resource, used := range map[int]int64{syscall.RLIMIT_AS: all, syscall.RLIMIT_DATA: data} {
		if limit := new(syscall.Rlimit); syscall.Getrlimit(resource, limit) == nil && limit.Cur < math.MaxInt64 {
			limits.Mapped = min(limits.Mapped, int64(limit.Cur)-used)
		}
	}
	return limits
})

// mappedSoFar is zero on a system without /proc.
func mappedSoFar() (all, data int64) {
	pages, _ := os.ReadFile("/proc/self/statm")
	var other int64
	_, _ = fmt.Sscan(string(pages), &all, &other, &other, &other, &other, &data)
	return all * int64(os.Getpagesize()), data * int64(os.Getpagesize())
}

// Reserving returns the limits that are left once so many bytes have been mapped.
func (l Limits) Reserving(bytes int64) Limits {
	l.Mapped -= bytes
	return l
}

// Room is the most that a job may take.
func (l Limits) Room() int64 { return max(0, min(l.Resident, l.Mapped)) }

// Check fails where a job needs more bytes than there is room for.
func (l Limits) Check(job string, bytes int64) error {
	if bytes <= l.Room() {
		return nil
	}
	return fmt.Errorf("%s needs about %d MB of memory, and there is room for %d MB; use less data, or allow more memory", job, (bytes+1e6-1)/1e6, l.Room()/1e6)
}

// Pace has the garbage collector work harder near the limit, where it would let the heap double.
// GOMEMLIMIT overrides it.
func (l Limits) Pace() {
	const least = 64 << 20
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(max(least, l.Room()/5*4))
	}
}
