package onnx

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/parallel"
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
	session *ort.DynamicAdvancedSession
	// ports holds the inputs and then the outputs.
	ports   []Port
	inputs  int
	pad     func(rows int) int
	batcher *batcher
	buffers []buffers
}

// A pace is how a device likes its work.
type pace struct {
	// workers is the number of batches that run at once.
	workers int
	// rows bounds a batch, and is halved for a wide network until no port has more than values numbers.
	rows, values int
	// pad gives the size at which a batch of so many rows runs.
	pad func(rows int) int
}

const (
	// BlockRows is the most rows that one core runs at a time. A block's activations stay in the
	// core's cache, and the cores never wait for each other between layers.
	BlockRows = 256
	// ONNX Runtime rounds what is left over from a full vector in another way, so batches are whole vectors.
	lanes = 16
)

func (d Device) pace() pace {
	if d.Name == cuda.Name {
		// One batch is copied while another is computed. cuDNN plans afresh for each size, so sizes are few.
		return pace{2, 16384, 1 << 22, func(rows int) int { return max(lanes, 1<<bits.Len(uint(rows-1))) }}
	}
	return pace{parallel.Workers(), BlockRows, 1 << 18, func(rows int) int { return (rows + lanes - 1) / lanes * lanes }}
}

// NewSession checks and loads the contents of an ONNX file.
func (d Device) NewSession(file []byte, signature Signature) (*Session, error) {
	file, err := prepare(file, signature)
	if err != nil {
		return nil, err
	}
	options, err := d.sessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	inputs, outputs := signature.Names()
	s := &Session{ports: slices.Concat(signature.Inputs, signature.Outputs), inputs: len(inputs)}
	if s.session, err = ort.NewDynamicAdvancedSessionWithONNXData(file, inputs, outputs, options); err != nil {
		return nil, err
	}
	s.setPace(d.pace())
	return s, nil
}

func (s *Session) setPace(p pace) {
	for _, port := range s.ports {
		for p.rows > lanes && p.rows*port.Width > p.values {
			p.rows /= 2
		}
	}
	s.pad, s.batcher, s.buffers = p.pad, newBatcher(p.workers, p.rows, s.runBatch), make([]buffers, p.workers)
}

func (d Device) sessionOptions() (*ort.SessionOptions, error) {
	if _, err := LoadRuntime(); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	// Left to guess the format, ONNX Runtime could take the checked bytes for a file of its own format.
	err = errors.Join(options.AddSessionConfigEntry("session.load_model_format", "ONNX"),
		options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1))
	if err == nil && d.Name == cuda.Name {
		err = appendCUDA(options)
	}
	if err != nil {
		_ = options.Destroy()
		return nil, err
	}
	return options, nil
}

// Close frees the session.
func (s *Session) Close() {
	for worker := range s.buffers {
		s.buffers[worker].free()
	}
	_ = s.session.Destroy()
}

// Run fills outputs from inputs. There is a cloud for each port of the signature, with the port's
// width, and all have the same number of rows.
func (s *Session) Run(outputs, inputs []cloud.Cloud) error {
	clouds := slices.Concat(inputs, outputs)
	if !slices.EqualFunc(clouds, s.ports, func(c cloud.Cloud, port Port) bool { return c.Dim == port.Width && c.Len() == clouds[0].Len() }) {
		return fmt.Errorf("the network takes and gives equally many rows of %v", s.ports)
	}
	return s.batcher.do(clouds)
}

func (s *Session) runBatch(worker int, batch []piece) error {
	rows, buffers := 0, &s.buffers[worker]
	for _, piece := range batch {
		rows += piece.to - piece.from
	}
	counted.batches.Add(1)
	counted.rows.Add(uint64(rows))
	rows = s.pad(rows)
	tensors, err := buffers.tensors(s.ports, rows)
	if err != nil {
		return err
	}
	for p := range s.inputs {
		buffers.gather(p, batch, rows)
	}
	if err := s.session.Run(tensors[:s.inputs], tensors[s.inputs:]); err != nil {
		return fmt.Errorf("%w: %w", ErrRuntime, err)
	}
	for p := s.inputs; p < len(s.ports); p++ {
		buffers.scatter(p, batch)
	}
	return nil
}
