//go:build js && wasm

package main

import (
	"context"

	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/wasm/internal/scene"
)

func init() { jobs["dimension"] = measureDimension }

// measureDimension does the work of `tubular dimension FILE`, and emits its JSON as "dimension".
// Before that, a table that has classes or columns of unlike units gets a picture of its own, as "overview".
func measureDimension(r request) error {
	var options source
	if err := r.decode(&options); err != nil {
		return err
	}
	cells, err := readTable(r.file, pointfile.Options{Columns: options.Columns, Cells: true}, "dimension")
	if err != nil {
		return err
	}
	data, err := dimension.Label(cells, "")
	if err != nil {
		return err
	}
	if data.Labels != nil || data.HasUnlikeUnits() {
		overview, err := scene.NewOverview(data.Table, data.Labels)
		if err != nil {
			return err
		}
		if err := r.emit("overview", overview); err != nil {
			return err
		}
	}
	result, err := data.Measure(context.Background(), dimension.Options{Progress: r.progress()})
	if err != nil {
		return err
	}
	return r.emit("dimension", struct {
		*dimension.Result
		pointfile.Account
		LabelColumn string `json:"label_column,omitempty"`
	}{result, data.Account, data.LabelColumn})
}
