// Package table is the model of a table as it is, with labels, bounds and gaps: a masked diffusion over its
// cells. Columns that are a point cloud or curved data may have a model of their own, the body.
package table

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/tubular/tubular/diffusion/masked"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/geometry/space"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx"
)

const (
	// Kind is the name of the kind in a manifest, and Format the first that has it.
	Kind, Format = "table", 2
	// EncodingFile holds the masked.Encoding, and NetworkFile the network.
	EncodingFile, NetworkFile = "encoding.json", "cells.onnx"
	// cellCost is that of one column's features and law, in one call.
	cellCost models.Cost = 2e-7
)

func init() {
	models.Register(models.Registration{Kinds: []string{Kind}, Files: []string{EncodingFile, NetworkFile}, Open: open})
}

// Details are the kind's own fields of a manifest.
type Details struct {
	Types []schema.Column `json:"types"`
	// Body is a flat or curved model of the BodyColumns, without a format or files of its own.
	Body        *models.Manifest `json:"body,omitempty"`
	BodyColumns []int            `json:"body_columns,omitempty"`
}

type model struct {
	*models.Folder
	own    Details
	body   models.Scorer
	masked func() (masked.Model, error)
	// layout is that of a curved body's columns, or nil.
	layout *space.Layout
}

func open(folder *models.Folder) (models.Model, error) {
	m := &model{Folder: folder}
	m.masked = sync.OnceValues(m.readMasked)
	if err := folder.ReadDetails(&m.own, EncodingFile, NetworkFile); err != nil {
		return nil, err
	}
	if len(m.own.Types) != m.Dimension {
		return nil, errors.New("it needs a type for each column")
	}
	if m.own.Body == nil {
		return m, nil
	}
	body, err := m.Nested(*m.own.Body, "body").Open()
	if err != nil {
		return nil, err
	}
	m.body, _ = body.(models.Scorer)
	isNumber := func(column int) bool {
		return column >= 0 && column < m.Dimension && m.own.Types[column].Type == schema.Number
	}
	if m.body == nil || m.own.Body.Dimension != len(m.own.BodyColumns) || slices.ContainsFunc(m.own.BodyColumns, func(c int) bool { return !isNumber(c) }) {
		return nil, errors.New("its body is not a diffusion on some of its columns")
	}
	if curved := m.body.Schema().Curved; curved != nil {
		m.layout = new(curved.Layout())
	}
	return m, nil
}

// Signature is that of NetworkFile.
func Signature(encoding *masked.Encoding) onnx.Signature {
	return onnx.Signature{
		Inputs:  []onnx.Port{{Name: "features", Width: encoding.Features()}},
		Outputs: []onnx.Port{{Name: "laws", Width: encoding.Outputs()}},
	}
}

func (m *model) readMasked() (masked.Model, error) {
	encoding := &masked.Encoding{Columns: m.own.Types}
	err := json.Unmarshal(m.File(EncodingFile), encoding)
	if err == nil {
		err = encoding.Prepare()
	}
	if err != nil {
		return masked.Model{}, fmt.Errorf("%s is damaged: %w", m.Path(EncodingFile), err)
	}
	signature := Signature(encoding)
	network := func(outputs, features cloud.Cloud) error {
		session, err := m.Session(NetworkFile, signature)
		if err != nil {
			return err
		}
		return session.Run([]cloud.Cloud{outputs}, []cloud.Cloud{features})
	}
	return masked.Model{Encoding: encoding, Network: network}, nil
}

func (m *model) Schema() schema.Schema {
	return schema.Schema{Dimension: m.Dimension, Columns: m.Columns, Types: m.own.Types}
}

func (m *model) Body() models.Scorer { return m.body }

func (m *model) BodyRows(rows cloud.Cloud) cloud.Cloud {
	own, _ := BodyRows(rows, m.own.BodyColumns)
	return own
}

func (m *model) Networks() map[string]onnx.Signature {
	networks := map[string]onnx.Signature{}
	if cells, err := m.masked(); err == nil {
		networks[NetworkFile] = Signature(cells.Encoding)
	}
	if m.body != nil {
		maps.Copy(networks, m.body.Networks())
	}
	return networks
}

func (m *model) CallCost() models.Cost {
	return m.NetworkCost(m.Training.Weights) + models.Cost(m.Dimension)*cellCost
}

func (m *model) Complete(ctx context.Context, rows cloud.Cloud, draws int, seed uint64, first int) (cloud.Cloud, error) {
	cells, err := m.masked()
	if err != nil {
		return cloud.Cloud{}, err
	}
	asked, err := m.asLearned(ctx, rows)
	if err != nil {
		return cloud.Cloud{}, err
	}
	drawn, err := cells.Complete(ctx, asked, draws, seed, first)
	if err != nil {
		return drawn, err
	}
	m.settle(drawn, func(i, column int) bool { return math.IsNaN(rows.At(i / draws)[column]) })
	m.restoreSigns(drawn, rows, draws)
	return drawn, nil
}

func (m *model) Impute(ctx context.Context, rows cloud.Cloud) (cloud.Cloud, error) {
	cells, err := m.masked()
	if err != nil {
		return cloud.Cloud{}, err
	}
	asked, err := m.asLearned(ctx, rows)
	if err != nil {
		return cloud.Cloud{}, err
	}
	filled, err := cells.Impute(ctx, asked)
	if err != nil {
		return filled, err
	}
	m.settle(filled, func(i, column int) bool { return math.IsNaN(rows.At(i)[column]) })
	m.restoreSigns(filled, rows, 1)
	return filled, m.centreQuaternions(ctx, filled, rows)
}

func (m *model) LogConditional(ctx context.Context, rows cloud.Cloud, given []int) ([]float64, error) {
	cells, err := m.masked()
	if err != nil {
		return nil, err
	}
	rows, err = m.asLearned(ctx, rows)
	if err != nil {
		return nil, err
	}
	return cells.LogConditional(ctx, rows, given)
}

func (m *model) DensityMethod() (models.DensityMethod, error) { return models.Exact, nil }

func (m *model) DensityCost(int) models.Cost { return models.Cost(m.Dimension) * m.CallCost() }

func (m *model) LogDensities(ctx context.Context, rows cloud.Cloud, _ int, _ uint64) (models.Densities, error) {
	logDensity, err := m.LogConditional(ctx, rows, nil)
	return models.Densities{LogDensity: logDensity}, err
}

// A Summary adds the columns' types, and the body's summary.
type Summary struct {
	models.Summary
	Types []schema.Column `json:"types"`
	Body  fmt.Stringer    `json:"body,omitempty"`
}

func (m *model) Summary() fmt.Stringer {
	summary := Summary{Summary: m.Summarise(), Types: m.own.Types}
	if m.body != nil {
		summary.Body = m.body.Summary()
	}
	return summary
}

func (s Summary) String() string {
	if s.Body == nil {
		return s.Summary.String()
	}
	return s.Summary.String() + s.Body.String()
}
