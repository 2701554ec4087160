package foreign

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/tubular/tubular/diffusion"
)

const mostTrainSteps = 100_000

// A Scheduler says how a network was trained, under the names of diffusers' scheduler_config.json.
type Scheduler struct {
	Prediction Prediction `json:"prediction_type"`
	// TrainSteps counts the timesteps. A Flow's timestep runs from 0 to it.
	TrainSteps int `json:"num_train_timesteps"`
	// Betas names the schedule: linear, scaled_linear, squaredcos_cap_v2 (or cosine) or sigmoid. Given betas come before it.
	Betas      string    `json:"beta_schedule"`
	FirstBeta  float64   `json:"beta_start"`
	LastBeta   float64   `json:"beta_end"`
	GivenBetas []float64 `json:"trained_betas"`
	ZeroSNR    bool      `json:"rescale_betas_zero_snr"`
	// Shift multiplies a Flow's noise levels.
	Shift float64 `json:"shift"`
	// Clip, unless it is 0, bounds the size of each denoised coordinate.
	Clip float64 `json:"clip_sample_range"`
}

// DefaultScheduler is the DDPM's, without clipping.
func DefaultScheduler() Scheduler {
	return Scheduler{Prediction: Noise, TrainSteps: 1000, Betas: "linear", FirstBeta: 1e-4, LastBeta: 2e-2, Shift: 1}
}

// pythonConstant finds the values that Python writes and JSON lacks. Several of diffusers' schedulers save one.
var pythonConstant = regexp.MustCompile(`:\s*(-?Infinity|NaN)\b`)

// ParseScheduler reads a scheduler_config.json. What it leaves out takes diffusers' defaults.
func ParseScheduler(contents []byte) (Scheduler, error) {
	var file struct {
		Scheduler
		Class        string   `json:"_class_name"`
		ClipSample   *bool    `json:"clip_sample"`
		Thresholding bool     `json:"thresholding"`
		FlowShift    *float64 `json:"flow_shift"`
		Inverted     bool     `json:"invert_sigmas"`
		TimestepType string   `json:"timestep_type"`
	}
	file.Scheduler = DefaultScheduler()
	file.Clip = 1
	contents = pythonConstant.ReplaceAll(bytes.TrimPrefix(contents, []byte("\ufeff")), []byte(": null"))
	if err := json.Unmarshal(contents, &file); err != nil {
		return Scheduler{}, fmt.Errorf("it is not a scheduler's JSON: %w", err)
	}
	isOf := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(file.Class, prefix) })
	}
	switch {
	case file.Class != "" && !strings.HasSuffix(file.Class, "Scheduler"):
		return Scheduler{}, fmt.Errorf("it describes a %.60s, and not a scheduler; give scheduler_config.json", file.Class)
	case isOf("EDM", "CosineDPM", "ScoreSde", "KarrasVe", "CMStochastic", "SCM", "VQ", "Amused", "IPNDM", "DDPMWuerstchen"),
		file.Inverted, file.TimestepType == "continuous":
		return Scheduler{}, fmt.Errorf("the noise of this %.60s is not supported; only schedules of betas and flow matching are", file.Class)
	case isOf("FlowMatch"):
		file.Prediction = Flow
	case file.FlowShift != nil:
		file.Shift = *file.FlowShift
	}
	// Only these two clip, and they do so unless told not to. The others carry the setting along unused.
	clips := isOf("DDPM", "DDIM")
	if file.ClipSample != nil {
		clips = *file.ClipSample && (clips || file.Class == "")
	}
	switch {
	case file.Thresholding:
		file.Clip = 1
	case !clips:
		file.Clip = 0
	}
	return file.Scheduler, nil
}

