package phasereport

func (r Report) shareRows(row rowWriter) {
	row("tube", "radius", "step", "sigma", "outside_forward", "outside_reverse", "gamma", "gamma_slope")
	for _, tube := range r.Tubes {
		for step, outside := range tube.Forward {
			var reverse any
			if tube.Reverse != nil {
				reverse = tube.Reverse[step]
			}
			row(tube.Name, tube.Radius, step, r.Sigma[step], outside, reverse, float32(1-outside), tube.Slope[step])
		}
	}
}

func (r Report) ridgeRows(row rowWriter) {
	row("step", "sigma", "share_on_ridges", "median_stretch", "high_stretch")
	for _, point := range r.Ridges.Curve {
		row(point.Step, point.Sigma, point.Share, point.Median, point.High)
	}
}

func (r Report) sweepRows(row rowWriter) {
	row("start", "step", "sigma", "w1", "w1_error", "w2", "w1_floor", "w2_floor")
	for _, sweep := range r.Sweeps {
		for _, run := range sweep.Runs {
			row(sweep.Start, run.Step, run.Sigma, run.W1, run.Error, run.W2, r.Floor.W1, r.Floor.W2)
		}
	}
}

func (r Report) transitionRows(row rowWriter) {
	row("start", "onset_step", "onset_sigma", "middle_step", "middle_sigma", "end_step", "end_sigma", "w1_from", "w1_to", "outside_at_onset")
	for _, sweep := range r.Sweeps {
		for _, t := range sweep.Transitions {
			var outside any
			if t.OutsideAtOnset != nil {
				outside = *t.OutsideAtOnset
			}
			row(sweep.Start, t.Onset.Step, t.Onset.Sigma, t.Middle.Step, t.Middle.Sigma, t.End.Step, t.End.Sigma, t.From, t.To, outside)
		}
	}
}

func (r Report) tableRows(row rowWriter) {
	row("start", "share_outside", "step", "sigma", "w1", "w2", "w2_squared")
	for _, sweep := range r.Sweeps {
		for _, entry := range r.Table {
			distance := entry.Distances[sweep.Start]
			row(sweep.Start, entry.Share, entry.Step, entry.Sigma, distance.W1, distance.W2, distance.W2*distance.W2)
		}
	}
}

func (r Report) fieldRows(row rowWriter) {
	row("step", "sigma", "u", "v", "score_u", "score_v", "squared_jacobian")
	if r.Field == nil {
		return
	}
	columns := len(r.Field.U)
	for _, frame := range r.Field.Frames {
		for i, score := range frame.Score.Rows() {
			row(frame.Step, frame.Sigma, r.Field.U[i%columns], r.Field.V[i/columns], score[0], score[1], frame.SquaredJacobian[i])
		}
	}
}

func (r Report) edgeRows(row rowWriter) {
	row("step", "sigma", "theta", "share_inward")
	if r.Edge == nil {
		return
	}
	for _, point := range r.Edge.Curve {
		row(point.Step, point.Sigma, point.Theta, point.Inward)
	}
}

func (r Report) stateRows(row rowWriter) {
	row("step", "sigma", "kl", "free_energy", "fisher", "fisher_error")
	if r.Thermodynamics == nil {
		return
	}
	for _, state := range r.Thermodynamics.Curve {
		row(state.Step, state.Sigma, state.KL, state.FreeEnergy, state.Fisher, state.FisherError)
	}
}
