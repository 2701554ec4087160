package onnx

import (
	"math/bits"

	"github.com/tubular/tubular/internal/parallel"
)

const (
	// BlockRows is the most rows that one core runs at a time. A block's activations stay in the
	// core's cache, and the cores never wait for each other between layers.
	BlockRows = 256
	// blockValues bounds a block's widest tensor, for the same reason.
	blockValues = 1 << 18
	// ONNX Runtime rounds what is left over from a full vector in another way, so batches are whole vectors.
	lanes = 16
	// An imported convolutional network whose bytes times its row's numbers pass heavyRow takes milliseconds
	// a row. Its rows run one at a time, since batches would gain nothing, and padding them would cost much.
	heavyRow = 1 << 32

	// gpuRows is the most rows that a GPU runs at a time. A convolution takes a workgroup for each
	// row, and a dispatch may have 65,535 along an axis.
	gpuRows = 1 << 15
	// gpuValues bounds a tensor on a GPU to 32 MiB. That is a quarter of what every WebGPU device can
	// bind, and the largest size of which ONNX Runtime keeps many buffers for reuse.
	gpuValues = 1 << 23
	// unknownWidening is how much wider than its ports a network is taken to be, if its shapes are not known.
	unknownWidening = 64
)

// A pace is how a device likes its work.
type pace struct {
	// workers is the number of batches that run at once, and rows the most in each.
	workers, rows int
	// pad gives the size at which a batch of so many rows runs.
	pad func(rows int) int
	// separate gives each size its own session of ONNX Runtime.
	separate bool
}

func (d Device) pace(n network) pace {
	widest := n.widest
	if widest == 0 && (d.IsGPU() || n.convolves) {
		widest = unknownWidening * n.widestPort()
	}
	if !d.IsGPU() {
		return cpuPace(n, max(widest, n.widestPort()))
	}
	// One batch is filled while another is computed. Sizes are few, so buffers are reused, and they are
	// multiples of four, for which WebGPU's shaders are the same at every size.
	p := pace{workers: 2, rows: fit(gpuRows, widest, gpuValues)}
	p.pad = func(rows int) int { return max(lanes, 1<<bits.Len(uint(rows-1))) }
	if d == CUDA && n.convolves {
		// Each convolution keeps cuDNN's plan for its last size only. Sizes are fewer still, since each costs a session.
		p.separate = true
		p.pad = func(rows int) int {
			size := p.rows
			for size/4 >= max(rows, lanes) {
				size /= 4
			}
			return size
		}
	}
	return p
}

func cpuPace(n network, widest int) pace {
	if n.widest == 0 && n.convolves && len(n.file)*n.widestPort() > heavyRow {
		return pace{workers: parallel.Workers(), rows: 1, pad: func(rows int) int { return rows }}
	}
	wholeVectors := func(rows int) int { return (rows + lanes - 1) / lanes * lanes }
	return pace{workers: parallel.Workers(), rows: fit(BlockRows, widest, blockValues), pad: wholeVectors}
}

// GPURowsOf is how many rows of so many numbers are worth gathering for a GPU: at most 16 MiB of them.
func GPURowsOf(width int) int { return fit(gpuRows, width, 1<<21) }

// fit halves a number of rows until they hold at most so many values.
func fit(rows, width, values int) int {
	for rows > lanes && rows*width > values {
		rows /= 2
	}
	return rows
}
