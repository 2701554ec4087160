package exporter

import (
	"encoding/binary"
	"math"

	"github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes/float16"
)

// halveWeights stores as float16 each large array that loses nothing by it, and casts it back in the
// graph. ONNX Runtime folds the cast when it loads the file, so it still computes in float32.
func halveWeights(graph *protos.GraphProto) {
	const leastBytes = 4096
	var casts []*protos.NodeProto
	for _, array := range graph.Initializer {
		if array.DataType != int32(protos.TensorProto_FLOAT) || len(array.RawData) < leastBytes {
			continue
		}
		if halved, exact := toHalves(array.RawData); exact {
			casts = append(casts, &protos.NodeProto{
				OpType: "Cast", Input: []string{array.Name + "_half"}, Output: []string{array.Name},
				Attribute: []*protos.AttributeProto{{Name: "to", Type: protos.AttributeProto_INT, I: int64(protos.TensorProto_FLOAT)}},
			})
			array.Name, array.DataType, array.RawData = array.Name+"_half", int32(protos.TensorProto_FLOAT16), halved
		}
	}
	graph.Node = append(casts, graph.Node...)
}

func toHalves(singles []byte) (halves []byte, exact bool) {
	for ; len(singles) > 0; singles = singles[4:] {
		value := math.Float32frombits(binary.LittleEndian.Uint32(singles))
		half := float16.FromFloat32(value)
		if half.Float32() != value {
			return nil, false
		}
		halves = binary.LittleEndian.AppendUint16(halves, half.Bits())
	}
	return halves, true
}
