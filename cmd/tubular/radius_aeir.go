package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/cloud"
	"github.com/tubular/tubular/geometry/implicit"
	"github.com/tubular/tubular/geometry/reach"
	"github.com/tubular/tubular/trainer"
)

// radiusMethod is the value of --method.
type radiusMethod string

const (
	methodAuto = "auto"
	methodAEIR = "aeir"
)

func methodFlag(cmd *cobra.Command) *radiusMethod {
	method := radiusMethod(methodAuto)
	cmd.Flags().Var(&method, "method", "auto, or aeir for the paper's algorithm, which fits an equation to the points with a network")
	return &method
}

func (m *radiusMethod) String() string { return string(*m) }

func (m *radiusMethod) Type() string { return "name" }

func (m *radiusMethod) Set(name string) error {
	if name = strings.ToLower(name); name != methodAuto && name != methodAEIR {
		return errors.New("use auto or aeir")
	}
	*m = radiusMethod(name)
	return nil
}

// remeasureByNetwork replaces the radii in the usual method's result by those of a network's zero set. The usual
// method supplies the dimension, which the paper takes as known. Its verdict stands on flat and singular data,
// where a network would invent a bend or round off a corner.
func remeasureByNetwork(cmd *cobra.Command, points cloud.Cloud, result *reach.Result, seed uint64) error {
	if result.Verdict == reach.Flat || result.Verdict == reach.Singular {
		return nil
	}
	// The network is too small to gain from a GPU.
	device, err := trainer.OpenDevice("cpu")
	if err != nil {
		return err
	}
	defer device.Close()
	bar := newProgress(cmd)
	defer bar.clear()
	fit, err := implicit.FitNetwork(cmd.Context(), points, result.Dimension, trainer.ZeroSetTrainer(device, seed, bar.update))
	result.Method = methodAEIR
	switch {
	case err == nil:
		result.SetRadii(fit.Radii, reach.Interval{Low: fit.Interval[0], High: fit.Interval[1]})
		result.SetNoise(fit.Noise)
	case !errors.Is(err, implicit.ErrNoFit):
		return err
	case result.Verdict == reach.Resolved:
		result.Verdict, result.Interval.Low, result.LimitedBy, result.Witness = reach.Noisy, 0, "", [][]float64{}
		result.Radius, result.R1, result.R2 = nil, nil, nil
		result.Reason = "the network's zero set does not match the points closely enough to fix a radius; use --method auto"
	}
	return nil
}
