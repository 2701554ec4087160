package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tubular/tubular/geometry/sectional"
)

type curvatureReport struct {
	sectional.TableResult
	Seed uint64 `json:"seed"`
}

func curvatureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "curvature FILE",
		Short: "Estimate the sectional curvature of data, and suggest a --manifold for it",
		Long: `Estimate the sectional curvature of data, and suggest a --manifold for it.
Distances run along a cloud's neighbour graph, come from a distance matrix (a square table with a
zero diagonal), run along a list of edges, or are those of the space that --manifold or --angles names.`,
		Example: "  tubular curvature scan.ply\n" +
			"  tubular curvature tree-distances.csv\n" +
			"  tubular curvature embedding.csv --manifold p2",
		Args: argumentCount(1, 1),
	}
	var options sectional.TableOptions
	flags := cmd.Flags()
	flags.BoolVar(&options.Matrix, "matrix", false, "insist that the file is a distance matrix")
	flags.BoolVar(&options.Edges, "edges", false,
		"insist that the rows are a graph's edges; --edges=false insists that they are points")
	flags.StringVar(&options.Manifold, "manifold", "", "the space that the rows are points of, such as p2 or h2:-0.25")
	flags.StringVar(&options.Angles, "angles", "",
		"how the file writes angles: latlon (s2, unless --manifold says otherwise), degrees or radians (a torus)")
	columnsFlag(cmd)
	seed := seedFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inSpace := options.Manifold+options.Angles != ""
		extension := filepath.Ext(strings.TrimSuffix(args[0], ".gz"))
		switch {
		case options.Matrix && inSpace:
			return errors.New("a distance matrix has no coordinates; give --matrix without --manifold and --angles")
		case options.Edges && (options.Matrix || inSpace):
			return errors.New("a list of edges is no matrix and has no coordinates; give --edges alone")
		case flags.Changed("edges"):
			options.NoEdges = !options.Edges
		default:
			options.Edges = extension == ".edges" || extension == ".edgelist"
		}
		table, err := readPoints(cmd, args[0])
		if err != nil {
			return err
		}
		options.Note = func(text string) { notify(cmd, "%s", text) }
		measured, err := sectional.OfTable(cmd.Context(), table, options, *seed)
		if err != nil {
			return fmt.Errorf("%s: %w", args[0], err)
		}
		result := curvatureReport{measured, *seed}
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
}
