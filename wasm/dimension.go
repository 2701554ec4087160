//go:build js && wasm

package main

import (
	"context"

	"github.com/tubular/tubular/geometry/dimension"
	"github.com/tubular/tubular/geometry/pointfile"
)

func init() { jobs["dimension"] = measureDimension }

// measureDimension does the work of `tubular dimension FILE`, and emits its JSON as "dimension". Under the option
// local it then emits "local", whose array "dimensions" has one for each of the file's rows, or NaN for a row with a gap.
func measureDimension(r request) error {
	var options struct {
		Columns []string
		Labels  string
		Local   bool
	}
	if err := r.decode(&options); err != nil {
		return err
	}
	cells, err := readTable(r.file, pointfile.Options{Columns: options.Columns, Cells: true}, "dimension")
	if err != nil {
		return err
	}
	data, err := dimension.Label(cells, options.Labels)
	if err != nil {
		return err
	}
	ctx, progress := context.Background(), dimension.Options{Progress: r.progress()}
	result, err := data.Measure(ctx, progress)
	if err != nil {
		return err
	}
	err = r.emit("dimension", struct {
		*dimension.Result
		pointfile.Account
		LabelColumn string `json:"label_column,omitempty"`
	}{result, data.Account, data.LabelColumn})
	if err != nil || !options.Local {
		return err
	}
	locals, err := result.PerRow(ctx, progress)
	if err != nil {
		return err
	}
	var dimensions []float32
	for _, local := range data.InFileRows(locals).Coords {
		dimensions = append(dimensions, float32(local))
	}
	return r.emitArrays("local", struct{}{}, map[string][]float32{"dimensions": dimensions})
}
