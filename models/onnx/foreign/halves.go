package foreign

import (
	"encoding/binary"
	"math"

	"github.com/gomlx/compute-onnx/support/protos"
	"github.com/gomlx/compute/dtypes/bfloat16"
	"github.com/gomlx/compute/dtypes/float16"

	"github.com/tubular/tubular/models/onnx/internal/walk"
)

const (
	float     = int32(protos.TensorProto_FLOAT)
	double    = int32(protos.TensorProto_DOUBLE)
	half      = int32(protos.TensorProto_FLOAT16)
	brainHalf = int32(protos.TensorProto_BFLOAT16)
	long      = int32(protos.TensorProto_INT64)
	boolean   = int32(protos.TensorProto_BOOL)
)

// widened is float32 for both 16-bit floats, and any other type as it is.
func widened(dataType int32) int32 {
	if dataType == half || dataType == brainHalf {
		return float
	}
	return dataType
}

// widenHalves makes a file compute in float32 where it had 16 bits. A CPU lacks most kernels for those, and
// their rounding would be multiplied by σ where a network predicts noise.
func widenHalves(file *protos.ModelProto) {
	walk.All(file, func(tensor *protos.TensorProto) {
		if widened(tensor.DataType) == tensor.DataType {
			return
		}
		singles := make([]byte, 0, 2*len(tensor.RawData))
		add := func(bits uint16) {
			value := float16.FromBits(bits).Float32()
			if tensor.DataType == brainHalf {
				value = bfloat16.FromBits(bits).Float32()
			}
			singles = binary.LittleEndian.AppendUint32(singles, math.Float32bits(value))
		}
		for rest := tensor.RawData; len(rest) >= 2; rest = rest[2:] {
			add(binary.LittleEndian.Uint16(rest))
		}
		for _, bits := range tensor.Int32Data {
			add(uint16(bits))
		}
		tensor.DataType, tensor.RawData, tensor.Int32Data = float, singles, nil
	})
	walk.All(file, func(tensor *protos.TypeProto_Tensor) { tensor.ElemType = widened(tensor.ElemType) })
	walk.All(file, func(attribute *protos.AttributeProto) {
		if attribute.Type == protos.AttributeProto_INT && (attribute.Name == "to" || attribute.Name == "dtype") {
			attribute.I = int64(widened(int32(attribute.I)))
		}
	})
}
