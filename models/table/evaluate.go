package table

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/models"
)

// A Report is in nats a row, in the columns' own units. Labels and rounded numbers count by their probabilities.
type Report struct {
	Points   int      `json:"points"`
	NLL      float64  `json:"nll"`
	NLLError *float64 `json:"nll_stderr"`
	Seed     uint64   `json:"seed"`
}

// Evaluate gives a body's own figures, where there is one, on the rows that have all its columns.
// A curved body's log-density is NaN for the other rows.
func (m *model) Evaluate(ctx context.Context, rows cloud.Cloud, options models.EvaluateOptions) (none models.Evaluation, _ error) {
	if m.body != nil {
		own, kept := BodyRows(rows, m.own.BodyColumns)
		if len(kept) == 0 {
			return none, errors.New("every row lacks one of the model's coordinates")
		}
		points, err := m.body.Schema().Points(&pointfile.Table{Points: own})
		if err != nil {
			return none, err
		}
		figures, err := m.body.Evaluate(ctx, points, options)
		if figures.LogDensity != nil {
			ofKept := figures.LogDensity
			figures.LogDensity = slices.Repeat([]float64{math.NaN()}, rows.Len())
			for k, i := range kept {
				figures.LogDensity[i] = ofKept[k]
			}
		}
		return figures, err
	}
	logDensity, err := m.LogConditional(ctx, rows, nil)
	if err != nil {
		return none, err
	}
	report := Report{rows.Len(), -stat.Mean(logDensity, nil), models.StandardError(logDensity), options.Seed}
	return models.Evaluation{Report: report, LogDensity: logDensity}, nil
}

func (r Report) String() string {
	var lines models.Lines
	lines.Estimate("NLL", r.NLL, r.NLLError, "exact, in nats a row, over %d rows", r.Points)
	return lines.String()
}

// BodyRows gives the listed columns of the rows that have them all, and those rows' numbers.
func BodyRows(rows cloud.Cloud, columns []int) (own cloud.Cloud, kept []int) {
	own.Dim = len(columns)
	cells := make([]float64, len(columns))
	for i := range rows.Len() {
		for k, column := range columns {
			cells[k] = rows.At(i)[column]
		}
		if !floats.HasNaN(cells) {
			own.Coords, kept = append(own.Coords, cells...), append(kept, i)
		}
	}
	return own, kept
}
