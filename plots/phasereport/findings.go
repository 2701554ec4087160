package phasereport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tubular/tubular/diffusion/phase"
)

// A Finding is one line of the summary.
type Finding struct{ Topic, Text string }

var startNames = map[phase.Start]string{phase.Standard: "N(0, I)", phase.Scaled: "N(0, I/d)", phase.Gaussian: "the data's Gaussian"}

func levelText(at *phase.Level) string {
	if at == nil {
		return "none"
	}
	return fmt.Sprintf("step %.0f (σ = %.3g)", at.Step, at.Sigma)
}

func crossingAt(tube phase.Tube, share float64) *phase.Level {
	for _, crossing := range tube.Crossings {
		if crossing.Share == share {
			return crossing.Forward
		}
	}
	return nil
}

// Findings sums the analysis up. Every σ is in the data's units.
func (r Report) Findings() (findings []Finding) {
	add := func(topic, format string, args ...any) {
		findings = append(findings, Finding{topic, fmt.Sprintf(format, args...)})
	}
	for _, tube := range r.Tubes {
		if tube.Forward != nil {
			add("tube: "+tube.Name, "radius %.4g; %s; inflection: %s", tube.Radius, leavingText(tube), levelText(tube.Inflection))
		}
	}
	add("ridges", "%s", ridgesText(r.Ridges))
	compared := "points"
	if r.Summarised {
		compared = "summaries"
	}
	add("sampling floor", "W1 %.3g ± %.2g between two samples of %d %s", r.Floor.W1, r.FloorSpread.W1, r.Particles, compared)
	for _, sweep := range r.Sweeps {
		topic := "from " + startNames[sweep.Start]
		for _, t := range sweep.Transitions {
			add(topic, "transition from %s%s to %s: W1 rises from %.3g to %.3g",
				levelText(&t.Onset), outsideText(t.OutsideAtOnset), levelText(&t.End), t.From, t.To)
		}
		if len(sweep.Transitions) == 0 {
			add(topic, "no transition above the sampling noise: W1 is %.3g from step %d and %.3g from step %.0f",
				sweep.Runs[len(sweep.Runs)-1].W1, r.lastStep(), sweep.Runs[0].W1, sweep.Runs[0].Step)
		}
	}
	if r.Edge != nil {
		add("score at the edge", "%s", turnText(r.Edge.Turn))
		for i, bound := range []*phase.Level{r.Edge.SphereBound, r.Edge.GeneralBound} {
			if bound != nil {
				add(fmt.Sprintf("bound (%d)", 9+i), "promises that it does up to %s, θ = %.4f%s", levelText(bound), bound.Theta, verdictText(*bound, r.Edge))
			}
		}
	}
	if r.Thermodynamics != nil {
		add("symmetry breaking", "%s", levelText(r.Thermodynamics.SymmetryBreaking))
		add("Fisher information", "%s", extremaText(r.Thermodynamics.FisherExtrema))
	}
	return findings
}

func (r Report) lastStep() int { return len(r.Sigma) - 1 }

func ridgesText(ridges phase.Ridges) string {
	if ridges.Peak == nil {
		most := slices.MaxFunc(ridges.Curve, func(a, b phase.RidgePoint) int { return cmp.Compare(a.Median, b.Median) })
		const text = "too few of %d particles meet one to place a peak; their median stretch is highest, %.2f, at %s"
		return fmt.Sprintf(text, ridges.Particles, most.Median, levelText(&most.Level))
	}
	onset, end := "the first step measured", "the last step"
	if ridges.Onset != nil {
		onset = levelText(ridges.Onset)
	}
	if ridges.End != nil {
		end = levelText(ridges.End)
	}
	const text = "%.1f%% of particles are on one at %s, and at least half as many from %s to %s"
	return fmt.Sprintf(text, 100*ridges.Peak.Share, levelText(&ridges.Peak.Level), onset, end)
}

func leavingText(tube phase.Tube) string {
	half, most := crossingAt(tube, 0.5), crossingAt(tube, 0.99)
	switch {
	case half == nil:
		return fmt.Sprintf("only %.0f%% outside at the last step", 100*tube.Forward[len(tube.Forward)-1])
	case most == nil:
		return fmt.Sprintf("50%% outside from %s, never 99%%", levelText(half))
	}
	return fmt.Sprintf("50%% outside from %s, 99%% from %s", levelText(half), levelText(most))
}

func outsideText(share *float64) string {
	if share == nil {
		return ""
	}
	return fmt.Sprintf(", with %.1f%% outside,", 100**share)
}

func turnText(turn *phase.Level) string {
	if turn == nil {
		return "never points into the tube all round"
	}
	return fmt.Sprintf("first points into the tube all round at %s, θ = %.4f", levelText(turn), turn.Theta)
}

func verdictText(bound phase.Level, edge *phase.Edge) string {
	pointsOut := slices.ContainsFunc(edge.Curve, func(p phase.EdgePoint) bool { return p.Step <= bound.Step && p.Inward < 1 })
	if pointsOut || (edge.Turn != nil && edge.Turn.Step < bound.Step) {
		return ": broken here"
	}
	return ": kept"
}

func extremaText(extrema []phase.Level) string {
	if len(extrema) == 0 {
		return "no extremum above its error, so no t_h"
	}
	var places []string
	for _, at := range extrema {
		places = append(places, levelText(&at))
	}
	return "turns at " + strings.Join(places, " and ")
}
