package table

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular/diffusion/masked"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/schema"
	"github.com/tubular/tubular/models"
)

// maskedSampler draws a column with each call.
const maskedSampler = "masked"

// A draw returns the n samples from number first on.
type draw func(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error)

func (m *model) Samplers() []string {
	if m.body != nil {
		return m.body.Samplers()
	}
	return []string{maskedSampler}
}

func (m *model) NewSampler(request models.Request) (*models.Sampler, error) {
	cells, err := m.masked()
	if err != nil {
		return nil, err
	}
	if m.body != nil {
		return m.fromBody(m.body, request, cells)
	}
	query, err := cells.Ask(context.Background(), nil)
	if err != nil {
		return nil, err
	}
	return m.byCells(request, query.Calls(), query.Sample)
}

func (m *model) byCells(request models.Request, calls int, sample draw) (*models.Sampler, error) {
	switch {
	case request.Sampler != "" && !strings.EqualFold(request.Sampler, maskedSampler):
		return nil, models.BadRequest("sampler", "must be %s here, which draws a column with each call", maskedSampler)
	case request.Steps != 0:
		return nil, models.BadRequest("steps", "does not apply to the %s sampler, which makes one call a column", maskedSampler)
	case request.Start != 0:
		return nil, models.BadRequest("start", "does not apply to the %s sampler", maskedSampler)
	}
	return m.sampler(maskedSampler, calls, models.Cost(max(calls, 1))*m.CallCost(), sample), nil
}

func (m *model) sampler(name string, calls int, cost models.Cost, sample draw) *models.Sampler {
	run := func(ctx context.Context, seed uint64, first, n int, _ models.Observer) (cloud.Cloud, error) {
		return sample(ctx, seed, first, n)
	}
	return &models.Sampler{Name: name, Evaluations: calls, Cost: cost, Dim: m.Dimension, Run: run, Express: unchanged}
}

// fromBody draws the body's columns from source, and then the others given those.
func (m *model) fromBody(source models.Model, request models.Request, cells masked.Model) (*models.Sampler, error) {
	inner, err := source.NewSampler(request)
	if err != nil {
		return nil, err
	}
	others := m.Dimension - len(m.own.BodyColumns)
	withGaps := func(points cloud.Cloud) (cloud.Cloud, error) {
		points, err := inner.Express(points)
		rows := cloud.Cloud{Dim: m.Dimension, Coords: slices.Repeat([]float64{math.NaN()}, points.Len()*m.Dimension)}
		for i := 0; i < points.Len() && err == nil; i++ {
			m.setBody(rows.At(i), points.At(i))
		}
		return rows, err
	}
	run := func(ctx context.Context, seed uint64, first, n int, observe models.Observer) (cloud.Cloud, error) {
		var watch models.Observer
		var failure error
		if observe != nil {
			watch = func(step int, sigma float64, particles func() cloud.Cloud) {
				observe(step, sigma, func() cloud.Cloud {
					// On the way, the other columns show their best values for each particle.
					rows, err := withGaps(particles())
					if err == nil {
						rows, err = cells.Impute(ctx, rows)
					}
					failure = errors.Join(failure, err)
					return rows
				})
			}
		}
		points, err := inner.Run(ctx, seed, first, n, watch)
		if err != nil || failure != nil {
			return points, errors.Join(err, failure)
		}
		rows, err := withGaps(points)
		if err != nil {
			return rows, err
		}
		// The other columns need streams that the body has not used.
		return cells.Complete(ctx, rows, 1, ^seed, first)
	}
	return &models.Sampler{
		Name: inner.Name, Evaluations: inner.Evaluations + others, Cost: inner.Cost + models.Cost(others)*m.CallCost(),
		StartSigma: inner.StartSigma, Dim: m.Dimension, Steps: inner.Steps, Run: run, Express: unchanged, UsesGPU: inner.UsesGPU,
	}, nil
}

func unchanged(rows cloud.Cloud) (cloud.Cloud, error) { return rows, nil }

func (m *model) setBody(row, point []float64) {
	for k, column := range m.own.BodyColumns {
		row[column] = m.own.Types[column].Round(point[k])
	}
}

// polished moves each sample onto the body's shape, where that has a radius, unless it would then fail a condition.
func (m *model) polished(sample draw, conditions []schema.Condition) draw {
	// At a tenth of the radius the denoiser is the projection onto the shape.
	const insideTube = 0.1
	low, high := m.body.NoiseRange()
	sigma := min(max(insideTube**m.body.Info().Geometry.Radius, low), high)
	return func(ctx context.Context, seed uint64, first, n int) (cloud.Cloud, error) {
		rows, err := sample(ctx, seed, first, n)
		if err != nil {
			return rows, err
		}
		points, _ := BodyRows(rows, m.own.BodyColumns)
		score, err := m.body.Score(points, sigma)
		for i := 0; i < n && err == nil; i++ {
			moved := slices.Clone(rows.At(i))
			m.setBody(moved, score.Denoised.At(i))
			if !slices.ContainsFunc(conditions, func(c schema.Condition) bool { return !c.Holds(moved) }) {
				copy(rows.At(i), moved)
			}
		}
		return rows, err
	}
}
