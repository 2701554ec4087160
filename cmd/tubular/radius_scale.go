package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/pointfile"
	"github.com/tubular/tubular/geometry/reach"
)

// smoothingScale is the value of --scale, or 0 without it.
type smoothingScale float64

func scaleFlag(cmd *cobra.Command) *smoothingScale {
	var scale smoothingScale
	cmd.Flags().Var(&scale, "scale", "use the file's shape smoothed at this length, in its own units, so that finer detail does not count")
	return &scale
}

func (s *smoothingScale) Type() string { return "length" }

func (s *smoothingScale) String() string { return strconv.FormatFloat(float64(*s), 'g', -1, 64) }

func (s *smoothingScale) Set(text string) error {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return errors.New("give a number, in the data's units")
	}
	*s = smoothingScale(value)
	return reach.CheckScale(value)
}

var errScaleNeedsFile = errors.New("--scale applies to a file of points; leave it out")

// readShape is readPoints with the faces of a mesh.
func readShape(cmd *cobra.Command, path string) (*pointfile.Table, error) {
	return readFile(cmd, path, pointfile.Options{SkipGaps: true, Faces: true})
}

// smooth is reach.Smooth with a progress bar. It fails where there is no radius at the scale.
func (s *smoothingScale) smooth(cmd *cobra.Command, table *pointfile.Table) (*reach.Smoothed, error) {
	bar := newProgress(cmd)
	defer bar.clear()
	smoothed, err := reach.Smooth(cmd.Context(), table.Points, float64(*s), reach.Options{Progress: bar.update, Faces: table.Faces})
	if err != nil {
		return nil, err
	}
	return smoothed, smoothed.Refusal()
}

// writeSmoothed prints the radius at each scale.
func writeSmoothed(w io.Writer, curve []*reach.Smoothed) {
	if len(curve) == 0 {
		return
	}
	fmt.Fprintln(w, "\nSmoothed at a scale, the shape has these radii. They leave out finer detail, and are not its own radius.")
	fmt.Fprintln(w, "scale\tsmoothed radius")
	for _, s := range curve {
		if s.Radius == nil {
			fmt.Fprintf(w, "%.3g\tnone: %s\n", s.Scale, s.Reason)
			continue
		}
		fmt.Fprintf(w, "%.3g\t%.3g (between %.3g and %.3g), limited by %s; dimension %d, %.0f%% of the points\n",
			s.Scale, *s.Radius, s.Interval.Low, s.Interval.High, s.LimitedBy, s.Dimension, 100*s.Covered)
	}
	if slices.ContainsFunc(curve, (*reach.Smoothed).FollowsScale) {
		fmt.Fprintln(w, "A smoothed radius near its scale is that of a crease, or of detail finer than the scale.")
	}
}
