package pipeline

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/models"
)

// A ConditionalReport scores some columns given the others, in nats a row.
type ConditionalReport struct {
	Points        int      `json:"points"`
	Given         []string `json:"given"`
	NLL           float64  `json:"nll"`
	NLLError      *float64 `json:"nll_stderr"`
	LogLikelihood float64  `json:"log_likelihood"`
	// Impossible counts the rows to which the model gives no chance at all. The mean leaves them out.
	Impossible int    `json:"impossible_rows,omitempty"`
	Seed       uint64 `json:"seed"`
}

func (r ConditionalReport) String() string {
	var lines models.Lines
	lines.Estimate("NLL", r.NLL, r.NLLError, "of the other columns given %s, in nats a row, over %d rows", strings.Join(r.Given, ", "), r.Points)
	if r.Impossible > 0 {
		lines.Add("impossible\t%d\tmore rows have no chance under the model, and are left out of that", r.Impossible)
	}
	return lines.String()
}

// score gives the kind's own figures or, with columns given, those of the others.
func (o EvaluateOptions) score(ctx context.Context, m models.Model, points cloud.Cloud) (figures models.Evaluation, err error) {
	if len(o.Given) == 0 {
		figures, err = m.Evaluate(ctx, points, o.EvaluateOptions)
		if err != nil || !o.EachRow || figures.LogDensity != nil {
			return figures, err
		}
	}
	conditional, err := models.AsConditional(m)
	if err != nil {
		return figures, err
	}
	given, err := m.Schema().FindAll(o.Given)
	if err != nil {
		return figures, fmt.Errorf("--given: %w", err)
	}
	if len(given) == m.Info().Dimension {
		return figures, errors.New("--given names every column, which leaves none to score")
	}
	o.Progress("scoring the rows", 0)
	figures.LogDensity, err = conditional.LogConditional(ctx, m.Schema().Rows(points), given)
	if err != nil || len(given) == 0 {
		return figures, err
	}
	possible := slices.DeleteFunc(slices.Clone(figures.LogDensity), func(v float64) bool { return math.IsInf(v, -1) })
	if len(possible) == 0 {
		return figures, fmt.Errorf("the model gives no row of %s any chance; check its columns and their units", o.Name)
	}
	mean := stat.Mean(possible, nil)
	figures.Report = ConditionalReport{
		Points: len(possible), Given: o.Given, NLL: -mean, NLLError: models.StandardError(possible), LogLikelihood: mean,
		Impossible: points.Len() - len(possible), Seed: o.Seed,
	}
	return figures, nil
}
