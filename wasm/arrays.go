//go:build js && wasm

package main

import (
	"syscall/js"
	"unsafe"
)

// Bulk data crosses the bridge as typed arrays, in one copy each.

type element interface{ byte | float32 | float64 }

func bytesOf[T element](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

func float32Array(values []float32) js.Value { return typedArray("Float32Array", bytesOf(values)) }
func float64Array(values []float64) js.Value { return typedArray("Float64Array", bytesOf(values)) }

func typedArray(kind string, content []byte) js.Value {
	bytes := js.Global().Get("Uint8Array").New(len(content))
	js.CopyBytesToJS(bytes, content)
	return js.Global().Get(kind).New(bytes.Get("buffer"))
}

// goSlice copies a typed array of T that fills its buffer.
func goSlice[T element](array js.Value) []T {
	values := make([]T, array.Length())
	js.CopyBytesToGo(bytesOf(values), js.Global().Get("Uint8Array").New(array.Get("buffer")))
	return values
}
