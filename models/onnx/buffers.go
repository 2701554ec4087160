package onnx

import (
	ort "github.com/yalue/onnxruntime_go"
)

// buffers are one worker's float32 arrays, one for each port, kept from batch to batch.
type buffers struct {
	arrays [][]float32
	// views holds tensors over the arrays' first rows, for each number of rows met so far.
	views map[int][]ort.Value
}

// tensors returns a tensor of so many rows for each port. The arrays grow to the largest batch met.
func (b *buffers) tensors(ports []Port, rows int) ([]ort.Value, error) {
	if view := b.views[rows]; view != nil {
		return view, nil
	}
	if b.arrays == nil || len(b.arrays[0]) < rows*ports[0].Width {
		b.free()
		b.views = map[int][]ort.Value{}
		for _, port := range ports {
			b.arrays = append(b.arrays, make([]float32, rows*port.Width))
		}
	}
	for p, port := range ports {
		tensor, err := ort.NewTensor(ort.NewShape(int64(rows), int64(port.Width)), b.arrays[p])
		if err != nil {
			b.free()
			return nil, err
		}
		b.views[rows] = append(b.views[rows], tensor)
	}
	return b.views[rows], nil
}

func (b *buffers) free() {
	for _, view := range b.views {
		for _, tensor := range view {
			_ = tensor.Destroy()
		}
	}
	*b = buffers{}
}

// gather copies the batch's rows of port p into its array, and repeats the first row up to the
// padded size, since a network need not accept zeros.
func (b *buffers) gather(p int, batch []piece, rows int) {
	width := batch[0].call.ports[p].Dim
	rest := b.arrays[p][:rows*width]
	for _, piece := range batch {
		values := piece.call.ports[p].Slice(piece.from, piece.to).Coords
		for i, v := range values {
			rest[i] = float32(v)
		}
		rest = rest[len(values):]
	}
	for len(rest) > 0 {
		rest = rest[copy(rest, b.arrays[p][:width]):]
	}
}

// scatter copies the array of port p out to the batch's calls.
func (b *buffers) scatter(p int, batch []piece) {
	rest := b.arrays[p]
	for _, piece := range batch {
		values := piece.call.ports[p].Slice(piece.from, piece.to).Coords
		for i, v := range rest[:len(values)] {
			values[i] = float64(v)
		}
		rest = rest[len(values):]
	}
}
