package onnx

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	ort "github.com/yalue/onnxruntime_go"
)

func appendCUDA(options *ort.SessionOptions) error {
	provider, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	defer func() { _ = provider.Destroy() }()
	// TF32 keeps ten bits of each product, too few for a denoiser at low noise. Convolutions
	// take the first plan of cuDNN's quickest heuristic, since a request waits for it.
	if err := provider.Update(map[string]string{"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"}); err != nil {
		return err
	}
	return options.AppendExecutionProviderCUDA(provider)
}

func (r Runtime) checkCUDA() error {
	// ONNX Runtime looks for the provider in its own folder.
	folder, _ := filepath.Split(r.Path)
	if _, err := os.Stat(folder + "libonnxruntime_providers_cuda.so"); folder != "" && err != nil {
		return errors.New("this ONNX Runtime has no CUDA provider; set " + LibraryVariable + " to a CUDA build, as docs/gpu.md shows")
	}
	return nil
}

func withoutPaths(err error) string {
	return regexp.MustCompile(`/\S*/`).ReplaceAllString(err.Error(), "")
}

// explainCUDA picks the cause out of ONNX Runtime's page of C++ signatures. It leaves out the paths
// and the host's name.
func explainCUDA(err error) error {
	message := withoutPaths(err)
	if found := regexp.MustCompile(`(\S+): cannot open shared object`).FindStringSubmatch(message); found != nil {
		return fmt.Errorf("the CUDA provider lacks %s; "+
			"install it as docs/gpu.md shows, and put its folder in LD_LIBRARY_PATH", found[1])
	}
	if cause := regexp.MustCompile(`\w+ failure \d+: [^;]*[^; ]`).FindString(message); cause != "" {
		message = cause
	}
	message, _, _ = strings.Cut(message, "\n")
	return fmt.Errorf("the CUDA provider cannot run (%s); "+
		"check that nvidia-smi shows a GPU with free memory and a driver for this CUDA version", message)
}
