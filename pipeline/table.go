package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tubular/tubular/diffusion/masked"
	"github.com/tubular/tubular/exporter"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/holdout"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/table"
	"github.com/tubular/tubular/trainer"
)

const (
	// MostTableColumns bounds a row's cost, which is a call for each column, and grows with them too.
	MostTableColumns = 256
	// A body gets two thirds of the time. It takes all of a budget of steps, and the other columns half as many.
	bodyTimeShare, cellsStepShare = 2.0 / 3, 2
)

// Table is the recipe of a masked diffusion over a table's cells, the kind table. In the table's rows, a
// label is its index, a time is seconds, and a gap is NaN.
type Table struct {
	Types []schema.Column
	// Body, unless nil, is the Flat or Riemannian recipe of the BodyColumns, which are a point cloud or curved data.
	Body        Recipe
	BodyColumns []int
}

func (t Table) complete() (_ Recipe, err error) {
	if len(t.Types) > MostTableColumns {
		return nil, fmt.Errorf("the table has %d columns, and the kind table takes at most %d; pick some with --columns", len(t.Types), MostTableColumns)
	}
	switch t.Body.(type) {
	case nil:
		t.BodyColumns = nil
		return t, nil
	case Flat, Riemannian:
	default:
		return nil, errors.New("a table's body is a Flat or a Riemannian recipe")
	}
	notNumber := func(column int) bool {
		return column < 0 || column >= len(t.Types) || t.Types[column].Type != schema.Number
	}
	if len(t.BodyColumns) == 0 || slices.ContainsFunc(t.BodyColumns, notNumber) {
		return nil, errors.New("a table's body needs some of its columns of numbers")
	}
	t.Body, err = t.Body.complete()
	return t, err
}

func (t Table) stages() []any {
	return []any{[]any{t.Types, t.BodyColumns}, []any{fmt.Sprintf("%T", t.Body), t.Body}}
}

func (t Table) read(data *dataset) error {
	if len(t.Types) != data.Points.Dim {
		return fmt.Errorf("the recipe has %d types for %d columns", len(t.Types), data.Points.Dim)
	}
	for k, value := range data.Points.Coords {
		column := t.Types[k%len(t.Types)]
		isNoLabel := column.Type == schema.Label && (value < 0 || value >= float64(len(column.Labels)) || value > math.Floor(value))
		if isNoLabel || math.Abs(value) > 1e150 {
			return fmt.Errorf("%s holds %g, which column %d cannot", data.Where(k/len(t.Types)), value, k%len(t.Types)+1)
		}
	}
	return nil
}

func (t Table) learn(ctx context.Context, r *run, data dataset) (*trained, error) {
	if data.shape != nil {
		return nil, errors.New("a known shape is no table; leave out --kind")
	}
	own, second := table.Details{Types: t.Types, BodyColumns: t.BodyColumns}, r.stage
	var body dataset
	rows := data.Points
	if t.Body != nil {
		body = t.bodyOf(data)
		if err := body.checkSize(); err != nil {
			return nil, fmt.Errorf("the rows that have all their coordinates: %w", err)
		}
		layout, err := t.layoutOf(body)
		if err != nil {
			return nil, err
		}
		t.Types = t.withTurns(layout)
		own.Types, rows = t.Types, table.WithUsualSigns(rows, layout, t.BodyColumns)
		r.stage, second = r.stage.inTwo(bodyTimeShare)
		r.stage.Steps = (r.stage.Steps + 1) / cellsStepShare
	}
	model, err := t.learnCells(ctx, r, data, rows)
	if err != nil {
		return nil, err
	}
	if t.Body != nil {
		r.stage, r.groups = second, holdout.Groups{}
		inner, err := t.Body.learn(ctx, r, body)
		if err != nil {
			return nil, err
		}
		inner.manifest.Format = 0
		own.Body, model.manifest.Geometry = &inner.manifest, inner.manifest.Geometry
		maps.Copy(model.files, inner.files)
		model.absorbed = inner.absorbed
	}
	err = model.manifest.SetDetails(own)
	return model, err
}

// layoutOf is that of a curved body's columns, or nil.
func (t Table) layoutOf(body dataset) (*space.Layout, error) {
	curved, isCurved := t.Body.(Riemannian)
	if !isCurved {
		return nil, nil
	}
	manifold, err := curved.Space()
	if err != nil {
		return nil, err
	}
	columns, err := schema.OnSpace(body.Table, manifold, curved.Angles)
	if err != nil {
		return nil, err
	}
	return new(columns.Curved.Layout()), nil
}

// withTurns gives the types, with the period of each of a curved body's angles.
func (t Table) withTurns(layout *space.Layout) []schema.Column {
	if layout == nil {
		return t.Types
	}
	types := slices.Clone(t.Types)
	for k, extent := range layout.Extents {
		if extent.Periodic {
			types[t.BodyColumns[k]] = schema.Column{Type: schema.Number, Source: types[t.BodyColumns[k]].Source, Turn: extent.High - extent.Low}
		}
	}
	return types
}

// bodyOf is the body's columns of the rows that have them all.
func (t Table) bodyOf(data dataset) dataset {
	points, kept := table.BodyRows(data.Points, t.BodyColumns)
	body := &pointfile.Table{Points: points}
	for _, column := range t.BodyColumns {
		if data.Columns != nil {
			body.Columns = append(body.Columns, data.Columns[column])
		}
	}
	body.Used = body.Columns
	for k := 0; k < len(kept) && data.Groups != nil; k++ {
		body.Groups = append(body.Groups, data.Groups[kept[k]])
	}
	return dataset{Table: body}
}

// learnCells is the first stage, on the data's rows. A resumed run that is past it only exports it again.
func (t Table) learnCells(ctx context.Context, r *run, data dataset, rows cloud.Cloud) (*trained, error) {
	if data.Groups == nil && holdout.RepeatByChance(rows) {
		// Copied records make equal rows likely too, so chance is judged again without them.
		copies := schema.Copies(rows, t.Types)
		if copies.Reason == "" || holdout.RepeatByChance(rows.Pick(copies.Firsts())) {
			r.groups = copies
		}
	}
	training, heldOut, err := r.split(ctx, data, rows, t.Body != nil)
	if err != nil {
		return nil, err
	}
	r.Progress("fitting the columns", 0)
	fitted, err := masked.Fit(ctx, t.Types, training, t.BodyColumns, r.groups.Repeats())
	if err != nil {
		return nil, err
	}
	network := trainer.Table{Fitted: fitted, Rows: r.groups.Count}
	finished, err := r.fitStage(ctx, 0, network.Job(heldOut), t.Body != nil)
	if err != nil {
		return nil, err
	}
	contents, difference, err := exporter.Export(exporter.Spec{
		Network: network.Network, Weights: finished.Best, Signature: table.Signature(fitted.Encoding),
		Examples: func(random *rand.Rand, n int) []cloud.Cloud {
			return []cloud.Cloud{fitted.Training(n, random).Features}
		},
	})
	if err != nil {
		return nil, err
	}
	model := &trained{files: map[string][]byte{table.NetworkFile: contents}}
	if model.files[table.EncodingFile], err = json.Marshal(fitted.Encoding); err != nil {
		return nil, err
	}
	model.manifest, err = r.describe(table.Kind, data, finished, models.Training{Network: "mlp", ExportError: difference}, nil)
	model.manifest.Format = table.Format
	return model, err
}
