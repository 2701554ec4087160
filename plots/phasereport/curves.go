package phasereport

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/plot"

	"github.com/tubular/tubular/diffusion/phase"
	"github.com/tubular/tubular/plots/figure"
)

// stepChart returns a chart over the steps, whose ticks also give σ.
func (r Report) stepChart(title, yLabel string) *figure.Chart {
	chart := figure.New(title, "step, and σ in the data's units", yLabel)
	plain := chart.X.Tick.Marker
	chart.X.Tick.Marker = plot.TickerFunc(func(low, high float64) []plot.Tick {
		ticks := plain.Ticks(low, high)
		for i, tick := range ticks {
			ticks[i].Label += fmt.Sprintf("\n%.3g", r.Sigma[int(tick.Value)])
		}
		return ticks
	})
	chart.X.Min, chart.X.Max = 0, 0
	return chart
}

func mark(chart *figure.Chart, name string, at *phase.Level, colour int) {
	if at != nil {
		chart.Vertical(name, at.Step, figure.Dashed(figure.Colour(colour)))
	}
}

func column[Row any](rows []Row, value func(Row) float64) []float64 {
	values := make([]float64, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}

// busySteps lists the steps from 0 to a little after every tube's share has settled.
func (r Report) busySteps() []float64 {
	last := min(40, r.lastStep())
	for _, tube := range r.Tubes {
		for step, share := range tube.Forward {
			if math.Abs(share-tube.Forward[r.lastStep()]) > 0.01 {
				last = max(last, min(step*13/10, r.lastStep()))
			}
		}
	}
	return floats.Span(make([]float64, last+1), 0, float64(last))
}

func (r Report) tubeCharts() figure.Drawer {
	steps := r.busySteps()
	shares := r.stepChart("Outside the tube", "share of particles")
	gamma, slope := r.stepChart("Inside the tube", "Γ(t)"), r.stepChart("Slope", "dΓ/dt, per step")
	for k, tube := range r.Tubes {
		colour := figure.Colour(k)
		if tube.Forward == nil {
			continue
		}
		if tube.Reverse != nil {
			thin := figure.Solid(figure.Faint(colour, 0.55))
			thin.Width = 0.7
			shares.Line("", steps, tube.Reverse, thin)
		}
		name, thick := fmt.Sprintf("%s (%.3g)", tube.Name, tube.Radius), figure.Solid(colour)
		if k == 0 && len(r.Tubes) > 1 {
			thick.Width *= 2 // A component's curve often lies on top of it.
		}
		shares.Line(name, steps, tube.Forward, thick)
		gamma.Line(name, steps, column(tube.Forward, func(outside float64) float64 { return 1 - outside }), thick)
		slope.Line(name, steps, tube.Slope, thick)
		mark(gamma, "", tube.Inflection, k)
		mark(slope, "", tube.Inflection, k)
	}
	shares.Y.Min, shares.Y.Max, gamma.Y.Min, gamma.Y.Max = 0, 1.02, 0, 1.02
	slope.Y.Min, slope.Y.Max = 1.05*slope.Y.Min, max(slope.Y.Max, 0)
	return figure.Grid(3, shares, gamma, slope)
}

func (r Report) ridgeCharts() figure.Drawer {
	curve := r.Ridges.Curve
	steps := column(curve, func(p phase.RidgePoint) float64 { return p.Step })
	onRidges := column(curve, func(p phase.RidgePoint) float64 { return p.Share })
	shares, stretches := r.stepChart("On a ridge", "share of particles"), r.stepChart("Stretch", "largest eigenvalue")
	shares.Line("", steps, onRidges, figure.Solid(figure.Colour(0)))
	shares.Dots("", steps, onRidges, 1.7, figure.Plain(figure.Colour(0)))
	mark(shares, "half the peak", r.Ridges.Onset, 3)
	mark(shares, "", r.Ridges.End, 3)
	shares.Y.Min, shares.Y.Max = 0, 1.05*max(shares.Y.Max, 0.05)
	stretches.Line("median", steps, column(curve, func(p phase.RidgePoint) float64 { return p.Median }), figure.Solid(figure.Colour(0)))
	stretches.Line("99th percentile", steps, column(curve, func(p phase.RidgePoint) float64 { return p.High }), figure.Solid(figure.Colour(1)))
	stretches.Line("a ridge", steps, slices.Repeat([]float64{phase.RidgeStretch}, len(steps)), figure.Dashed(figure.Grey))
	stretches.Y.Min, stretches.Y.Max = 0, 1.1*stretches.Y.Max
	return figure.Grid(2, shares, stretches)
}

func (r Report) sweepCharts() figure.Drawer {
	return figure.Grid(2,
		r.sweepChart("W1", func(d phase.Distance) float64 { return d.W1 }, true),
		r.sweepChart("W2", func(d phase.Distance) float64 { return d.W2 }, false))
}

func (r Report) sweepChart(name string, pick func(phase.Distance) float64, withTransitions bool) figure.Drawer {
	chart := r.stepChart(name+" to the data, by the step where sampling starts", name)
	floor, spread := pick(r.Floor), 2*pick(r.FloorSpread)
	chart.Band("floor ± 2 s.d.", max(floor-spread, 0), floor+spread, figure.Faint(figure.Grey, 0.25))
	for k, sweep := range r.Sweeps {
		steps := column(sweep.Runs, func(run phase.Run) float64 { return run.Step })
		distances := column(sweep.Runs, func(run phase.Run) float64 { return pick(run.Distance) })
		chart.Line(startNames[sweep.Start], steps, distances, figure.Solid(figure.Colour(k)))
		chart.Dots("", steps, distances, 1.7, figure.Plain(figure.Colour(k)))
		for _, transition := range sweep.Transitions {
			if withTransitions {
				mark(chart, "", &transition.Onset, k)
			}
		}
	}
	if len(r.Tubes) > 0 {
		mark(chart, "99% outside", crossingAt(r.Tubes[0], 0.99), 6)
	}
	mark(chart, "ridges begin", r.Ridges.Onset, 3)
	chart.Y.Min, chart.Y.Max = 0, 1.05*max(chart.Y.Max, 2*floor)
	return chart
}

func (r Report) edgeChart() figure.Drawer {
	chart, curve := r.stepChart("Score on the tube's edge", "share that points in"), r.Edge.Curve
	steps := column(curve, func(p phase.EdgePoint) float64 { return p.Step })
	inward := column(curve, func(p phase.EdgePoint) float64 { return p.Inward })
	chart.Line("measured", steps, inward, figure.Solid(figure.Colour(0)))
	mark(chart, "turn", r.Edge.Turn, 0)
	mark(chart, "bound (9)", r.Edge.SphereBound, 1)
	mark(chart, "bound (10)", r.Edge.GeneralBound, 2)
	chart.Y.Min, chart.Y.Max = 0, 1.02
	return chart
}

func (r Report) stateCharts() figure.Drawer {
	return figure.Grid(2,
		r.stateChart("Free energy above equilibrium", "β/2 · KL", func(s phase.State) float64 { return s.FreeEnergy }),
		r.stateChart("Fisher information of time", "I(t)", func(s phase.State) float64 { return s.Fisher }))
}

func (r Report) stateChart(title, name string, pick func(phase.State) float64) figure.Drawer {
	const smallest = 1e-4
	chart := r.stepChart(title, name)
	shown := slices.DeleteFunc(slices.Clone(r.Thermodynamics.Curve), func(s phase.State) bool { return pick(s) < smallest })
	chart.Line("", column(shown, func(s phase.State) float64 { return s.Step }), column(shown, pick), figure.Solid(figure.Colour(0)))
	chart.X.Max, chart.Y.Min, chart.Y.Max = max(chart.X.Max, 100), min(chart.Y.Min, 0.01), 2*max(chart.Y.Max, 0.1)
	figure.Logarithmic(&chart.Y)
	mark(chart, "symmetry breaking", r.Thermodynamics.SymmetryBreaking, 1)
	if len(r.Tubes) > 0 {
		mark(chart, "inflection of Γ", r.Tubes[0].Inflection, 6)
	}
	return chart
}
