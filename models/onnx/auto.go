package onnx

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tubular/tubular/geometry/cloud"
)

const (
	// shortestCall is about a GPU's round trip, in seconds. A call that the CPU ends sooner cannot gain.
	shortestCall = 0.001
	// patience is the seconds of longer calls after which a GPU is tried. Opening one and compiling its
	// shaders keeps a core busy for a while, which a shorter job would not win back.
	patience = 2
	// margin is how many times faster a GPU must be, so that a lucky timing does not win.
	margin = 1.5
	// Agreement is the most by which a GPU's answers may differ from the CPU's, relatively for values
	// above 1. WebGPU allows a sine to be wrong by 2⁻¹¹.
	Agreement = 1e-3
)

// A contest decides which calls of a session on the Auto device go to a GPU. The GPU is opened and
// timed in the background, while the CPU goes on with the work.
type contest struct {
	// enter opens the network on a GPU, or returns nil.
	enter func() *Session

	mutex sync.Mutex
	// rows have been run on the CPU. seconds is what they took, were all its cores at work.
	rows    int
	seconds float64
	// spent is the part of those seconds that went on calls above shortestCall.
	spent                 float64
	begun, failed, closed bool
	// gpu is set once it has given the CPU's answers. A call takes it latency, and perRow for each row.
	gpu             *Session
	latency, perRow float64
}

// record notes a batch that the CPU has run.
func (c *contest) record(rows int, seconds float64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.rows += rows
	c.seconds += seconds
}

func (c *contest) cpuSeconds(rows int) float64 {
	return float64(rows) * c.seconds / float64(max(c.rows, 1))
}

// winner returns the GPU's session if that is the faster for a call of so many rows, and else nil.
func (c *contest) winner(rows int) *Session {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.gpu == nil || c.failed || c.gpu.device.Lost() != nil {
		return nil
	}
	whole := rows - rows%c.gpu.pace.rows
	padded := whole
	if rows > whole {
		padded += c.gpu.pace.pad(rows - whole)
	}
	if margin*(c.latency+float64(padded)*c.perRow) > c.cpuSeconds(rows) {
		return nil
	}
	return c.gpu
}

// disqualify gives all further calls to the CPU, once the GPU has failed one, as it does when its memory runs out.
func (c *contest) disqualify() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.failed = true
}

// consider notes a call that the CPU has answered, and has the GPU try it once patience has run out.
func (c *contest) consider(outputs, inputs []cloud.Cloud) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	seconds := c.cpuSeconds(inputs[0].Len())
	if c.begun || seconds < shortestCall {
		return
	}
	c.spent += seconds
	if c.spent >= patience {
		c.begun = true
		rows := min(inputs[0].Len(), BlockRows)
		go c.try(repeated(outputs, rows), repeated(inputs, rows))
	}
}

func (c *contest) try(answers, inputs []cloud.Cloud) {
	gpu := c.enter()
	if gpu == nil {
		return
	}
	latency, agrees := timeCall(gpu, answers, inputs, lanes)
	full := 0.0
	if agrees {
		full, agrees = timeCall(gpu, answers, inputs, gpu.pace.rows)
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !agrees || c.closed {
		gpu.Close()
		return
	}
	c.gpu, c.latency, c.perRow = gpu, latency, full/float64(gpu.pace.rows)
}

// timeCall times the second of two calls, since the first also compiles and allocates.
func timeCall(s *Session, answers, inputs []cloud.Cloud, rows int) (seconds float64, agrees bool) {
	answers, inputs = repeated(answers, rows), repeated(inputs, rows)
	var outputs []cloud.Cloud
	for _, answer := range answers {
		outputs = append(outputs, cloud.New(rows, answer.Dim))
	}
	for range 2 {
		began := time.Now()
		if s.Run(outputs, inputs) != nil {
			return 0, false
		}
		seconds = time.Since(began).Seconds()
	}
	isClose := func(got, want float64) bool { return math.Abs(got-want) <= Agreement*max(1, math.Abs(want)) }
	return seconds, slices.EqualFunc(outputs, answers, func(got, want cloud.Cloud) bool {
		return slices.EqualFunc(got.Coords, want.Coords, isClose)
	})
}

// repeated copies so many rows of each cloud, starting again from the first as often as it must.
func repeated(clouds []cloud.Cloud, rows int) (copies []cloud.Cloud) {
	for _, from := range clouds {
		to := cloud.New(rows, from.Dim)
		for rest := to.Coords; len(rest) > 0; {
			rest = rest[copy(rest, from.Coords):]
		}
		copies = append(copies, to)
	}
	return copies
}

// close does not wait for a trial, which then closes its own session.
func (c *contest) close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.closed = true
	if c.gpu != nil {
		c.gpu.Close()
	}
}
