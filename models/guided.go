package models

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/tubular/tubular/diffusion/conditional"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
)

const (
	// pilotRows plain samples tell how common a condition is, and what range a column has.
	pilotRows = 2048
	// Conditions that leastChance of the rows meet are answered by rejection, which is exact.
	leastChance = 0.125
)

// Guided is the Given, Complete and Impute of a diffusion in the space of its own rows. A kind embeds it.
type Guided struct {
	model Model
	// Conditioned prepares the model on its first call.
	Conditioned func() (*conditional.Model, error)
	pilot       func() (cloud.Cloud, error)
}

// NewGuided takes a model, and the function that prepares it for conditions.
func NewGuided(m Model, prepare func() (*conditional.Model, error)) Guided {
	pilot := func() (cloud.Cloud, error) {
		sampler, err := m.NewSampler(Request{})
		if err != nil {
			return cloud.Cloud{}, err
		}
		// All requests share the pilot, so none of them may cancel it.
		return sampler.Sample(context.Background(), 0, pilotRows)
	}
	return Guided{m, remembered(prepare), remembered(pilot)}
}

// remembered keeps a function's first success.
func remembered[T any](compute func() (T, error)) func() (T, error) {
	var lock sync.Mutex
	var known *T
	return func() (T, error) {
		lock.Lock()
		defer lock.Unlock()
		if known != nil {
			return *known, nil
		}
		value, err := compute()
		if err == nil {
			known = &value
		}
		return value, err
	}
}

// Complete implements Conditional.
func (g Guided) Complete(ctx context.Context, rows cloud.Cloud, draws int, seed uint64, first int) (cloud.Cloud, error) {
	m, err := g.Conditioned()
	if err != nil {
		return cloud.Cloud{}, err
	}
	return m.Complete(ctx, rows, draws, seed, first)
}

// Impute implements Conditional.
func (g Guided) Impute(ctx context.Context, rows cloud.Cloud) (cloud.Cloud, error) {
	m, err := g.Conditioned()
	if err != nil {
		return cloud.Cloud{}, err
	}
	return m.Impute(ctx, rows)
}

// Given implements Conditional.
func (g Guided) Given(ctx context.Context, conditions []schema.Condition) (Model, error) {
	if err := g.check(conditions); err != nil {
		return nil, err
	}
	m, err := g.Conditioned()
	if err != nil {
		return nil, err
	}
	pilot, err := g.pilot()
	if err != nil {
		return nil, err
	}
	answer := &givenModel{Model: g.model, meets: m.Test(conditions)}
	answer.chance = float64(len(meeting(pilot, answer.meets))) / pilotRows
	if answer.chance >= leastChance {
		return answer, nil
	}
	answer.guided, err = m.Given(ctx, conditions)
	switch {
	case errors.Is(err, conditional.ErrImpossible):
		return nil, g.impossible(pilot, conditions)
	case errors.Is(err, conditional.ErrManyRanges):
		return nil, BadRequest("given", "is too long: %v", err)
	case errors.Is(err, conditional.ErrPartOfMatrix), errors.Is(err, conditional.ErrRareMatrix):
		return nil, BadRequest("given", "cannot be met: %v", err)
	case err != nil:
		return nil, err
	}
	return answer, nil
}

func meeting(rows cloud.Cloud, meets func(row []float64) bool) [][]float64 {
	return slices.DeleteFunc(rows.Rows(), func(row []float64) bool { return !meets(row) })
}

func (g Guided) check(conditions []schema.Condition) error {
	columns := g.model.Info().Dimension
	for i, c := range conditions {
		switch {
		case c.Column < 0 || c.Column >= columns:
			return BadRequest("given", "names column %d, and the model has %d", c.Column+1, columns)
		case c.Labels != nil || math.IsNaN(c.Low) || math.IsNaN(c.High):
			return BadRequest("given", "needs a number or a range of numbers for %s", g.name(c.Column))
		case slices.ContainsFunc(conditions[:i], func(other schema.Condition) bool { return other.Column == c.Column }):
			return BadRequest("given", "names %s twice", g.name(c.Column))
		}
	}
	return nil
}

func (g Guided) name(column int) string {
	if names := g.model.Info().Columns; names != nil {
		return names[column]
	}
	return fmt.Sprintf("x%d", column+1)
}

// impossible says what range each of the conditions' columns has.
func (g Guided) impossible(pilot cloud.Cloud, conditions []schema.Condition) error {
	var ranges []string
	for _, c := range conditions {
		low, high := math.Inf(1), math.Inf(-1)
		for _, row := range pilot.Rows() {
			low, high = min(low, row[c.Column]), max(high, row[c.Column])
		}
		// Three digits of the range's width.
		size := max(math.Abs(low), math.Abs(high), math.SmallestNonzeroFloat64)
		digits := 3 + int(min(max(math.Ceil(math.Log10(size/(high-low))), 0), 12))
		ranges = append(ranges, fmt.Sprintf("%s runs from about %.*g to %.*g", g.name(c.Column), digits, low, digits, high))
	}
	problem := "asks for a value that the model does not have"
	if len(conditions) > 1 {
		problem = "asks for values that the model does not have together"
	}
	return BadRequest("given", "%s; in its samples, %s", problem, strings.Join(ranges, ", and "))
}

// A givenModel is a model's rows that meet some conditions.
type givenModel struct {
	Model
	meets  func(row []float64) bool
	chance float64
	// guided is nil where rejection serves.
	guided *conditional.Given
}

func (m *givenModel) Samplers() []string { return m.Model.Samplers()[:1] }

func (m *givenModel) NewSampler(request Request) (*Sampler, error) {
	switch {
	case request.Sampler != "" && !strings.EqualFold(request.Sampler, m.Samplers()[0]):
		return nil, BadRequest("sampler", "must be %s under conditions", m.Samplers()[0])
	case request.Steps != 0:
		return nil, BadRequest("steps", "does not apply under conditions")
	case request.Start != 0:
		return nil, BadRequest("start", "does not apply under conditions")
	}
	plain, err := m.Model.NewSampler(request)
	if err != nil {
		return nil, err
	}
	source := conditional.Reject(plain.Draw, m.meets, m.chance)
	calls, cost := float64(plain.Evaluations)/m.chance, plain.Cost/Cost(m.chance)
	if m.guided != nil {
		// A draw from the conditioned mixture costs about as much as mixtureCalls.
		const mixtureCalls = 4
		source, calls, cost = m.guided.Sample, m.guided.Calls, Cost(m.guided.Calls+mixtureCalls)*m.CallCost()
	}
	return &Sampler{
		Name: plain.Name, Evaluations: int(math.Round(calls)), Cost: cost, Dim: plain.Dim, UsesGPU: plain.UsesGPU,
		Run: func(ctx context.Context, seed uint64, first, n int, _ Observer) (cloud.Cloud, error) {
			return source(ctx, seed, first, n)
		},
		Express: func(rows cloud.Cloud) (cloud.Cloud, error) { return rows, nil },
	}, nil
}

func (m *givenModel) Evaluate(context.Context, cloud.Cloud, EvaluateOptions) (Evaluation, error) {
	return Evaluation{}, errors.New("a model under conditions only samples; evaluate the model itself")
}

// Close leaves the sessions to the model that they belong to.
func (m *givenModel) Close() {}
