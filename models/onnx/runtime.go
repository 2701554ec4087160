package onnx

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// LibraryVariable is the environment variable that names an ONNX Runtime library to use in place
// of the one beside the program.
const LibraryVariable = "TUBULAR_ONNXRUNTIME"

// A Runtime is the loaded ONNX Runtime library.
type Runtime struct {
	Path    string `json:"path"`
	Version string `json:"version"`
}

// LoadRuntime loads ONNX Runtime, once for the process.
var LoadRuntime = sync.OnceValues(func() (Runtime, error) {
	path := libraryPath()
	// Microsoft's builds report their use over the network unless this is set before they load.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return Runtime{}, err
	}
	// Whatever use_tf32 says, a convolution retries with TF32 when cuDNN builds no other plan. This forbids it.
	if err := os.Setenv("NVIDIA_TF32_OVERRIDE", "0"); err != nil {
		return Runtime{}, err
	}
	ort.SetSharedLibraryPath(path)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return Runtime{}, fmt.Errorf("cannot load ONNX Runtime (%w); "+
			"run ./build.sh, or set %s to a library of version 1.24 or later", err, LibraryVariable)
	}
	return Runtime{Path: path, Version: ort.GetVersion()}, ort.DisableTelemetry()
})

func libraryPath() string {
	if path := os.Getenv(LibraryVariable); path != "" {
		return path
	}
	program, _ := os.Executable()
	if target, err := filepath.EvalSymlinks(program); err == nil {
		program = target
	}
	name := "libonnxruntime.so"
	if runtime.GOOS == "darwin" {
		name = "libonnxruntime.dylib"
	}
	return filepath.Join(filepath.Dir(program), name)
}
