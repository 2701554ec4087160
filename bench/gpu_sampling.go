package main

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/shape"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

const manySamples = 1_000_000

// sample times the default samplers once they are warm, from the seed to rows in the host's memory.
func (b gpuBench) sample(ctx context.Context) error {
	torus, err := shape.Parse(loadShape)
	if err != nil {
		return err
	}
	var peer struct {
		Device            string
		Seconds, Distance float64
	}
	n := b.size(onnx.CPU, manySamples)
	if _, err := runPeer(ctx, &peer, "gpu.py", readyFolder(loadModel), strconv.Itoa(n)); err != nil {
		return err
	}
	peerRate := float64(n) / peer.Seconds
	printHeader("Model", "Sampling on", "Samples", "Samples a second", "Over the CPU", "Over PyTorch", "Mean distance from the shape")
	printRow(loadModel, "PyTorch, "+peer.Device, n, peerRate, "", "", peer.Distance)
	for _, job := range []struct {
		model string
		n     int
	}{{loadModel, manySamples}, {"fashion", manySamples / 20}, {"earthquakes", manySamples / 20}} {
		var cpuRate float64
		for _, device := range b.devices {
			samples, seconds, err := timeSampling(ctx, job.model, device, b.size(device, job.n))
			if err != nil {
				return err
			}
			rate := float64(samples.Len()) / seconds
			if device == onnx.CPU {
				cpuRate = rate
			}
			var overPeer, distance any = "", ""
			if job.model == loadModel {
				overPeer, distance = rate/peerRate, meanDistance(samples, torus)
			}
			printRow(job.model, device.Name, samples.Len(), rate, rate/cpuRate, overPeer, distance)
		}
	}
	return nil
}

func meanDistance(samples cloud.Cloud, known shape.Known) (mean float64) {
	distance := fromShape(known)
	for _, sample := range samples.Rows() {
		mean += distance(sample) / float64(samples.Len())
	}
	return mean
}

func timeSampling(ctx context.Context, name string, device onnx.Device, n int) (samples cloud.Cloud, seconds float64, err error) {
	model, err := models.OpenReady(name)
	if err != nil {
		return samples, 0, err
	}
	defer model.Close()
	model.Info().Device = device
	sampler, err := model.NewSampler(models.Request{})
	if err != nil {
		return samples, 0, err
	}
	if _, err := sampler.Sample(ctx, 0, min(n, sampler.BatchRows())); err != nil {
		return samples, 0, err
	}
	began := time.Now()
	samples, err = sampler.Sample(ctx, 1, n)
	return samples, time.Since(began).Seconds(), err
}

// command times whole processes, which shows what opening a GPU costs, and whether auto ever loses to the CPU.
func (b gpuBench) command(ctx context.Context) error {
	dir, err := workFolder("gpu")
	if err != nil {
		return err
	}
	output := filepath.Join(dir, "samples.npy")
	defer func() { _ = os.Remove(output) }()
	printHeader("`tubular sample` on", "Samples", "Seconds")
	for _, n := range []int{1000, manySamples, 10 * manySamples} {
		for _, device := range append(b.devices, onnx.Auto) {
			if device.IsSoftware() && n > 1000 {
				continue
			}
			size := b.size(device, n)
			took, err := runTubular(ctx, nil, "sample", loadModel, "-n", strconv.Itoa(size), "-o", output, "--device", device.Name)
			if err != nil {
				return err
			}
			printRow(device.Name, size, took.seconds)
		}
	}
	return nil
}
