package table

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tubular/tubular/diffusion/masked"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
)

const (
	// Ranges whose chance is under leastChance are taken as impossible together.
	leastChance = 1e-9
	// So is a label beside others, if its chance is under rareLabel and under half a training row's.
	rareLabel = 0.01
)

// A conditioned model has its own sampler, and is otherwise the whole one.
type conditioned struct {
	models.Model
	samplers   []string
	newSampler func(models.Request) (*models.Sampler, error)
}

func (c conditioned) Samplers() []string { return c.samplers }

func (c conditioned) NewSampler(request models.Request) (*models.Sampler, error) {
	return c.newSampler(request)
}

func (m *model) Given(ctx context.Context, conditions []schema.Condition) (models.Model, error) {
	cells, err := m.masked()
	if err != nil || len(conditions) == 0 {
		return m, err
	}
	if conditions, err = m.narrow(cells, conditions); err != nil {
		return nil, err
	}
	if own, all := m.onBody(conditions); all {
		source, err := m.body.(models.Conditional).Given(ctx, own)
		if err != nil {
			return nil, err
		}
		return conditioned{m, source.Samplers(), func(r models.Request) (*models.Sampler, error) { return m.fromBody(source, r, cells) }}, nil
	}
	if err := m.checkLabels(ctx, cells, conditions); err != nil {
		return nil, err
	}
	query, err := cells.Ask(ctx, conditions)
	if err != nil {
		return nil, err
	}
	if query.Chance < leastChance {
		return nil, models.BadRequest("given", "cannot be met: no row is like that; each condition is possible alone, so widen or drop one")
	}
	sample, calls := draw(query.Sample), query.Calls()
	if m.body != nil && m.body.Info().Geometry != nil && m.body.Info().Geometry.Radius != nil {
		sample, calls = m.polished(sample, conditions), calls+1
	}
	return conditioned{m, []string{maskedSampler}, func(r models.Request) (*models.Sampler, error) { return m.byCells(r, calls, sample) }}, nil
}

// onBody gives the conditions in the body's own columns, and reports whether it can meet them all.
func (m *model) onBody(conditions []schema.Condition) (own []schema.Condition, all bool) {
	for _, c := range conditions {
		if c.Column = slices.Index(m.own.BodyColumns, c.Column); c.Column >= 0 {
			own = append(own, c)
		}
	}
	_, answers := m.body.(models.Conditional)
	return own, answers && len(own) == len(conditions)
}

func (m *model) name(column int) string {
	return m.Schema().Name(column)
}

func (m *model) narrow(cells masked.Model, conditions []schema.Condition) (narrowed []schema.Condition, _ error) {
	for _, c := range conditions {
		own, whole, possible := cells.Possible(c)
		if column := m.own.Types[c.Column]; !possible {
			steps := ""
			if column.Step > 0 && column.Type == schema.Number {
				steps = fmt.Sprintf(", in steps of %g", column.Step)
			}
			return nil, models.BadRequest("given", "cannot be met: %s runs from %s to %s%s", m.name(c.Column), written(column, whole.Low), written(column, whole.High), steps)
		}
		narrowed = append(narrowed, own)
	}
	return narrowed, nil
}

// checkLabels refuses labels that do not go together.
func (m *model) checkLabels(ctx context.Context, cells masked.Model, conditions []schema.Condition) error {
	row, rows := slices.Repeat([]float64{math.NaN()}, m.Dimension), float64(m.Training.Points)
	var earlier []string
	for _, c := range conditions {
		if len(c.Labels) != 1 {
			continue
		}
		chances, err := cells.LabelChances(ctx, row, c.Column)
		if err != nil {
			return err
		}
		labels, chosen := m.own.Types[c.Column].Labels, c.Labels[0]
		occurs := func(label int) bool { return earlier == nil || chances[label] >= min(rareLabel, 0.5/rows) }
		if !occurs(chosen) {
			var possible []string
			for label, text := range labels {
				if occurs(label) {
					possible = append(possible, fmt.Sprintf("%q", text))
				}
			}
			return models.BadRequest("given", "cannot be met: with %s, %s is one of %s", strings.Join(earlier, " and "), m.name(c.Column), strings.Join(possible, ", "))
		}
		row[c.Column], rows = float64(chosen), rows*chances[chosen]
		earlier = append(earlier, fmt.Sprintf("%s=%q", m.name(c.Column), labels[chosen]))
	}
	return nil
}

func written(column schema.Column, value float64) string {
	if column.Type == schema.Time {
		return time.Unix(int64(value), 0).UTC().Format(column.Layout)
	}
	return fmt.Sprint(value)
}
