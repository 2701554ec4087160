//go:build js && wasm

// Command wasm is the bridge between the site's worker and the geometry and diffusion packages.
//
// It sets globalThis.tubular to {maxBytes, run}. run(job, bytes, options, emit) does one job, calls
// emit(kind, json, arrays) for each thing that it finds on the way, and returns an error message
// or null. It blocks, so a page calls it in a worker, and cancels by ending that.
package main

import (
	"fmt"
	"runtime"
	"syscall/js"
	"time"

	"github.com/tubular/tubular/wasm/internal/slimjson"
)

const progressPeriod = 50 * time.Millisecond

// The browser stops to collect its own garbage each time that the memory grows, and Go does so each time that its heap
// doubles. A ballast that is never touched, and so takes no real memory, makes both rare.
const ballastBytes = 12 << 20

// jobs holds what the page can ask for. Each view's file adds its own.
var jobs = map[string]func(request) error{}

func main() {
	ballast := make([]byte, ballastBytes)
	defer runtime.KeepAlive(ballast)
	js.Global().Set("tubular", map[string]any{
		"maxBytes": maxBytes,
		"run": js.FuncOf(func(_ js.Value, args []js.Value) any {
			if err := run(args[0].String(), args[1], args[2], args[3]); err != nil {
				return err.Error()
			}
			return nil
		}),
	})
	select {}
}

func run(name string, bytes, options, listener js.Value) error {
	work, known := jobs[name]
	if !known {
		return fmt.Errorf("there is no job %q", name)
	}
	return work(request{file: goSlice[byte](bytes), options: options, listener: listener})
}

// request is one job's input, and its way back to the page.
type request struct {
	file     []byte
	options  js.Value
	listener js.Value
}

// emit sends a finding to the page.
func (r request) emit(kind string, value any) error { return r.emitArrays(kind, value, nil) }

// emitArrays sends a finding that is an object, with typed arrays as further fields of it.
func (r request) emitArrays(kind string, value any, arrays map[string]js.Value) error {
	encoded, err := slimjson.Marshal(value)
	if err != nil {
		return err
	}
	fields := map[string]any{}
	for name, array := range arrays {
		fields[name] = array
	}
	r.listener.Invoke(kind, encoded, fields)
	return nil
}

// progress returns a function that emits "progress", a few times a second.
func (r request) progress() func(stage string, done float64) {
	var last time.Time
	return func(stage string, done float64) {
		if time.Since(last) >= progressPeriod {
			last = time.Now()
			_ = r.emit("progress", map[string]any{"stage": stage, "done": done})
		}
	}
}
