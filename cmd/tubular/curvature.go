package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/sectional"
)

type curvatureReport struct {
	sectional.Result
	// Input is what the rows were taken for: cloud, matrix, graph or manifold.
	Input string `json:"input"`
	Seed  uint64 `json:"seed"`
}

func curvatureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "curvature FILE",
		Short: "Estimate the sectional curvature of data, and suggest a --manifold for it",
		Long: `Estimate the sectional curvature of data, and suggest a --manifold for it.
Distances run along a cloud's neighbour graph, come from a distance matrix (a square table with a
zero diagonal), run along a list of edges, or are those of the space that --manifold or --angles names.
'tubular embed' then turns the data into points of a curved space.`,
		Example: "  tubular curvature scan.ply\n" +
			"  tubular curvature tree-distances.csv\n" +
			"  tubular curvature embedding.csv --manifold p2",
		Args: argumentCount(1, 1),
	}
	var options sectional.SpaceOptions
	flags, reading := cmd.Flags(), metricFlags(cmd)
	flags.StringVar(&options.Manifold, "manifold", "", "the space that the rows are points of, such as p2 or h2:-0.25")
	flags.StringVar(&options.Angles, "angles", "",
		"how the file writes angles: latlon (s2, unless --manifold says otherwise), degrees or radians (a torus)")
	columnsFlag(cmd)
	seed := seedFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		result := curvatureReport{Seed: *seed}
		var measure func() (sectional.Result, error)
		if options.Manifold+options.Angles == "" {
			data, err := readMetric(cmd, args[0], *reading)
			if err != nil {
				return err
			}
			result.Input = string(data.Kind)
			measure = func() (sectional.Result, error) { return sectional.OfData(cmd.Context(), data, *seed) }
		} else {
			if reading.Matrix || reading.Edges {
				return errors.New("distances and edges have no coordinates; give --matrix or --edges without --manifold and --angles")
			}
			table, err := readPoints(cmd, args[0])
			if err != nil {
				return err
			}
			result.Input, options.Note = "manifold", func(text string) { notify(cmd, "%s", text) }
			measure = func() (sectional.Result, error) { return sectional.InSpace(cmd.Context(), table, options, *seed) }
		}
		var err error
		result.Result, err = measure()
		if err != nil {
			return fmt.Errorf("%s: %w", inputName(args[0]), err)
		}
		return report(cmd, result, result.print)
	}
	return cmd
}

func (r curvatureReport) print(w io.Writer) {
	fmt.Fprintf(w, "Verdict\t%s\n", r.Verdict)
	if r.Curvature != nil {
		fmt.Fprintf(w, "Curvature\t%.3g per unit of length squared\n", *r.Curvature)
	}
	if low, high := r.Interval[0], r.Interval[1]; low != nil && high != nil {
		fmt.Fprintf(w, "Interval\t%.3g to %.3g\n", *low, *high)
	}
	if r.Signature != "" {
		fmt.Fprintf(w, "Suggestion\t--manifold %s\n", r.Signature)
	}
	if r.Note != "" {
		fmt.Fprintf(w, "Note\t%s\n", r.Note)
	}
	if r.Triangles > 0 {
		fmt.Fprintf(w, "Evidence\t%d triangles with sides up to %.3g, among %d points of the %s (seed %d)\n",
			r.Triangles, r.Scale, r.PointsUsed, r.Input, r.Seed)
	}
	if r.Input != "manifold" {
		fmt.Fprintf(w, "Next\t'tubular embed FILE --dimension %d -o points.csv' finds a space and the points in it, for train\n", cmp.Or(r.Dimension, 10))
	}
}
