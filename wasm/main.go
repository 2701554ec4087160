//go:build js && wasm

// Command wasm is the bridge between the site's worker and the geometry packages.
//
// It sets globalThis.tubular to {maxBytes, run}. run(job, bytes, options, emit) does one job on a
// file's bytes, calls emit(kind, json) for each thing that it finds on the way, and returns an
// error message or null. It blocks, so a page calls it in a worker, and cancels by ending that.
package main

import (
	"encoding/json"
	"fmt"
	"syscall/js"
)

func main() {
	js.Global().Set("tubular", map[string]any{
		"maxBytes": maxBytes,
		"run": js.FuncOf(func(_ js.Value, args []js.Value) any {
			if err := run(args[0].String(), args[1], args[2].String(), args[3]); err != nil {
				return err.Error()
			}
			return nil
		}),
	})
	select {}
}

func run(name string, bytes js.Value, options string, emit js.Value) error {
	work, known := jobs[name]
	if !known {
		return fmt.Errorf("there is no job %q", name)
	}
	r := request{file: make([]byte, bytes.Length())}
	js.CopyBytesToGo(r.file, bytes)
	r.emit = func(kind string, value any) error {
		encoded, err := json.Marshal(value)
		if err == nil {
			emit.Invoke(kind, string(encoded))
		}
		return err
	}
	if err := json.Unmarshal([]byte(options), &r.options); err != nil {
		return err
	}
	return work(r)
}
