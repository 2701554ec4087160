package onnx

import (
	"errors"

	ort "github.com/yalue/onnxruntime_go"
)

// load hands a network to the device's provider, with some of ONNX Runtime's switches turned on.
func (d Device) load(n network, switches ...string) (session *ort.DynamicAdvancedSession, err error) {
	inputs, outputs := n.Names()
	err = d.exclusively(func() error {
		if err := d.Lost(); err != nil {
			return err
		}
		options, err := d.sessionOptions()
		if err != nil {
			return err
		}
		defer func() { _ = options.Destroy() }()
		for _, name := range switches {
			if err := options.AddSessionConfigEntry(name, "1"); err != nil {
				return err
			}
		}
		session, err = ort.NewDynamicAdvancedSessionWithONNXData(n.file, inputs, outputs, options)
		return err
	})
	return session, err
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
		options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1), d.appendProvider(options))
	if err != nil {
		_ = options.Destroy()
		return nil, err
	}
	return options, nil
}

func (d Device) appendProvider(options *ort.SessionOptions) error {
	switch d {
	case CUDA:
		return appendCUDA(options)
	case WebGPU:
		return appendWebGPU(options)
	}
	return nil
}

// CheckPlacement fails if the GPU would leave any node of an ONNX file, taken as it is, to the CPU.
func (d Device) CheckPlacement(file []byte, signature Signature) error {
	if err := Check(file, signature); err != nil {
		return err
	}
	session, err := d.load(network{Signature: signature, file: file}, "session.disable_cpu_ep_fallback")
	if err != nil {
		return err
	}
	return d.exclusively(session.Destroy)
}
