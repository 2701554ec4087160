package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/tubular/tubular/geometry/cloud"
)

// ErrRuntime is wrapped by a failure to run a network, which no input is to blame for.
var ErrRuntime = errors.New("ONNX Runtime")

// A Port is an input or output of an ONNX file: float32, of shape [batch, Width].
type Port struct {
	Name  string
	Width int
}

// A Signature lists an ONNX file's inputs and outputs.
type Signature struct {
	Inputs, Outputs []Port
}

// Names returns the names of the inputs and of the outputs.
func (s Signature) Names() (inputs, outputs []string) {
	for _, port := range s.Inputs {
		inputs = append(inputs, port.Name)
	}
	for _, port := range s.Outputs {
		outputs = append(outputs, port.Name)
	}
	return inputs, outputs
}

// A Session runs one ONNX file. Several goroutines may use it at once: their calls are merged into
// batches, and on the CPU a row's answer is the same to the bit in whatever batch it runs.
type Session struct {
	// device is never Auto. A session on that runs on the CPU, and has a contest.
	device  Device
	contest *contest
	network network
	pace    pace
	// ports holds the inputs and then the outputs.
	ports    []Port
	batcher  *batcher
	buffers  []buffers
	unrolled unrolled

	mutex sync.Mutex
	// loaded holds ONNX Runtime's session under the largest size of batch, or one for each size if the pace says so.
	loaded map[int]*ort.DynamicAdvancedSession
}

// NewSession checks and loads the contents of an ONNX file.
func (d Device) NewSession(file []byte, signature Signature) (*Session, error) {
	n, err := prepare(file, signature)
	if err != nil {
		return nil, err
	}
	if d != Auto {
		return d.start(n, d.pace(n))
	}
	s, err := CPU.start(n, CPU.pace(n))
	if err != nil {
		return nil, err
	}
	s.contest = &contest{enter: func() *Session {
		device := d.Best()
		if !device.IsGPU() {
			return nil
		}
		// Where the GPU cannot load the network, the CPU simply keeps it.
		gpu, _ := device.start(n, device.pace(n))
		return gpu
	}}
	return s, nil
}

func (d Device) start(n network, p pace) (*Session, error) {
	s := &Session{
		device: d, network: n, pace: p, ports: slices.Concat(n.Inputs, n.Outputs),
		buffers: make([]buffers, p.workers), loaded: map[int]*ort.DynamicAdvancedSession{},
	}
	s.batcher = newBatcher(p.workers, p.rows, s.runBatch)
	if _, err := s.loadedFor(p.rows); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Session) loadedFor(rows int) (*ort.DynamicAdvancedSession, error) {
	if !s.pace.separate {
		rows = s.pace.rows
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.loaded[rows] == nil {
		session, err := s.device.load(s.network)
		if err != nil {
			return nil, err
		}
		s.loaded[rows] = session
	}
	return s.loaded[rows], nil
}

// Close frees the session.
func (s *Session) Close() {
	if s.contest != nil {
		s.contest.close()
	}
	if s.unrolled.session != nil {
		s.unrolled.session.Close()
	}
	for worker := range s.buffers {
		s.buffers[worker].free()
	}
	for _, session := range s.loaded {
		_ = s.device.exclusively(session.Destroy)
	}
}

// route returns the session that takes a call of so many rows.
func (s *Session) route(rows int) *Session {
	if s.contest == nil {
		return s
	}
	return cmp.Or(s.contest.winner(rows), s)
}

// UsesGPU reports whether a large call would now run on a GPU.
func (s *Session) UsesGPU() bool { return s.route(gpuRows).device.IsGPU() }

// Run fills outputs from inputs. There is a cloud for each port of the signature, with the port's
// width, and all have the same number of rows.
func (s *Session) Run(outputs, inputs []cloud.Cloud) error {
	clouds := slices.Concat(inputs, outputs)
	fits := func(c cloud.Cloud, port Port) bool { return c.Dim == port.Width && c.Len() == clouds[0].Len() }
	if !slices.EqualFunc(clouds, s.ports, fits) {
		return fmt.Errorf("the network takes and gives equally many rows of %v", s.ports)
	}
	if gpu := s.route(clouds[0].Len()); gpu != s {
		if gpu.Run(outputs, inputs) == nil {
			return nil
		}
		s.contest.disqualify()
	}
	if err := s.batcher.do(clouds); err != nil {
		return s.device.blame(err)
	}
	if s.contest != nil {
		s.contest.consider(outputs, inputs)
	}
	return nil
}

func (s *Session) runBatch(worker int, batch []piece) error {
	if err := s.device.Lost(); err != nil {
		return err
	}
	rows, buffers, inputs, began := 0, &s.buffers[worker], len(s.network.Inputs), time.Now()
	for _, piece := range batch {
		rows += piece.to - piece.from
	}
	counted.batches.Add(1)
	counted.rows.Add(uint64(rows))
	rows = s.pace.pad(rows)
	tensors, err := buffers.tensors(s.ports, rows)
	if err != nil {
		return err
	}
	for p := range inputs {
		buffers.gather(p, batch, rows)
	}
	if err := s.compute(tensors[:inputs], tensors[inputs:], rows); err != nil {
		return fmt.Errorf("%w: %w", ErrRuntime, err)
	}
	for p := inputs; p < len(s.ports); p++ {
		buffers.scatter(p, batch)
	}
	// Smaller batches cost more for each row, and would flatter the GPU.
	if s.contest != nil && rows == s.pace.rows {
		s.contest.record(rows, time.Since(began).Seconds()/float64(s.pace.workers))
	}
	return nil
}

func (s *Session) compute(inputs, outputs []ort.Value, rows int) error {
	session, err := s.loadedFor(rows)
	if err != nil {
		return err
	}
	return s.device.exclusively(func() error { return session.Run(inputs, outputs) })
}
