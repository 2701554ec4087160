package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tubular/tubular/diffusion/phase"
)

func printDistances(outcomes []outcome) {
	fmt.Println("\nSquared W2 from N(0, I), by the share of particles outside the tube at the start:")
	header := []string{"Shape", "Denoiser"}
	for _, share := range tableShares {
		header = append(header, fmt.Sprint(share))
	}
	printHeader(append(header, "Floor")...)
	for i, o := range outcomes {
		if o.published != nil && (i == 0 || outcomes[i-1].name != o.name) {
			row := []any{o.title, "paper"}
			for _, value := range o.published {
				row = append(row, fmt.Sprintf("%.3f", value))
			}
			printRow(append(row, "")...)
		}
		row := []any{o.title, o.denoiser}
		for _, share := range tableShares {
			cell := "never"
			if k := slices.IndexFunc(o.Table, func(row phase.Row) bool { return row.Share == share }); k >= 0 {
				cell = squared(o.Table[k].Distances[phase.Standard].W2)
			}
			row = append(row, cell)
		}
		printRow(append(row, squared(o.Floor.W2))...)
	}
}

func squared(w2 float64) string { return fmt.Sprintf("%.3f", w2*w2) }

func stepText(at *phase.Level) string {
	if at == nil {
		return "none"
	}
	return fmt.Sprintf("%.0f (%.2f)", at.Step, at.Sigma)
}

func printTransitions(outcomes []outcome) {
	fmt.Println("\nWhere particles leave the tube, and the onset of each transition by start, as step (σ):")
	printHeader("Shape", "Denoiser", "t_c", "99% outside", "N(0, I)", "N(0, I/d)", "Data's Gaussian")
	for _, o := range outcomes {
		tube := o.Tubes[0]
		most := tube.Crossings[slices.Index(tableShares, 0.99)]
		row := []any{o.title, o.denoiser, stepText(tube.Inflection), stepText(most.Forward)}
		for _, sweep := range o.Sweeps {
			onsets := []string{"none"}
			for k, transition := range sweep.Transitions {
				onsets = append(onsets[:k], stepText(&transition.Onset))
			}
			row = append(row, strings.Join(onsets, ", "))
		}
		printRow(row...)
	}
}

func printScoreTurns(outcomes []outcome) {
	fmt.Println("\nWhere the score at the tube's edge turns, and where symmetry breaks, as step (σ):")
	printHeader("Shape", "Denoiser", "Turn", "Bound (9)", "Bound (10)", "Symmetry breaking")
	for _, o := range outcomes {
		printRow(o.title, o.denoiser, stepText(o.Edge.Turn), stepText(o.Edge.SphereBound), stepText(o.Edge.GeneralBound), stepText(o.Thermodynamics.SymmetryBreaking))
	}
}
