package models

import "github.com/tubular/tubular/models/onnx"

// These names of package onnx are part of this package's own interface.
type (
	Device    = onnx.Device
	Port      = onnx.Port
	Runtime   = onnx.Runtime
	Session   = onnx.Session
	Signature = onnx.Signature
)

const LibraryVariable = onnx.LibraryVariable

var (
	CPU         = onnx.CPU
	ErrCPUBuild = onnx.ErrCPUBuild
	ErrRuntime  = onnx.ErrRuntime
	LoadRuntime = onnx.LoadRuntime
	OpenDevice  = onnx.OpenDevice
	ReadStats   = onnx.ReadStats
)
