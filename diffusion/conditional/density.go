package conditional

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/diffusion/riemann"
	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/space"
)

const (
	// A marginal density is the mixture's, from marginalCandidates weighted rows, times the mean ratio of the
	// model's likelihood to the mixture's at marginalLikelihoods of them.
	marginalCandidates, marginalLikelihoods = 1024, 64
	marginalBatch                           = 16
)

// LogConditional gives, for each row of a Curved model, the log-density of its other cells given those in the listed
// columns. Gaps are left out. It is against the volume of each factor that is scored whole, and else for each unit of
// a column, with angles in radians. The density is that which the default sampler follows.
func (m *Model) LogConditional(ctx context.Context, rows cloud.Cloud, given []int) ([]float64, error) {
	known := cloud.Cloud{Dim: rows.Dim, Coords: slices.Repeat([]float64{math.NaN()}, len(rows.Coords))}
	for i := range rows.Len() {
		for _, column := range given {
			known.At(i)[column] = rows.At(i)[column]
		}
	}
	if m.inner != nil {
		return m.logConditionalOfMatrices(ctx, rows, known)
	}
	return m.logRatio(ctx, rows, known)
}

// logRatio is the log-density of each row's cells, given those that it has in known too.
func (m *Model) logRatio(ctx context.Context, rows, known cloud.Cloud) ([]float64, error) {
	logDensity, err := m.logMarginal(ctx, rows)
	if err != nil {
		return nil, err
	}
	logKnown, err := m.logMarginal(ctx, known)
	if err != nil {
		return nil, err
	}
	floats.Sub(logDensity, logKnown)
	for i := range logDensity {
		for _, span := range m.layout.Spans {
			if len(cellsOf(known.At(i)[span.From:span.To])) > 0 {
				logDensity[i] += wholeVolume(span, rows.At(i)) - wholeVolume(span, known.At(i))
			}
		}
	}
	return logDensity, nil
}

// wholeVolume takes a density against a factor's volume to one for each unit of its columns, if the row has them all.
func wholeVolume(span space.Span, row []float64) float64 {
	if floats.HasNaN(row[span.From:span.To]) {
		return 0
	}
	return span.LogVolume(row)
}

// logMarginal is the log-density of each row's known cells.
func (m *Model) logMarginal(ctx context.Context, rows cloud.Cloud) ([]float64, error) {
	logDensity := make([]float64, rows.Len())
	return logDensity, m.eachPattern(rows, marginalBatch, func(numbers []int, questions []question) error {
		var own []float64
		var err error
		switch questions[0].values {
		case 0:
		case rows.Dim:
			own, err = m.logWhole(ctx, rows.Pick(numbers), numbers)
		default:
			own, err = m.logPartial(ctx, questions, numbers)
		}
		for j := range own {
			logDensity[numbers[j]] = own[j]
		}
		return err
	})
}

func (m *Model) logWhole(ctx context.Context, rows cloud.Cloud, numbers []int) ([]float64, error) {
	points := cloud.New(rows.Len(), m.layout.Space.Width())
	for j, row := range rows.Rows() {
		if err := m.layout.Read(points.At(j), row); err != nil {
			return nil, &space.RowError{Row: numbers[j], Problem: err.Error()}
		}
	}
	x, logDensity := m.chart.ToStandard(points)
	logRatios, err := m.curved.LogRatios(ctx, m.start, x, riemann.Tolerance)
	if err != nil {
		return nil, err
	}
	floats.Add(logDensity, logRatios)
	floats.Add(logDensity, m.start.Mixture().LogDensity(x))
	return logDensity, nil
}

// logPartial integrates over the gaps by importance sampling. Each row has the same random numbers.
func (m *Model) logPartial(ctx context.Context, questions []question, numbers []int) ([]float64, error) {
	const each = marginalLikelihoods
	logDensity, x := make([]float64, len(questions)), cloud.New(len(questions)*each, m.standard.Width())
	err := m.each(ctx, len(questions), func(d *drawer, j int) {
		w := d.weigh(questions[j].propose(), marginalCandidates, diffusion.Stream(0, 0))
		weights := newLottery(w.logWeights)
		logDensity[j] = weights.logTotal - math.Log(marginalCandidates)
		copy(x.Coords[j*each*x.Dim:], w.x.Pick(weights.spread(each)).Coords)
	})
	if err != nil {
		return nil, err
	}
	if j := slices.Index(logDensity, math.Inf(-1)); j >= 0 {
		return nil, &space.RowError{Row: numbers[j], Problem: "it lies too far from the model to be scored; correct it, or remove it"}
	}
	logRatios, err := m.curved.LogRatios(ctx, m.start, x, roughTolerance)
	if err != nil {
		return nil, err
	}
	for j := range logDensity {
		logDensity[j] += floats.LogSumExp(logRatios[j*each:(j+1)*each]) - math.Log(each)
	}
	return logDensity, nil
}
