//go:build js && wasm

package main

import "github.com/tubular/tubular/geometry/scene"

func init() {
	jobs["show"] = func(r request) error {
		table, err := readPoints(r.file, nil)
		if err != nil {
			return err
		}
		view, err := scene.New(table.Points)
		if err != nil {
			return err
		}
		return r.emit("cloud", map[string]any{"scene": view})
	}
}
