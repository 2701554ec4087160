package models

import (
	"context"
	"errors"
	"fmt"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/internal/parallel"
)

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

// A Session runs one ONNX file. Several goroutines may use it at once.
type Session struct {
	session *ort.DynamicAdvancedSession
}

// blockRows is the number of rows that one core runs at a time. A block's activations stay in the
// core's cache, and the cores never wait for each other between layers.
const blockRows = 256

// NewSession loads the contents of an ONNX file.
func NewSession(onnx []byte, signature Signature) (*Session, error) {
	if _, err := LoadRuntime(); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1)); err != nil {
		return nil, err
	}
	inputs, outputs := signature.Names()
	if onnx, err = prune(onnx, outputs); err != nil {
		return nil, err
	}
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(onnx, inputs, outputs, options)
	if err != nil {
		return nil, err
	}
	return &Session{session}, nil
}

// Close frees the session.
func (s *Session) Close() { _ = s.session.Destroy() }

// Run fills outputs from inputs. There is a cloud for each port of the signature, with the port's
// width, and all have the same number of rows.
func (s *Session) Run(outputs, inputs []cloud.Cloud) error {
	failures := make([]error, parallel.Workers())
	_ = parallel.For(context.Background(), inputs[0].Len(), blockRows, func(worker, from, to int) {
		if failures[worker] == nil {
			failures[worker] = s.runBlock(outputs, inputs, from, to)
		}
	})
	for _, failure := range failures {
		if failure != nil {
			return fmt.Errorf("ONNX Runtime: %w", failure)
		}
	}
	return nil
}

func (s *Session) runBlock(outputs, inputs []cloud.Cloud, from, to int) error {
	ports := slices.Concat(inputs, outputs)
	values, buffers := make([]ort.Value, len(ports)), make([][]float32, len(ports))
	for p, port := range ports {
		buffers[p] = make([]float32, (to-from)*port.Dim)
		if p < len(inputs) {
			for i, v := range port.Slice(from, to).Coords {
				buffers[p][i] = float32(v)
			}
		}
		tensor, err := ort.NewTensor(ort.NewShape(int64(to-from), int64(port.Dim)), buffers[p])
		if err != nil {
			return err
		}
		defer func() { _ = tensor.Destroy() }()
		values[p] = tensor
	}
	if err := s.session.Run(values[:len(inputs)], values[len(inputs):]); err != nil {
		return err
	}
	for p, port := range outputs {
		block := port.Slice(from, to).Coords
		for i, v := range buffers[len(inputs)+p] {
			block[i] = float64(v)
		}
	}
	return nil
}
