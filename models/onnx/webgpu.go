package onnx

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// webGPUMutex is held for every call that reaches the WebGPU provider. All its sessions share one
// device, queue and store of buffers, and ONNX Runtime only keeps apart the runs of one session.
var webGPUMutex sync.Mutex

// exclusively does some work that reaches the device's provider.
func (d Device) exclusively(work func() error) error {
	if d == WebGPU {
		webGPUMutex.Lock()
		defer webGPUMutex.Unlock()
	}
	return work()
}

func webGPUOptions() map[string]string {
	return map[string]string{
		// The adapter that FindAdapter names.
		"powerPreference": "high-performance",
		// Compiled shaders belong to the device, which would otherwise be freed when no network is open.
		"preserveDevice": "1",
		// Unless this is set, Dawn checks nothing, and would use a buffer that it failed to allocate.
		"validationMode": "basic",
	}
}

func appendWebGPU(options *ort.SessionOptions) error {
	silenceLibraries()
	return options.AppendExecutionProvider("WebGPU", webGPUOptions())
}

// An Adapter is what the WebGPU provider runs on.
type Adapter struct {
	Name string `json:"name"`
	// Software is set if it is, or may be, an imitation of a GPU on the CPU.
	Software bool `json:"software"`
}

// FindAdapter names the adapter that the WebGPU provider takes, or gives the cause and the cure if there is none.
var FindAdapter = sync.OnceValues(func() (Adapter, error) {
	silenceLibraries()
	candidates, err := listAdapters()
	if err != nil {
		return Adapter{}, err
	}
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	return chooseAdapter(candidates, countAccepted()), nil
})

func checkAdapter() error {
	_, err := FindAdapter()
	return err
}

// chooseAdapter takes candidates in Dawn's order. ONNX Runtime does not say which one it has, so
// the first is named alone only if Dawn has accepted them all.
func chooseAdapter(candidates []Adapter, accepted int) Adapter {
	// Dawn takes the first that it accepts, so it cannot pass more candidates than it has refused.
	possible := candidates[:len(candidates)-min(max(accepted, 1), len(candidates))+1]
	var names []string
	for _, adapter := range possible {
		names = append(names, adapter.Name)
	}
	return Adapter{Name: strings.Join(names, " or "), Software: possible[len(possible)-1].Software}
}

// countAccepted asks for an adapter beyond the last, and reads their number from the refusal.
// It is 0 with an ONNX Runtime that has no such option.
func countAccepted() int {
	options, err := CPU.sessionOptions()
	if err != nil {
		return 0
	}
	err = WebGPU.exclusively(func() error {
		defer func() { _ = options.Destroy() }()
		return options.AppendExecutionProvider("WebGPU", map[string]string{"adapterIndex": "1000"})
	})
	found := regexp.MustCompile(`Dawn enumerated (\d+)`).FindStringSubmatch(fmt.Sprint(err))
	if found == nil {
		return 0
	}
	count, _ := strconv.Atoi(found[1])
	return count
}

// explainWebGPU leaves out the C++ signature that comes before the cause.
func explainWebGPU(err error) error {
	message, _, _ := strings.Cut(withoutPaths(err), "\n")
	if strings.Contains(message, "not supported in this build") {
		return fmt.Errorf("this ONNX Runtime has no WebGPU provider; unset %s to use the one that comes with Tubular", LibraryVariable)
	}
	if _, cause, found := strings.CutLast(message, "was false. "); found {
		message = cause
	}
	return fmt.Errorf("the WebGPU provider cannot run (%s); update the graphics driver", strings.TrimSpace(message))
}
