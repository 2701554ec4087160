package pointfile

import "syscall"

// leastHugeBytes is two huge pages, so that one lies wholly within the memory wherever that starts.
const leastHugeBytes = 4 << 20

// askHugePages spares fresh memory a fault for every 4 kB, which would cost more than reading it from a file does.
func askHugePages(memory []byte) {
	if len(memory) >= leastHugeBytes {
		// It is only advice, which the kernel may not know.
		_ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE)
	}
}
