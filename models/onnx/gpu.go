package onnx

import (
	"sync"
	"sync/atomic"
)

// A gpu is what the process knows of one of ONNX Runtime's GPU providers.
type gpu struct {
	title    string
	opening  sync.Once
	unusable error
	// trial stays open, to tell a lost device from a network that fails.
	trial *Session
	lost  atomic.Bool
}

var gpus = map[Device]*gpu{CUDA: {title: "CUDA"}, WebGPU: {title: "WebGPU"}}

func (d Device) gpu() *gpu { return gpus[d] }

func (d Device) open() error {
	library, err := LoadRuntime()
	if err != nil {
		return err
	}
	check, explain := library.checkCUDA, explainCUDA
	if d == WebGPU {
		check, explain = checkAdapter, explainWebGPU
	}
	if err := check(); err != nil {
		return err
	}
	trial, err := d.newTrial()
	if err != nil {
		return explain(err)
	}
	if err := runTrial(trial); err != nil {
		trial.Close()
		return explain(err)
	}
	d.gpu().trial = trial
	return nil
}

// blame returns the error of a failed run or, if the trial now fails too, marks the device as lost.
func (d Device) blame(err error) error {
	if !d.IsGPU() {
		return err
	}
	g := d.gpu()
	if d.Lost() == nil && d.Usable() == nil && runTrial(g.trial) != nil {
		g.lost.Store(true)
	}
	if lost := d.Lost(); lost != nil {
		return lost
	}
	return err
}
