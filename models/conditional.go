package models

import (
	"context"
	"fmt"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

// A Giver samples under conditions.
type Giver interface {
	Model
	// Given returns the model of the rows that meet all the conditions, at most one for a column. Its
	// samplers know nothing else of them, and it shares this model's sessions. A condition that
	// cannot be met is a *RequestError of the Param "given", which says what is possible.
	Given(ctx context.Context, conditions []schema.Condition) (Model, error)
}

// A Conditional answers questions about some columns, given others. Its methods take and give rows in the
// model's own columns, in which NaN is a gap.
type Conditional interface {
	Giver
	// Complete returns so many copies of each row, one after another, with the gaps drawn given the
	// other cells. Row i counts as number first + i, and its draws depend only on that and the seed.
	Complete(ctx context.Context, rows cloud.Cloud, draws int, seed uint64, first int) (cloud.Cloud, error)
	// Impute returns the rows with the best single value in each gap: a number's mean, rounded as
	// its column is, and the likeliest label. A mean that lies between modes gives way to one of them.
	Impute(ctx context.Context, rows cloud.Cloud) (cloud.Cloud, error)
	// LogConditional gives, for each row, the log-density of its other cells given those in the listed
	// columns, which may be none. Gaps are left out. A label or a rounded number has a probability.
	LogConditional(ctx context.Context, rows cloud.Cloud, given []int) ([]float64, error)
}

// AsGiver fails for a model that neither is a Conditional nor has classes.
func AsGiver(m Model) (Giver, error) {
	if giver, ok := m.(Giver); ok && m.Schema().Classes > 0 {
		return giver, nil
	}
	if _, ok := m.(Coder); ok {
		return nil, fmt.Errorf("%s was trained without labels, so answers no conditions; train it on subfolders, or with --labels", m.Info().Name)
	}
	return AsConditional(m)
}

// AsConditional fails for a model that fills no gaps.
func AsConditional(m Model) (Conditional, error) {
	if conditional, ok := m.(Conditional); ok {
		return conditional, nil
	}
	return nil, fmt.Errorf("%s is a model of kind %s, which neither fills gaps nor scores some columns given others", m.Info().Name, m.Info().Kind)
}
