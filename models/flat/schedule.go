package flat

import (
	"encoding/json"

	"github.com/tubular/tubular/diffusion"
	"github.com/tubular/tubular/models"
	"github.com/tubular/tubular/models/onnx/foreign"
)

// A Schedule is an imported model's sampler, for the network in its original program. Its vectors are in the
// network's own order and units.
type Schedule struct {
	Prediction foreign.Prediction `json:"prediction_type"`
	Shape      []int              `json:"shape"`
	Clip       float64            `json:"clip"`
	Classes    int                `json:"classes,omitempty"`
	// Calls is the length of the default plan.
	Calls     int              `json:"calls"`
	Diffusers []CustomSchedule `json:"diffusers"`
	Plans     []PlanForNetwork `json:"plans"`
	Start     diffusion.Start  `json:"start"`
}

// A CustomSchedule holds the arguments of set_timesteps in diffusers, which starts from pure noise.
type CustomSchedule struct {
	Calls int `json:"calls"`
	// Timesteps are for DPMSolverMultistepScheduler. Sigmas are for EulerDiscreteScheduler, and end in 0, or for a
	// flow's FlowMatchEulerDiscreteScheduler, and are the times before its shift.
	Timesteps []float64 `json:"timesteps"`
	Sigmas    []float64 `json:"sigmas"`
	Miss      float64   `json:"miss,omitempty"`
}

// A PlanForNetwork is a rung's plan.
type PlanForNetwork struct {
	Updates []UpdateForNetwork `json:"updates"`
	Miss    float64            `json:"miss,omitempty"`
}

// An UpdateForNetwork also says how to call the network: at Timestep, on x/Divisor. The denoised point is then
// FromX·x + FromAnswer·answer, before it is clipped.
type UpdateForNetwork struct {
	diffusion.Update
	Timestep   float64 `json:"timestep"`
	Divisor    float64 `json:"divisor"`
	FromX      float64 `json:"from_x"`
	FromAnswer float64 `json:"from_answer"`
}

// ScheduleOf returns the Schedule of an imported model, or nil for any other.
func ScheduleOf(of models.Model) *Schedule {
	m, ok := of.(*model)
	if !ok || m.own.Imported == nil {
		return nil
	}
	i := m.own.Imported
	s := &Schedule{Prediction: i.Prediction, Shape: i.Shape, Clip: i.Clip, Classes: m.Schema().Classes, Calls: m.own.Sampler.Calls}
	for _, levels := range i.Levels {
		s.Diffusers = append(s.Diffusers, i.customSchedule(levels.Sigmas, levels.Miss))
	}
	for _, rung := range m.own.Sampler.Rungs {
		plan := PlanForNetwork{Miss: rung.Miss}
		for _, update := range rung.Plan {
			fromX, fromAnswer := i.Reading(update.Sigma)
			plan.Updates = append(plan.Updates, UpdateForNetwork{update, i.Timestep(update.Sigma), i.Divisor(update.Sigma), fromX, fromAnswer})
		}
		s.Plans = append(s.Plans, plan)
	}
	for _, gaussian := range m.own.Sampler.Start {
		factors := [][]float64{}
		for _, factor := range gaussian.Factors {
			factors = append(factors, i.inPlanes(factor))
		}
		gaussian.Mean, gaussian.Factors = i.inPlanes(gaussian.Mean), factors
		s.Start = append(s.Start, gaussian)
	}
	return s
}

func (i *Imported) customSchedule(levels []float64, miss float64) CustomSchedule {
	custom := CustomSchedule{Calls: len(levels), Miss: miss}
	for _, sigma := range levels {
		custom.Timesteps = append(custom.Timesteps, i.Timestep(sigma))
		if i.Prediction == foreign.Flow {
			sigma /= i.Shift + sigma
		}
		custom.Sigmas = append(custom.Sigmas, sigma)
	}
	if i.Prediction != foreign.Flow {
		custom.Sigmas = append(custom.Sigmas, 0)
	}
	return custom
}

// inPlanes puts a row's numbers in the network's order.
func (i *Imported) inPlanes(row []float64) []float64 {
	planes, sample := max(i.Planes, 1), make([]float64, len(row))
	for k, v := range row {
		sample[k%planes*(len(row)/planes)+k/planes] = v
	}
	return sample
}

// ScheduleFile holds an imported model's Schedule, in a folder that Export wrote.
const ScheduleFile = "schedule.json"

// Export is the folder's Export, which for an imported model adds the ScheduleFile.
func Export(m models.Model, dir string, overwrite bool) error {
	schedule := ScheduleOf(m)
	if schedule == nil {
		return m.Info().Export(dir, overwrite)
	}
	contents, err := json.Marshal(schedule)
	if err != nil {
		return err
	}
	return m.Info().With(ScheduleFile, append(contents, '\n')).Export(dir, overwrite)
}
