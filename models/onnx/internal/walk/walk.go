// Package walk finds the parts of an ONNX file.
package walk

import (
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// All visits every message of type T within a message, however deep. It follows the schema,
// so no place where ONNX keeps tensors or nodes can be forgotten.
func All[T proto.Message](message proto.Message, visit func(T)) {
	if found, ok := message.(T); ok {
		visit(found)
	}
	message.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch {
		case field.Message() == nil:
		case field.IsList():
			for i := range value.List().Len() {
				All(value.List().Get(i).Message().Interface(), visit)
			}
		default:
			All(value.Message().Interface(), visit)
		}
		return true
	})
}
