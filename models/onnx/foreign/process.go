// Package foreign turns a diffusion network that another program trained into a denoiser of x and σ.
//
// Read loads its ONNX file, a Scheduler says how it was trained, and Wrap writes a self-contained file that
// converts σ to its timestep, and its answer to E[clean point | x].
package foreign

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tubular/tubular/diffusion"
)

// A Prediction is what a network answers with, by diffusers' name for it.
type Prediction string

// The first three see √ᾱ·clean + √(1 − ᾱ)·noise, and a Flow sees (1 − s)·clean + s·noise.
const (
	// Noise is ε.
	Noise Prediction = "epsilon"
	// Velocity is v = √ᾱ·noise − √(1 − ᾱ)·clean.
	Velocity Prediction = "v_prediction"
	// Clean is x₀.
	Clean Prediction = "sample"
	// Flow is noise − clean.
	Flow Prediction = "flow_prediction"
)

// Predictions lists them all.
func Predictions() []Prediction { return []Prediction{Noise, Velocity, Clean, Flow} }

func parsePrediction(name string) (Prediction, error) {
	short := map[string]Prediction{"eps": Noise, "v": Velocity, "x0": Clean, "flow": Flow}
	name = strings.ToLower(name)
	if prediction, isShort := short[name]; isShort {
		return prediction, nil
	}
	if !slices.Contains(Predictions(), Prediction(name)) {
		return "", fmt.Errorf("there is no prediction type %.40q; use epsilon, v_prediction, sample or flow_prediction", name)
	}
	return Prediction(name), nil
}

// A Process is the noising that a network was trained to undo.
type Process struct {
	Prediction Prediction `json:"prediction_type"`
	// TrainSteps, Shift and Clip are the Scheduler's. Only a Flow has a shift.
	TrainSteps int     `json:"num_train_timesteps"`
	Shift      float64 `json:"shift,omitempty"`
	Clip       float64 `json:"clip,omitempty"`
	// Steps are the noise levels. Step t has the timestep t − 1, except in a Flow.
	Steps diffusion.NoiseSchedule `json:"sigmas"`
}

// Check reports whether the process, which may come from a file, makes sense.
func (p Process) Check() error {
	if _, err := parsePrediction(string(p.Prediction)); err != nil {
		return err
	}
	if !(p.Clip >= 0) || math.IsInf(p.Clip, 0) {
		return errors.New("the bound for clipping must be a positive number, or 0 for none")
	}
	if p.Prediction == Flow && !(p.Shift > 0) {
		return errors.New("the shift must be positive")
	}
	return p.Steps.Check()
}

// Timestep is what the network is told at the level of one of its steps.
func (p Process) Timestep(sigma float64) float64 {
	if p.Prediction == Flow {
		return float64(p.TrainSteps) * sigma / (1 + sigma)
	}
	return float64(p.Steps.StepOf(sigma) - 1)
}

// Reading gives the weights of x and of the network's answer in the denoised point.
func (p Process) Reading(sigma float64) (fromX, fromAnswer float64) {
	divisor := p.Divisor(sigma)
	switch p.Prediction {
	case Noise:
		return 1, -sigma
	case Velocity:
		return 1 / (divisor * divisor), -sigma / divisor
	case Flow:
		return 1 / divisor, -sigma / divisor
	}
	return 0, 1
}

// Divisor takes x = clean + σ·noise to what the network sees.
func (p Process) Divisor(sigma float64) float64 {
	if p.Prediction == Flow {
		return 1 + sigma
	}
	return math.Hypot(1, sigma)
}
