package serve

import (
	"errors"
	"io"
	"net"

	"golang.org/x/sync/semaphore"
)

// spoolChunk is how far the memory that an upload holds may run ahead of its bytes.
const spoolChunk = 64 << 10

// A spool reads a body, and can take in all the rest of it ahead of its reader. It keeps the bytes as
// they were sent, so a client that stalls holds only as much memory as it has paid for in traffic.
type spool struct {
	body   io.Reader
	chunks net.Buffers
	// held is the memory that it has taken from the budget.
	held int64
}

func (s *spool) Read(p []byte) (int, error) {
	if len(s.chunks) > 0 {
		n, _ := s.chunks.Read(p)
		return n, nil
	}
	return s.body.Read(p)
}

// fill reads to the end of the body. It does not wait for memory, since uploads that each held a
// part and waited for more would wait for each other.
func (s *spool) fill(budget *semaphore.Weighted) error {
	for budget.TryAcquire(spoolChunk) {
		s.held += spoolChunk
		chunk, filled := make([]byte, spoolChunk), 0
		var err error
		for filled < len(chunk) && err == nil {
			var n int
			n, err = s.body.Read(chunk[filled:])
			filled += n
		}
		s.chunks = append(s.chunks, chunk[:filled])
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return explainRead(err)
		}
	}
	return errBusy
}

// release gives the memory back, and may be called again.
func (s *spool) release(budget *semaphore.Weighted) {
	budget.Release(s.held)
	s.held, s.chunks = 0, nil
}