// Process checks the scheduler, and works its noise levels out.
func (s Scheduler) Process() (Process, error) {
	prediction, err := parsePrediction(string(s.Prediction))
	if err != nil {
		return Process{}, err
	}
	if s.GivenBetas != nil && prediction != Flow {
		s.TrainSteps = len(s.GivenBetas)
	}
	if s.TrainSteps < 1 || s.TrainSteps > mostTrainSteps {
		return Process{}, fmt.Errorf("the number of training timesteps must be from 1 to %d", mostTrainSteps)
	}
	p := Process{Prediction: prediction, TrainSteps: s.TrainSteps, Clip: s.Clip}
	if prediction == Flow {
		p.Shift, p.Steps = s.Shift, flowLevels(s.Shift)
		return p, p.Check()
	}
	betas, err := s.betas()
	if err != nil {
		return Process{}, err
	}
	p.Steps = levelsOf(betas, s.ZeroSNR)
	return p, p.Check()
}

func (s Scheduler) betas() ([]float64, error) {
	betas := s.GivenBetas
	for i := 0; s.GivenBetas == nil && i < s.TrainSteps; i++ {
		beta, err := s.beta(i)
		if err != nil {
			return nil, err
		}
		betas = append(betas, beta)
	}
	if slices.ContainsFunc(betas, func(beta float64) bool { return !(beta > 0 && beta <= 1) }) {
		return nil, errors.New("every beta must be above 0 and at most 1")
	}
	return betas, nil
}

func (s Scheduler) beta(i int) (float64, error) {
	along := float64(i) / float64(max(s.TrainSteps-1, 1))
	between := func(from, to, share float64) float64 { return from + (to-from)*share }
	switch strings.ReplaceAll(strings.ToLower(s.Betas), "-", "_") {
	case "linear":
		return between(s.FirstBeta, s.LastBeta, along), nil
	case "scaled_linear":
		return math.Pow(between(math.Sqrt(s.FirstBeta), math.Sqrt(s.LastBeta), along), 2), nil
	case "sigmoid":
		return between(s.FirstBeta, s.LastBeta, 1/(1+math.Exp(between(6, -6, along)))), nil
	case "squaredcos_cap_v2", "cosine":
		// Nichol and Dhariwal, "Improved Denoising Diffusion Probabilistic Models".
		const offset, mostBeta = 0.008, 0.999
		signal := func(step int) float64 {
			return math.Cos((float64(step)/float64(s.TrainSteps) + offset) / (1 + offset) * math.Pi / 2)
		}
		return min(1-math.Pow(signal(i+1)/signal(i), 2), mostBeta), nil
	}
	return 0, fmt.Errorf("there is no beta schedule %.40q; use linear, scaled_linear, cosine or sigmoid", s.Betas)
}

// levelsOf gives σ = √(1/ᾱ − 1) for each step. zeroSNR first moves √ᾱ linearly so that it ends at 0 (Lin et al.,
// "Common Diffusion Noise Schedules and Sample Steps are Flawed").
func levelsOf(betas []float64, zeroSNR bool) diffusion.NoiseSchedule {
	signals, signal := make([]float64, len(betas)), 1.0
	for i, beta := range betas {
		signal *= math.Sqrt(1 - beta)
		signals[i] = signal
	}
	levels := make(diffusion.NoiseSchedule, len(betas))
	for i, kept := range signals {
		if zeroSNR {
			kept = (kept - signal) * signals[0] / (signals[0] - signal)
		}
		levels[i] = math.Sqrt(1/(kept*kept) - 1)
	}
	// A last step without signal gets diffusers' ᾱ = 2⁻²⁴, or less if the one before is as faint.
	if last := len(levels) - 1; last > 0 && math.IsInf(levels[last], 1) {
		levels[last] = max(1<<12, 2*levels[last-1])
	}
	return levels
}

// flowLevels are those of evenly spaced times s before the shift. x_s = (1 − s)·clean + s·noise has σ = s/(1 − s).
func flowLevels(shift float64) diffusion.NoiseSchedule {
	const lastTime = 1 - 1.0/(1<<12)
	levels := make(diffusion.NoiseSchedule, diffusion.Steps)
	for i := range levels {
		time := min(float64(i+1)/diffusion.Steps, lastTime)
		levels[i] = shift * time / (1 - time)
	}
	return levels
}
