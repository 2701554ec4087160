package serve

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"
)

// chunkBytes is how much of an answer is held back. Until then a failure can still get its own status.
const chunkBytes = 256 << 10

// An outlet takes an answer to its client, and holds no turn while it waits for the client.
type outlet struct {
	response *echo.Response
	format   format
	buffer   []byte
	// began is when the computing did.
	began time.Time
}

func (o *outlet) setHeader(name, value string) { o.response.Header().Set(name, value) }

// spill sends the buffer if it is full.
func (o *outlet) spill(ctx context.Context) error {
	if len(o.buffer) < chunkBytes {
		return nil
	}
	return offTurn(ctx, o.flush)
}

// flush sends the start or the middle of an answer.
func (o *outlet) flush() error {
	if !o.response.Committed {
		// nginx would otherwise hold a stream back.
		o.setHeader("X-Accel-Buffering", "no")
	}
	if err := o.send(); err != nil {
		return err
	}
	return gone(http.NewResponseController(o.response.Writer).Flush())
}

// finish sends the end of an answer, which is usually all of it.
func (o *outlet) finish() error {
	if !o.response.Committed {
		o.setHeader("Content-Length", strconv.Itoa(len(o.buffer)))
		o.setHeader(timingHeader, "compute;dur="+strconv.FormatFloat(1000*time.Since(o.began).Seconds(), 'f', 3, 64))
	}
	return o.send()
}

func (o *outlet) send() error {
	if !o.response.Committed {
		o.setHeader("Content-Type", o.format.contentType())
	}
	_, err := o.response.Write(o.buffer)
	o.buffer = o.buffer[:0]
	return gone(err)
}

// gone takes any failure to write as the client's leaving.
func gone(err error) error {
	if err != nil {
		return context.Canceled
	}
	return nil
}

// abandon ends an answer that failed after its 200 was sent. A stream gets its error record. Anything
// else has its connection cut, and is no valid file even where a proxy hides that.
func (o *outlet) abandon(failure Error) {
	switch o.buffer = nil; o.format {
	case asNDJSON:
		record, _ := json.Marshal(ErrorRecord{"error", failure})
		o.buffer = append(record, '\n')
		_ = o.send()
		return
	case asCSV:
		o.buffer = fmt.Appendf(nil, "error: this table is incomplete (%s)\n", failure.Code)
		_ = o.flush()
	}
	_ = http.NewResponseController(o.response.Writer).SetWriteDeadline(time.Unix(1, 0))
}

func (f format) contentType() string {
	if f == asCSV {
		return "text/csv; charset=utf-8"
	}
	return string(f)
}
