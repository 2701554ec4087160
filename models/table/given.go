package table

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tubular/tubular/diffusion/masked"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
)

// leastChance is that under which ranges are taken as impossible together.
const leastChance = 1e-9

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
	var turned []quaternion
	if _, all := m.onBody(conditions); !all {
		conditions, turned = m.mirror(conditions)
	}
	conditions, err = m.narrow(cells, conditions)
	if err != nil {
		return nil, err
	}
	if own, all := m.onBody(conditions); all {
		source, err := m.body.(models.Conditional).Given(ctx, own)
		if err != nil {
			return nil, err
		}
		return conditioned{m, source.Samplers(), func(r models.Request) (*models.Sampler, error) { return m.fromBody(source, r, cells) }}, nil
	}
	if err := m.checkLabels(cells, conditions); err != nil {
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
	switch {
	case m.layout != nil:
		sample = turning(m.settled(sample, conditions), turned)
	case m.body != nil && m.body.Info().Geometry != nil && m.body.Info().Geometry.Radius != nil:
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
		own, whole, possible := cells.Possible(m.closed(c))
		if column := m.own.Types[c.Column]; !possible {
			steps := ""
			if column.Step > 0 && column.Type == schema.Number {
				steps = fmt.Sprintf(", in steps of %g", column.Step)
			}
			return nil, models.BadRequest("given", "cannot be met: %s runs from %s to %s%s", m.name(c.Column), column.Format(whole.Low), column.Format(whole.High), steps)
		}
		narrowed = append(narrowed, own)
	}
	return narrowed, nil
}

// checkLabels refuses labels that do not go together.
func (m *model) checkLabels(cells masked.Model, conditions []schema.Condition) error {
	row := slices.Repeat([]float64{math.NaN()}, m.Dimension)
	var earlier []string
	// Single labels come first, so that a list is held against them all.
	fewestFirst := func(a, b schema.Condition) int { return len(a.Labels) - len(b.Labels) }
	for _, c := range slices.SortedStableFunc(slices.Values(conditions), fewestFirst) {
		if c.Labels == nil {
			continue
		}
		labels, excluded := m.own.Types[c.Column].Labels, cells.Excluded(row, c.Column)
		if !slices.ContainsFunc(c.Labels, func(label int) bool { return !excluded[label] }) {
			var possible []string
			for label, text := range labels {
				if !excluded[label] {
					possible = append(possible, strconv.Quote(text))
				}
			}
			return models.BadRequest("given", "cannot be met: with %s, %s is one of %s", strings.Join(earlier, " and "), m.name(c.Column), strings.Join(possible, ", "))
		}
		if len(c.Labels) == 1 {
			row[c.Column] = float64(c.Labels[0])
			earlier = append(earlier, fmt.Sprintf("%s=%q", m.name(c.Column), labels[c.Labels[0]]))
		}
	}
	return nil
}
